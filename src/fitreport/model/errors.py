"""How the rows depend on one another, and what that makes of a fit's variance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.model.frame import Frame
from fitreport.numerics import sandwich
from fitreport.numerics.arrays import Floats, Ints, sums_by
from fitreport.numerics.distributions import chi2_tail
from fitreport.numerics.fit import Fit
from fitreport.numerics.sandwich import Variance
from fitreport.numerics.serial import Order, slow_waves

Folds = tuple[Ints, int]
Variances = tuple[str, tuple[Variance, ...]]  # their name, and those of which the largest counts

_FEW_DF = 10
_LONG_PANEL = 30


@dataclass(frozen=True)
class Independent:
    r = 0.0  # the correlation of neighbouring residuals

    def variances(self, fit: Fit, frame: Frame, level_scores: Floats | None) -> Variances:
        if fit.diverging is not None:
            # Separated rows have almost no residual, which a sandwich would take for certainty.
            return "HC3", (sandwich.classical(fit, fit.sigma),)
        if fit.dispersion[0] and fit.has_scatter and fit.df < _FEW_DF:
            # A few totals cannot show their own variance, so their family's stands unless refuted.
            if fit.df < 1 or chi2_tail(fit.ss_residual, fit.df) > 0.1:
                return "classical", (sandwich.classical(fit, 1.0),)
            return "HC3", (sandwich.hc3(fit), sandwich.classical(fit, fit.sigma))
        return "HC3", (sandwich.hc3(fit),)

    def pieces(self, scores: Floats, frame: Frame) -> tuple[Floats, float]:
        return scores[:0], math.inf

    def folds(self, frame: Frame, most: int) -> Folds | None:
        """Sets of rows that must be held out, or resampled, together."""
        return None


@dataclass(frozen=True)
class Serial:
    r: float

    def variances(self, fit: Fit, frame: Frame, level_scores: Floats | None) -> Variances:
        waves = sandwich.over_time(fit, _order(frame), self.r)
        floor = Independent().variances(fit, frame, None)[1][0]
        return "HAC", (replace(floor, df=waves.df), waves)

    def pieces(self, scores: Floats, frame: Frame) -> tuple[Floats, float]:
        return slow_waves(scores, _order(frame), self.r)

    def folds(self, frame: Frame, most: int) -> Folds | None:
        return _order(frame).blocks(most)


@dataclass(frozen=True)
class Clustered:
    column: str
    r: float = 0.0
    shared_shocks: float | None = None  # in a panel whose series move together: their persistence
    own_terms: bool = False  # each cluster has a coefficient, which only its own rows can judge

    def variances(self, fit: Fit, frame: Frame, level_scores: Floats | None) -> Variances:
        found = [sandwich.cr2(fit, frame.codes(self.column), level_scores)]
        if self.shared_shocks is not None:
            order = _order(frame)
            long = order.periods >= _LONG_PANEL
            found.append(
                sandwich.over_time(fit, order, self.shared_shocks)
                if long
                else sandwich.cr2(fit, order.period)
            )
        if fit.diverging is not None or self.own_terms:
            found.append(replace(Independent().variances(fit, frame, None)[1][0], df=found[0].df))
        return "CR2", tuple(found)

    def pieces(self, scores: Floats, frame: Frame) -> tuple[Floats, float]:
        codes = frame.codes(self.column)
        count = max(int(codes.max()) + 1, 2)
        found = [(sums_by(codes, scores, count) * math.sqrt(count / (count - 1)), count - 1.0)]
        if self.shared_shocks is not None:
            found.append(slow_waves(scores, _order(frame), self.shared_shocks))
        return max(found, key=lambda pieces: float((pieces[0] ** 2).sum()))

    def folds(self, frame: Frame, most: int) -> Folds | None:
        codes = frame.codes(self.column)
        return codes % most, min(most, int(codes.max()) + 1)


@dataclass(frozen=True)
class Repeated(Clustered):
    """Rows that share a value are copies, so each is a fraction of one case."""

    def variances(self, fit: Fit, frame: Frame, level_scores: Floats | None) -> Variances:
        codes = frame.codes(self.column)
        return "HC3", (sandwich.hc3(replace(fit, copies=1 / np.bincount(codes)[codes])),)


Errors = Independent | Serial | Clustered


def _order(frame: Frame) -> Order:
    assert frame.order is not None
    return frame.order
