"""One coefficient at a time: its added-variable plot, and its size on a common scale."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.numerics.design import NumericTerm
from fitreport.numerics.inference import Estimate
from fitreport.study.regression import Regression


@dataclass(frozen=True, eq=False)
class AddedVariable:
    """A column and the response, each less what the other columns explain."""

    x: Floats
    y: Floats
    slope: float


def added_variable(main: Regression, column: int) -> AddedVariable:
    fit = main.model.fit
    weights = main.model.design.to_natural[column] @ fit.basis.solve
    x = fit.basis.q @ (weights / (weights @ weights))
    slope = main.coefficients[column].robust.value
    return AddedVariable(x, fit.residuals + slope * x, slope)


def comparable_effects(main: Regression) -> dict[int, Estimate]:
    """By column: a number's coefficient per standard deviation, and a level's as it stands."""
    model, effects = main.model, {}
    for term, span, values in zip(
        model.design.terms, model.design.spans, model.values, strict=True
    ):
        if isinstance(term, NumericTerm) and term.degree > 1:
            continue
        size = float(np.std(values)) if isinstance(term, NumericTerm) else 1.0
        for column in range(span.start, span.stop):
            if not model.fit.basis.aliased[column]:
                effects[column] = main.coefficients[column].robust.times(size)
    return effects
