"""Python values, as a database driver or a JSON parser gives them, as Arrow columns."""

import contextlib
import datetime
import decimal
import json
from collections.abc import Iterable, Sequence
from operator import itemgetter
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from fitreport.errors import InputError
from fitreport.read.cells import EXACT_INTEGERS
from fitreport.read.sizes import check_shape, check_size

BATCH_ROWS = 10_000

_CONVERTED_BY_ARROW = [
    set(),
    {int, float},
    *({kind} for kind in (int, float, str, bool, datetime.date, datetime.timedelta)),
]


def arrow_file(name: str, names: Sequence[str], batches: Iterable[Sequence[Any]]) -> bytes:
    """Rows as an Arrow file, whose bytes are the same whenever the rows are."""
    chunks: list[list[Any]] = [[] for _ in names]
    count = size = 0
    for rows in batches:
        for at, column in enumerate(chunks):
            column.append(array_of(list(map(itemgetter(at), rows))))
            size += column[-1].nbytes
        count += len(rows)
        check_shape(f"'{name}'", count, len(names))
        check_size(name, size)
    if not count:
        raise InputError(f"The result from '{name}' is empty: it has no rows. Check the source.")
    table = pa.Table.from_arrays(list(map(one_array, chunks)), list(names))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def array_of(values: Sequence[object]) -> Any:
    """Of one type where they have one, and else a union of numbers and text."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds == {decimal.Decimal}:
        numbers = pa.array([None if v is None else float(v) for v in values])  # type: ignore[arg-type]
        if not (np.abs(numbers.to_numpy(zero_copy_only=False)) >= EXACT_INTEGERS).any():
            return numbers
    # Arrow would move every time to the first one's zone.
    in_one_zone = kinds == {datetime.datetime} and (
        len({v.tzinfo for v in values if isinstance(v, datetime.datetime)}) == 1
    )
    if in_one_zone or kinds in _CONVERTED_BY_ARROW:
        with contextlib.suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    return _union(values)


def one_array(chunks: Sequence[Any]) -> Any:
    """One column from arrays that were typed batch by batch."""
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if len(types) <= 1 or types == {pa.int64(), pa.float64()}:
        common = pa.float64() if len(types) > 1 else next(iter(types), pa.null())
        with contextlib.suppress(pa.ArrowException):  # an integer too long for a float
            return pa.chunked_array([c if c.type == common else c.cast(common) for c in chunks])
    return pa.chunked_array([_union(chunk.to_pylist()) for chunk in chunks])


def _union(values: Sequence[object]) -> Any:
    cells = list(map(_number_or_text, values))
    is_text = pa.array([isinstance(cell, str) for cell in cells], pa.bool_()).cast(pa.int8())
    numbers = pa.array([None if isinstance(cell, str) else cell for cell in cells], pa.float64())
    texts = pa.array([cell if isinstance(cell, str) else None for cell in cells], pa.string())
    return pa.UnionArray.from_sparse(is_text, [numbers, texts])


def _number_or_text(value: object) -> float | str:
    if isinstance(value, int | decimal.Decimal) and not isinstance(value, bool):
        exact = decimal.Decimal(value)
        is_long = exact.is_finite() and abs(exact) >= EXACT_INTEGERS
        return format(exact, "f") if is_long else float(value)
    if isinstance(value, float):
        return value
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode(errors="replace")
    return "" if value is None else str(value).encode(errors="replace").decode()
