"""A table of rows as CSV, a workbook or Parquet."""

import codecs
import io
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fitreport.output import provenance
from fitreport.output.cell_values import plain, without_nan
from fitreport.read.cells import Cells

# A spreadsheet runs text that starts so, unless it is only a number or a dash.
_FORMULA = r"^[\t\r]|^\s*[-=+@－＝＋＠]"
_HARMLESS = r"^ *[-+]([$€£]?[\d.,]+([eE][-+]?\d+)? ?[%$€£]?)? *$"
# Where lists are separated by semicolons, Excel starts a cell there, even inside our quotes.
_INNER_FORMULA = r"([;\r\n])(=|[-+@][^-\s\d])"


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
    from fitreport.output.workbook.book import workbook_bytes

    return workbook_bytes(table)


def _parquet(table: pa.Table) -> bytes:
    import pyarrow.parquet

    names: dict[str, None] = {}
    for name in table.column_names:  # few programs can read a file that has a name twice
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in table.column_names):
            unique = f"{name} ({(copy := copy + 1)})"
        names[unique] = None
    table = pa.Table.from_arrays(list(map(without_nan, table.columns)), list(names))
    file = io.BytesIO()
    with pyarrow.parquet.ParquetWriter(file, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({provenance.PARQUET_KEY: ""})
    return file.getvalue()


def _guarded(column: Any) -> Any:
    """With an apostrophe before whatever a spreadsheet would take for a formula."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pc.any(pc.match_substring_regex(column, f"{_FORMULA}|{_INNER_FORMULA}")).as_py():
        return column
    column = pc.replace_substring_regex(column, _INNER_FORMULA, r"\1'\2")
    risky = pc.and_not(*(pc.match_substring_regex(column, p) for p in (_FORMULA, _HARMLESS)))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)
