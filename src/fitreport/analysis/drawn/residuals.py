"""What the residual plots show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.analysis.drawn.binned import Means, means_in_bins
from fitreport.checks.diagnosis import Diagnosis
from fitreport.numerics.arrays import Floats, Ints, sorted_quantiles
from fitreport.numerics.distributions import normal_quantiles

_MOST_QUANTILES = 400


@dataclass(frozen=True, eq=False)
class Residuals:
    diagnosis: Diagnosis

    @property
    def binned(self) -> bool:
        """Whether a row is an event or none, so that only bins of rows can show a pattern."""
        fitted = self.diagnosis.fitted
        return fitted.family.two_outcomes or not fitted.fit.has_scatter

    @property
    def values(self) -> Floats:
        fit = self.diagnosis.fitted.fit
        return fit.residuals if fit.stands_for is None else fit.levelled

    @cached_property
    def standardised(self) -> Floats:
        fit = self.diagnosis.fitted.fit
        return fit.levelled / (fit.sigma or 1)

    @cached_property
    def ringed(self) -> Ints:
        """The odd rows or, with none, the one or two that move the fit most."""
        odd, cooks = self.diagnosis.odd.rows, self.diagnosis.fitted.fit.cooks_distance
        top = np.flatnonzero(cooks > 0.95 * cooks.max())
        return odd if len(odd) or len(top) > 2 else top

    def against_normal(self) -> tuple[Floats, Floats]:
        """The quantiles expected and those seen; of many, all in the tails and few between."""
        seen = np.sort(self.standardised)
        if (n := len(seen)) <= _MOST_QUANTILES:
            return normal_quantiles((np.arange(n) + 0.5) / n), seen
        ranks = np.unique(np.geomspace(1, n / 2, _MOST_QUANTILES // 2).astype(np.intp)) - 1
        ranks = np.concatenate([ranks, n - 1 - ranks])
        return normal_quantiles((ranks + 0.5) / n), sorted_quantiles(seen, ranks / (n - 1))

    def in_bins(self, x: Floats) -> Means:
        """Observed less predicted."""
        fitted = self.diagnosis.fitted
        return means_in_bins(x, fitted.y - fitted.mean, fitted.prior, self.diagnosis.confidence)

    def calibration(self) -> Means:
        fitted = self.diagnosis.fitted
        predicted = fitted.mean.astype(np.float32).astype(float)  # so that like rows tie exactly
        return means_in_bins(
            predicted, fitted.y, fitted.prior, self.diagnosis.confidence, fitted.family.two_outcomes
        )

    def in_time(self, most: int) -> tuple[Floats, Floats]:
        """The time and the mean residual of each period or, with more than `most`, of stretches."""
        time, order = self.diagnosis.data.time, self.diagnosis.data.order
        assert time is not None and order is not None
        if order.periods > most:
            stretch, count = order.blocks(most // 4)
            order = replace(order, period=stretch, periods=count)
        when = time.values.astype(float)
        dated = np.where(time.present, when, np.nanmean(when))
        return order.means(dated), order.means(self.diagnosis.fitted.fit.residuals)
