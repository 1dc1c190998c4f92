"""How single rows scatter around their means: the spread along some column, and the tails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.model.fitted import Fitted
from fitreport.model.terms import Factor
from fitreport.numerics.arrays import Floats, Ints, quantile_bins, sorted_quantiles
from fitreport.numerics.moments import Moments
from fitreport.numerics.spread import SpreadCurve, SpreadTest, spread_test

FITTED = "(fitted)"  # in place of a column's name: along the linear predictor

_MOST_LEVELS_COMPARED = 30


def _precaution_level(rows: int) -> float:
    """The p below which ranges adapt: the fewer the rows, the more the tests miss."""
    return 0.15 if rows < 60 else 0.05 if rows < 150 else 0.012


@dataclass(frozen=True, eq=False)
class Spread:
    along: str
    p: float
    test: SpreadTest
    curve: SpreadCurve | None  # present at a hint


@dataclass(frozen=True, eq=False)
class Tails:
    moments: Moments
    ordered: Floats  # the standardised residuals, sorted

    @classmethod
    def of(cls, values: Floats) -> "Tails":
        return cls(Moments.of(values), np.sort(values))

    @property
    def lopsidedness(self) -> float:
        """From -1 to 1: how much further the top 2.5% lie from the median than the bottom."""
        low, middle, high = sorted_quantiles(self.ordered, [0.025, 0.5, 0.975])
        return float((high + low - 2 * middle) / (high - low)) if high > low else 0.0

    @property
    def heaviness(self) -> float:
        """The standard deviation over what the middle half suggests: 1 for the normal."""
        low, high = sorted_quantiles(self.ordered, [0.25, 0.75])
        return float(self.ordered.std() * 1.349 / (high - low)) if high > low else math.inf

    @property
    def hinted(self) -> bool:
        return self.moments.omnibus_p < _precaution_level(self.moments.n)


@dataclass(frozen=True, eq=False)
class Scatter:
    sigma: float
    spread: Spread | None
    tails: Tails

    @classmethod
    def of(
        cls, fitted: Fitted, misses: Floats, sigma: float, axes: Sequence[str] = ()
    ) -> "Scatter":
        """`axes` are the columns to look along; by default all, and the fitted values."""
        spread = _find_spread(fitted, np.abs(misses), axes)
        scale = (
            spread.curve.at(axis(fitted, spread.along)) if spread and spread.curve else sigma or 1.0
        )
        return cls(sigma, spread, Tails.of((misses / scale)[~np.isinf(fitted.fit.slack)]))


def axis(fitted: Fitted, along: str) -> Floats:
    if along != FITTED:
        return fitted.frame[along]
    linear = fitted.fit.linear - (0 if fitted.absorbed is None else fitted.absorbed)
    # Rounding makes rows with the same predictors tie exactly.
    step = float(np.ptp(linear)) * 1e-9 or 1.0
    return np.round(linear / step) * step


def _is_factor(fitted: Fitted, along: str) -> bool:
    return isinstance(fitted.design.own.get(along), Factor)


def _bins(fitted: Fitted, along: str) -> tuple[Ints, int] | None:
    if not _is_factor(fitted, along):
        return quantile_bins(axis(fitted, along), 4 if fitted.fit.n >= 20 else 2)
    rows = np.bincount(fitted.frame[along])
    comparable = len(rows) <= _MOST_LEVELS_COMPARED and rows.min() >= 5
    return (fitted.frame[along].astype(np.intp), len(rows)) if comparable else None


def _find_spread(fitted: Fitted, sizes: Floats, axes: Sequence[str]) -> Spread | None:
    """The clearest change in spread."""
    columns, r = list(fitted.design.own), fitted.errors.r
    # Residuals that follow one another give less evidence than their number suggests.
    inflation = (1 + r**2) / max(1 - r**2, 0.02)
    tests = [
        (spread_test(sizes, *bins, inflation), along)
        for along in axes or columns + [FITTED] * (len(columns) > 1)
        if (bins := _bins(fitted, along)) and bins[1] > 1
    ]
    if not tests:
        return None
    test, along = min(tests, key=lambda pair: (max(pair[0].p, 1e-12), -pair[0].ratio))
    p, curve = min(test.p * len(tests), 1.0), None
    if p < _precaution_level(len(sizes)) and len(sizes) >= 15:
        curve = SpreadCurve.of(sizes, axis(fitted, along), _is_factor(fitted, along))
    return Spread(along, p, test, curve)
