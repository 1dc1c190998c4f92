"""The sheets of an xlsx, xls or ods workbook as grids."""

import io
import math
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from fitreport.errors import InputError, did_you_mean
from fitreport.limits import MAX_SHEET_CELLS
from fitreport.read.formats.grid import Grid, Marks
from fitreport.read.formats.sheet_marks import column_number, sheet_marks
from fitreport.read.wording import listed

_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_CELL_WITH_VALUE = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_GLIMPSE = 200  # rows by which a sheet is judged
_TOP_ROWS = 10  # in which a header is
_SMALLER_BY = 5


def read_workbook(place: str, data: bytes, sheet: str | None) -> Grid:
    with _reading(place):
        _check_declared_sizes(place, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        if sheet is not None:
            chosen, alike = _sheet(book, _named(place, sheet, names)), list[str]()
        else:
            shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            chosen, alike = _main_sheet(place, (_sheet(book, name) for name in shown or names))
        with ThreadPoolExecutor(1) as other_core:
            marks = other_core.submit(sheet_marks, data, book.sheet_names.index(chosen.name))
            grid = _grid(chosen, marks)
    note = f"The table is on the sheet '{chosen.name}'."
    if sheet is None and len(names) > 1:
        note += f" --sheet chooses another: {listed([n for n in names if n != chosen.name], 'or')}."
    caution = (
        f"Only the sheet '{chosen.name}' was read, though the same columns are on {listed(alike)}. "
        "--sheet chooses another."
    )
    return replace(grid, notes=(note,), cautions=(caution,) * bool(alike))


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        raise InputError(
            f"{place} cannot be opened as a workbook ({error}). If it has a password, remove it; "
            "otherwise save it again as xlsx or CSV."
        ) from error


def _check_declared_sizes(place: str, data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, and ends the process if it cannot."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as part:
                declared = _DIMENSION.findall(part.read(4096))
            # The declared size includes cells that are only formatted, which cost nothing.
            if math.prod(_reach(declared)) > MAX_SHEET_CELLS:
                _check_extent(place, *_reach(_CELL_WITH_VALUE.findall(archive.read(name))))


def _reach(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The last row and column among cells given as (letters, digits)."""
    last = max((letters for letters, _ in cells), key=lambda word: (len(word), word), default=b"")
    return max((int(digits) for _, digits in cells), default=0), column_number(last)


def _check_extent(place: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"{place} reaches to row {rows:,} and column {columns:,}, more than the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
        )


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _merged(sheet: Any) -> Any:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return ()


def _named(place: str, typed: str, names: list[str]) -> str:
    alike = [name for name in names if name.strip().casefold() == typed.strip().casefold()]
    if typed in names or alike:
        return typed if typed in names else alike[0]
    if typed in map(str, range(1, len(names) + 1)):
        return names[int(typed) - 1]
    raise InputError(
        f"{place} has no sheet '{typed}'.{did_you_mean(typed, names)} "
        f"--sheet takes {listed(names, 'or', 12)}."
    )


def _main_sheet(place: str, sheets: Iterator[Any]) -> tuple[Any, list[str]]:
    """The first with about as many numbers as any, and the names of others with its header."""
    sized = [(sheet, _amount_of_data(sheet)) for sheet in sheets if sheet.height]
    if not sized:
        raise InputError(f"{place} is empty: no sheet has any data. Check the export.")
    most = max(amount for _, amount in sized)
    main = next(sheet for sheet, amount in sized if amount * _SMALLER_BY >= most)
    header, others = _widest_words(main), (sheet for sheet, _ in sized if sheet is not main)
    return main, [sheet.name for sheet in others if header and _widest_words(sheet) == header]


def _widest_words(sheet: Any) -> list[str]:
    rows = sheet.to_python(nrows=_TOP_ROWS)
    return max(([cell for cell in row if cell and isinstance(cell, str)] for row in rows), key=len)


def _amount_of_data(sheet: Any) -> float:
    rows = sheet.to_python(nrows=_GLIMPSE)
    amount = 0.0
    for row in rows:
        cells = [cell for cell in row[:100] if cell != ""]
        values = sum(not isinstance(c, str) or bool(re.match(r"\W{0,2}\d", c)) for c in cells)
        amount += (values if len(cells) > 1 else 0) + len(cells) / 100
    return amount * float(sheet.height) / len(rows)


def _grid(sheet: Any, pending: Future[Marks]) -> Grid:
    place = f"The sheet '{sheet.name}'"
    if not sheet.height:
        raise InputError(f"{place} is empty. Choose another with --sheet.")
    _check_extent(place, sheet.end[0] + 1, sheet.end[1] + 1)
    rows = sheet.to_python(skip_empty_area=False)
    marks = pending.result()
    for column, formulas in marks.uncalculated.items():
        for at in formulas:
            if at < len(rows) and column < len(rows[at]):
                rows[at][column] = ""
    # A label merged down several rows belongs to each of them. A number would be counted twice.
    for (top, left), (bottom, right) in _merged(sheet):
        if left == right and top < len(rows) and left < len(rows[top]):
            label = rows[top][left]
            if not isinstance(label, float) or (left == sheet.start[1] and label.is_integer()):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = label
    return replace(Grid.of_rows(place, rows), marks=marks)
