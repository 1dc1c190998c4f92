"""Whether the residuals' spread changes along some quantity, and a model of how it does."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, quantile_bins, sums_by
from fitreport.numerics.distributions import f_tail

_ROWS_PER_KNOT = 50
_MOST_KNOTS = 12
_MEAN_TO_SD = math.sqrt(math.pi / 2)


@dataclass(frozen=True, eq=False)
class SpreadTest:
    p: float
    sds: Floats  # in each bin

    @property
    def ratio(self) -> float:
        return float(self.sds.max() / max(self.sds.min(), 1e-6 * self.sds.max(), 1e-300))


def spread_test(sizes: Floats, codes: Ints, count: int, inflation: float = 1.0) -> SpreadTest:
    """Compare the residuals' sizes between bins: as a trend, and in any pattern.

    Heavy tails can fool a test on the sizes, and skew one on their square roots, so both must
    agree unless the second is overwhelming.
    """
    rows = np.bincount(codes, minlength=count)
    sums = sums_by(codes, sizes, count)
    roots = np.sqrt(sizes)
    by_sizes = _bins_differ(rows, sums, float(sizes @ sizes), inflation)
    by_roots = _bins_differ(rows, sums_by(codes, roots, count), float(sums.sum()), inflation)
    return SpreadTest(max(by_roots, min(by_sizes, 1e4 * by_roots)), sums / rows * _MEAN_TO_SD)


def _bins_differ(rows: Ints, sums: Floats, squares: float, inflation: float) -> float:
    count, n = len(rows), int(rows.sum())
    excess = sums - rows * sums.sum() / n
    between = float((excess**2 / rows).sum())
    df = n - count
    if df < 4 or between <= 1e-20 * squares:
        return 1.0
    within = max(squares - float((sums**2 / rows).sum()), 1e-12 * between) / df * inflation
    place = np.arange(count) - np.average(np.arange(count), weights=rows)
    trend = float((place @ excess) ** 2 / (place**2 @ rows))
    p_any = f_tail(between / (count - 1) / within, count - 1, df)
    return min(f_tail(trend / within, 1, df) / 0.7, p_any / 0.3, 1.0)


@dataclass(frozen=True, eq=False)
class SpreadCurve:
    """The residuals' standard deviation: straight between knots, and straight on past the ends."""

    knots: Floats
    sds: Floats

    @classmethod
    def of(cls, sizes: Floats, along: Floats, categorical: bool) -> "SpreadCurve":
        if categorical:
            codes, count = along.astype(np.intp), int(along.max()) + 1
        else:
            codes, count = quantile_bins(
                along, min(max(len(sizes) // _ROWS_PER_KNOT, 2), _MOST_KNOTS)
            )
        rows = np.bincount(codes)
        sds = sums_by(codes, sizes, count) / rows * _MEAN_TO_SD
        return cls(sums_by(codes, along, count) / rows, np.maximum(sds, 0.02 * sds.max()))

    def at(self, along: Floats) -> Floats:
        knots, sds = self.knots, self.sds
        found = np.asarray(np.interp(along, knots, sds))
        if len(knots) > 1:
            inner = (min(2, len(knots) - 1), max(-3, -len(knots)))
            for end, near, past in zip(
                (0, -1), inner, (along < knots[0], along > knots[-1]), strict=True
            ):
                slope = (sds[near] - sds[end]) / (knots[near] - knots[end])
                found[past] = np.maximum(
                    sds[end] + slope * (along[past] - knots[end]), sds[end] / 3
                )
        return found
