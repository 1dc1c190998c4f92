"""A file's cells as a spreadsheet would show them, before the table in them is found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from fitreport.errors import InputError
from fitreport.limits import MAX_CELL_BYTES
from fitreport.read.cells import Cells

DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}


@dataclass(frozen=True)
class Marks:
    """What a sheet says of its rows and columns, which count from 0, beside their values."""

    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()
    uncalculated: Mapping[int, Sequence[int]] = field(default_factory=dict)  # column -> rows


@dataclass(frozen=True, eq=False)
class Grid:
    """Row i is on line i + 1."""

    place: str  # for messages: "'tips.csv'" or "The sheet 'Data'"
    columns: list[Cells]
    widths: NDArray[np.int32]  # how many cells each line has, empty ones included
    delimiter: str = ""  # none for a workbook
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # notes that belong on page one
    quoted_start: bool = False  # each line's first cell is in quotes
    marks: Marks = field(default_factory=Marks)

    @classmethod
    def of_rows(cls, place: str, rows: Sequence[Sequence[object]]) -> "Grid":
        columns = [Cells.of_objects(cells) for cells in zip_longest(*rows, fillvalue="")]
        for cells in columns:
            check_cell_lengths(place, cells)
        return cls(place, columns, np.fromiter(map(len, rows), np.int32))

    @cached_property
    def filled(self) -> NDArray[np.int16]:
        """How many cells of each row are not empty."""
        counts = np.zeros(len(self.widths), np.int16)
        for column in self.columns:
            counts += column.filled
        return counts

    def row(self, row: int) -> list[str]:
        return [column[int(row)] for column in self.columns]


def check_cell_lengths(place: str, cells: Cells, first_line: int = 1) -> None:
    if len(cells.data) > MAX_CELL_BYTES:
        too_long = cells.lengths > MAX_CELL_BYTES
        if too_long.any():
            raise cell_too_long(f"{place}, on line {too_long.argmax() + first_line},")


def cell_too_long(place: str) -> InputError:
    return InputError(
        f"{place} has a cell longer than the limit of {MAX_CELL_BYTES:,} bytes. Close any quote "
        "that is left open, or shorten the cell."
    )
