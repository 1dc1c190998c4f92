"""The columns of one model, resolved from the request and cut to the rows that it can use."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.data import roles
from fitreport.data.categories import as_category
from fitreport.data.choose import Choice, choose_predictor, choose_response
from fitreport.data.codes import suspect_code
from fitreport.data.expressions import evaluate
from fitreport.data.names import find_column
from fitreport.data.selection import complete_rows, subset
from fitreport.data.table import Column, LeftOut, Table
from fitreport.data.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import LARGEST_VALUE, MAX_GROUP_LEVELS
from fitreport.spec import Spec
from fitreport.stats.arrays import Floats, Ints, few_distinct
from fitreport.stats.serial import Order

_FEWEST_ROWS = 3
_FEWEST_FOR_CODED_OUTCOME = 10
_MOST_UNDATED = 0.05


@dataclass(frozen=True, eq=False)
class SuspectCode:
    column: Variable
    value: float
    rows: Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table  # after --where, with the derived columns
    lines: Ints
    left_out: tuple[LeftOut, ...]
    response: Variable
    predictors: tuple[Variable, ...]
    columns: tuple[Variable, ...]  # all of the table's
    groupings: tuple[tuple[Variable, ...], ...]
    time: Variable | None
    chose_response: Choice | None  # None if the user named it
    searched: int  # how many columns were tried as the predictor; 0 if the user named it

    @property
    def n(self) -> int:
        return len(self.lines)

    @property
    def rows_read(self) -> int:
        return self.n + sum(len(part.lines) for part in self.left_out)

    @property
    def focus(self) -> Variable:
        """The predictor that the figures and groups are about."""
        return self.predictors[0]

    @property
    def event(self) -> str | None:
        """The outcome whose chance a logistic model gives; None for least squares."""
        if not self.response.categorical:
            return None
        return self.response.levels[self.response.sort_order[-1]]

    @cached_property
    def y(self) -> Floats:
        if self.event is None:
            return self.response.values
        return np.asarray(self.response.values == self.response.levels.index(self.event), float)

    @cached_property
    def unused(self) -> tuple[Variable, ...]:
        """Columns that the model does not use and that are not computed from its response."""
        outcome = {self.response.name, *self.response.sources}
        used = outcome.union(*({x.name, *x.sources} for x in self.predictors))
        return tuple(
            column
            for column in self.columns
            if column.name not in used
            and not column.sources & outcome
            and not column.doubt
            and not (
                self.event is None
                and roles.could_be_groups(column)
                and roles.cut_from(column, self.y)
            )
        )

    @cached_property
    def codes(self) -> tuple[SuspectCode, ...]:
        """Values such as -999, in the columns that the model uses, that may stand for missing."""
        used = {name for v in (self.response, *self.predictors) for name in v.sources or {v.name}}
        numeric = (c for c in self.columns if c.name in used and c.kind == "number")
        found = ((column, suspect_code(column)) for column in numeric)
        return tuple(
            SuspectCode(c, code[0], np.flatnonzero(c.values == code[0]))
            for c, code in found
            if code
        )

    @cached_property
    def row_names(self) -> Variable | None:
        return roles.row_names([c for c in self.columns if not c.doubt]) or self.series

    @cached_property
    def _periods(self) -> Order | None:
        if self.time is None:
            return None
        # A row without a date takes that of the row before it.
        dated = np.where(self.time.present, np.arange(self.n), self.time.present.argmax())
        return Order.of(self.time.values[np.maximum.accumulate(dated)].astype(float))

    @cached_property
    def series(self) -> Variable | None:
        """In a panel, the column that says which series each row belongs to."""
        order = self._periods
        return roles.series_column(self.columns, order.period, order.periods) if order else None

    @cached_property
    def order(self) -> Order | None:
        if self._periods is None or self.series is None:
            return self._periods
        return replace(self._periods, series=np.unique(self.series.values, return_inverse=True)[1])


def prepare(table: Table, spec: Spec) -> tuple[Dataset, ...]:
    """The dataset of the main response, then one for each --also."""
    named = (*spec.x, *([spec.y] if spec.y is not None else []), *spec.also)
    table, names = _with_derived(table, named)
    table = subset(table, spec.where)
    usable = [column for column in table.columns if not column.doubt and not column.sources]

    def column(text: str) -> Column:
        return find_column(table, names.get(text, text))

    predictors = list({found.name: found for found in map(column, spec.x)}.values())
    response, choice = (
        choose_response(usable, predictors) if spec.y is None else (column(spec.y), None)
    )
    _require_variation(response)
    searched = 0
    if not predictors:
        chosen, searched = choose_predictor(usable, response)
        predictors = [chosen]
    groupings = [_grouping(table, text) for text in dict.fromkeys(spec.by)]
    main = _dataset(table, spec, response, predictors, groupings)
    further = (_dataset(table, spec, column(text), predictors, []) for text in spec.also)
    return (replace(main, chose_response=choice, searched=searched), *further)


def _with_derived(table: Table, expressions: tuple[str, ...]) -> tuple[Table, dict[str, str]]:
    """Add each computed column, so that later expressions, --where and --by can name it."""
    names = {}
    # Named ones go first: -x may use a column that -y or --also defines.
    for text in sorted(dict.fromkeys(expressions), key=lambda t: not re.search(r"\w\s*=[^=]", t)):
        column = evaluate(table, text)
        names[text] = column.name
        twin = next((known for known in table.columns if known.name == column.name), None)
        if twin is None:
            table = replace(table, columns=(*table.columns, column))
        elif twin.formula != column.formula:
            raise InputError(
                f"There is already a column called '{column.name}'. Give '{text}' another name."
            )
    return table, names


def _grouping(table: Table, text: str) -> tuple[Column, ...]:
    whole = any(column.name == text for column in table.columns)
    columns = [find_column(table, part.strip()) for part in ([text] if whole else text.split(","))]
    if len(columns) > 2:
        raise InputError(f"--by takes one column, or one within another, not '{text}'.")
    groups = tuple(as_groups(column) for column in columns)
    for group in groups:
        if len(group.levels) > MAX_GROUP_LEVELS:
            raise InputError(
                f"'{group.name}' has {len(group.levels):,} different values, and --by takes at "
                f"most {MAX_GROUP_LEVELS:,}. Group by a coarser column."
            )
    return groups


def as_groups(column: Column) -> Column:
    if column.kind == "category":
        return column
    coded = as_category(column)
    return replace(column, kind="category", values=coded.values, levels=coded.levels)


def _dataset(
    table: Table,
    spec: Spec,
    response: Column,
    predictors: list[Column],
    groupings: list[tuple[Column, ...]],
) -> Dataset:
    if any(predictor.name == response.name for predictor in predictors):
        raise InputError(
            f"'{response.name}' is both the response and a predictor. Change -x or -y."
        )
    time = None if spec.time is None else find_column(table, spec.time)
    needed = [response, *predictors, *(group for by in groupings for group in by)]
    rows, incomplete = complete_rows(table, needed + ([time] if time else []))
    lines = table.lines if rows is None else table.lines[rows]
    if len(lines) < _FEWEST_ROWS:
        why = "".join(f" In {len(part.lines):,}, {part.reason}." for part in incomplete)
        raise InputError(
            f"Too few rows: {len(lines)} of {len(table.lines):,} can be used, and a fit needs at "
            f"least {_FEWEST_ROWS}.{why} Add rows, or choose other columns."
        )
    labels = _labels(table, spec)
    variables = {column.name: Variable.of(column, rows, labels) for column in table.columns}
    for column in (response, *predictors):
        _require_variation(variables[column.name])
    xs = tuple(variables[predictor.name] for predictor in predictors)
    return Dataset(
        table=table,
        lines=lines,
        left_out=(*table.left_out, *incomplete),
        response=_outcome(variables[response.name]),
        predictors=xs,
        columns=tuple(variables.values()),
        groupings=tuple(tuple(Variable.of(c, rows, labels) for c in by) for by in groupings),
        time=_clock(variables[time.name]) if time else _only_clock(list(variables.values()), xs),
        chose_response=None,
        searched=0,
    )


def _labels(table: Table, spec: Spec) -> dict[str, str]:
    pairs = (text.split("=", 1) for text in spec.label)
    return {find_column(table, name.strip()).name: label.strip() for name, label in pairs}


def _require_variation(column: Column) -> None:
    if not column.present.any():
        raise InputError(f"'{column.name}' has no values: all are missing. Choose another column.")
    if not roles.varies(column):
        raise InputError(
            f"'{column.name}' is constant: it has the same value in every usable row, so there is "
            "nothing to fit. Choose another column, or keep more rows."
        )
    if column.kind == "number":
        largest = np.fmax.reduce(np.abs(column.values))
        if not 1 / LARGEST_VALUE < largest < LARGEST_VALUE:
            raise InputError(
                f"'{column.name}' reaches {largest:.3g}, and fitting needs sizes between "
                f"{1 / LARGEST_VALUE:g} and {LARGEST_VALUE:g}. Rescale it, or use --missing."
            )


def _outcome(response: Variable) -> Variable:
    """A response with two values becomes a category, which makes the model logistic."""
    if response.kind == "date":
        raise InputError(f"'{response.name}' holds dates, which can be -x but not -y.")
    if response.categorical and len(response.levels) > 2:
        raise InputError(
            f"The response '{response.name}' is text with {len(response.levels):,} different "
            "values; it needs numbers, or exactly two values. To model one value against the "
            f"rest, use -y \"`{response.name}` == '{response.levels[0][:40]}'\"."
        )
    two = None if response.categorical else few_distinct(response.values, 2)
    # In a handful of rows, two values such as 3 and 4 are more likely measurements than codes.
    if two is not None and (
        list(two) == [0, 1] or len(response.values) >= _FEWEST_FOR_CODED_OUTCOME
    ):
        coded = as_category(response)
        return replace(response, kind="category", values=coded.values, levels=coded.levels)
    return response


def _clock(time: Variable) -> Variable:
    if time.categorical:
        # Text such as "2024 Q1" or "Week 3" is taken in the order in which it first appears.
        first_rows = np.unique(time.values, return_index=True)[1]
        order = np.argsort(first_rows)
        levels = tuple(time.levels[code] for code in order)
        return replace(time, values=np.argsort(order)[time.values], levels=levels)
    return time


def _only_clock(columns: list[Variable], predictors: tuple[Variable, ...]) -> Variable | None:
    found = roles.clocks([column for column in columns if not column.doubt and not column.sources])
    found = roles.clocks(predictors) if len(found) > 1 else found
    if len(found) == 1 and found[0].present.mean() >= 1 - _MOST_UNDATED:
        return found[0]
    return None
