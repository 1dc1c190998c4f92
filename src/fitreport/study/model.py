"""The model that was asked for, and how to refit it and read it at chosen values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import MAX_MODEL_CELLS, MAX_TERMS
from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.design import CategoricalTerm, Design, NumericTerm, Term
from fitreport.numerics.distributions import expit
from fitreport.numerics.inference import Dependence, Estimate, robust
from fitreport.numerics.least_squares import Basis, Fit, factorise, least_squares
from fitreport.numerics.logistic import logistic
from fitreport.numerics.serial import Order
from fitreport.spec import Spec

Values = NDArray[Any]


@dataclass(frozen=True)
class Skipped:
    """A step that cannot apply. The reason is a sentence that the report shows."""

    reason: str


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    values: tuple[Values, ...]  # one array for each term
    y: Floats
    fit: Fit
    order: Order | None

    @property
    def straight(self) -> bool:
        """Whether the first predictor has one slope."""
        first = self.design.terms[0]
        return isinstance(first, NumericTerm) and first.degree == 1

    @property
    def numeric(self) -> list[int]:
        return [i for i, term in enumerate(self.design.terms) if isinstance(term, NumericTerm)]

    @cached_property
    def typical(self) -> list[float]:
        """Each predictor's mean or commonest level: where the figures hold the other ones."""
        return [
            term.centre if isinstance(term, NumericTerm) else int(np.bincount(values).argmax())
            for term, values in zip(self.design.terms, self.values, strict=True)
        ]

    @cached_property
    def floor_share(self) -> float:
        """The share of rows at zero, if that is the lowest value and rows pile up there; else 0."""
        share = float(np.mean(self.y == 0))
        return share if share >= 0.05 and self.y.min() == 0 and not self.fit.logistic else 0.0

    def along(self, x: Values) -> list[Values]:
        """Values for every term: these for the first, and typical ones for the others."""
        return [x, *(np.full(len(x), value) for value in self.typical[1:])]

    @cached_property
    def adjusted_y(self) -> Floats:
        """The response as it would be with the other predictors at their typical values."""
        if len(self.values) == 1 or self.fit.logistic:
            return self.y
        first = Design(self.design.terms[:1], self.design.intercept)
        split = len(first.names)
        rest = self.design.matrix(self.along(self.values[0][:1]))[0, split:] @ self.fit.beta[split:]
        return first.matrix(self.values[:1]) @ self.fit.beta[:split] + rest + self.fit.residuals

    def slope(self, confidence: float, dependence: Dependence | None) -> Estimate:
        """The first predictor's first coefficient, in the data's units."""
        rows = self.design.to_natural[self.design.spans[0]]
        return robust(self.fit, dependence).estimate(rows, confidence)[0]

    def response_scale(self, linear: Floats) -> Floats:
        return expit(linear) if self.fit.logistic else linear

    def solve(self, basis: Basis, intercept: bool) -> Fit:
        """This model's response on another basis."""
        if self.fit.logistic:
            start = self.fit.fitted if self.fit.diverging is None else None
            return logistic(basis, self.y, start)
        return least_squares(basis, self.y, intercept)

    def with_groups(self, name: str, groups: Values) -> "Model":
        """With a categorical predictor added. Rows without a group make a level of their own."""
        distinct, codes = np.unique(groups, return_inverse=True)
        term = CategoricalTerm(name, tuple(map(str, distinct)), tuple(range(1, len(distinct))))
        design = replace(self.design, terms=(*self.design.terms, term))
        return _fitted(design, (*self.values, codes), self.y, self.fit.logistic, self.order)

    def without(self, rows: Ints) -> "Model | None":
        """The refit without these rows; None if what is left cannot be fitted."""
        kept = np.delete(np.arange(self.fit.n), rows)
        y = self.y[kept]
        values = tuple(column[kept] for column in self.values)
        if len(kept) <= self.fit.basis.rank + 1 or np.ptp(y) == 0 or np.ptp(values[0]) == 0:
            return None
        # The rows may have set the scale, and left the rest crowded into a corner of it.
        terms = tuple(
            NumericTerm.of(term.name, column, term.degree)
            if isinstance(term, NumericTerm)
            else term
            for term, column in zip(self.design.terms, values, strict=True)
        )
        design = replace(self.design, terms=terms)
        order = self.order and self.order.subset(kept)
        return _fitted(design, values, y, self.fit.logistic, order)


def fit_model(data: Dataset, spec: Spec) -> Model:
    if spec.degree > 1 and data.focus.categorical:
        raise InputError(
            f"--degree needs a numeric first predictor, and '{data.focus.name}' is not."
        )
    terms: list[Term] = []
    for index, predictor in enumerate(data.predictors):
        # Without an intercept, the first categorical predictor needs no reference level.
        keep_all = spec.no_intercept and not any(isinstance(t, CategoricalTerm) for t in terms)
        terms.append(_term(predictor, spec.degree if index == 0 else 1, keep_all))
    if data.powers and isinstance(first := terms[0], NumericTerm):
        terms[0] = replace(first, degree=len(data.powers) + 1, power_names=data.powers)
    design = Design(tuple(terms), not spec.no_intercept)
    _require_room(data, len(design.names))
    values = tuple(predictor.values for predictor in data.predictors)
    model = _fitted(design, values, data.y, data.event is not None, data.order)
    if model.fit.basis.aliased[design.spans[0]].any() and not model.straight and 0 in model.numeric:
        raise InputError(
            f"'{data.focus.name}' has too few different values for degree {len(terms[0].names)}. "
            "Lower the degree."
        )
    return model


def _term(predictor: Variable, degree: int, keep_all: bool) -> Term:
    if predictor.categorical:
        coded = predictor.sort_order[0 if keep_all else 1 :]
        return CategoricalTerm(predictor.name, predictor.levels, tuple(coded))
    return NumericTerm.of(predictor.name, predictor.values, degree)


def _require_room(data: Dataset, terms: int) -> None:
    widest = max(data.predictors, key=lambda predictor: len(predictor.levels))
    remedy = "Use fewer predictors or a lower --degree."
    if 2 * len(widest.levels) > terms:
        remedy = f"'{widest.name}' is text with {len(widest.levels):,} values; leave it out."
    if terms > MAX_TERMS:
        raise InputError(f"The model has {terms:,} terms, and the limit is {MAX_TERMS:,}. {remedy}")
    if data.n <= terms:
        raise InputError(
            f"Too few rows: {data.n:,} cannot support {terms:,} coefficients, which need at least "
            f"{terms + 1:,}. {remedy}"
        )
    if data.n * terms > MAX_MODEL_CELLS:
        raise InputError(
            f"{data.n:,} rows times {terms:,} terms is past the limit of {MAX_MODEL_CELLS:,}. "
            f"{remedy}"
        )


def _fitted(
    design: Design, values: tuple[Values, ...], y: Floats, binary: bool, order: Order | None
) -> Model:
    basis = factorise(design.matrix(values))
    fit = logistic(basis, y) if binary else least_squares(basis, y, design.intercept)
    return Model(design, values, y, fit, order)
