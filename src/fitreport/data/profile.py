"""What a grid's rows of data look like, so that other rows can be told from them."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitreport.data.cells import Cells, Mask, Rows, spread
from fitreport.data.grid import Grid
from fitreport.data.kinds import DATE, MISSING, NUMBER, TEXT, kind_and_word, kinds_of
from fitreport.data.missing import MISSING_IN_TEXT
from fitreport.data.shapes import shape_of

HEAD_ROWS = 400
_PROBED_COLUMNS = 40
_YEAR = re.compile(r"(1[89]|2[01])\d\d\W*[a-z]?\W*")


@dataclass(frozen=True, eq=False)
class Census:
    """For some rows, how many of their cells in the value columns are of each kind."""

    values: NDArray[np.int16]
    texts: NDArray[np.int16]
    missing: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Profile:
    grid: Grid
    head: Rows  # the first rows that are not blank, from just before the table
    usual_filled: int
    comments: Mask
    value_columns: dict[
        int, str
    ]  # some columns of numbers or dates, and the word after each number
    text_columns: list[int]

    def is_wide(self, rows: Rows | int) -> Mask:
        wide: Mask = 2 * self.grid.filled[rows].astype(int) > self.usual_filled
        return wide

    def census(self, rows: Rows) -> Census:
        values, texts, missing = np.zeros((3, len(rows)), np.int16)
        for at, word in self.value_columns.items():
            kinds, _ = kinds_of(self.grid.columns[at].take(rows), word)
            values += (kinds == NUMBER) | (kinds == DATE)
            texts += kinds == TEXT
            missing += kinds == MISSING
        return Census(values, texts, missing)

    def value_cells(self, row: int) -> list[str]:
        return [self.grid.columns[at][int(row)] for at in self.value_columns]

    def has_usual_labels(self, row: int) -> bool:
        """Whether the row's text is like that of other rows: North again, or S07 among S01..."""
        others = self.head[(self.head != row) & self.is_wide(self.head)]
        usual = []
        for at in self.text_columns[:5]:
            column = self.grid.columns[at]
            if label := column[int(row)]:
                shapes = list(map(shape_of, column.take(others).tolist()))
                usual.append(shapes.count(shape_of(label)) >= (2 if len(others) > 10 else 1))
        return 2 * sum(usual) >= len(usual) > 0

    def names_periods(self, row: int) -> bool:
        """Whether the row has years or dates where the other rows have other numbers."""
        others = spread(self.head[self.head != row], 50)
        found = []
        for at in self.value_columns:
            column = self.grid.columns[at]
            cell = column[int(row)]
            if kind_and_word(shape_of(cell))[0] not in (NUMBER, DATE):
                continue
            alike = sum(map(_is_period, column.take(others).tolist()))
            if not _is_period(cell) or alike > 2 + len(others) / 4 or alike == len(others):
                return False
            found.append(cell)
        years = [int(cell[:4]) for cell in found if _YEAR.fullmatch(cell)]
        return bool(found) and bool((np.abs(np.diff(years)) <= 25).all())


def profile_of(grid: Grid, start: int = 0) -> Profile:
    """From the rows at the top of the grid, or from `start` on."""
    filled, first = grid.filled, grid.columns[0]
    hashed = np.flatnonzero(first.first_bytes == ord("#"))
    marked = first.take(hashed)
    comments = np.zeros(len(filled), bool)
    comments[hashed] = marked.matching(r"^#(\s|#+[^#]|$)")
    used = filled[start:] > 0
    several = (filled[start:] > 1) & ~comments[start:]
    begin = int(several.argmax()) if several.sum() * 10 >= (used & ~comments[start:]).sum() else 0
    rows = np.flatnonzero(used)
    at_begin = int(np.searchsorted(rows, begin))
    head = rows[max(at_begin - 3, 0) : at_begin + HEAD_ROWS] + start

    # The median by cells, not by rows, which many short notes cannot pull down.
    counts = np.sort(filled[head[~comments[head]]]).astype(int)
    usual = int(counts[np.searchsorted(counts.cumsum(), counts.sum() / 2)]) if len(counts) else 1
    wide = head[(2 * filled[head].astype(int) > usual) & ~comments[head]]
    in_use = [at for at, cells in enumerate(grid.columns) if len(cells.data)]
    probed = in_use[:5] + spread(np.array(in_use[5:], int), _PROBED_COLUMNS).tolist()
    value_columns, text_columns = {}, []
    for at in probed:
        kinds, word = kinds_of(grid.columns[at].take(wide))
        values, texts = np.isin(kinds, (NUMBER, DATE)).sum(), (kinds == TEXT).sum()
        if values and values >= texts:
            value_columns[at] = word
        elif texts > 2 or (texts and texts * 2 > len(wide)):
            text_columns.append(at)

    # "#1042" and "#ff0000" start full rows of data, unless the column is one of numbers.
    stands_out = (2 * filled[hashed].astype(int) <= usual) | (0 in value_columns)
    comments[hashed] |= stands_out & ~marked.matching(MISSING_IN_TEXT)
    return Profile(grid, head, usual, comments, value_columns, text_columns)


def unlike_values(cells: Cells, sample: Rows, word: str) -> Mask:
    """A quick sieve for text in a column of values: cells that begin as no value does."""
    kinds, _ = kinds_of(cells.take(sample), word)
    first_bytes = cells.first_bytes
    is_usual = np.zeros(256, bool)
    is_usual[first_bytes[sample[(kinds == NUMBER) | (kinds == DATE)]]] = True
    is_usual[list(b"\x000123456789-")] = True
    return ~is_usual[first_bytes]


def _is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell)) or kind_and_word(shape_of(cell))[0] == DATE
