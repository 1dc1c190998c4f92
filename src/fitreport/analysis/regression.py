"""A model as a textbook prints it: its coefficients and the figures of the whole fit."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.analysis.goodness import Goodness, goodness
from fitreport.checks.diagnosis import Diagnosis
from fitreport.columns.dataset import Dataset
from fitreport.model.fitted import Fitted
from fitreport.numerics.inference import UNKNOWN, Estimate

# Under separation each test is a refit, whose work grows with rows times coefficients squared.
_MOST_TESTED, _MOST_WORK = 20, 2e9


@dataclass(frozen=True)
class Coefficient:
    term: str
    robust: Estimate  # what the report stands by
    classical: Estimate
    vif: float

    @property
    def statistic(self) -> float:
        """The classical t or z."""
        return self.classical.value / self.classical.se if self.classical.se else math.nan


@dataclass(frozen=True, eq=False)
class Regression:
    diagnosis: Diagnosis
    fitted: Fitted  # the diagnosed one, or that without its odd rows

    @property
    def data(self) -> Dataset:
        return self.diagnosis.data

    @property
    def confidence(self) -> float:
        return self.diagnosis.confidence

    @property
    def slope(self) -> Estimate:
        """The first predictor's first coefficient."""
        return self.coefficients[self.fitted.design.first(self.data.focus.name)].robust

    @cached_property
    def goodness(self) -> Goodness:
        return goodness(self.fitted, self.diagnosis.overlap.gram)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        fitted, design = self.fitted, self.fitted.design
        found = fitted.coefficients(self.confidence)
        robust = [found[place] for place in range(len(design.names))]
        if (diverging := fitted.fit.diverging) is not None:
            affordable = int(_MOST_WORK / (fitted.fit.n * len(diverging) ** 2))
            for place in np.flatnonzero(diverging)[: min(max(affordable, 1), _MOST_TESTED)]:
                if (p := fitted.likelihood_ratio_p(design.to_natural[[place]])) is not None:
                    robust[place] = robust[place].tested(p, self.confidence)
        first = design.own[self.data.focus.name]
        if self.data.searched > 1 and len(first.names) == 1:
            own = robust[design.spans[first].start]
            robust[design.spans[first].start] = replace(
                own, p=float(np.minimum(own.p * self.data.searched, 1))
            )
        usual = fitted.classical.estimate(design.to_natural, self.confidence)
        inflation = self.diagnosis.overlap.by_coefficient
        # Where each group or moment has a level of its own, there is no one intercept.
        swept = bool(fitted.recipe.within or fitted.recipe.event)
        return tuple(
            Coefficient(name, UNKNOWN, UNKNOWN, math.nan)
            if fitted.fit.basis.aliased[place] or (swept and place == 0)
            else Coefficient(name, robust[place], usual[place], float(inflation[place]))
            for place, name in enumerate(design.names)
        )

    @property
    def listed(self) -> range:
        """The places of the coefficients that tables list."""
        recipe = self.fitted.recipe
        return range(bool(recipe.within or recipe.event), len(recipe.design.names))
