"""Totals and averages, first by their labels and then by their numbers alone.

A label alone is weak evidence: Total sells fuel, Average is a rating and Max is a name. So it is
weighed with the row's place, its empty cells and whether its numbers add up.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Mask
from fitreport.read.table import Column
from fitreport.read.totals.evidence import FOOTER_ROWS, PROBED_COLUMNS, Sums, are_bare
from fitreport.read.totals.unlabelled import with_unlabelled
from fitreport.read.values.summary_words import Label, summary_labels

_RATINGS = {"good", "poor", "bad", "excellent", "high", "low"}
_RARE = 3  # rows


def find_totals(columns: Sequence[Column], lines: NDArray[np.int64]) -> tuple[Mask, list[str]]:
    """Which rows are totals or averages, and the columns whose "totals" were kept in doubt."""
    # A column that ends early is a side table, whose total says nothing of the row beside it.
    columns = [column for column in columns if _reaches_halfway(column)] or columns
    numbers = [column.values for column in columns if column.kind == "number"][:PROBED_COLUMNS]
    labels = [label for column in columns for label in summary_labels(column, lines)]
    totals, sums_and_means, suspects = np.zeros((3, len(lines)), bool)
    unsummed: list[str] = []
    if labels:
        for label in labels:
            suspects[label.rows] |= label.kind != "other" or len(label.rows) == 1
        sums = Sums(numbers, suspects)
        for label in sorted(labels, key=lambda label: label.kind == "other"):
            found = _are_totals(label, sums, columns, sums_and_means)
            totals[label.rows[found]] = True
            sums_and_means[label.rows[found]] |= label.kind != "other"
            if label.kind == "sum" and not found.any() and label.column.name not in unsummed:
                unsummed.append(label.column.name)
    totals = with_unlabelled(columns, numbers, lines, totals, suspects)
    return (np.zeros_like(totals), []) if totals.all() else (totals, unsummed)


def _reaches_halfway(column: Column) -> bool:
    return bool(column.present[len(column.values) // 2 :].any())


def _are_totals(label: Label, sums: Sums, columns: Sequence[Column], known: Mask) -> Mask:
    rows, column = label.rows, label.column
    if column.kind != "category":
        return np.full(len(rows), label.kind != "other" or len(rows) <= _RARE)
    is_bare = are_bare(rows, [other for other in columns if other is not column])
    is_last = rows >= len(known) - sums.suspects[::-1].argmin()
    if label.kind == "other":
        # Min and Max count only in a block of summaries at the end. Alone above a total, Max is
        # a name and SD a state.
        is_led = known[-FOOTER_ROWS : rows[0] - len(known)].any()
        is_one_of_several = (sums.suspects & ~known)[-FOOTER_ROWS:].sum() > 1
        is_in_block = is_led or (is_one_of_several and known[-FOOTER_ROWS:].any())
        return is_last & (is_bare | is_in_block) & (len(rows) == 1)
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
