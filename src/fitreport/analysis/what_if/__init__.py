"""The answer in a form from which a page can predict, for values that its reader sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.scorer import span_of
from fitreport.analysis.values import round_places
from fitreport.analysis.what_if import packing
from fitreport.analysis.what_if.expressions import Translated, Translator
from fitreport.columns import clocks
from fitreport.columns.variable import Variable
from fitreport.model import terms
from fitreport.model.terms import Factor, Term
from fitreport.read.table import Column
from fitreport.scoring.inputs import Field
from fitreport.scoring.scorer import Scorer

_MOST_NUMBERS = 16_000  # in a root of the covariance, which grows with the square of the terms
_ROWS_FOR_A_START = 5_000


@dataclass(frozen=True, eq=False)
class Control:
    """A column that the prediction needs."""

    column: Variable
    levels: tuple[str, ...]
    start: float  # a typical value, or a level's code
    span: tuple[float, float] | None
    optional: bool  # the model has a term for a gap in it
    timed: bool  # its dates have a time of day


@dataclass(frozen=True, eq=False)
class WhatIf:
    controls: tuple[Control, ...]
    held: tuple[Control, ...]  # at their start, for lack of room
    model: packing.Plain


def what_if(answer: Answer, scorer: Scorer) -> WhatIf | None:
    """None if not even one predictor has room."""
    model, translator = scorer.model, Translator(scorer, answer.data)
    inputs = _inputs(scorer, translator)
    reads = {
        term: {name for column in terms.inputs(term) for name in inputs[column].controls}
        for term in model.design.terms
    }
    size = translator.field(scorer.size[-1].name) if scorer.size else Translated(None)
    timed = list(scorer.forecast.held) if scorer.forecast else []
    names = [name for column in _in_order(scorer, timed) for name in inputs[column].controls]
    controls = _controls([*dict.fromkeys([*names, *size.controls])], answer, scorer)
    # A category that is set directly has one of its levels, and never their average.
    direct = [name for name in model.shares if inputs[name].controls == (name,)]
    needed = [*size.controls, *(name for column in timed for name in inputs[column].controls)]
    offered, free, single = _with_room(list(controls), needed, reads, direct)
    if not free:
        return None

    table = replace(answer.data.table, columns=_one_row(scorer, controls), lines=np.arange(1))
    start = scorer.columns(table, own=True)[0]
    averages = {name: model.average_of(name) for name in model.shares if name not in direct}
    spans = {one.name: one.span for one in scorer.inputs if one.source not in controls}
    plain = {
        "held": [[name, one.start] for name, one in controls.items() if name not in offered],
        "columns": [
            [name, one.expression, spans.get(name)]
            if offered.intersection(one.controls)
            else [name, float(start[name][0]), None]
            for name, one in inputs.items()
        ],
        "terms": [packing.term_expression(term, averages) for term in free],
        "coded": [name for name in averages if offered.intersection(inputs[name].controls)],
        "neverNegative": not answer.data.response.log and bool(answer.data.y.min() >= 0),
        "size": size.expression,
        "forecast": scorer.forecast and packing.forecast(scorer.forecast, model),
        **packing.coefficients(model, free, start, single),
        **packing.family(model),
        **packing.row_range(model),
    }
    return WhatIf(
        tuple(one for name, one in controls.items() if name in offered),
        tuple(one for name, one in controls.items() if name not in offered),
        plain,
    )


def _inputs(scorer: Scorer, translator: Translator) -> dict[str, Translated]:
    found: dict[str, Translated] = {}
    for one in scorer.inputs:
        own = found[one.name] = translator.input(one)
        if rest := one.rest:
            lead = packing.term_expression(rest.lead, {})
            leading = (name for c in terms.inputs(rest.lead) for name in found[c].controls)
            found[one.name] = Translated(
                ["rest", own.expression, lead, rest.beta.tolist(), rest.scale],
                (*leading, *own.controls),
            )
    return found


def _in_order(scorer: Scorer, timed: list[str]) -> list[str]:
    """The model's columns, each with its stand-ins after it."""
    followers: dict[str, list[str]] = {}
    for one in scorer.inputs:
        if one.rest:
            followers.setdefault(terms.inputs(one.rest.lead)[0], []).append(one.name)
    names = [*(one.name for one in scorer.inputs), *timed]
    return [column for name in names for column in (name, *followers.get(name, ()))]


def _with_room(
    names: Sequence[str], needed: Sequence[str], reads: dict[Term, set[str]], direct: Sequence[str]
) -> tuple[set[str], list[Term], int]:
    """The controls that fit, their terms, and the width of the last if it is a category's."""
    touched: dict[str, dict[Term, int]] = {name: {} for name in names}
    for term, own in reads.items():
        for name in own:
            touched[name][term] = terms.width(term)
    offered, free, widest = set[str](), dict[Term, int](), None
    for name in dict.fromkeys([*needed, *names]):
        more = free | touched[name]
        factors = (t for t in touched[name] if isinstance(t, Factor) and t.column in direct)
        wider = max([*filter(None, [widest]), *factors], key=more.__getitem__, default=None)
        single = more[wider] if wider else 0
        shared = 1 + sum(more.values()) - single
        if name in needed or shared * shared / 2 + single * (shared + 1) <= _MOST_NUMBERS:
            offered, free, widest = offered | {name}, more, wider
    return offered, sorted(free, key=lambda term: term is widest), free[widest] if widest else 0


def _controls(names: list[str], answer: Answer, scorer: Scorer) -> dict[str, Control]:
    data = answer.data
    known = {c.name: c for c in (*data.modelled.values(), *data.sampling, *data.unpooled)}
    fields = {field.name: field for field in (*scorer.size, *scorer.fields)}
    spans = {one.source: one.span for one in scorer.inputs if one.span}
    gaps = {one.source for one in scorer.inputs if one.marks_gaps}
    found = {}
    for name in names:
        field, column = fields[name], known[name]
        if field.kind == "category":
            start = _usual_level(field, column, answer)
            found[name] = Control(column, field.levels, start, None, False, False)
            continue
        values = column.values[column.present]
        some = replace(column, values=values[:: len(values) // _ROWS_FOR_A_START + 1])
        span = spans.get(name) or span_of(column)
        timed = column.kind == "date" and bool((some.values % 1).any())
        start = _usual_value(some, span, scorer)
        found[name] = Control(column, (), start, span, name in gaps, timed)
    return found


def _usual_level(field: Field, column: Variable, answer: Answer) -> float:
    if field.name in answer.fitted.typical:
        return float(answer.fitted.typical[field.name][0])
    codes = field.conformed(column).values
    return float(np.bincount(codes + 1, minlength=2)[1 : len(field.levels) + 1].argmax())


def _usual_value(column: Variable, span: tuple[float, float], scorer: Scorer) -> float:
    """A series starts at its next period."""
    clock = scorer.forecast and scorer.forecast.clock
    if column.formula == clocks.ROW_ORDER:
        return scorer.rows + 1.0
    if clock and clock.column == column.name and clock.part is None:
        return float(np.round(clock.time_of(np.ones(1))[0], 6))
    middle = np.quantile(column.values, [0.5], method="lower")
    start = float(round_places(column, middle, 3)[0])
    return float(np.clip(round(start) if column.kind == "date" else start, *span))


def _one_row(scorer: Scorer, controls: dict[str, Control]) -> tuple[Column, ...]:
    """With a gap in each column that only a lag reads."""
    columns = []
    for field in scorer.fields:
        if (control := controls.get(field.name)) or not field.formula:
            coded = field.kind == "category"
            value = control.start if control else -1 if coded else np.nan
            values = np.array([value], np.int32 if coded else float)
            own = control.column if control else Column(field.name, field.kind, values)
            columns.append(replace(own, values=values, levels=field.levels))
    return tuple(columns)
