"""The columns that a reader sets, and the model's own columns as expressions in them.

An expression is a number, or a list of an operation and its arguments. templates/what-if.js has
the operations.
"""

import ast
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from fitreport.analysis.values import typed_value
from fitreport.columns import calendar, clocks
from fitreport.columns.dataset import Dataset
from fitreport.columns.expressions import evaluate
from fitreport.columns.formula import Formula, parse
from fitreport.columns.operations import TRUTH
from fitreport.columns.seasons import CYCLE_DAYS, season
from fitreport.read.names import find_column
from fitreport.read.table import Column
from fitreport.scoring.inputs import Field, Input
from fitreport.scoring.scorer import Scorer
from fitreport.spec import Spec

Expression = Any


class _NoTranslationError(ValueError):
    """A lag needs other rows, and a comparison of two columns of text needs their spellings."""


@dataclass(frozen=True, eq=False)
class Translated:
    expression: Expression
    controls: tuple[str, ...] = ()  # the fields that it reads
    levels: tuple[str, ...] = ()  # if it gives a code


class Translator:
    def __init__(self, scorer: Scorer, data: Dataset) -> None:
        self._fields = {field.name: field for field in (*scorer.size, *scorer.fields)}
        self._table, self._spec = data.table, Spec.of(scorer.options)
        self._sources = {column.name: column.sources for column in data.unpooled}

    def input(self, one: Input) -> Translated:
        """Without the part that a stand-in shares with its lead."""
        found = self.field(one.source)
        value = found.expression
        if one.marks_gaps:
            value = ["absent", value]
        elif one.levels:
            every = np.r_[np.arange(len(found.levels)), -1]
            column = Column(one.source, "category", every, found.levels)
            *codes, gap = one.made(self._fields[one.source].conformed(column), {})[0].tolist()
            value = value if codes == every[:-1].tolist() else ["pick", value, codes]
            value = value if one.fill is None else ["filled", value, gap]
        elif one.fill is not None:
            value = ["filled", value, one.fill]
        return Translated(value, found.controls)

    def field(self, name: str) -> Translated:
        """A computed column that cannot be translated is set by the reader, like any other."""
        field = self._fields[name]
        if field.formula not in ("", clocks.ROW_ORDER):
            try:
                found = self._computed(field)
            except ValueError:
                pass
            else:
                if bool(found.levels) == (field.kind == "category"):
                    return found
        return Translated(["control", name], (name,), field.levels)

    def _computed(self, field: Field) -> Translated:
        if field.formula != calendar.JOINED:
            formula = parse(self._table, field.formula)
            return self._node(formula.tree, formula)
        year, part = sorted(self._sources[field.name], key=lambda a: not field.name.startswith(a))
        found = self.field(part)
        values = np.arange(len(found.levels)) if found.levels else np.array([2.0])
        column = Column(part, self._fields[part].kind, values, found.levels)
        shares = calendar.joined(Column(year, "number", np.zeros(1)), column)
        assert shares is not None
        share = (
            ["pick", found.expression, shares.values.tolist()]
            if found.levels
            else ["Mult", ["Sub", found.expression, 1], float(shares.values[0])]
        )
        return _apply("Add", self.field(year), Translated(share, found.controls))

    def _node(self, node: ast.expr, formula: Formula) -> Translated:
        def inner(child: ast.expr) -> Translated:
            return self._node(child, formula)

        called = [one.func for one in ast.walk(node) if isinstance(one, ast.Call)]
        names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
        if any(formula.names[one.id].lower() == "lag" for one in names if one in called):
            raise _NoTranslationError
        used = {self._name(one, formula) for one in names if one not in called}
        if isinstance(node, ast.Name):
            return self.field(*used)
        if len(used) == 1 and self._fields[(name := used.pop())].kind == "category":
            return self._by_level(node, formula, name)
        match node:
            case ast.Constant(value=float(number) | bool(number)):
                return Translated(float(number))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _truth(_apply("Sub", Translated(1), inner(operand)))
            case ast.UnaryOp(op=sign, operand=operand):
                factor = Translated(-1 if isinstance(sign, ast.USub) else 1)
                return _apply("Mult", factor, inner(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return _apply(type(op).__name__, *self._sides(left, right, formula))
            case ast.BoolOp(op=op, values=parts):
                return _truth(_apply(type(op).__name__, *map(inner, parts)))
            case ast.Compare(left=left, ops=ops, comparators=rights):
                steps = zip(ops, [left, *rights], rights, strict=False)
                return _truth(_apply("And", *(self._test(*step, formula) for step in steps)))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                if (name := formula.names[name].lower()) not in CYCLE_DAYS:
                    return _apply(name, inner(argument))
                return _season(name, inner(argument), self._evaluated(argument, formula).kind)
        raise _NoTranslationError

    def _name(self, node: ast.Name, formula: Formula) -> str:
        if (name := find_column(self._table, formula.names[node.id]).name) not in self._fields:
            raise _NoTranslationError
        return name

    def _evaluated(self, node: ast.expr, formula: Formula, *columns: Column) -> Column:
        """For these columns, or else for the first row of the data."""
        tree = ast.parse(ast.unparse(node), mode="eval")
        for name in ast.walk(tree):
            if isinstance(name, ast.Name):
                name.id = f"`{formula.names[name.id]}`"
        columns = columns or tuple(column.at(np.arange(1)) for column in self._table.columns)
        table = replace(self._table, columns=columns, lines=np.arange(len(columns[0].values)))
        return evaluate(table, ast.unparse(tree), self._spec)

    def _by_level(self, node: ast.expr, formula: Formula, name: str) -> Translated:
        """Whatever is computed from one category is looked up."""
        source = self.field(name)
        # An expression may name a level that only rows outside the model have.
        levels = tuple(dict.fromkeys([*source.levels, *find_column(self._table, name).levels]))
        found = self._evaluated(
            node, formula, Column(name, "category", np.arange(len(levels)), levels)
        )
        values = [
            v if there else None
            for v, there in zip(found.values.tolist(), found.present, strict=True)
        ][: len(source.levels)]
        return Translated(["pick", source.expression, values], source.controls, found.levels)

    def _sides(self, left: ast.expr, right: ast.expr, formula: Formula) -> list[Translated]:
        """Quoted text is a date or a time, according to what it meets."""
        sides = []
        for own, other in ((left, right), (right, left)):
            if isinstance(own, ast.Constant) and isinstance(own.value, str):
                sides += [Translated(typed_value(self._evaluated(other, formula), own.value, ""))]
            else:
                sides += [self._node(own, formula)]
        return sides

    def _test(self, op: ast.cmpop, left: ast.expr, right: ast.expr, formula: Formula) -> Translated:
        among = isinstance(op, ast.In | ast.NotIn)
        pairs = [self._sides(left, one, formula) for one in getattr(right, "elts", [right])]
        if any(side.levels not in ((), TRUTH) for pair in pairs for side in pair):
            raise _NoTranslationError
        found = _apply("Or", *(_apply("Eq" if among else type(op).__name__, *p) for p in pairs))
        return _apply("Sub", Translated(1), found) if isinstance(op, ast.NotIn) else found


def _apply(operation: str, *arguments: Translated) -> Translated:
    controls = dict.fromkeys(name for one in arguments for name in one.controls)
    return Translated([operation, *map(_as_number, arguments)], tuple(controls))


def _as_number(one: Translated) -> Expression:
    if one.levels in ((), TRUTH):
        return one.expression
    return [
        "pick",
        one.expression,
        [float(TRUTH.index(v) if v in TRUTH else v) for v in one.levels],
    ]


def _truth(found: Translated) -> Translated:
    return replace(found, levels=TRUTH)


def _season(part: str, time: Translated, kind: str) -> Translated:
    steps: list[tuple[str, float]] = [("Mod", 12), ("FloorDiv", 3 if part == "quarter" else 1)]
    if part == "weekday":
        steps = [("Add", 3), ("Mod", 7), ("FloorDiv", 1)]
    elif kind == "date":
        time = _apply("months", time)
    else:
        steps = [("Mult", 12), ("Add", 0.1), *steps]
    found = reduce(lambda value, step: _apply(step[0], value, Translated(step[1])), steps, time)
    return replace(found, levels=season(part, Column("", "date", np.arange(365.0))).levels)
