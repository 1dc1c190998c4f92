"""The columns of one model, cut to the rows that it can use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.columns import clocks, roles
from fitreport.columns.calendar import is_joined
from fitreport.columns.choose import Choice
from fitreport.columns.codes import suspect_code
from fitreport.columns.products import TypedTerm
from fitreport.columns.sampling import Sampling, finished
from fitreport.columns.seasons import cycles, season
from fitreport.columns.variable import Variable
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import Floats, Ints, dense_codes
from fitreport.numerics.serial import Order
from fitreport.numerics.step import switch
from fitreport.read.names import typed_name
from fitreport.read.table import LeftOut, Table

COPY_CODES = "(same row)"  # the name of `copies` among a model's columns


@dataclass(frozen=True, eq=False)
class SuspectCode:
    column: Variable
    value: float
    rows: Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table  # after --where, with the derived columns
    lines: Ints  # under --count, a line comes as often as its row is repeated
    rows_used: int
    left_out: tuple[LeftOut, ...]
    response: Variable
    predictors: tuple[Variable, ...]  # without products and powers; none yet if they are sought
    terms: tuple[TypedTerm, ...]
    sampling: Sampling[Variable]
    cases_each: Floats | None  # where the counts are too large to repeat every row in full
    columns: tuple[Variable, ...]  # those that may be shown, with unnamed ones' rare levels pooled
    unpooled: tuple[Variable, ...]  # all of the table's: for finding structure, never for showing
    row_names: Variable | None
    groupings: tuple[tuple[Variable, ...], ...]
    time: Variable | None
    added: tuple[Variable, ...] = ()  # what the model allows for beyond the predictors
    chose_response: Choice | None = None  # None if the user named it
    loss_of_rows: str = ""  # which columns' gaps cost many rows, as sentences
    searched: int = 0  # how many pairs of a response and a first predictor were tried

    @property
    def n(self) -> int:
        return len(self.lines)

    @property
    def cases(self) -> int:
        return self.n if self.cases_each is None else round(self.cases_each.sum())

    @property
    def rows_read(self) -> int:
        return self.rows_used + sum(len(part.lines) for part in self.left_out)

    @property
    def focus(self) -> Variable:
        """The predictor that the figures and groups are about."""
        return self.predictors[0]

    @cached_property
    def modelled(self) -> dict[str, Variable]:
        return {column.name: column for column in (*self.predictors, *self.added)}

    @property
    def success(self) -> str | None:
        """Of a response with two values, the one whose chance is modelled."""
        if not self.response.categorical:
            return None
        return self.response.levels[self.response.sort_order[-1]]

    @cached_property
    def y(self) -> Floats:
        if self.success is None:
            return self.response.values
        return np.asarray(self.response.values == self.response.levels.index(self.success), float)

    @cached_property
    def unused(self) -> tuple[Variable, ...]:
        return self._outside(self.columns)

    @cached_property
    def spare(self) -> tuple[Variable, ...]:
        """The same with identifiers and rare levels: for finding structure, never for showing."""
        return self._outside(self.unpooled)

    def _outside(self, columns: tuple[Variable, ...]) -> tuple[Variable, ...]:
        """Those that the model does not use and that are not computed from its response."""
        outcome = {self.response.name, *self.response.sources}
        others = (x.inputs for x in (*self.predictors, *self.added, *self.sampling))
        used = outcome.union((term.name for term in self.terms), *others)
        return tuple(
            column
            for column in columns
            if column.name not in used
            and not column.sources & outcome
            and not any(is_nested(codes, column.values) for codes in self._within_codes)
            and not column.doubt
            and not is_joined(column)
            and not roles.restates(column, self.response)
            and not self.follows_the_event(column)
            and not (
                self.success is None
                and roles.could_be_groups(column)
                and roles.cut_from(column, self.y)
            )
        )

    def follows_the_event(self, column: Variable) -> bool:
        """Whether only finished durations have it, as only those who left have a reason."""
        event, present = self.sampling.event, column.present
        return bool(event and not present.all() and finished(event)[present].all())

    @cached_property
    def seasons(self) -> tuple[Variable, ...]:
        """Each row's place in the cycles that its time can show."""
        time, found = self.time, []
        for part in cycles(time) if time else ():
            assert time is not None
            if (name := f"{part}({typed_name(time)})") not in self.modelled:
                column = replace(
                    season(part, time), name=name, formula=name, sources=frozenset([time.name])
                )
                found.append(Variable.of(column, None, {}))
        return tuple(found)

    @cached_property
    def change_at(self) -> float | None:
        """When the first predictor switches for good, if time is among the others."""
        time = self.time
        if time is None or time.categorical or time not in self.predictors[1:]:
            return None
        return switch(time.values, self.focus.values)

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
    def _within_codes(self) -> list[Ints]:
        return [dense_codes(groups.values) for groups in self.sampling.within]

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
        """In a panel, the column that names the series."""
        if (order := self._periods) is not None:
            named = [*filter(None, [self.sampling.cluster]), *self.sampling.within]
            return clocks.series_column([*named, *self.unpooled], order.period, order.periods)
        return None

    @cached_property
    def copies(self) -> Ints | None:
        """Codes for the distinct rows, if many rows are exact copies of others."""
        if self.sampling.count or self.sampling.event:  # unfinished durations often end together
            return None
        return roles.copied_rows((*self.predictors, self.response, *self.unpooled), self.y)

    @cached_property
    def order(self) -> Order | None:
        if self._periods is not None and self.series is None:
            return self._periods
        series = self.copies if self.series is None else dense_codes(self.series.values)
        if series is None:
            return None
        return replace(self._periods or Order(np.zeros(self.n, np.intp), 1), series=series)
