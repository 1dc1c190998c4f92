"""Excel files: the workbook itself, its cells, and a sheet of rows."""

import datetime
import io
import math
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from fitreport.clock import report_time
from fitreport.errors import InputError
from fitreport.limits import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS
from fitreport.output.cell_values import plain
from fitreport.output.provenance import sealed
from fitreport.output.workbook.rows import fitting, with_rows
from fitreport.text.numbers import decimals_for
from fitreport.text.width import digits_wide

ROWS = "Rows"
_GENERAL_WIDTH = 11  # the most that Excel shows of a number without a format
_HEADER = {"bold": True, "bottom": 1, "valign": "top"}
_SAMPLE = 200  # rows that decide a column's width


class _EveryDigit(float):
    """XlsxWriter formats a number to 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).upper()


def workbook_bytes(
    rows: pa.Table, fill: Callable[[Workbook], object] | None = None, paper: int = 0, **about: str
) -> bytes:
    """The sheets that `fill` adds, and then one of the rows."""
    _check_size(rows.num_rows, rows.num_columns)
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        about = {key: fitting(text[:255]) for key, text in about.items()}
        book.set_properties({**about, "created": report_time().astimezone(datetime.UTC)})
        if fill is not None:
            fill(book)
        _add_header(book, rows)
        for sheet in book.worksheets():
            sheet.set_paper(paper)
            sheet.fit_to_pages(1, 0)
            sheet.set_footer("&L&9&A&R&9&P / &N")
    return sealed(with_rows(file.getvalue(), rows))


def write_cell(sheet: Any, row: int, column: int, value: str | float, style: Any) -> None:
    """Never by XlsxWriter's write(), which makes formulas and links of text."""
    if not isinstance(value, str):
        sheet.write_number(row, column, _EveryDigit(value), style)
    elif value:
        sheet.write_string(row, column, fitting(value), style)
    else:
        sheet.write_blank(row, column, None, style)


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


def _add_header(book: Workbook, table: pa.Table) -> None:
    """Of the sheet of rows. It stays in view and can filter."""
    sheet = book.add_worksheet(ROWS)
    columns = [plain(column) for column in table.columns]
    sheet.set_row(0, 32)  # the filter's buttons go below the names
    for at, (name, column) in enumerate(zip(table.column_names, columns, strict=True)):
        shown, width = _look(column)
        width = min(max(width, digits_wide(name)) + 4, 60)
        text = pa.types.is_large_string(column.type)
        side = {"align": "left", "indent": 1} if text else {"align": "right"}
        sheet.set_column(at, at, width, book.add_format(side | {"num_format": shown or "General"}))
        write_cell(sheet, 0, at, name, book.add_format(side | _HEADER))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.num_rows, max(table.num_columns - 1, 0))
    sheet.repeat_rows(0)
    sheet.set_landscape()


def _look(column: Any) -> tuple[str, int]:
    """A column's number format, and the width that its cells need."""
    if pa.types.is_date(column.type):
        return "yyyy-mm-dd", 10
    if pa.types.is_timestamp(column.type):
        return "yyyy-mm-dd hh:mm:ss", 19
    sample = column.drop_null().slice(0, _SAMPLE).to_pylist()
    width = max((digits_wide(str(value)[:60]) for value in sample), default=0)
    if pa.types.is_integer(column.type):  # or twelve digits would show as 1.2E+11
        return "0", max(width, *(len(str(end)) for end in pc.min_max(column).as_py().values()))
    if pa.types.is_floating(column.type) and width > _GENERAL_WIDTH:
        sizes = sorted(abs(value) for value in sample if math.isfinite(value))
        if not 1e-4 < (typical := sizes[len(sizes) // 2]) < 1e12:
            return "", _GENERAL_WIDTH
        decimals = max(decimals_for(typical, 4), 0)  # shown, while the cell keeps them all
        return f"#,##{0:.{decimals}f}", len(f"{sizes[-1]:+,.{decimals}f}") + 2
    return "", width
