"""Means with intervals at each value of a predictor, or within bins of it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitreport.numerics.arrays import Floats, Ints, quantile_bins, ratio, sums_by

FEWEST_TO_RANK = 5


@dataclass(frozen=True, eq=False)
class Means:
    x: Floats
    mean: Floats
    low: Floats  # NaN where there are fewer than three rows
    high: Floats


def means_at(values: Floats, x: Floats, y: Floats, confidence: float, rates: bool = False) -> Means:
    """At each of the sorted values that x takes."""
    return _means(np.searchsorted(values, x), len(values), x, y, confidence, rates)


def means_in_bins(x: Floats, y: Floats, confidence: float, rates: bool = False) -> Means:
    codes, count = quantile_bins(x, int(np.clip(len(x) // 25, 3, 10)))
    return _means(codes, count, x, y, confidence, rates)


def ranked_levels(codes: Ints, means: Floats) -> Ints:
    """Highest first, without the levels that are so small that they would top the list by luck."""
    large = np.bincount(codes) >= FEWEST_TO_RANK
    rivals = np.flatnonzero(large) if large.sum() >= 2 else np.arange(len(means))
    return rivals[np.argsort(-means[rivals], kind="stable")]


def _means(codes: Ints, count: int, x: Floats, y: Floats, confidence: float, rates: bool) -> Means:
    rows = np.bincount(codes, minlength=count).astype(float)
    centre, mean = (ratio(sums_by(codes, values, count), rows) for values in (x, y))
    upper = (1 + confidence) / 2
    if rates:  # Wilson's interval, which stays between 0 and 1
        extra = special.ndtri(upper) ** 2
        middle = (mean * rows + extra / 2) / (rows + extra)
        margin = np.sqrt(extra * (mean * (1 - mean) * rows + extra / 4)) / (rows + extra)
    else:
        variance = ratio(sums_by(codes, (y - mean[codes]) ** 2, count), rows * (rows - 1))
        middle, margin = mean, special.stdtrit(np.maximum(rows - 1, 1), upper) * np.sqrt(variance)
    margin = np.where(rows >= 3, margin, np.nan)
    seen = rows > 0
    return Means(centre[seen], mean[seen], (middle - margin)[seen], (middle + margin)[seen])
