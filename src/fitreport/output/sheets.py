"""Excel files: the workbook itself, its cells, and a sheet of rows."""

import datetime
import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from fitreport.clock import report_time
from fitreport.errors import InputError
from fitreport.limits import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS
from fitreport.output.cell_values import in_days, plain
from fitreport.output.provenance import sealed
from fitreport.text.numbers import decimals_for
from fitreport.text.width import text_width

ROWS = "Rows"
_LONGEST_TEXT = 32_767  # in UTF-16 units
_LARGEST_WHOLE = 10**15  # Excel keeps 15 digits, and would change a longer account number
_DAY_OF_1970 = 25_569
_DAYS = (61, 2_958_466)  # from March 1900, before which spreadsheets disagree, to the year 9999
_GENERAL_WIDTH = 11  # the most that Excel shows of a number without a format
_HEADER = {"bold": True, "bottom": 1, "valign": "top"}
_BATCH = 10_000
_SAMPLE = 200  # rows that decide a column's width


class _EveryDigit(float):
    """XlsxWriter formats a number to 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).upper()


def workbook_bytes(fill: Callable[[Workbook], object], **properties: str) -> bytes:
    """`fill` must write each sheet from the top down: its rows wait on disk, not in memory."""
    file = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory(prefix="fitreport-") as folder:
            book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            about = {key: _fitting(text[:255]) for key, text in properties.items()}
            book.set_properties({**about, "created": report_time().astimezone(datetime.UTC)})
            fill(book)
            book.close()
    except (OSError, FileCreateError) as error:
        raise InputError(
            f"The workbook cannot be put together in the temporary folder: {error}. Make room "
            "there, or set TMPDIR to another folder."
        ) from None
    return sealed(file.getvalue())


def write_cell(sheet: Any, row: int, column: int, value: object, style: Any = None) -> None:
    """Never by XlsxWriter's write(), which makes formulas and links of text."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, column, _EveryDigit(value), style)
    elif isinstance(value, int) and abs(value) < _LARGEST_WHOLE:
        sheet.write_number(row, column, value, style)
    elif value is None or value == "":
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_string(row, column, _fitting(str(value)), style)


def _fitting(text: str) -> str:
    units = text.encode("utf-16-le", errors="replace")
    if len(units) <= 2 * _LONGEST_TEXT:
        return units.decode("utf-16-le")
    return units[: 2 * _LONGEST_TEXT - 2].decode("utf-16-le", errors="ignore") + "…"


def _check_size(rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MAX_SHEET_ROWS, "rows"),
        (columns, MAX_SHEET_COLUMNS, "columns"),
    ):
        if count > most:
            raise InputError(
                f"An Excel sheet holds {most:,} {what}, and this table has {count:,}. Ask for csv "
                "instead of xlsx."
            )


def add_rows(book: Workbook, table: pa.Table) -> Any:
    """A sheet with a header that stays in view and can filter, and nothing else but the rows."""
    _check_size(table.num_rows, table.num_columns)
    sheet = book.add_worksheet(ROWS)
    columns = [plain(column) for column in table.columns]
    sheet.set_row(0, 32)  # the filter's buttons go below the names
    for at, (name, column) in enumerate(zip(table.column_names, columns, strict=True)):
        shown, width = _look(column)
        width = min(max(width, text_width(name)) + 4, 60)
        text = pa.types.is_large_string(column.type)
        side = {"align": "left", "indent": 1} if text else {"align": "right"}
        sheet.set_column(at, at, width, book.add_format(side | {"num_format": shown or "General"}))
        write_cell(sheet, 0, at, name, book.add_format(side | _HEADER))
    for start in range(0, table.num_rows, _BATCH):
        batch = [_values(column.slice(start, _BATCH)) for column in columns]
        for row, values in enumerate(zip(*batch, strict=True), start + 1):
            for at, value in enumerate(values):
                if value is not None:
                    write_cell(sheet, row, at, value)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.num_rows, max(table.num_columns - 1, 0))
    sheet.repeat_rows(0)
    return sheet


def _look(column: Any) -> tuple[str, int]:
    """A column's number format, and the width that its cells need."""
    if pa.types.is_date(column.type):
        return "yyyy-mm-dd", 10
    if pa.types.is_timestamp(column.type):
        return "yyyy-mm-dd hh:mm:ss", 19
    sample = column.drop_null().slice(0, _SAMPLE).to_pylist()
    width = max((text_width(str(value)[:60]) for value in sample), default=0)
    if pa.types.is_integer(column.type):  # or twelve digits would show as 1.2E+11
        return "0", max(width, *(len(str(end)) for end in pc.min_max(column).as_py().values()))
    if pa.types.is_floating(column.type) and width > _GENERAL_WIDTH:
        sizes = sorted(abs(value) for value in sample if math.isfinite(value))
        if not 1e-4 < (typical := sizes[len(sizes) // 2]) < 1e12:
            return "", _GENERAL_WIDTH
        decimals = max(decimals_for(typical, 4), 0)  # shown, while the cell keeps them all
        return f"#,##{0:.{decimals}f}", len(f"{sizes[-1]:+,.{decimals}f}") + 2
    return "", width


def _values(column: Any) -> Iterable[object]:
    kind = column.type
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return _serial_days(column)
    if pa.types.is_decimal(kind) or pa.types.is_float32(kind):  # through text, 0.1 stays 0.1
        column = column.cast(pa.string()).cast(pa.float64())
    values: list[object] = column.to_pylist()
    return values


def _serial_days(column: Any) -> Iterator[object]:
    """Dates as Excel counts them, by the clock of their own zone; as text where it cannot."""
    if pa.types.is_date(column.type):
        days = column.cast(pa.int32())
    else:
        days = in_days(pc.local_timestamp(column))
    for day, text in zip(days.to_pylist(), column.cast(pa.string()).to_pylist(), strict=True):
        held = day is not None and _DAYS[0] <= day + _DAY_OF_1970 < _DAYS[1]
        yield day + _DAY_OF_1970 if held else text
