"""A sheet's rows as XML, a column at a time: XlsxWriter takes a Python call for each cell."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from fitreport.output.cell_values import in_days, plain
from fitreport.read.cells import Cells, to_arrow

_LONGEST_TEXT = 32_767  # in UTF-16 units
_LARGEST_WHOLE = 10**15  # Excel keeps 15 digits, and would change a longer account number
_DAY_OF_1970 = 25_569
_DAYS = (61, 2_958_466)  # from March 1900, before which spreadsheets disagree, to the year 9999
_CELLS_AT_ONCE = 200_000
_CONTROL = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"


def with_rows(workbook: bytes, table: pa.Table) -> bytes:
    """The table under the header of the workbook's last sheet, in its columns' styles."""
    file, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(workbook))
    last = [name for name in source.namelist() if name.startswith("xl/worksheets/sheet")][-1]
    table = pa.Table.from_arrays([plain(column) for column in table.columns], table.column_names)
    # Some programs cannot open the 64-bit form, so it is only for a sheet that may need it.
    huge = 100 * table.num_rows * table.num_columns + 7 * table.nbytes > zipfile.ZIP64_LIMIT
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for name in source.namelist():
            content = source.read(name)
            with archive.open(name, "w", force_zip64=huge and name == last) as part:
                for piece in _sheet(content.decode(), table) if name == last else [content]:
                    part.write(piece)
    return file.getvalue()


def _sheet(empty: str, table: pa.Table) -> Iterator[Any]:
    corner = xl_rowcol_to_cell(table.num_rows, max(table.num_columns - 1, 0))
    empty = re.sub(r'<dimension ref="[^"]*"', f'<dimension ref="A1:{corner}"', empty, count=1)
    spans = re.findall(r'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"', empty)
    styles = [style for low, high, style in spans for _ in range(int(low), int(high) + 1)]
    head, end, tail = empty.partition("</sheetData>")
    yield head.encode()
    step = _CELLS_AT_ONCE // max(table.num_columns, 1)
    for start in range(0, table.num_rows, step):
        batch = table.slice(start, step).combine_chunks().to_batches()[0]
        lines = to_arrow(np.arange(batch.num_rows) + start + 2).cast(pa.large_string())
        cells = (
            _joined(f'<c r="{xl_col_to_name(at)}', lines, f'" s="{style}"', _contents(column))
            for at, (column, style) in enumerate(zip(batch.columns, styles, strict=True))
        )
        rows = _joined('<row r="', lines, '">', *cells, "</row>", null_handling="skip")
        yield Cells(rows.cast(pa.string())).data
    yield (end + tail).encode()


def _joined(*parts: Any, null_handling: str = "emit_null") -> Any:
    texts = (
        Cells.of([part]).text.cast(pa.large_string())[0] if isinstance(part, str) else part
        for part in (*parts, "")
    )
    return pc.binary_join_element_wise(*texts, null_handling=null_handling)


def _contents(column: Any) -> Any:
    """The rest of each cell, or null for an empty one. What Excel would change is text."""
    if pa.types.is_boolean(column.type):
        return _joined(' t="b"><v>', column.cast(pa.int8()).cast(pa.large_string()), "</v></c>")
    text = column.cast(pa.large_string())
    if column.type in (pa.string(), pa.large_string()):
        return _as_text(text)
    number, (low, high) = text, (-np.inf, np.inf)
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        column, (low, high) = _serial_days(column), _DAYS
        number = column.cast(pa.large_string())
    elif pa.types.is_integer(column.type):
        low, high = 1 - _LARGEST_WHOLE, _LARGEST_WHOLE
    size = column.cast(pa.float64(), safe=False)
    held = pc.and_(pc.greater_equal(size, _number(low)), pc.less(size, _number(high)))
    held, cells = pc.and_(held, pc.is_finite(size)), _joined("><v>", number, "</v></c>")
    return cells if pc.all(held).as_py() else pc.if_else(held, cells, _as_text(text))


def _number(value: float) -> Any:
    return to_arrow(np.array([value], float))[0]


def _serial_days(column: Any) -> Any:
    """As Excel counts them, by the clock of their own zone."""
    if pa.types.is_date(column.type):
        return pc.add(column.cast(pa.int32()).cast(pa.float64()), _number(_DAY_OF_1970))
    return pc.add(in_days(pc.local_timestamp(column)), _number(_DAY_OF_1970))


def _as_text(text: Any) -> Any:
    """An inline string, which is never a formula."""
    long = pc.max(pc.binary_length(text)).as_py() or 0
    if (
        long > _LONGEST_TEXT
        or pc.any(pc.match_substring_regex(text, f"[&<>]|_x|{_CONTROL}")).as_py()
    ):
        text = Cells.of([_escaped(one or "") for one in text.to_pylist()]).text.cast(text.type)
    filled = pc.if_else(pc.binary_length(text).cast(pa.bool_()), text, pa.nulls(1, text.type)[0])
    return _joined(' t="inlineStr"><is><t xml:space="preserve">', filled, "</t></is></c>")


def _escaped(text: str) -> str:
    text = re.sub(r"_(?=x[0-9a-fA-F]{4}_)", "_x005F_", fitting(text))
    text = re.sub(_CONTROL, lambda found: f"_x{ord(found[0]):04X}_", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fitting(text: str) -> str:
    """Cut to what a cell holds."""
    units = text.encode("utf-16-le", errors="replace")
    if len(units) <= 2 * _LONGEST_TEXT:
        return units.decode("utf-16-le")
    return units[: 2 * _LONGEST_TEXT - 2].decode("utf-16-le", errors="ignore") + "…"
