"""What a grid's rows of data look like, so that other rows can be told from them."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Mask
from fitreport.read.cells import Cells, Rows, spread
from fitreport.read.formats.grid import Grid
from fitreport.read.values.kinds import DATE, MISSING, NUMBER, TEXT, kind_and_word, kinds_of
from fitreport.read.values.missing import MISSING_IN_TEXT
from fitreport.read.values.shapes import shape_of, shapes_of

_HEAD_ROWS = 400
_ROWS_BEFORE = 10
_PREAMBLE_ROWS = 5_000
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
    examples: Rows  # those of them that have values
    usual_filled: int
    comments: Mask
    value_columns: dict[int, str]  # some of numbers or dates, and the word after each number
    text_columns: list[int]

    def is_wide(self, rows: Rows | int) -> Mask:
        wide: Mask = self.grid.filled[rows] > self.usual_filled // 2
        return wide

    def census(self, rows: Rows) -> Census:
        values, texts, missing = np.zeros((3, len(rows)), np.int16)
        for at, word in self.value_columns.items():
            kinds, _ = kinds_of(self.grid.columns[at].take(rows), word)
            values += (kinds == NUMBER) | (kinds == DATE)
            texts += kinds == TEXT
            missing += kinds == MISSING
        return Census(values, texts, missing)

    @property
    def left_edge(self) -> int:
        return min([*self.value_columns, *self.text_columns], default=0)

    def value_cells(self, row: int) -> list[str]:
        return [self.grid.columns[at][int(row)] for at in self.value_columns]

    def has_usual_labels(self, row: int) -> bool:
        """Whether the row's text is like that of other rows: North again, or S07 among S01..."""
        others = self.examples[self.examples != row]
        usual = []
        for at in self.text_columns[:5]:
            column = self.grid.columns[at]
            if label := column[int(row)]:
                alike = shapes_of(column.take(others)).among([shape_of(label)]).sum()
                usual.append(bool(alike >= (2 if len(others) > 10 else 1)))
        return 2 * sum(usual) >= len(usual) > 0

    def names_periods(self, row: int) -> bool:
        """Whether the row has years or dates where the other rows have other numbers."""
        others = spread(self.examples[self.examples != row], 50)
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
    head = _head(filled[start:], comments[start:]) + start
    usual = _usual_count(filled[head[~comments[head]]])
    wide = head[(filled[head] > usual // 2) & ~comments[head]]

    in_use = [at for at, cells in enumerate(grid.columns) if len(cells.data)]
    value_columns, text_columns = {}, []
    has_values = np.zeros(len(wide), bool)
    for at in in_use[:5] + spread(np.array(in_use[5:], int), _PROBED_COLUMNS).tolist():
        kinds, word = kinds_of(grid.columns[at].take(wide))
        is_value, texts = (kinds == NUMBER) | (kinds == DATE), (kinds == TEXT).sum()
        if is_value.sum() >= max(texts, len(wide) / 8, 1):
            value_columns[at] = word
            has_values |= is_value
        elif texts > 2 or texts * 2 > len(wide):
            text_columns.append(at)

    # "#1042" and "#ff0000" start full rows of data, unless the column is one of numbers.
    stands_out = (filled[hashed] <= usual // 2) | (0 in value_columns)
    comments[hashed] |= stands_out & ~marked.matching(MISSING_IN_TEXT)
    return Profile(grid, head, wide[has_values], usual, comments, value_columns, text_columns)


def _head(filled: NDArray[np.int16], comments: Mask) -> Rows:
    """The first rows that are not blank, after any long preamble."""
    is_wide = (
        filled > _usual_count(filled[:_PREAMBLE_ROWS][~comments[:_PREAMBLE_ROWS]]) // 2
    ) & ~comments
    begin = int(is_wide.argmax()) if is_wide.any() else 0
    before = np.flatnonzero(filled[:begin])[-_ROWS_BEFORE:]
    return np.concatenate([before, np.flatnonzero(filled[begin:])[:_HEAD_ROWS] + begin])


def _usual_count(filled: NDArray[np.int16]) -> int:
    """The median by cells and not by rows, which titles and notes cannot pull down."""
    several = filled[filled > 1]
    counts = np.sort(several if len(several) > 2 else filled).astype(int)
    return int(counts[np.searchsorted(counts.cumsum(), counts.sum() / 2)]) if counts.any() else 1


def unlike_values(cells: Cells, sample: Rows, word: str) -> Mask:
    """A quick sieve for text in a column of values: cells that begin as no value does."""
    kinds, _ = kinds_of(cells.take(sample), word)
    first_bytes = cells.first_bytes
    usual = set(first_bytes[sample[(kinds == NUMBER) | (kinds == DATE)]].tolist())
    unlike: Mask = (first_bytes > ord("9")) | ((first_bytes < ord("-")) & (first_bytes > 0))
    for byte in usual - set(b"-./0123456789"):
        unlike &= first_bytes != byte
    return unlike


def _is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell)) or kind_and_word(shape_of(cell))[0] == DATE
