"""Computing a column from an expression, by interpreting an allow-list of syntax."""

import ast
import re
from dataclasses import replace
from functools import reduce

import numpy as np

from fitreport.columns.formula import ALLOWED, Formula, not_allowed, parse, split_name
from fitreport.columns.lags import earlier_rows
from fitreport.columns.operations import (
    ARITHMETIC,
    Value,
    arithmetic,
    both,
    compare,
    condition_of,
    either,
    number_column,
    numbers_of,
    truth_column,
)
from fitreport.columns.seasons import CYCLE_DAYS, season
from fitreport.errors import InputError, did_you_mean
from fitreport.numerics.arrays import Floats
from fitreport.read.names import find_column, match_column, no_such_column
from fitreport.read.table import Column, Table
from fitreport.read.wording import quoted
from fitreport.spec import Spec

_FUNCTIONS = {"log": np.log, "log10": np.log10, "sqrt": np.sqrt, "exp": np.exp, "abs": np.abs}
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
                return truth_column(np.array([float(truth)]))
            case ast.Constant(value=float(number)):
                return Column(f"{number:g}", "number", np.array([number]))
            case ast.Name(id=name) if name in self.formula.names:
                self.used.append(find_column(self.table, self.formula.names[name]))
                return self.used[-1]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return truth_column(1 - condition_of(self.value(operand)))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                values = numbers_of(self.value(operand))
                return number_column(-values if isinstance(sign, ast.USub) else values)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in ARITHMETIC:
                return arithmetic(op, self.value(left), self.value(right))
            case ast.BoolOp(op=op, values=parts):
                combine = both if isinstance(op, ast.And) else either
                return truth_column(
                    reduce(combine, (condition_of(self.value(part)) for part in parts))
                )
            case ast.Compare(left=left, ops=ops, comparators=rights):
                steps = map(self._comparison, ops, [left, *rights], rights)
                return truth_column(reduce(both, steps))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                name = self.formula.names.get(name, "").lower()
                if name in CYCLE_DAYS:
                    return season(name, self.value(argument))
                if function := _FUNCTIONS.get(name):
                    return number_column(function(numbers_of(self.value(argument))))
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
            return compare(_COMPARISONS[type(op)], subject, self.value(right))
        if not isinstance(op, ast.In | ast.NotIn):
            raise not_allowed(self.formula.text)
        choices = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
        if not choices:
            raise not_allowed(self.formula.text)
        found = reduce(either, (compare(np.equal, subject, self.value(c)) for c in choices))
        return found if isinstance(op, ast.In) else 1 - found
