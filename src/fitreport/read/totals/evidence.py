"""What speaks for a row being a total: numbers that add up, and labels left empty."""

from collections.abc import Sequence

import numpy as np

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.cells import Rows
from fitreport.read.table import Column

PROBED_COLUMNS = 40
FOOTER_ROWS = 8


class Sums:
    """Whether suspect rows equal the sum or mean of the rows above, below, or all over."""

    def __init__(self, numbers: list[Floats], suspects: Mask) -> None:
        self.numbers = numbers
        self.suspects = suspects
        # The other rows fall into runs; each suspect lies between run `place` and the next.
        self.run_starts = np.flatnonzero(~suspects & np.r_[True, suspects[:-1]])

    def agreement(self, rows: Rows, means: bool, tolerance: float) -> tuple[Floats, Floats]:
        """For each row, how many of its numbers agree, and how many could have."""
        agreeing, usable = np.zeros((2, len(rows)))
        if not len(self.run_starts):
            return agreeing, usable
        place = np.searchsorted(self.run_starts, rows)
        for values in self.numbers:
            counted = ~self.suspects & ~np.isnan(values)
            others = np.where(counted, values, 0)
            spread = others[counted].std() if counted.any() else 0
            if not spread:
                continue
            sums = np.r_[0, np.add.reduceat(others, self.run_starts), 0]
            counts = np.r_[0, np.add.reduceat(counted, self.run_starts, dtype=int), 0]
            own, agrees = values[rows], np.zeros(len(rows), bool)
            runs = [(sums[at], counts[at]) for at in (place, place + 1)]
            for total, count in (*runs, (sums.sum(), counts.sum())):
                near = np.abs(own - total) <= tolerance * np.abs(total)
                if means:
                    near |= np.abs(own - total / np.maximum(count, 1)) <= 0.03 * spread
                agrees |= near & (count > 1)
            informative = ~np.isnan(own) & (own != 0)
            agreeing += agrees & informative
            usable += informative
        return agreeing, usable

    def add_up_overall(self, rows: Rows) -> bool:
        """Whether the rows together equal the rest, as Total does beside Male and Female."""
        if 3 * len(rows) > len(self.suspects) + 1:
            return False
        for values in self.numbers:
            own = np.nansum(values[rows])
            if own and abs(np.nansum(values) - 2 * own) <= 1e-4 * abs(own):
                return True
        return False


def are_bare(rows: Rows, columns: Sequence[Column]) -> Mask:
    """The rows that leave empty most of the labels and dates that other rows have."""
    empty, usual = np.zeros(len(rows), int), 0
    for column in [column for column in columns if column.kind != "number"][:PROBED_COLUMNS]:
        present = column.present
        if present.sum() - present[rows].sum() >= 0.9 * (len(present) - len(rows)):
            empty += ~present[rows]
            usual += 1
    return (empty > 0) & (2 * empty >= usual)
