"""Parquet, Arrow files and Arrow streams as DataFrames."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitreport.errors import InputError
from fitreport.read.cells import EXACT_INTEGERS
from fitreport.read.sizes import check_shape, check_size

_DTYPES = {
    pa.int64(): pd.Int64Dtype(),  # or a null makes floats
    pa.uint64(): pd.UInt64Dtype(),
    **{text: pd.ArrowDtype(text) for text in (pa.string(), pa.large_string())},
}


def read_parquet(place: str, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    with _reading(f"{place} is a damaged Parquet file ({{}}). Save it again."):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        check_shape(place, file.metadata.num_rows, file.metadata.num_columns)
        return as_frame(file.read())


def read_arrow_file(place: str, data: bytes) -> pd.DataFrame:
    with _reading(f"{place} is a damaged Arrow file ({{}}). Save it again."):
        file = pa.ipc.open_file(pa.BufferReader(data))
        batches = map(file.get_batch, range(file.num_record_batches))
        return as_frame(_gathered(place, file.schema, batches))


def read_stream(place: str, stream: object) -> pd.DataFrame:
    """From anything with __arrow_c_stream__."""
    with _reading(f"{place} cannot be read as an Arrow table ({{}}). Check how it was made."):
        reader = pa.RecordBatchReader.from_stream(stream)
        return as_frame(_gathered(place, reader.schema, reader))


def as_frame(table: Any) -> pd.DataFrame:
    table.validate(full=True)
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    nested = {}
    for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_nested(column.type):  # unions and lists, not all of which pandas takes
            nested[at], column = column, pa.nulls(len(column))
        if (plain := _plain(column)).type != table.field(at).type:
            table = table.set_column(at, name, plain)
    frame: pd.DataFrame = table.to_pandas(date_as_object=False, types_mapper=_DTYPES.get)
    for at, column in nested.items():
        frame.isetitem(at, np.fromiter(column.to_pylist(), object, len(column)))
    return frame


def _plain(column: Any) -> Any:
    kind = column.type
    if pa.types.is_string_view(kind):
        return column.cast(pa.string())
    if pa.types.is_binary_view(kind):
        return column.cast(pa.large_binary())
    if pa.types.is_dictionary(kind):  # pandas takes neither views nor unsigned codes
        labels = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        return column.cast(pa.dictionary(pa.int32(), labels, kind.ordered))
    if pa.types.is_decimal(kind):
        # Through text, since the direct cast does not give the nearest float.
        numbers = column.cast(pa.string()).cast(pa.float64())
        return column if (pc.max(pc.abs(numbers)).as_py() or 0) >= EXACT_INTEGERS else numbers
    return column


def _gathered(place: str, schema: Any, batches: Iterable[Any]) -> Any:
    kept, rows, before = [], 0, pa.total_allocated_bytes()
    for batch in batches:
        rows += batch.num_rows
        check_shape(place, rows, len(schema))
        check_size(place.strip("'"), pa.total_allocated_bytes() - before)  # what was unpacked
        kept.append(batch)
    return pa.Table.from_batches(kept, schema)


@contextlib.contextmanager
def _reading(message: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    # The last three come from what pandas stored about its index and types.
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(message.replace("({})", f"({str(error)[:200]})")) from None
