"""A table's own columns and its scores, side by side in Arrow or pandas."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fitreport.numerics.arrays import Floats, Ints
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.cells import Cells, to_arrow
from fitreport.read.layout import Untyped
from fitreport.read.table import Column
from fitreport.read.whole import Whole
from fitreport.scoring.scorer import Scores

if TYPE_CHECKING:
    import pandas as pd


_ORDINARY_DAYS = 2_000_000
# As a number, a code would lose its zeros or digits, a telephone its +, and 5% or $5 its sign.
_MORE_THAN_A_NUMBER = r"^[+-]?0\d|^\+\d{7}|^\d{16}|[^-−+\d.,eE'’\pZ]"


def score_columns(scores: Scores) -> dict[str, Any]:
    numbers = {key: getattr(scores, key) for key in ("predicted", "low", "high", "residual")}
    found = {key: _numbers(values) for key, values in numbers.items() if values is not None}
    return found | {"note": _texts(scores.note, scores.notes)}


def beside(columns: list[tuple[str, Any]], scores: Scores) -> Any:
    """A column of the table that has the name of one of the scores' gives way."""
    added = score_columns(scores)
    taken, names = {name for name, _ in columns} | set(added), []
    for name, _ in columns:
        clash = name in added
        while clash and name in taken:
            name += "_original"
        names.append(name)
    return pa.table([*(values for _, values in columns), *added.values()], [*names, *added])


def as_written(whole: Whole, typed: bool) -> list[tuple[str, Any]]:
    """The table's own columns. With `typed`, as numbers and dates where that loses nothing."""
    pairs = zip(whole.table.columns, whole.untyped, strict=True)
    return [(c.shared_name or c.name, _as_written(c, untyped, typed)) for c, untyped in pairs]


def _as_written(column: Column, untyped: Untyped, typed: bool) -> Any:
    if untyped.series is not None:
        return pa.array(untyped.series)
    if (cells := untyped.cells) is None:
        return as_arrow(untyped.column)
    text = _nullable(cells.text, cells.filled)
    kept = column.kind == "category" or column.stray or column.doubt or column.written
    if not typed or kept or column.elapsed:
        return text
    if column.kind == "number":
        if cells.matching(_MORE_THAN_A_NUMBER)[column.present].any():
            return text
        if cells.matching(r"^-?\d+$")[column.present].all():
            return as_arrow(column).cast(pa.int64(), safe=False)
    return as_arrow(column)


def as_arrow(column: Column) -> Any:
    if column.kind == "category":
        return _texts(column.values, column.levels)
    if column.kind == "number":
        return _numbers(column.values)
    days = np.nan_to_num(column.on_own_clock.values).clip(-_ORDINARY_DAYS, 2 * _ORDINARY_DAYS)
    if not (days % 1).any():
        return _nullable(to_arrow(days.astype(np.int32)).cast(pa.date32()), column.present)
    ticks = np.round(days * SECONDS_PER_DAY * 1000).astype(np.int64)
    return _nullable(to_arrow(ticks).cast(pa.timestamp("ms")), column.present)


def _numbers(values: Floats) -> Any:
    return _nullable(to_arrow(values), ~np.isnan(values))


def _texts(codes: Ints, texts: tuple[str, ...]) -> Any:
    return Cells.of(texts).text.take(_nullable(to_arrow(np.maximum(codes, 0)), codes >= 0))


def _nullable(array: Any, present: np.ndarray) -> Any:
    if present.all():
        return array
    bits = pa.py_buffer(np.packbits(np.r_[np.ones(array.offset, bool), present], bitorder="little"))
    return pa.Array.from_buffers(
        array.type, len(array), [bits, *array.buffers()[1:]], offset=array.offset
    )


def as_frame(table: Any, index: object = None) -> "pd.DataFrame":
    import pandas as pd

    frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    return frame.set_axis(index) if isinstance(index, pd.Index) else frame
