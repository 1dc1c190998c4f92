"""Predictions for the rows of any table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitreport.columns import calendar, clocks
from fitreport.columns.expressions import evaluate
from fitreport.errors import InputError
from fitreport.model.frame import Columns, Values
from fitreport.model.predict import Intervals, Model, predict
from fitreport.numerics.arrays import Floats, Ints
from fitreport.read.names import find_column, match_column, no_such_column
from fitreport.read.table import Column, Table
from fitreport.scoring.forecast import Forecast
from fitreport.scoring.inputs import Field, Input, Remark
from fitreport.spec import Spec

_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Scores:
    """In the response's own units; NaN where a row has none."""

    predicted: Floats
    low: Floats
    high: Floats
    actual: Floats | None  # None if the table lacks the response
    note: Ints  # codes into `notes`, of which the first is empty
    notes: tuple[str, ...]

    @property
    def noted(self) -> list[tuple[str, int]]:
        """Each note with its number of rows, the commonest first."""
        counts = zip(self.notes, np.bincount(self.note).tolist(), strict=False)
        return sorted(((note, n) for note, n in counts if note and n), key=lambda pair: -pair[1])

    @property
    def residual(self) -> Floats | None:
        return None if self.actual is None else self.actual - self.predicted


@dataclass(frozen=True, eq=False)
class Scorer:
    model: Model
    fields: tuple[Field, ...]  # those that the inputs need
    inputs: tuple[Input, ...]
    response: tuple[Field, ...]  # the response last; none if it cannot be set against a prediction
    success: str | None  # of two outcomes
    log_base: float | None  # natural logs in one unit of a response that was typed as a log
    size: tuple[Field, ...]  # the exposure or the trials last
    options: dict[str, Any]  # those that say how to read a table and what a series is
    rows: int  # of the table that it was made from, after which a trend in row numbers goes on
    forecast: Forecast | None = None

    @property
    def read(self) -> list[Field]:
        """The columns that a table must have."""
        return [field for field in self.fields if not field.formula]

    def at(self, columns: Columns) -> Intervals:
        """On the model's scale, for its own columns."""
        found = predict(self.model, columns)
        return found if self.forecast is None else self.forecast.over(self.model, columns, found)

    def score(self, table: Table, own: bool = False, known: Sequence[Remark] = ()) -> Scores:
        """`own` is for the table that it was made from, whose computed columns are at hand."""
        if absent := [f.name for f in self.read if match_column(table.columns, f.name) is None]:
            more = f" It also needs {', '.join(absent[1:6])}." * (len(absent) > 1)
            raise InputError(
                f"The model needs '{absent[0]}'. {no_such_column(table.columns, absent[0])}{more}"
            )
        columns, remarks = self.columns(table, own)
        remarks = [*known, *remarks]
        if not own and any(field.formula == clocks.ROW_ORDER for field in self.fields):
            remarks.append(Remark(np.ones(len(table.lines), bool), "taken to follow the last row"))
        remarks += self._with_size(columns, table, own)
        if self.forecast is not None:
            remarks = self.forecast.remarks(columns, remarks)
        ends = self._in_chunks(columns, len(table.lines))
        for remark in remarks:
            if remark.fatal:
                ends[:, remark.rows] = np.nan
        actual = self._actual(table, own)
        if actual is not None and self.model.size is not None and self.model.size not in columns:
            actual = None
        return Scores(ends[0], ends[1], ends[2], actual, *_notes(remarks, len(table.lines)))

    def columns(self, table: Table, own: bool) -> tuple[dict[str, Values], list[Remark]]:
        """The model's own, made from the table's."""
        columns, remarks = dict[str, Values](), list[Remark]()
        found = self._made(self.fields, table, own)
        for one in self.inputs:
            columns[one.name], more = one.made(found[one.source], columns)
            remarks += more
        return columns, remarks

    def _made(self, fields: Iterable[Field], table: Table, own: bool) -> dict[str, Column]:
        found: dict[str, Column] = {}
        for field in fields:
            if not field.formula or (own and match_column(table.columns, field.name)):
                column = find_column(table, field.name)
            elif field.formula == clocks.ROW_ORDER:
                column = clocks.file_order(table, 0 if own else self.rows)
            elif field.formula == calendar.JOINED:
                column = _joined(field.name, list(found.values()))
            else:
                column = evaluate(table, field.formula, Spec.of(self.options))
            found[field.name] = field.conformed(column)
            others = (c for c in table.columns if c.name != field.name and c is not column)
            table = replace(table, columns=(*others, found[field.name]))
        return found

    def _if_there(self, fields: tuple[Field, ...], table: Table, own: bool) -> Column | None:
        if not fields or not all(f.formula or match_column(table.columns, f.name) for f in fields):
            return None
        return self._made(fields, table, own)[fields[-1].name]

    def _with_size(self, columns: dict[str, Values], table: Table, own: bool) -> list[Remark]:
        if (name := self.model.size) is None:
            return []
        if (size := self._if_there(self.size, table, own)) is None:
            return [Remark(np.ones(len(table.lines), bool), f"for one unit of {name}")]
        usable = size.values > 0
        columns[name] = np.where(usable, size.values, 1.0)
        return [Remark(~usable, f"{name} is missing or not above zero", True)]

    def _actual(self, table: Table, own: bool) -> Floats | None:
        if (column := self._if_there(self.response, table, own)) is None:
            return None
        if self.success is None:
            return self._plain(column.values)
        outcomes = [float(level == self.success) for level in self.response[-1].levels]
        strange = [np.nan] * (len(column.levels) - len(outcomes) + 1)
        return np.asarray(np.array(outcomes + strange)[column.values])

    def _plain(self, values: Floats) -> Floats:
        return values if self.log_base is None else np.exp(np.minimum(values * self.log_base, 700))

    def _in_chunks(self, columns: Columns, count: int) -> Floats:
        """The prediction and its range, which for a chance or a rate is that of the mean."""
        ends, step = np.empty((3, count)), max(_CELLS_AT_ONCE // len(self.model.beta), 2_000)
        for start in range(0, count, step):
            rows = slice(start, start + step)
            with np.errstate(all="ignore"):
                found = self.at({name: values[rows] for name, values in columns.items()})
            single = ~np.isnan(found.row_low)
            ends[0, rows] = found.mean
            ends[1, rows] = np.where(single, found.row_low, found.low)
            ends[2, rows] = np.where(single, found.row_high, found.high)
        return self._plain(np.where(np.isfinite(ends), ends, np.nan))


def _joined(name: str, columns: list[Column]) -> Column:
    year, part = next((a, b) for a in columns for b in columns if f"{a.name} and {b.name}" == name)
    if (found := calendar.joined(year, part)) is None:
        raise InputError(f"'{part.name}' must hold months or quarters, as it did for the model.")
    return found


def _notes(remarks: list[Remark], count: int) -> tuple[Ints, tuple[str, ...]]:
    codes, notes = np.zeros(count, np.intp), [""]
    for remark in {
        r.text: r for r in sorted(remarks, key=lambda r: not r.fatal) if r.rows.any()
    }.values():
        before, places = np.unique(codes[remark.rows], return_inverse=True)
        codes[remark.rows] = len(notes) + places
        notes += [f"{notes[code]}; {remark.text}".removeprefix("; ") for code in before.tolist()]
    return codes, tuple(notes)
