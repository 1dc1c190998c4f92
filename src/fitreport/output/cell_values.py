"""Arrow columns as the kinds of value that a cell of a CSV file or a sheet can hold."""

import contextlib
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitreport.read.cells import Cells, to_arrow

_PER_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def plain(column: Any) -> Any:
    """As text, numbers, booleans, dates or timestamps, which a cell can hold."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        labels = pa.large_string() if types.is_string_view(kind.value_type) else kind.value_type
        return plain(column.cast(pa.dictionary(pa.int64(), labels)).cast(labels))
    if types.is_floating(kind):
        return without_nan(column)
    if types.is_timestamp(kind):
        return _coarsest(column)
    if types.is_duration(kind):  # in days, as in the JSON
        return in_days(column)
    if types.is_date(kind):
        return column.cast(pa.date32(), safe=False)
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_decimal(kind):
        return column
    with contextlib.suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return column.cast(pa.large_string())
    return Cells.of(["" if value is None else str(value) for value in column.to_pylist()]).text


def in_days(column: Any) -> Any:
    """A duration, or a timestamp's distance from 1970."""
    per_day = to_arrow(np.array([_PER_DAY[column.type.unit]], float))[0]
    return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_day)


def without_nan(column: Any) -> Any:
    if not pa.types.is_floating(column.type):
        return column
    column = column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
    return pc.if_else(pc.is_nan(column), pa.nulls(1, column.type)[0], column)


def _coarsest(moments: Any) -> Any:
    """Without the time of day, or the fractions of a second, where all are zero."""
    zone = moments.type.tz
    if zone is None and pc.all(pc.equal(pc.floor_temporal(moments), moments)).as_py():
        return moments.cast(pa.date32())
    with contextlib.suppress(pa.ArrowInvalid):
        return moments.cast(pa.timestamp("s", zone))
    return moments
