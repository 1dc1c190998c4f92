"""The named rows, or sets of rows, that lie furthest from what the answer expects."""

from dataclasses import dataclass

import numpy as np

from fitreport.columns.variable import as_groups
from fitreport.numerics.arrays import ratio, sums_by
from fitreport.read.table import Column
from fitreport.scoring.scorer import Scores

_EACH_WAY = 5


@dataclass(frozen=True)
class Standout:
    name: str
    rows: int
    actual: float  # the mean of its rows, like the next
    expected: float
    beyond: bool  # further than the range for a row, or for the mean of that many, allows


@dataclass(frozen=True)
class Standouts:
    below: tuple[Standout, ...]  # the furthest first
    above: tuple[Standout, ...]
    names: int
    beyond: int  # how many of all of them


def standouts(ids: Column, scores: Scores, two_outcomes: bool, critical: float) -> Standouts | None:
    """Distances count in widths of the range, so that the largest rows do not fill the list."""
    if scores.actual is None:
        return None
    groups, misses, expected = as_groups(ids), scores.actual - scores.predicted, scores.predicted
    reach = np.where(misses > 0, scores.high - expected, expected - scores.low)
    reach = critical * np.sqrt(expected * (1 - expected)) if two_outcomes else reach
    known = groups.present & ~np.isnan(misses + reach)
    codes, count = groups.values[known], len(groups.levels)
    rows = np.bincount(codes, minlength=count)
    actual, predicted, squares = (
        sums_by(codes, values[known], count) for values in (scores.actual, expected, reach**2)
    )
    distance = np.nan_to_num(ratio(actual - predicted, np.sqrt(squares)), posinf=0, neginf=0)

    def furthest(sign: int) -> tuple[Standout, ...]:
        order = np.argsort(-sign * distance, kind="stable")[: min(_EACH_WAY, count // 2)].tolist()
        return tuple(
            Standout(
                groups.levels[c],
                int(rows[c]),
                float(actual[c] / rows[c]),
                float(predicted[c] / rows[c]),
                bool(abs(distance[c]) > 1),
            )
            for c in order
            if sign * distance[c] > 0
        )

    return Standouts(
        furthest(-1), furthest(1), int(np.count_nonzero(rows)), int((np.abs(distance) > 1).sum())
    )
