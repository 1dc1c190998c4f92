"""DataFrames, and Arrow, JSON and statistical files through them, as columns to be typed."""

import decimal
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fitreport.errors import NoRows
from fitreport.numerics.arrays import Floats
from fitreport.read.categories import SECONDS_PER_DAY, without_unused_levels
from fitreport.read.cells import EXACT_INTEGERS, Cells
from fitreport.read.formats.grid import check_cell_lengths
from fitreport.read.layout import Layout, Untyped
from fitreport.read.names import named_columns
from fitreport.read.sizes import check_shape
from fitreport.read.table import Column
from fitreport.read.values.zones import with_zones

FIRST_LINE = 2
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def frame_layout(place: str, frame: pd.DataFrame) -> Layout:
    check_shape(place, *frame.shape)
    labelled: list[tuple[Any, Any]] = list(frame.items())
    for level, name in reversed(list(enumerate(frame.index.names))):
        index = frame.index.get_level_values(level)
        if name is None and isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
            name = "index" if "date" in frame.columns else "date"
        if name is not None and name not in frame.columns:
            labelled.insert(0, (name, index.to_series()))
    if not labelled or not len(frame):
        raise NoRows(f"{place} is empty: it has no rows of data. Check how it was made.")
    labels = [_labels(label) for label, _ in labelled]
    heads = named_columns(
        [parts[-1] if parts else "" for parts in labels], [" ".join(parts[:-1]) for parts in labels]
    )
    columns = [
        replace(_untyped(head, series), series=series if _is_recast(series.dtype) else None)
        for head, (_, series) in zip(heads, labelled, strict=True)
    ]
    for column in columns:
        if column.cells is not None:
            check_cell_lengths(place, column.cells, FIRST_LINE)
    return Layout(columns, np.arange(len(frame), dtype=np.int64) + FIRST_LINE, [], [])


def content_hash(columns: Sequence[Untyped]) -> str:
    digest = hashlib.sha256()
    for untyped in columns:
        column, cells = untyped.column, untyped.cells
        digest.update(repr((column.name, column.kind, column.levels)).encode())
        for array in (column.values,) if cells is None else (cells.offsets, cells.data):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _is_recast(dtype: Any) -> bool:
    return dtype.kind in "biufMm" and dtype != np.float64


def _labels(label: object) -> list[str]:
    parts = label if isinstance(label, tuple) else (label,)
    return [text for part in parts if (text := str(part).strip().removesuffix(" 00:00:00"))]


def _untyped(head: Column, series: "pd.Series[Any]") -> Untyped:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = Cells.of_objects([*map(_plain, dtype.categories), ""])
        order = tuple(labels.tolist()[:-1]) if dtype.ordered else ()
        cells = labels.rearranged(series.cat.codes.to_numpy(np.int32) % len(labels))
        return Untyped(replace(head, levels=order), cells, is_category=True)
    if isinstance(dtype, pd.PeriodDtype):
        return _untyped(head, series.dt.to_timestamp())
    if dtype.kind == "b":
        codes = series.to_numpy(np.int32, na_value=-1)
        truths = replace(head, kind="category", values=codes, levels=("False", "True"))
        return Untyped(without_unused_levels(truths))
    if dtype.kind in "iuf":
        numbers = series.to_numpy(float, copy=True, na_value=np.nan)
        rounded = dtype.kind != "f" and (np.abs(numbers) >= EXACT_INTEGERS).any()
        return Untyped(replace(head, values=numbers), digits=_text(series) if rounded else None)
    if dtype.kind == "M":
        return Untyped(_dates(replace(head, kind="date"), series))
    if dtype.kind == "m":
        return Untyped(replace(head, values=_days(pa.array(series)), unit="days", elapsed=True))
    if pd.api.types.is_string_dtype(dtype) and not pd.api.types.is_object_dtype(dtype):
        return Untyped(head, _text(series).trimmed())
    values = series.to_numpy(object, copy=True)
    values[series.isna().to_numpy()] = ""
    if not set(map(type, values)) <= {str, float}:
        values = np.fromiter(map(_plain, values), object, len(values))
    return Untyped(head, Cells.of_objects(values.tolist()))


def _text(series: "pd.Series[Any]") -> Cells:
    text = pa.array(series)
    text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    return Cells(text.cast(pa.string()).fill_null(""))


def _plain(value: object) -> object:
    """Any kind of number as a float, unless that would change a long identifier."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return float(value) if abs(int(value)) < EXACT_INTEGERS else str(value)
    if isinstance(value, decimal.Decimal) and abs(float(value)) >= EXACT_INTEGERS:
        return format(value, "f")
    if isinstance(value, float | np.floating | decimal.Decimal):
        return float(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _dates(head: Column, series: "pd.Series[Any]") -> Column:
    moments = pa.array(series)
    if pa.types.is_date(moments.type):
        moments = moments.cast(pa.timestamp("ms"))
    if not moments.type.tz:
        return replace(head, values=_days(moments))
    local = _days(pa.array(series.dt.tz_localize(None)))
    zone = np.round((local - _days(moments)) * 1440) / 1440
    return with_zones(replace(head, values=local), zone)


def _days(ticks: Any) -> Floats:
    counts = ticks.cast(pa.int64()).to_numpy(zero_copy_only=False)
    days: Floats = counts / (_TICKS_PER_SECOND[ticks.type.unit] * SECONDS_PER_DAY)
    return days
