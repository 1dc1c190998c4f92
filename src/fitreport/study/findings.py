"""All the statistics of one report."""

from dataclasses import dataclass

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.errors import InputError
from fitreport.spec import Spec
from fitreport.study.adjusted import Adjusted, adjusted_slope
from fitreport.study.explore import Relations, relate
from fitreport.study.groups import Grouping, fit_groups
from fitreport.study.model import Skipped, fit_model
from fitreport.study.omitted import Omitted, find_omitted
from fitreport.study.predictions import Prediction, predict
from fitreport.study.regression import Regression, regress


@dataclass(frozen=True)
class RuleOfThumb:
    slope: float
    intercept: float
    ss_residual: float


@dataclass(frozen=True, eq=False)
class Findings:
    main: Regression
    relations: Relations | None = None  # None for a further response, like all below it
    groupings: tuple[Grouping, ...] | Skipped = ()
    omitted: tuple[Omitted, ...] = ()
    adjusted: Adjusted | None = None
    predictions: tuple[Prediction, ...] = ()
    rules: tuple[RuleOfThumb, ...] = ()

    @property
    def tested_groupings(self) -> tuple[Grouping, ...]:
        return () if isinstance(self.groupings, Skipped) else self.groupings

    @property
    def reversal(self) -> Grouping | None:
        return _reversal(self.groupings)


def _reversal(groupings: tuple[Grouping, ...] | Skipped) -> Grouping | None:
    """Of the groupings that reverse the slope, the one that does so most clearly."""
    tested = () if isinstance(groupings, Skipped) else groupings
    found = [
        (len(g.by), -abs(g.common.value) / (g.common.se or 1), g)
        for g in tested
        if g.reversal and g.common
    ]
    return min(found, key=lambda ranked: ranked[:2])[2] if found else None


def investigate(data: Dataset, spec: Spec) -> Findings:
    rules = _rules_of_thumb(data, spec)
    model = fit_model(data, spec)
    main = regress(data, model, spec)
    diagnosis, inference = main.diagnosis, main.inference
    slope = np.eye(len(model.design.names))[model.design.spans[0]]
    df = inference.df if diagnosis.dependence else np.inf
    groupings = fit_groups(data, model, main.slope, inference.inflation(slope), df, spec.confidence)
    faded = () if isinstance(groupings, Skipped) else (g for g in groupings if g.vanishes)
    if (mixture := _reversal(groupings) or next(iter(faded), None)) and len(mixture.by) == 1:
        main = main.within(mixture.by[0])
    omitted = find_omitted(data, diagnosis.working, diagnosis.odd.dropped, diagnosis.dependence)
    return Findings(
        main,
        relate(data),
        groupings,
        omitted,
        None if mixture else adjusted_slope(main, omitted),
        tuple(predict(data, main.forecaster, spec.predict)),
        rules,
    )


def investigate_briefly(data: Dataset, spec: Spec) -> Findings:
    return Findings(regress(data, fit_model(data, spec), spec))


def _rules_of_thumb(data: Dataset, spec: Spec) -> tuple[RuleOfThumb, ...]:
    if spec.line and (data.focus.categorical or data.event is not None):
        raise InputError("--line needs a numeric response and a numeric first predictor.")
    rules = []
    for slope, intercept in spec.rules_of_thumb:
        errors = data.y - intercept - slope * data.focus.values
        rules.append(RuleOfThumb(slope, intercept, float(errors @ errors)))
    return tuple(rules)
