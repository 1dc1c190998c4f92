"""The response, when the user names none."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from fitreport.columns import clocks, roles
from fitreport.errors import InputError
from fitreport.numerics.arrays import few_distinct
from fitreport.numerics.association import association
from fitreport.read.table import Column

Choice = Literal["only", "last", "best"]
_LEAST_FILLED = 0.5  # of the fullest column: an almost empty one correlates by chance
_AT_EACH_END = 100  # of a very wide table, the columns that are considered


def _well_filled(columns: Sequence[Column]) -> list[Column]:
    counts = [int(column.present.sum()) for column in columns]
    return [c for c, n in zip(columns, counts, strict=True) if n >= _LEAST_FILLED * max(counts)]


def _measurements(columns: Sequence[Column], fewest: int) -> list[Column]:
    """Without those that only number the rows, as long as enough are left."""
    numeric = [column for column in columns if roles.is_measurement(column)]
    kept = [column for column in numeric if not roles.numbers_rows(column)]
    return kept if len(kept) >= fewest else numeric


def choose_response(
    columns: Sequence[Column], predictors: Sequence[Column]
) -> tuple[Column, Choice, int]:
    """The numeric column that the others explain best, or of equals the last; why; of how many."""
    taken = {name for column in predictors for name in (column.name, *column.sources)}
    numeric = _well_filled(_measurements(columns, 2))
    if len(numeric) > 2 * _AT_EACH_END:
        numeric = numeric[:_AT_EACH_END] + numeric[-_AT_EACH_END:]
    free = [column for column in numeric if column.name not in taken]
    if not free:
        raise InputError(
            "No numeric column is left to explain. Name the response with -y; the columns are "
            f"{', '.join(column.name for column in columns[:20])}."
        )
    measured = [c for c in free if few_distinct(c.values, 2) is None and not clocks.is_year(c)]
    correlation = np.nan_to_num(association([column.values for column in numeric]).correlation)
    if len(numeric[0].values) > 2 * len(numeric):
        sizes, directions = np.linalg.eigh(correlation)
        explained = 1 - 1 / (directions**2 / np.maximum(sizes, 1e-12)).sum(axis=1)
    else:
        # With so few rows every column is explained perfectly, so go by its best single partner.
        explained = np.abs(correlation - np.eye(len(numeric))).max(axis=1)
    score = {column.name: round(share, 6) for column, share in zip(numeric, explained, strict=True)}
    rivals = measured or free
    best = max(reversed(rivals), key=lambda column: score[column.name])
    tied = sum(score[column.name] == score[best.name] for column in rivals) > 1
    # A column beside its own log explains it perfectly, and tells nothing.
    twin = next((c for c in free if c is not best and roles.nearly_copies(c, best)), None)
    if twin is not None and len(numeric) > 2:
        narrower = min(best, twin, key=lambda column: np.nanstd(column.values))
        return choose_response([c for c in columns if c is not narrower], predictors)
    return best, "only" if len(rivals) == 1 else "last" if tied else "best", len(rivals)
