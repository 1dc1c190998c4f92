"""Rows that are ordered in time: how alike neighbours are, and what that does to a variance."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, correlation, sums_by
from fitreport.numerics.distributions import normal_tail

_BLOCKS = 10


@dataclass(frozen=True, eq=False)
class Order:
    """Each row's place in time. A panel also says which series (a shop, say) the row is from."""

    period: Ints
    periods: int
    series: Ints | None = None

    @classmethod
    def of(cls, times: Floats, series: Ints | None = None) -> "Order":
        if (np.diff(times) > 0).all():
            return cls(np.arange(len(times)), len(times), series)
        distinct, period = np.unique(times, return_inverse=True)
        return cls(period, len(distinct), series)

    def subset(self, rows: Ints) -> "Order":
        series = None if self.series is None else self.series[rows]
        return Order.of(self.period[rows].astype(float), series)

    @cached_property
    def _in_series(self) -> tuple[Ints, Ints]:
        assert self.series is not None
        rows = np.argsort(self.series * self.periods + self.period, kind="stable")
        follows = self.series[rows[1:]] == self.series[rows[:-1]]
        return rows[:-1][follows], rows[1:][follows]

    def means(self, values: Floats) -> Floats:
        return sums_by(self.period, values, self.periods) / np.bincount(self.period)

    def neighbours(self, values: Floats) -> tuple[Floats, Floats]:
        """Values and those one step later: within each series, or else averaged by period."""
        if self.series is not None:
            earlier, later = self._in_series
            return values[earlier], values[later]
        means = self.means(values)
        return means[:-1], means[1:]

    def innovations(self, values: Floats, r: float) -> Floats:
        """The values, or each of their columns, less r times those of the step before."""
        result = values * math.sqrt(1 - r * r)  # for the rows that have none before them
        if self.series is not None:
            earlier, later = self._in_series
            result[later] = values[later] - r * values[earlier]
        else:
            means = (sums_by(self.period, values, self.periods).T / np.bincount(self.period)).T
            later = np.flatnonzero(self.period)
            result[later] = values[later] - r * means[self.period[later] - 1]
        return result

    def blocks(self, most: int = _BLOCKS) -> tuple[Ints, int]:
        """Codes for stretches of time, and their number."""
        count = min(most, self.periods)
        return self.period * count // self.periods, count


@dataclass(frozen=True)
class SerialCorrelation:
    r: float
    p: float  # one-sided: only positive correlation makes the usual intervals too narrow
    pairs: int


def serial_correlation(residuals: Floats, order: Order, terms: int) -> SerialCorrelation:
    earlier, later = order.neighbours(residuals)
    r = correlation(earlier, later)
    if math.isnan(r):
        return SerialCorrelation(0.0, 1.0, len(earlier))
    # Fitting pulls the residuals' correlation below zero, by up to 1/n for each term.
    bias = min(terms + 1, 6) / 2 / len(earlier)
    return SerialCorrelation(r, normal_tail((r + bias) * math.sqrt(len(earlier))), len(earlier))


def slow_waves(scores: Floats, order: Order, r: float) -> tuple[Floats, float]:
    """Nearly independent rows whose cross-product is the long-run variance of the scores' sum.

    This is the equal-weighted cosine estimator, with fewer waves the more persistent the residuals.
    Returns the rows and their degrees of freedom.
    """
    from scipy.fft import dct, next_fast_len

    waves = min(0.4 * order.periods ** (2 / 3), 0.25 * order.periods * (1 - max(r, 0)))
    waves = max(3, round(waves))
    # Long series are summed into stretches first: far shorter than a wave, and quick to transform.
    stretch, count = order.blocks(min(order.periods, next_fast_len(50 * waves)))
    cosines = dct(sums_by(stretch, scores, count), axis=0, norm="ortho")[1 : waves + 1]
    return cosines * math.sqrt(count / max(len(cosines) - 1, 1)), len(cosines)


def serial_within(values: Floats, runs: Ints | None = None) -> SerialCorrelation:
    """Between successive values of the same run, about that run's own mean."""
    runs = np.zeros(len(values), np.intp) if runs is None else runs
    sizes = np.bincount(runs)
    centred = values - (sums_by(runs, values, len(sizes)) / sizes)[runs]
    # A few wild values side by side would otherwise make the whole correlation.
    centred = np.clip(centred, *(3 * centred.std() * np.array([-1, 1])))
    pairs, total = len(values) - len(sizes), float(centred @ centred)
    if pairs < 2 or total <= 1e-20 * float(values @ values):
        return SerialCorrelation(0.0, 1.0, pairs)
    products = float((centred[1:] * centred[:-1]) @ (runs[1:] == runs[:-1]))
    r = products / total + float((1 - 1 / sizes).sum()) / pairs  # centring pulls it below zero
    return SerialCorrelation(r, normal_tail(r * math.sqrt(pairs)), pairs)
