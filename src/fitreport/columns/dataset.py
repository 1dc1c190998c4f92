"""The columns of one model, cut to the rows that it can use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.columns import roles
from fitreport.columns.choose import Choice
from fitreport.columns.codes import suspect_code
from fitreport.columns.seasons import CYCLE_DAYS, season
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.serial import Order
from fitreport.read.names import typed_name
from fitreport.read.table import LeftOut, Table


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
    columns: tuple[Variable, ...]  # those that may be shown, with unnamed ones' rare levels pooled
    unpooled: tuple[Variable, ...]  # all of the table's: for finding structure, never for showing
    row_names: Variable | None
    groupings: tuple[tuple[Variable, ...], ...]
    time: Variable | None
    chose_response: Choice | None  # None if the user named it
    powers: tuple[str, ...]  # the typed names of the first predictor's square, cube and so on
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
        return self._outside(self.columns)

    def _outside(self, columns: tuple[Variable, ...]) -> tuple[Variable, ...]:
        """Those that the model does not use and that are not computed from its response."""
        outcome = {self.response.name, *self.response.sources}
        used = outcome.union(self.powers, *({x.name, *x.sources} for x in self.predictors))
        return tuple(
            column
            for column in columns
            if column.name not in used
            and not column.sources & outcome
            and not column.doubt
            and not roles.restates(column, self.response)
            and not (
                self.event is None
                and roles.could_be_groups(column)
                and roles.cut_from(column, self.y)
            )
        )

    @cached_property
    def seasons(self) -> tuple[Variable, ...]:
        """The month and the weekday, where the dates run long enough to show a cycle."""
        time, found = self.time, []
        for part, days in CYCLE_DAYS.items():
            if time is None or time.kind != "date":
                break
            name = f"{part}({typed_name(time)})"
            span = np.nanmax(time.values) - np.nanmin(time.values)
            if span >= max(1.9 * days, 20) and all(name != x.name for x in self.predictors):
                column = replace(
                    season(part, time), name=name, formula=name, sources=frozenset([time.name])
                )
                found.append(Variable.of(column, None, {}))
        return tuple(found)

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

    @property
    def withheld(self) -> tuple[Variable, ...]:
        """The columns that appear by name alone."""
        shown = {column.name for column in self.columns}
        return tuple(column for column in self.unpooled if column.name not in shown)

    @cached_property
    def _periods(self) -> Order | None:
        if self.time is None:
            return None
        # A row without a date takes that of the row before it.
        dated = np.where(self.time.present, np.arange(self.n), self.time.present.argmax())
        return Order.of(self.time.values[np.maximum.accumulate(dated)].astype(float))

    @cached_property
    def series(self) -> Variable | None:
        """The column whose rows belong together: a panel's series or, without time, batches."""
        if (order := self._periods) is not None:
            return roles.series_column(self.unpooled, order.period, order.periods)
        if self.copies is not None or (self.focus.categorical and len(self.focus.levels) > 2):
            return None
        return roles.batch_column(self._outside(self.unpooled), self.focus.values.astype(float))

    @cached_property
    def copies(self) -> Ints | None:
        """Codes for the distinct rows, if many rows are exact copies of others."""
        return roles.copied_rows((*self.predictors, self.response, *self.unpooled), self.y)

    @cached_property
    def order(self) -> Order | None:
        if self._periods is not None and self.series is None:
            return self._periods
        series = self.copies if self.series is None else roles.group_codes(self.series)
        if series is None:
            return None
        return replace(self._periods or Order(np.zeros(self.n, np.intp), 1), series=series)
