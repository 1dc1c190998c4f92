"""One coefficient at a time: its added-variable plot, and its size on a common scale."""

from dataclasses import dataclass

import numpy as np

from fitreport.analysis.regression import Regression
from fitreport.model.terms import Factor
from fitreport.numerics.arrays import Floats
from fitreport.numerics.inference import Estimate


@dataclass(frozen=True, eq=False)
class AddedVariable:
    """A column and the response, each less what the other columns explain."""

    x: Floats
    y: Floats
    slope: float


def added_variable(main: Regression, column: int) -> AddedVariable:
    fit = main.fitted.fit
    weights = main.fitted.design.to_natural[column] @ fit.basis.solve
    x = fit.basis.q @ (weights / (weights @ weights))
    slope = main.coefficients[column].robust.value
    return AddedVariable(x, fit.residuals + slope * x, slope)


def comparable_effects(main: Regression) -> dict[int, Estimate]:
    """By column: a number's coefficient per standard deviation, and a level's as it stands."""
    design, effects = main.fitted.design, {}
    for name, term in design.own.items():
        # In a product or under a power, a coefficient is the slope only where the rest is zero.
        if design.partners(name) or not (isinstance(term, Factor) or design.is_straight(name)):
            continue
        size = 1.0 if isinstance(term, Factor) else float(np.std(main.fitted.frame[name]))
        for column in design.places([term]).tolist():
            if not main.fitted.unknowable[column].any():
                effects[column] = main.coefficients[column].robust.times(size)
    return effects
