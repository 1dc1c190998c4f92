"""Numbers and dates as categories, and categories without the levels that no row has."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fitreport.read.table import Column

SECONDS_PER_DAY = 86_400
_COUNTABLE_RANGE = 100_000


def as_category(column: Column) -> Column:
    """The column with one level for each distinct value or kept text, in numeric order."""
    if column.kind == "category":
        return column
    column, present = column.on_own_clock, column.present
    codes = np.full(len(present), -1, np.int32)
    if column.written and column.written.texts is not None:
        texts, places = column.written.texts.take(np.flatnonzero(present)).distinct()
        distinct = np.empty(len(texts))
        distinct[places] = column.values[present]
        order = np.argsort(distinct, kind="stable")
        codes[present], levels = np.argsort(order)[places], texts.rearranged(order).tolist()
    else:
        distinct, codes[present] = _distinct(column.values[present])
        levels = _date_labels(distinct) if column.kind == "date" else _number_labels(distinct)
    return replace(column, kind="category", values=codes, levels=tuple(levels))


def without_unused_levels(column: Column) -> Column:
    if column.kind != "category":
        return column
    used = np.zeros(len(column.levels) + 1, bool)
    used[column.values] = True  # missing, -1, lands in the spare last place
    used = used[:-1]
    if used.all():
        return column
    codes = np.append(np.cumsum(used) - 1, -1).astype(np.int32)[column.values]
    levels = tuple(level for level, keep in zip(column.levels, used, strict=True) if keep)
    return replace(column, values=codes, levels=levels)


def _distinct(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The sorted distinct values, and each value's place among them."""
    if len(values) and values.max() < values.min() + _COUNTABLE_RANGE:
        # Whole numbers, the usual case, can be counted instead of sorted.
        lowest = np.floor(values.min())
        steps = (values - lowest).astype(np.intp)
        if np.array_equal(steps + lowest, values):
            seen = np.bincount(steps) > 0
            return np.flatnonzero(seen) + lowest, (np.cumsum(seen) - 1)[steps]
    return np.unique(values, return_inverse=True)


def _number_labels(values: NDArray[np.float64]) -> list[str]:
    numbers = (values + 0.0).tolist()  # adding zero turns -0 into 0
    labels = [f"{number:.15g}" for number in numbers]
    if len(set(labels)) < len(labels):
        return [repr(number).removesuffix(".0") for number in numbers]
    return labels


def _date_labels(days: NDArray[np.float64]) -> list[str]:
    """As short as tells the moments apart: the day, the minute, the second or less."""
    microseconds = np.round(days * SECONDS_PER_DAY * 1e6)
    milliseconds = np.round(microseconds / 1000)
    moments = milliseconds.astype("datetime64[ms]")
    for unit, length in (("D", SECONDS_PER_DAY * 1000), ("m", 60_000), ("s", 1000), ("ms", 1)):
        if not (milliseconds % length).any():
            moments = moments.astype(f"datetime64[{unit}]")
            break
    if (np.diff(milliseconds) == 0).any():
        moments = microseconds.astype("datetime64[us]")
    return [label.replace("T", " ") for label in np.datetime_as_string(moments).tolist()]
