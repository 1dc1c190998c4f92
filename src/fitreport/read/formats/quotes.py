"""Stray quotes, which turn the rows between them into one cell, where they would vanish unseen."""

from collections.abc import Sequence

import numpy as np

from fitreport.errors import InputError
from fitreport.read.cells import Cells, Rows, evenly
from fitreport.read.formats.dialect import Dialect

_CELLS_CHECKED = 20
_FIELDS_COMPARED = 20
_SAMPLE = 100
_LINE_END = r"(?:\r\n|\r|\n)"


def check_quotes(place: str, data: bytes, columns: Sequence[Cells], dialect: Dialect) -> None:
    fields: list[tuple[str, bool]] = []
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


def _field(column: Cells, delimiter: str) -> tuple[str, bool]:
    """A pattern for the column's cells, and whether they are values."""
    sample = column.take(evenly(len(column), _SAMPLE))
    rest = rf"[^{_code(delimiter)}\r\n]*"
    # In prose, a blank follows the comma.
    start = " *" * bool(sample.matching("^ ").mean() > 0.5) + r"[-+−($€£.]*[0-9]"
    is_value = sample.matching(f"^{start}").mean() >= 0.5
    return (start + rest, True) if is_value else (rest, False)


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


def _holding_rows(cells: Cells, at: int, fields: list[tuple[str, bool]], delimiter: str) -> Rows:
    """The cells whose lines are laid out like rows, which those of an address are not."""
    between = _code(delimiter)

    def run(part: list[tuple[str, bool]]) -> str:
        pattern = between.join(field for field, _ in part[:_FIELDS_COMPARED])
        return pattern + r"[^\r\n]*" * (len(part) > _FIELDS_COMPARED)

    if len(fields) == 1:
        return np.arange(0)
    has_values = any(is_value for _, is_value in fields[:_FIELDS_COMPARED])
    any_field = (rf"[^{between}\r\n]*", False)
    # Rows with missing values, or of words alone, show only by their width, so it takes more.
    several = cells.matching(
        rf"{_LINE_END}({run(fields)}{_LINE_END}+){{{2 if has_values else 5}}}"
        rf"|{_LINE_END}({run([any_field] * len(fields))}{_LINE_END}+){{10}}"
    )
    rest_of_row, next_row = [any_field, *fields[at + 1 :]], [*fields[:at], any_field]
    adjacent = cells.matching(rf"^{run(rest_of_row)}{_LINE_END}+{run(next_row)}")
    if any(is_value for _, is_value in (*rest_of_row, *next_row)) or len(fields) > 3:
        # Among many cells of several lines, a few look like that by chance.
        several = several | (adjacent & (2 * adjacent.sum() >= len(cells) or len(fields) > 3))
    return np.flatnonzero(several)


def _code(delimiter: str) -> str:
    return rf"\x{{{ord(delimiter):x}}}"
