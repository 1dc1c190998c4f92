"""Computing a column from an expression, by interpreting an allow-list of syntax."""

import ast
import datetime
import re
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from fitreport.columns.formula import ALLOWED, Formula, not_allowed, parse, split_name
from fitreport.columns.lags import earlier_rows
from fitreport.columns.matching import has_number, has_numbers, has_text, level_of
from fitreport.columns.seasons import CYCLE_DAYS, season
from fitreport.errors import InputError, did_you_mean
from fitreport.numerics.arrays import Floats
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.names import find_column, match_column, no_such_column
from fitreport.read.table import Column, Table
from fitreport.read.values.elapsed import typed_elapsed
from fitreport.read.wording import quoted
from fitreport.spec import Spec

Value = Column | str  # a number that was typed is a column of one value, which broadcasts

TRUTH = ("False", "True")
_FUNCTIONS = {"log": np.log, "log10": np.log10, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs}
_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}


def evaluate(table: Table, text: str, spec: Spec) -> Column:
    """The column that the text names or computes."""
    if match_column(table.columns, text):
        return find_column(table, text)
    name, body = split_name(text)
    if match_column(table.columns, body):
        result = find_column(table, body)
        used = [result]
    else:
        result, used = _compute(table, text, body, spec)
    return replace(
        result,
        name=name or body,
        lagged=any(column.lagged for column in used),
        stray={
            line: cell
            for column in used
            if not column.lagged
            for line, cell in column.stray.items()
        },
        sources=frozenset().union(*(column.sources | {column.name} for column in used)),
        formula=body,
        shared_name="",
    )


def _compute(table: Table, text: str, body: str, spec: Spec) -> tuple[Column, list[Column]]:
    try:
        interpreter = _Interpreter(table, parse(table, body), spec)
        with np.errstate(all="ignore"):
            result = interpreter.value(interpreter.formula.tree)
    except InputError:
        if _is_misspelt_header(table, body):
            raise no_such_column(table.columns, body) from None
        raise
    if isinstance(result, str) or not interpreter.used:
        hint = " To compare, write ==." if text.strip() != body else ""
        hint = hint or did_you_mean(body, [column.name for column in table.columns])
        raise InputError(f"The expression {quoted(text)} uses no column.{hint} {ALLOWED}")
    return result, interpreter.used


def _is_misspelt_header(table: Table, text: str) -> bool:
    """Whether text that fails as an expression was more likely meant as a name: 'Sale (EUR)'."""
    if re.fullmatch(r"[\w ]+", text) and not re.search(r"\b(and|or|not|in)\b", text):
        return True
    similar = [
        column.name
        for column in table.columns
        if not column.name.isidentifier() and abs(len(column.name) - len(text)) <= 2
    ]
    return not re.search("[`<>=]", text) and bool(did_you_mean(text, similar))


class _Interpreter:
    def __init__(self, table: Table, formula: Formula, spec: Spec) -> None:
        self.table, self.spec = table, spec
        self.formula = formula
        self.used: list[Column] = []

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Constant(value=bool(truth)):
                return _truth(np.array([float(truth)]))
            case ast.Constant(value=float(number)):
                return Column(f"{number:g}", "number", np.array([number]))
            case ast.Name(id=name) if name in self.formula.names:
                self.used.append(find_column(self.table, self.formula.names[name]))
                return self.used[-1]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _truth(1 - _condition(self.value(operand)))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                values = _numbers(self.value(operand))
                return _number(-values if isinstance(sign, ast.USub) else values)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                return _arithmetic(op, self.value(left), self.value(right))
            case ast.BoolOp(op=op, values=parts):
                combine = _both if isinstance(op, ast.And) else _either
                return _truth(reduce(combine, (_condition(self.value(part)) for part in parts)))
            case ast.Compare(left=left, ops=ops, comparators=rights):
                steps = map(self._comparison, ops, [left, *rights], rights)
                return _truth(reduce(_both, steps))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                name = self.formula.names.get(name, "").lower()
                if name in CYCLE_DAYS:
                    return season(name, self.value(argument))
                if function := _FUNCTIONS.get(name):
                    return _number(function(_numbers(self.value(argument))))
            case ast.Call(
                func=ast.Name(id=name),
                args=[argument, ast.Constant(value=float(periods))],
                keywords=[],
            ) if self.formula.names.get(name, "").lower() == "lag":
                return self._lag(argument, periods)
        raise not_allowed(self.formula.text)

    def _lag(self, argument: ast.expr, periods: float) -> Column:
        first, column = len(self.used), self.value(argument)
        if (
            isinstance(column, str)
            or len(self.used) == first
            or not (periods.is_integer() and 1 <= periods < 1e9)
        ):
            raise InputError(
                "lag() takes a column and a whole number of periods, as in lag(ads, 1)."
            )
        self.used[first:] = [replace(one, lagged=True) for one in self.used[first:]]
        values = np.append(column.on_own_clock.values, -1 if column.kind == "category" else np.nan)
        return replace(column, values=values[earlier_rows(self.table, self.spec, int(periods))])

    def _comparison(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Floats:
        subject = self.value(left)
        word = self.formula.names.get(getattr(right, "id", ""), "")
        is_level = isinstance(subject, Column) and word in subject.levels
        if is_level and not match_column(self.table.columns, word):
            raise InputError(f"There is no column '{word}'. Put a value in quotes: '{word}'.")
        if type(op) in _COMPARISONS:
            return _compare(_COMPARISONS[type(op)], subject, self.value(right))
        if not isinstance(op, ast.In | ast.NotIn):
            raise not_allowed(self.formula.text)
        choices = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
        if not choices:
            raise not_allowed(self.formula.text)
        found = reduce(_either, (_compare(np.equal, subject, self.value(c)) for c in choices))
        return found if isinstance(op, ast.In) else 1 - found


def _number(values: Floats) -> Column:
    return Column("", "number", np.where(np.isfinite(values), values, np.nan))


def _truth(values: Floats) -> Column:
    return Column("", "category", np.nan_to_num(values, nan=-1).astype(np.int32), TRUTH)


def _per_row(column: Column, per_level: Any) -> Floats:
    values: Floats = np.append(np.asarray(per_level, float), np.nan)[column.values]
    return values


def _is_truth(value: Value) -> bool:
    return not isinstance(value, str) and value.kind == "category" and {*value.levels} <= {*TRUTH}


def _numbers(value: Value) -> Floats:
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


def _condition(value: Value) -> Floats:
    values = _numbers(value)
    if ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        raise InputError("'and', 'or' and 'not' work on comparisons, as in size > 2 and tip < 5.")
    return values


def _both(left: Floats, right: Floats) -> Floats:
    """As in SQL and R: missing, unless the other side settles it."""
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _either(left: Floats, right: Floats) -> Floats:
    return 1 - _both(1 - left, 1 - right)


def _on_one_scale(left: Value, right: Value) -> tuple[Floats, Floats]:
    """Two times that both have a zone are moments. Any other time is what its own clock shows."""
    if isinstance(left, str) or isinstance(right, str):
        return _numbers(left), _numbers(right)
    if left.kind == right.kind == "date" and left.written and right.written:
        return left.values, right.values + (left.written.zone - right.written.zone)
    return _numbers(left.on_own_clock), _numbers(right.on_own_clock)


def _arithmetic(op: ast.operator, left: Value, right: Value) -> Column:
    left, right = _as_kind_of(left, right), _as_kind_of(right, left)
    a, b = _on_one_scale(left, right)
    # NaN ** 0 and 1 ** NaN are 1 by convention, but missing must stay missing.
    result = _number(np.where(np.isnan(a) | np.isnan(b), np.nan, _ARITHMETIC[type(op)](a, b)))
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


def _compare(test: np.ufunc, left: Value, right: Value) -> Floats:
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
