"""The response and the predictor, when the user names neither."""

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


def choose_predictor(columns: Sequence[Column], response: Column) -> tuple[Column, int]:
    """The column most related to the response, and how many were tried."""
    taken = {response.name, *response.sources}
    free = [column for column in columns if column.name not in taken and roles.varies(column)]
    free = [column for column in free if not roles.nearly_copies(column, response)] or free
    numeric = _measurements(free, 1) or [column for column in free if column.kind == "date"]
    y = np.where(response.present, response.values, np.nan)
    groups = [column for column in free if roles.could_be_groups(column)]
    groups = [column for column in groups if 2 * len(column.levels) <= len(y)]
    candidates = _well_filled(numeric or groups or [c for c in free if c.kind == "number"])
    if not candidates:
        raise InputError(
            f"No other column can explain '{response.name}': a predictor must vary, and be "
            "numbers, dates or a few groups. Name one with -x."
        )
    return max(candidates, key=lambda column: _relatedness(column, y)), len(candidates)


def _relatedness(column: Column, y: np.ndarray) -> float:
    x = column.values
    if column.kind == "category":
        both = column.present & ~np.isnan(y)
        size = len(column.levels)
        totals, rows = np.bincount(x[both], y[both], size), np.bincount(x[both], minlength=size)
        x = np.where(both, (totals / np.maximum(rows, 1))[x], np.nan)
    return round(abs(float(np.nan_to_num(association([x, y]).correlation[0, 1]))), 9)
