"""Arithmetic, comparisons and logic on whole columns, in which a missing value stays missing."""

import ast
import datetime
from dataclasses import replace
from typing import Any

import numpy as np

from fitreport.columns.matching import has_number, has_numbers, has_text, level_of
from fitreport.errors import InputError
from fitreport.numerics.arrays import Floats
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.table import Column
from fitreport.read.values.elapsed import typed_elapsed
from fitreport.read.wording import quoted

Value = Column | str  # a number that was typed is a column of one value, which broadcasts
TRUTH = ("False", "True")
ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}


def number_column(values: Floats) -> Column:
    return Column("", "number", np.where(np.isfinite(values), values, np.nan))


def truth_column(values: Floats) -> Column:
    return Column("", "category", np.nan_to_num(values, nan=-1).astype(np.int32), TRUTH)


def _per_row(column: Column, per_level: Any) -> Floats:
    values: Floats = np.append(np.asarray(per_level, float), np.nan)[column.values]
    return values


def _is_truth(value: Value) -> bool:
    return not isinstance(value, str) and value.kind == "category" and {*value.levels} <= {*TRUTH}


def numbers_of(value: Value) -> Floats:
    if isinstance(value, str):
        raise InputError(
            f"{quoted(value)} is text, where a number is needed. Put a column's name in backticks."
        )
    if value.kind != "category":
        return value.values
    if _is_truth(value):
        return _per_row(value, [level == "True" for level in value.levels])
    try:
        return _per_row(value, [float(level) for level in value.levels])
    except ValueError:
        raise InputError(
            f"'{value.name}' holds text, where a number is needed. Compare it with one of its "
            f"values, as in {value.name} == {quoted(value.levels[0])}."
        ) from None


def condition_of(value: Value) -> Floats:
    values = numbers_of(value)
    if ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        raise InputError("'and', 'or' and 'not' work on comparisons, as in size > 2 and tip < 5.")
    return values


def both(left: Floats, right: Floats) -> Floats:
    """As in SQL and R: missing, unless the other side settles it."""
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def either(left: Floats, right: Floats) -> Floats:
    return 1 - both(1 - left, 1 - right)


def _on_one_scale(left: Value, right: Value) -> tuple[Floats, Floats]:
    """Two times that both have a zone are moments. Any other time is what its own clock shows."""
    if isinstance(left, str) or isinstance(right, str):
        return numbers_of(left), numbers_of(right)
    if left.kind == right.kind == "date" and left.written and right.written:
        return left.values, right.values + (left.written.zone - right.written.zone)
    return numbers_of(left.on_own_clock), numbers_of(right.on_own_clock)


def arithmetic(op: ast.operator, left: Value, right: Value) -> Column:
    left, right = _as_kind_of(left, right), _as_kind_of(right, left)
    a, b = _on_one_scale(left, right)
    # NaN ** 0 and 1 ** NaN are 1 by convention, but missing must stay missing.
    result = number_column(np.where(np.isnan(a) | np.isnan(b), np.nan, ARITHMETIC[type(op)](a, b)))
    dates = [isinstance(side, Column) and side.kind == "date" for side in (left, right)]
    if isinstance(op, ast.Sub) and all(dates):
        return replace(result, unit="days", elapsed=True)
    if (isinstance(op, ast.Add) and sum(dates) == 1) or (isinstance(op, ast.Sub) and dates[0]):
        return replace(result, kind="date")
    spans = [isinstance(side, Column) and side.elapsed for side in (left, right)]
    # A time for each of something is still a time, but one divided by a constant has a new unit.
    is_pace = isinstance(op, ast.Div) and spans == [True, False] and len(b) > 1
    if is_pace or (isinstance(op, ast.Add | ast.Sub) and all(spans)):
        return replace(result, unit="days", elapsed=True)
    return result


def compare(test: np.ufunc, left: Value, right: Value) -> Floats:
    if test in (np.equal, np.not_equal):
        for column, typed in ((left, right), (right, left)):
            if isinstance(column, Column) and (found := _has_label(column, typed)) is not None:
                return found if test is np.equal else 1 - found
    left, right = _as_kind_of(left, right), _as_kind_of(right, left)
    kinds = ["text" if isinstance(side, str) else side.kind for side in (left, right)]
    if sorted(kinds) == ["date", "number"]:
        raise InputError("Compare a date with a date in quotes, as in date >= '2024-01-31'.")
    if isinstance(left, Column) and isinstance(right, Column) and kinds == ["category"] * 2:
        places = {level: i for i, level in enumerate(dict.fromkeys(left.levels + right.levels))}
        if _is_truth(left) and _is_truth(right):
            places = {level: i for i, level in enumerate(TRUTH)}
        a, b = (_per_row(side, [places[level] for level in side.levels]) for side in (left, right))
    else:
        a, b = _on_one_scale(left, right)
    return np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b))


def _has_label(column: Column, typed: Value) -> Floats | None:
    """None unless a value was typed, and the column's numbers may be labels."""
    if isinstance(typed, str):
        texts = column.written and column.written.texts
        return has_text(column, texts, typed) if texts else None
    is_one_number = typed.kind == "number" and len(typed.values) == 1 < len(column.values)
    return has_number(column, typed.values[0]) if is_one_number and has_numbers(column) else None


def _as_kind_of(value: Value, other: Value) -> Value:
    """Quoted text as a level, date or number, according to the column that it meets."""
    if not isinstance(value, str) or isinstance(other, str):
        return value
    if other.kind == "category":
        return Column(value, "category", np.array([level_of(other, value)]), other.levels)
    if other.elapsed and not np.isnan(days := typed_elapsed(value)):
        return Column(value, "number", np.array([days]), elapsed=True)
    try:
        number = _days(value) if other.kind == "date" else float(value)
    except ValueError:
        wanted = "dates, written as '2024-01-31'" if other.kind == "date" else "numbers"
        wanted = "times, written as '1:30:00'" if other.elapsed else wanted
        raise InputError(
            f"{quoted(other.name or 'The other side')} holds {wanted}, so it does not go with "
            f"{quoted(value)}."
        ) from None
    return Column(value, other.kind, np.array([number]))


def _days(text: str) -> float:
    moment = datetime.datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    return (moment - datetime.datetime(1970, 1, 1)).total_seconds() / SECONDS_PER_DAY
