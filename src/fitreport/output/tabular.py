"""A table of rows as CSV, a workbook or Parquet."""

import codecs
import contextlib
import io
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitreport.output import provenance
from fitreport.read.cells import Cells, to_arrow

# A spreadsheet runs text that starts so, unless it is only a number or a dash.
_FORMULA = r"^[\t\r]|^\s*[-=+@－＝＋＠]"
_HARMLESS = r"^ *[-+]([$€£]?[\d.,]+([eE][-+]?\d+)? ?[%$€£]?)? *$"
# Where lists are separated by semicolons, Excel starts a cell there, even inside our quotes.
_INNER_FORMULA = r"([;\r\n])(=|[-+@][^-\s\d])"
_PER_DAY = {"s": 86_400, "ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def table_bytes(table: pa.Table, kind: str) -> bytes:
    """`kind` is "csv", "xlsx" or "parquet". Nulls and NaN become empty cells."""
    return {"csv": _csv, "xlsx": _xlsx, "parquet": _parquet}[kind](table)


def _csv(table: pa.Table) -> bytes:
    import pyarrow.csv

    names = _guarded(Cells.of(table.column_names).text).to_pylist()
    columns = [_guarded(plain(column)) for column in table.columns]
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)  # or Excel takes the text for the system's code page
    pyarrow.csv.write_csv(pa.Table.from_arrays(columns, names), file)
    return file.getvalue()


def _xlsx(table: pa.Table) -> bytes:
    from fitreport.output.sheets import add_rows, workbook_bytes

    return workbook_bytes(lambda book: add_rows(book, table))


def _parquet(table: pa.Table) -> bytes:
    import pyarrow.parquet

    names: dict[str, None] = {}
    for name in table.column_names:  # few programs can read a file that has a name twice
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in table.column_names):
            unique = f"{name} ({(copy := copy + 1)})"
        names[unique] = None
    table = pa.Table.from_arrays(list(map(_without_nan, table.columns)), list(names))
    file = io.BytesIO()
    with pyarrow.parquet.ParquetWriter(file, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({provenance.PARQUET_KEY: ""})
    return file.getvalue()


def plain(column: Any) -> Any:
    """As text, numbers, booleans, dates or timestamps, which a cell can hold."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        labels = pa.large_string() if types.is_string_view(kind.value_type) else kind.value_type
        return plain(column.cast(pa.dictionary(pa.int64(), labels)).cast(labels))
    if types.is_floating(kind):
        return _without_nan(column)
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


def _without_nan(column: Any) -> Any:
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


def _guarded(column: Any) -> Any:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pc.any(pc.match_substring_regex(column, f"{_FORMULA}|{_INNER_FORMULA}")).as_py():
        return column
    column = pc.replace_substring_regex(column, _INNER_FORMULA, r"\1'\2")
    risky = pc.and_not(*(pc.match_substring_regex(column, p) for p in (_FORMULA, _HARMLESS)))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)
