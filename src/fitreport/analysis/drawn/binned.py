"""Means with intervals at each value of a predictor, or within bins of it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitreport.numerics.arrays import Floats, Ints, quantile_bins, ratio, scaled_rows, sums_by

FEWEST_TO_RANK = 5


@dataclass(frozen=True, eq=False)
class Means:
    x: Floats
    mean: Floats
    low: Floats  # NaN where there are fewer than three rows
    high: Floats

    def without_intervals(self) -> "Means":
        return Means(self.x, self.mean, *np.full((2, len(self.x)), np.nan))


def means_at(
    values: Floats,
    x: Floats,
    y: Floats,
    weights: Floats | None,
    confidence: float,
    rates: bool = False,
) -> Means:
    """At each of the sorted values that x takes."""
    return _means(np.searchsorted(values, x), len(values), x, y, weights, confidence, rates)


def means_in_bins(
    x: Floats, y: Floats, weights: Floats | None, confidence: float, rates: bool = False
) -> Means:
    codes, count = quantile_bins(x, int(np.clip(len(x) // 25, 3, 10)))
    return _means(codes, count, x, y, weights, confidence, rates)


def _means(
    codes: Ints,
    count: int,
    x: Floats,
    y: Floats,
    weights: Floats | None,
    confidence: float,
    rates: bool,
) -> Means:
    rows, mass = (
        np.bincount(codes, minlength=count),
        np.bincount(codes, weights, count).astype(float),
    )
    centre, mean = (ratio(sums_by(codes, scaled_rows(v, weights), count), mass) for v in (x, y))
    upper = (1 + confidence) / 2
    if rates:  # Wilson's interval, which stays between 0 and 1
        size = mass if weights is None else ratio(mass**2, sums_by(codes, weights**2, count))
        extra, mean = special.ndtri(upper) ** 2, np.clip(mean, 0, 1)
        middle = (mean * size + extra / 2) / (size + extra)
        margin = np.sqrt(extra * (mean * (1 - mean) * size + extra / 4)) / (size + extra)
    else:
        squares = sums_by(codes, scaled_rows(y - mean[codes], weights) ** 2, count)
        variance = ratio(squares * rows, mass**2 * (rows - 1))
        middle, margin = mean, special.stdtrit(np.maximum(rows - 1, 1), upper) * np.sqrt(variance)
    margin = np.where(rows >= 3, margin, np.nan)
    seen = rows > 0
    return Means(centre[seen], mean[seen], (middle - margin)[seen], (middle + margin)[seen])
