"""The answer as a scorer: its model, and how each column of that is made."""

import math
from collections.abc import Iterable

from fitreport.analysis.answer import Answer
from fitreport.analysis.drivers.features import is_gap, source_of
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.scoring.forecast import Forecast
from fitreport.scoring.inputs import Field, Input, Rest
from fitreport.scoring.scorer import Scorer
from fitreport.spec import Spec
from fitreport.text import numbers

_READING = ("missing", "codes", "decimal", "date_order", "elapsed")
_SERIES = ("time", "cluster", "within", "by")
_MOST_LEVELS = 1_000  # that are kept of a column which only an expression uses


def scorer_for(
    answer: Answer,
    spec: Spec,
    forecast: Forecast | None,
    fills: dict[str, float] | None = None,
    rests: dict[str, Rest] | None = None,
) -> Scorer:
    """With `fills`, by column, a gap costs no prediction."""
    data, drawn = answer.data, answer.data.sampling
    known = {column.name: column for column in data.unpooled}
    # A stand-in's rest is made from its lead.
    columns = sorted(data.modelled.values(), key=lambda column: column.name in (rests or {}))
    inputs = tuple(_input(c, known, fills, (rests or {}).get(c.name)) for c in columns)
    sources = [
        c if c.name == one.source else known[one.source]
        for c, one in zip(columns, inputs, strict=True)
    ]
    fields = _fields(data, sources)
    lagged = any(column.lagged for column in (*columns, data.response))
    return Scorer(
        answer.model,
        fields,
        inputs,
        () if drawn.event else _fields(data, [data.response]),
        data.success,
        data.response.log.base if data.response.log else None,
        _fields(data, filter(None, [drawn.size])),
        {key: value for key in _READING + _SERIES * lagged if (value := getattr(spec, key))},
        len(data.table.lines),
        forecast,
    )


def _input(
    column: Variable, known: dict[str, Variable], fills: dict[str, float] | None, rest: Rest | None
) -> Input:
    if is_gap(column):
        return Input(column.name, source_of(column), column.levels, marks_gaps=True)
    source = known[source_of(column)] if rest else column
    fill = None if fills is None else fills.get(source.name, 0.0)
    if column.categorical:
        gaps_are_a_level = source.name in known and not known[source.name].present.all()
        return Input(
            column.name, source.name, column.levels, fill=0.0 if gaps_are_a_level else fill
        )
    return Input(column.name, source.name, (), span_of(source), fill, rest=rest)


def span_of(column: Variable) -> tuple[float, float]:
    """Rounded outwards, unless the user named the column."""
    values = column.values[column.present]
    low, high = float(values.min()), float(values.max())
    if column.named or low == high:
        return low, high
    decimals = numbers.decimals_for(high - low, 2)
    step = 10.0**-decimals
    ends = math.floor(low / step) * step, math.ceil(high / step) * step
    return min(round(ends[0], decimals), low), max(round(ends[1], decimals), high)


def _fields(data: Dataset, wanted: Iterable[Variable]) -> tuple[Field, ...]:
    """These columns, after all that they are computed from."""
    own = {column.name: column for column in wanted}
    needed = {source for column in own.values() for source in column.sources}
    shown = {column.name: column for column in data.columns}
    before = [shown.get(c.name, c) for c in data.unpooled if c.name in needed - own.keys()]
    order = {column.name: place for place, column in enumerate(data.unpooled)}
    columns = sorted([*before, *own.values()], key=lambda c: order.get(c.name, len(order)))
    return tuple(
        Field(c.name, c.kind, c.levels if c.name in own else c.levels[:_MOST_LEVELS], c.formula)
        for c in columns
    )
