"""Stray quotes, which turn the rows between them into one cell, where they would vanish unseen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitreport.errors import InputError
from fitreport.read.cells import Cells, Rows, evenly
from fitreport.read.formats.text.dialect import Dialect

_CELLS_CHECKED = 20
_FIELDS_COMPARED = 20
_SAMPLE = 100
_LINE_END = r"(?:\r\n|\r|\n)"


class _Field(NamedTuple):
    """Patterns for a column's cells."""

    usual: str
    loose: str
    is_value: bool


def check_quotes(place: str, data: bytes, columns: Sequence[Cells], dialect: Dialect) -> None:
    fields: list[_Field] = []
    for at, cells in enumerate(columns):
        if cells.data.min(initial=255) > ord("\r"):
            continue
        rows = np.flatnonzero(cells.matching(r"[\r\n]"))
        if not len(rows):
            continue
        fields = fields or [_field(column, dialect.delimiter) for column in columns]
        broken = cells.take(rows)
        unclosed = _unclosed(data, broken, dialect, len(columns))
        for found in (*unclosed, *_holding_rows(broken, at, fields, dialect.delimiter)):
            raise InputError(
                f"{place} has a quote on line {rows[found] + 1} that is not closed in its row, so "
                "the rows after it run together. Close or remove that quote."
            )


def _field(column: Cells, delimiter: str) -> _Field:
    sample = column.take(evenly(len(column), _SAMPLE))
    other = rf"{_code(delimiter)}\r\n"
    # In prose a blank follows the comma, so that counts against a row unless the file has them.
    blanks = " *" * bool(sample.matching("^ ").mean() > 0.5)
    start = blanks + r"[-+−($€£.]*[0-9]"
    is_value = bool(sample.matching(f"^{start}").mean() >= 0.5)
    anything = rf"{blanks}([^ {other}][^{other}]*)?"
    return _Field(rf"{start}[^{other}]*" if is_value else anything, anything, is_value)


def _unclosed(data: bytes, cells: Cells, dialect: Dialect, width: int) -> list[int]:
    """The cells that are as wide as a row, and do not end at a closing quote."""
    quote, count = dialect.quote, min(max(width - 1, 1), _FIELDS_COMPARED)
    wide = np.flatnonzero(cells.matching(rf"(?s)^(.*?{_code(dialect.delimiter)}){{{count}}}"))
    longest = wide[np.argsort(-cells.lengths[wide], kind="stable")[:_CELLS_CHECKED]]
    return [
        row
        for row in sorted(longest.tolist())
        if f"{quote}{cells[row].replace(quote, (dialect.escape or quote) + quote)}{quote}".encode()
        not in data
    ]


def _holding_rows(cells: Cells, at: int, fields: list[_Field], delimiter: str) -> Rows:
    """The cells whose lines are laid out like rows, which those of an address are not."""
    if len(fields) == 1:
        return np.arange(0)

    def row(patterns: list[str]) -> str:
        rest = r"[^\r\n]*" * (len(patterns) > _FIELDS_COMPARED)
        return _code(delimiter).join(patterns[:_FIELDS_COMPARED]) + rest

    usual, loose = [field.usual for field in fields], [field.loose for field in fields]
    has_values = any(field.is_value for field in fields)
    # Rows with missing values, or of words alone, show only by their width, so it takes more.
    found = cells.matching(
        rf"{_LINE_END}({row(usual)}{_LINE_END}+){{{2 if has_values else 5}}}"
        rf"|{_LINE_END}({row(loose)}{_LINE_END}+){{10}}"
    )
    own = rf"[^{_code(delimiter)}\r\n]*"
    rest_of_row, next_row = row([own, *usual[at + 1 :]]), row([*usual[:at], own])
    runs_on = cells.matching(rf"^{rest_of_row}{_LINE_END}+{next_row}")
    # In a narrow table, a few of many cells with several lines look like that by chance.
    if len(fields) > 3 or (has_values and 2 * runs_on.sum() >= len(cells)):
        found |= runs_on
    return np.flatnonzero(found)


def _code(delimiter: str) -> str:
    return rf"\x{{{ord(delimiter):x}}}"
