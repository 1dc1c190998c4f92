"""Rows that sum up other rows, and must not be fitted with them.

A label alone is weak evidence: Total sells fuel, Average is a rating and Max is a name. So it is
weighed with the row's place, its empty cells and whether its numbers add up.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.cells import Rows
from fitreport.read.table import Column
from fitreport.read.values.summary_words import Label, summary_labels

_PROBED_COLUMNS = 40
_RATINGS = {"good", "poor", "bad", "excellent", "high", "low"}
_FOOTER_ROWS = 8
_RARE = 3  # rows


def find_totals(columns: Sequence[Column], lines: NDArray[np.int64]) -> tuple[Mask, list[str]]:
    """Which rows are totals or averages, and the columns whose "totals" were kept in doubt."""
    numbers = [column.values for column in columns if column.kind == "number"][:_PROBED_COLUMNS]
    labels = [label for column in columns for label in summary_labels(column, lines)]
    totals = np.zeros(len(lines), bool)
    unsummed: list[str] = []
    if labels:
        suspects = np.zeros(len(lines), bool)
        for label in labels:
            suspects[label.rows] |= label.kind != "other" or len(label.rows) == 1
        sums = _Sums(numbers, suspects)
        for label in sorted(labels, key=lambda label: label.kind == "other"):
            found = _are_totals(label, sums, columns, totals)
            totals[label.rows[found]] = True
            if label.kind == "sum" and not found.any() and label.column.name not in unsummed:
                unsummed.append(label.column.name)
    totals |= _unlabelled(columns, numbers, totals)
    return (np.zeros_like(totals), []) if totals.all() else (totals, unsummed)


class _Sums:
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


def _are_totals(label: Label, sums: _Sums, columns: Sequence[Column], known: Mask) -> Mask:
    rows, column = label.rows, label.column
    if column.kind != "category":
        return np.full(len(rows), label.kind != "other" or len(rows) <= _RARE)
    is_bare = _are_bare(rows, [other for other in columns if other is not column])
    is_last = rows >= len(known) - sums.suspects[::-1].argmin()
    if label.kind == "other":
        # Min and Max count only in a block of summaries at the end.
        return is_last & (is_bare | known[-_FOOTER_ROWS:].any()) & (len(rows) == 1)
    agreeing, usable = sums.agreement(rows, label.kind != "sum", 2e-3)
    adds_up = (agreeing > 0) & (2 * agreeing >= usable + (label.kind != "sum"))
    is_supported: Mask = adds_up | is_bare
    is_certain: Mask = adds_up & (agreeing > 1) & is_last
    if label.kind == "loose":
        # These rows have different labels, so one of them may be a total while the rest are not.
        is_certain |= is_bare & (adds_up | is_last)
        return is_supported if is_supported.mean() > 0.5 else is_certain
    if is_supported.mean() > 0.5 or (label.kind == "sum" and sums.add_up_overall(rows)):
        return np.ones(len(rows), bool)
    is_at_edge = is_last[0] or (label.kind == "sum" and rows[0] == 0)
    return is_certain | (len(rows) == 1 and is_at_edge and _names_rows(label, columns))


def _names_rows(label: Label, columns: Sequence[Column]) -> bool:
    """Whether the label's column says what each row is, and is no rating or remark."""
    levels = {level.lower() for level in label.column.levels[:20]}
    if label.kind == "mean" and levels & _RATINGS:
        return False
    return label.column is columns[0] or bool(label.column.present.mean() > 0.5)


def _are_bare(rows: Rows, columns: Sequence[Column]) -> Mask:
    """The rows that leave empty most of the labels and dates that other rows have."""
    empty, usual = np.zeros(len(rows), int), 0
    for column in [column for column in columns if column.kind != "number"][:_PROBED_COLUMNS]:
        present = column.present
        if present.sum() - present[rows].sum() >= 0.9 * (len(present) - len(rows)):
            empty += ~present[rows]
            usual += 1
    return (empty > 0) & (2 * empty >= usual)


def _unlabelled(columns: Sequence[Column], numbers: list[Floats], known: Mask) -> Mask:
    """Totals with no label, or one that says nothing, such as World: only the sums can tell."""
    totals = np.zeros(len(known), bool)
    rest = np.flatnonzero(~known)
    if len(rest) < 5 or not numbers:
        return totals
    describers = [column for column in columns if column.kind != "number"]
    nameless = ~(describers or columns)[0].present & ~known
    if 0 < nameless.sum() <= len(rest) / 3:
        rows = np.flatnonzero(nameless)
        sums = _Sums(numbers, known | nameless)
        agreeing, usable = sums.agreement(rows, False, 1e-4)
        adds_up = (agreeing > 0) & (2 * agreeing >= usable)
        is_last = rows > rest[~nameless[rest]].max()
        totals[rows] = adds_up & (is_last | (adds_up.mean() > 0.5 and agreeing.sum() > 1))
        agreeing, usable = sums.agreement(rows, True, 1e-4)
        totals[rows] |= is_last & (agreeing == usable) & (usable > 1) & _are_bare(rows, describers)
        rest = rest[~totals[rest]]
    for row, others in ((rest[-1], rest[:-1]), (rest[0], rest[1:])):
        agreeing = np.array([_is_sum(values, row, others) for values in numbers])
        usable = np.array([not np.isnan(values[row]) for values in numbers])
        totals[row] = agreeing.sum() >= max(usable.sum() / 2, 1 if len(others) >= 10 else 2)
    return totals


def _is_sum(values: Floats, row: int, others: Rows) -> bool:
    """Only sums of several values of one sign count; others can match by chance."""
    own = values[row]
    if not abs(own) > np.fmax.reduce(np.abs(values[others[:50]]), initial=0):
        return False
    parts = values[others] * np.sign(own)
    is_near = abs(np.nansum(parts) - abs(own)) <= 1e-5 * abs(own)
    return bool(is_near and (parts > 0).sum() >= 4 and not (parts < 0).any())
