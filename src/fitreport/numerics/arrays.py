"""Array types, and the few ways of summarising an array that the statistics share."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_MOST_BEYOND_GAP = 0.2


def sums_by(codes: Ints, values: Floats, count: int) -> Floats:
    """The sum of the values, or of each of their columns, for every code."""
    if values.ndim == 1:
        return np.bincount(codes, values, count).astype(float, copy=False)
    return np.array([sums_by(codes, column, count) for column in values.T]).reshape(-1, count).T


def dense_codes(values: NDArray[Any]) -> Ints:
    """Each value's place among the distinct values."""
    low = values.min()
    if values.max() < low + 4 * len(values):
        steps = (values - low).astype(np.intp)
        if values.dtype.kind == "i" or np.array_equal(steps + low, values):
            return np.asarray((np.cumsum(np.bincount(steps) > 0) - 1)[steps])  # no need to sort
    return np.unique(values, return_inverse=True)[1]


def scaled_rows(values: Floats, factors: Floats | None) -> Floats:
    """The values, or each of their columns, times a factor for each row; None stands for ones."""
    return values if factors is None else (values.T * factors).T


def mean_of(values: Floats, weights: Floats | None) -> Any:
    """The weighted mean of the values, or of each of their columns."""
    return values.mean(axis=0) if weights is None else weights @ values / weights.sum()


def row_squares(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return squares


def sorted_quantiles(ordered: Floats, shares: Floats | list[float]) -> Floats:
    """Quantiles of values that are already sorted; one sort beats several partitions."""
    place = np.asarray(shares) * (len(ordered) - 1)
    below = place.astype(np.intp)
    above = np.minimum(below + 1, len(ordered) - 1)
    return np.asarray(ordered[below] + (place - below) * (ordered[above] - ordered[below]))


def quantile_bins(values: Floats, most: int) -> tuple[Ints, int]:
    """Codes for at most `most` bins of about equal size, none empty; ties stay together."""
    ordered = np.sort(values)
    edges = np.unique(ordered[(np.arange(1, most) * len(ordered) - 1) // most])
    if len(edges) and edges[-1] == ordered[-1]:
        below_top = np.searchsorted(ordered, ordered[-1])
        edges = np.unique(np.append(edges[:-1], ordered[:below_top][-1:]))
    # A few passes of comparisons are much quicker than a binary search for each value.
    codes = np.zeros(len(values), dtype=np.uint8)
    for edge in edges:
        codes += values > edge
    return codes.astype(np.intp), len(edges) + 1


def crossed(first: Ints, second: Ints) -> Ints:
    """Dense codes for the combinations of two sets of codes."""
    return dense_codes(first.astype(np.intp) * (second.max() + 1) + second)


def rounded_apart(knots: Floats) -> Floats:
    """Rising values, each as round as its neighbours allow and the ends outwards: fit to save."""
    gaps = np.minimum(np.diff(knots, prepend=-np.inf), np.diff(knots, append=np.inf))
    units = 10.0 ** np.floor(np.log10(gaps / 4))
    steps = knots / units
    return np.asarray(np.r_[np.floor(steps[0]), np.round(steps[1:-1]), np.ceil(steps[-1])] * units)


def all_whole(values: Floats) -> bool:
    """NaN aside. The first few values usually settle it."""
    parts = (values[:100], values)
    return all(np.array_equal(part, np.floor(part), equal_nan=True) for part in parts)


def few_distinct(values: Floats, most: int) -> Floats | None:
    """The distinct values, NaN aside, if there are at most `most`."""
    for part in (values[: 50 * most], values):
        distinct = np.unique(part)
        distinct = distinct[~np.isnan(distinct)]
        if len(distinct) > most:
            return None
    return distinct


def beyond_gap(values: Floats, gap: float = 2.5) -> Ints:
    """The few rows that lie at least `gap` times as far from the median as all the others."""
    distance = np.abs(values - np.sort(values)[len(values) // 2])
    top = np.sort(distance)[-max(2, math.ceil(_MOST_BEYOND_GAP * len(values))) :]
    gaps = np.flatnonzero((top[1:] > gap * top[:-1]) & (top[:-1] > 1e-9 * top[-1]))
    return np.flatnonzero(distance > top[gaps[0]]) if len(gaps) else gaps


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's correlation; NaN where either is constant."""
    if len(first) < 2:
        return math.nan
    a, b = first - first.mean(), second - second.mean()
    size = math.sqrt(a @ a) * math.sqrt(b @ b)
    return float(a @ b) / size if size > 0 else math.nan


def ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes])


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    """Division in which 0/0 and x/0 quietly give NaN and infinity."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(top, bottom))
