"""What a column is good for: a measurement, an identifier, a grouping, a row's name."""

import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from fitreport.limits import LARGEST_VALUE
from fitreport.numerics.arrays import Floats, Ints, all_whole, correlation, few_distinct
from fitreport.numerics.sandwich import FEWEST_CLUSTERS
from fitreport.read.table import Column

C = TypeVar("C", bound=Column)

MOST_SCANNED_LEVELS = 50
_MOST_NUMERIC_CODES = 5
_MOST_DISTINCT = 0.8
_RESTATEMENTS = (np.positive, np.log, np.sqrt, np.reciprocal)
_GLANCE = 2_000  # rows that are enough to see what a column is like
CODE_NAME = re.compile(r"(?i:(^|[\W_])(id|pid|uuid|zip|zipcode|postcode|phone)$)|[a-z]I[Dd]$")
_SERIAL_NAME = re.compile(
    r"(^| )(no|nr|num|number|code|ref|reference|ssn|nino|pin|iban|account|card|passport|licen[cs]e|"
    r"mobile|tel|telephone|fax|password|passcode|badge)$|^(id|ssn) "
)
_LONG_SERIAL = 1e8
_COUNTER_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|num|number|index|row|rownames|order|key|#)\.?$")


def varies(column: Column) -> bool:
    if column.kind == "category":
        values = column.values[column.present]
        return len(values) > 0 and bool(values.min() < values.max())
    return bool(np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def is_whole(column: Column) -> bool:
    return column.kind == "number" and all_whole(column.values)


def counts_up(column: Column) -> bool:
    values = column.values
    return bool(values[-1] == values[0] + len(values) - 1 and (values[1:] == values[:-1] + 1).all())


def words_of(name: str) -> str:
    """ "customer id" from "CustomerID" or "customer_id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _is_serial(column: Column) -> bool:
    """Whole numbers of one length, as issued numbers are: very long, or long and named like one."""
    low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    if _SERIAL_NAME.search(words_of(column.name)):
        return bool(high >= 1_000 and low >= 0) and is_whole(column)
    if not (high >= _LONG_SERIAL and low > high / 1_000 and not column.unit and is_whole(column)):
        return False
    # Amounts crowd at their low end, or are rounded. Issued numbers do neither.
    head = column.values[:_GLANCE][column.present[:_GLANCE]]
    lengths = np.floor(np.log10(head))
    return bool(
        len(head) and np.mean(lengths == lengths.max()) > 0.8 and np.mean(head % 100 == 0) < 0.5
    )


def is_identifier(column: Column) -> bool:
    """A number that names a row and measures nothing."""
    if column.kind != "number" or column.sources:
        return False
    if CODE_NAME.search(column.name):
        return is_whole(column)
    if _is_serial(column):
        return True
    if len(column.values) > 4 and column.values[0] in (0, 1) and counts_up(column):
        return True
    return bool(
        _COUNTER_NAME.search(column.name)
        and is_whole(column)
        and (column.values[1:] > column.values[:-1]).all()
    )


def is_measurement(column: Column) -> bool:
    if column.kind != "number":
        return False
    low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    sized = 1 / LARGEST_VALUE < max(-low, high) < LARGEST_VALUE
    return bool(low < high and sized) and not is_identifier(column)


def could_be_groups(column: Column) -> bool:
    """Text with a few levels, or whole numbers with so few values that they are probably codes."""
    if column.kind == "category":
        return len(column.levels) <= MOST_SCANNED_LEVELS and varies(column)
    return (
        column.kind == "number"
        and few_distinct(column.values, _MOST_NUMERIC_CODES) is not None
        and is_whole(column)
        and is_measurement(column)
    )


def cut_from(column: Column, y: Floats) -> bool:
    """Whether the column's groups are just ranges of y, as "pass" and "fail" are of a mark."""
    order = np.argsort(y[:_GLANCE], kind="stable")
    order = order[column.present[:_GLANCE][order]]
    values, ordered = column.values[order], y[order]
    borders = np.flatnonzero(np.diff(values))
    if len(order) < 30 or not 0 < len(borders) == len(np.unique(values)) - 1 < len(order) / 5:
        return False
    # Real groups can lie apart too, but then they do not touch.
    return bool(np.diff(ordered)[borders].max() < 0.1 * ordered.std())


def copied_rows(columns: Sequence[Column], y: Floats) -> Ints | None:
    """Codes for the distinct rows, if many rows are copies and chance cannot explain that."""
    steps = np.diff(np.unique(y))
    distinct = len(steps) + 1
    if not FEWEST_CLUSTERS <= distinct <= _MOST_DISTINCT * len(y):
        return None
    if np.median(steps) < 1.5 * steps.min():  # it fills the scale that it was rounded to
        return None
    codes = np.zeros(len(y), dtype=np.intp)
    for column in columns:
        own = np.unique(column.values, return_inverse=True)[1]
        rows, codes = np.unique(codes * (own.max() + 1) + own, return_inverse=True)
        # Where different rows often share a response, equal rows are to be expected.
        if len(rows) > _MOST_DISTINCT * min(len(y), distinct / _MOST_DISTINCT**2):
            return None
    # Popular values heap up in a few rows, where an export repeats most.
    return codes if np.median(np.bincount(codes)) > 1 else None


def restates(column: Column, other: Column) -> bool:
    """Whether one column is the other in new units, or its log, root or inverse."""
    if column.kind != "number" or other.kind != "number":
        return False
    a, b = column.values[:200], other.values[:200]
    both = ~(np.isnan(a) | np.isnan(b)) & (a != 0) & (b != 0)  # the log of 0 is often stored as 0
    a, b = a[both], b[both]
    with np.errstate(all="ignore"):
        steps = np.diff(b[np.argsort(a)])
        if len(np.unique(a)) < 10 or not ((steps >= 0).all() or (steps <= 0).all()):
            return False
        forms = [(f(one), two) for one, two in ((a, b), (b, a)) for f in _RESTATEMENTS]
        return any(abs(correlation(one, two)) > 1 - 1e-7 for one, two in forms)


def nearly_copies(column: Column, other: Column) -> bool:
    """Whether one restates the other, or is the other rounded or measured again."""
    if restates(column, other):
        return True
    a, b = column.values[:_GLANCE], other.values[:_GLANCE]
    if len(a) < 20 or not (is_measurement(column) and is_measurement(other)):
        return False
    both = ~(np.isnan(a) | np.isnan(b))
    a, b = a[both], b[both]
    alike = correlation(a, b)
    return abs(alike) > 0.998 or bool(alike > 0.95 and np.abs(a - b).mean() < 0.25 * a.std())


def numbers_rows(column: Column) -> bool:
    """Whole numbers in a run with few gaps, one to a row, in any order; but not years."""
    values = column.values
    if (
        len(values) < 8
        or not is_whole(column)
        or not values.max() < values.min() + 1.5 * len(values)
    ):
        return False
    return not 1500 <= values.min() <= values.max() <= 2200 and len(np.unique(values)) == len(
        values
    )
