"""One response, fitted and diagnosed: the part that the main response and --also share."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats, correlation, ranks
from fitreport.numerics.distributions import normal_tail
from fitreport.numerics.goodness import Goodness, goodness
from fitreport.numerics.inference import Estimate, Inference, classical, robust, verdict_level
from fitreport.numerics.inflation import Inflation, variance_inflation
from fitreport.spec import Spec
from fitreport.study.alternatives import Alternatives, compare
from fitreport.study.diagnosis import Diagnosis, diagnose, within_groups
from fitreport.study.forecast import Forecaster
from fitreport.study.model import Model, Skipped
from fitreport.study.predictions import Prediction

_UNDEFINED = Estimate(*[math.nan] * 5)


@dataclass(frozen=True)
class Coefficient:
    term: str
    robust: Estimate  # what the report stands by
    classical: Estimate
    vif: float


@dataclass(frozen=True, eq=False)
class Regression:
    data: Dataset
    confidence: float
    model: Model
    diagnosis: Diagnosis
    inference: Inference
    coefficients: tuple[Coefficient, ...]
    focus_p: float  # that the first predictor matters at all; adjusted if it was searched for
    goodness: Goodness
    inflation: Inflation
    forecaster: Forecaster
    alternatives: Alternatives | Skipped
    absorbed_by: tuple[Variable, ...]  # predictors whose part the first cannot be told from

    @property
    def logistic(self) -> bool:
        return self.model.fit.logistic

    @property
    def slope(self) -> Estimate:
        """The first predictor's first coefficient."""
        return self.coefficients[self.model.design.spans[0].start].robust

    @property
    def clear(self) -> bool:
        return self.focus_p < verdict_level(self.confidence)

    @property
    def better(self) -> Alternatives | None:
        """The comparison, when it found that the straight line is the wrong shape."""
        found = self.alternatives
        if isinstance(found, Alternatives) and found.curved and self.model.straight:
            return found
        return None

    def within(self, groups: Variable) -> "Regression":
        """Judged within groups that undo the slope. A curve that only traced them is dropped."""
        diagnosis, found = within_groups(self.diagnosis, groups), self.alternatives
        if diagnosis.explained_by and isinstance(found, Alternatives):
            found = replace(found, recommended=found.models[0], slope=None)
        return replace(self, diagnosis=diagnosis, alternatives=found)

    @cached_property
    def hidden_order(self) -> float | None:
        """The rank correlation, when it is plain although extreme rows leave the slope unclear."""
        model = self.model
        if self.clear or self.logistic or len(model.values) > 1 or self.diagnosis.dependence:
            return None
        if model.fit.basis.leverage.max() < 0.1 and not self.goodness.moments.kurtosis > 10:
            return None
        rho = correlation(ranks(model.values[0]), ranks(model.y))
        p = 2 * normal_tail(abs(rho) * math.sqrt(model.fit.n - 1)) * max(self.data.searched, 1)
        return rho if p < 0.001 and abs(rho) >= 0.2 else None

    def recommended_at(self, prediction: Prediction) -> float:
        """The better shape's value. NaN without one, outside the data, or with other predictors."""
        if self.better is None or prediction.extrapolated or len(self.data.predictors) > 1:
            return math.nan
        return float(self.better.recommended.curve(np.array([prediction.x]))[0])

    def p_of(self, term: int) -> float:
        return self.inference.joint_p(_contrasts(self.model, term))


def regress(data: Dataset, model: Model, spec: Spec) -> Regression:
    fit, design = model.fit, model.design
    diagnosis = diagnose(data, model, spec.confidence)
    inference = robust(fit, diagnosis.dependence)
    matrix = design.matrix(model.values)
    gram, means = matrix.T @ matrix, matrix.mean(axis=0)
    del matrix
    inflation = variance_inflation(design, gram / fit.n, means, fit.basis.aliased)

    stood_by = inference.estimate(design.to_natural, spec.confidence)
    usual = classical(fit).estimate(design.to_natural, spec.confidence)
    coefficients = [
        Coefficient(name, _UNDEFINED, _UNDEFINED, math.nan)
        if fit.basis.aliased[index]
        else Coefficient(name, stood_by[index], usual[index], float(inflation.by_column[index]))
        for index, name in enumerate(design.names)
    ]
    contrasts = _contrasts(model, 0)
    if len(contrasts) == 1:
        focus_p = inference.estimate(contrasts, spec.confidence)[0].p
    else:
        # A robust test of many small groups is too eager, so the classical one must agree.
        focus_p = float(np.fmax(inference.joint_p(contrasts), classical(fit).joint_p(contrasts)))
    if data.searched > 1 and not math.isnan(focus_p):
        focus_p = min(1.0, focus_p * data.searched)
        if len(contrasts) == 1:
            first = coefficients[design.spans[0].start]
            adjusted = replace(first, robust=replace(first.robust, p=focus_p))
            coefficients[design.spans[0].start] = adjusted
    return Regression(
        data,
        spec.confidence,
        model,
        diagnosis,
        inference,
        tuple(coefficients),
        focus_p,
        goodness(fit, model.y, design, gram),
        inflation,
        Forecaster.of(model, inference, diagnosis, spec.confidence),
        compare(data, model, diagnosis, spec.confidence),
        _absorbed_by(data, model, gram),
    )


def _absorbed_by(data: Dataset, model: Model, gram: Floats) -> tuple[Variable, ...]:
    """The predictors with a column that was set aside because it repeats the first predictor."""
    basis, spans = model.fit.basis, model.design.spans
    weights = basis.solve[spans[0]] @ basis.solve.T @ gram
    repeats = basis.aliased & (np.abs(weights) > 1e-6).any(axis=0)
    return tuple(
        x for x, span in zip(data.predictors[1:], spans[1:], strict=True) if repeats[span].any()
    )


def _contrasts(model: Model, term: int) -> Floats:
    """Combinations of coefficients that are all zero if the term does not matter."""
    rows = np.eye(len(model.design.names))[model.design.spans[term]]
    every_level = term not in model.numeric and len(rows) == model.values[term].max() + 1
    return rows[1:] - rows[0] if every_level else rows
