"""Predictions with both intervals, beside the rows observed nearby."""

import math
from collections.abc import Iterator, Sequence

from fitreport.analysis.answer import Answer
from fitreport.analysis.predictions import Prediction
from fitreport.document.blocks import Block, Callout, TableBlock, Text
from fitreport.document.sections.tables import shown_of, table
from fitreport.results import Analysis
from fitreport.summary.prediction_words import PredictionWords
from fitreport.text import names, numbers, phrases

_MOST_ROWS = 30
_MOST_VARYING = 3


def predictions(analysis: Analysis) -> Iterator[Block]:
    answer, found = analysis.findings.answer, analysis.findings.predictions
    data, shown = answer.data, found[:_MOST_ROWS]
    words = PredictionWords.of(answer, found)
    inside = [one for one in shown if one.ahead or not one.extrapolated]
    columns = [column for column, _ in shown[0].at]
    varying = [i for i in range(len(columns)) if len({p.at[i][1] for p in shown}) > 1] or [0]
    fixed = [
        f"{phrases.axis_title(column)} at {phrases.value_of(column, value, 4, unit=False)}"
        for index, (column, value) in enumerate(shown[0].at)
        if index not in varying
    ]
    held = (
        phrases.listed(fixed, 6)
        if len(fixed) <= 6
        else f"the other {len(fixed)} predictors at typical values"
    )
    groups = phrases.listed([column.label for column in data.sampling.within])
    # Of the round values, the one to tell has a fair share of the rows near it.
    most = 0 if found[0].asked else max((one.nearby_rows for one in inside), default=0)
    inside = [one for one in inside if one.nearby_rows >= most / 4]
    sentences = [
        words.sentence(inside[len(inside) // 2], varying) if inside else "",
        f"These predictions hold {held}." * bool(fixed),
        f"They are for no particular {groups}, and average over those in the data." * bool(groups),
    ]
    yield Text(" ".join(filter(None, sentences)), "lead")

    yield _table(words, shown, varying, len(found))
    yield from map(Callout, _cautions(answer, found))


def _table(
    words: PredictionWords, shown: Sequence[Prediction], varying: list[int], total: int
) -> TableBlock:
    answer, outcome = words.answer, words.outcome
    level, focus = numbers.level(answer.confidence), answer.data.focus
    places = []
    for one in shown:
        at = [phrases.value_of(*one.at[index], unit=False) for index in varying]
        at = [", ".join(at)] if len(varying) > _MOST_VARYING else at
        at[0] = numbers.showing(at[0] + (" †" if one.ahead else " *" * one.extrapolated), at[0])
        places.append(at)
    header = [
        phrases.shorten(phrases.axis_title(shown[0].at[index][0]), 48 // len(varying))
        for index in varying
    ]
    header = ["Predictors"] if len(varying) > _MOST_VARYING else header

    name = "Predicted" if outcome.is_amount else phrases.sentence(outcome.kind)
    columns = {name: [words.value(one, one.estimate) for one in shown]}
    means = [words.span(one, one.ci) for one in shown]
    singles = [words.span(one, one.interval, True) for one in shown]
    if answer.fitted.fit.exact or not outcome.is_amount or set(singles) == {numbers.UNDEFINED}:
        columns |= {} if answer.fitted.fit.exact else {f"{level} interval": means}
    elif singles == means and all(one.ahead for one in shown):
        columns[f"{level} range"] = singles
    else:
        columns[f"{'Typical' if answer.data.response.log else 'Average'} ({level})"] = means
        columns[f"Single row ({level})"] = singles
    note = ""
    if not all(one.ahead for one in shown):
        columns["Rows nearby"] = [f"{one.nearby_rows * (not one.ahead):,}" for one in shown]
        columns["Their mean" if outcome.is_amount else "Their rate"] = [
            words.value(one, math.nan if one.ahead else one.nearby_mean) for one in shown
        ]
        nearby = "within 5% of the range" if answer.focus.levels is None else "at the same value"
        adjusted = ", and are adjusted to typical values of the rest" * (
            not answer.fitted.is_simple
        )
        note = f"Rows nearby lie {nearby} of {focus.label}{adjusted}. "
    note += shown_of(len(shown), total, "predictions", "; the JSON file has them all")
    rows = [[*at, *cells] for at, *cells in zip(places, *columns.values(), strict=True)]
    title = f"Predicted {outcome.axis_title}"
    return table(title, [*header, *columns], rows, range(len(header)), note.strip())


def _cautions(answer: Answer, found: tuple[Prediction, ...]) -> Iterator[str]:
    data = answer.data
    if any(one.ahead for one in found):
        yield "† A forecast from the series' recent course, and not from the model of all its rows."
    if any(one.extrapolated and not one.ahead for one in found):
        seen = "a value, or a combination of values, that no row comes near"
        if len(data.modelled) == 1 and not len(answer.diagnosis.odd.dropped):
            seen = f"{names.as_one(data.focus.plain_label)} runs only {phrases.extent(data.focus)}"
        yield (
            f"* Outside the observed range: {seen}. Nothing in the data shows that the pattern "
            "continues there, and the intervals do not allow for that."
        )
    if answer.diagnosis.spurious_trend is not None:
        yield (
            "The two series may merely trend together, so these figures describe the past and "
            "predict nothing."
        )
    if not data.response.log and data.y.min() >= 0 > min(one.estimate for one in found):
        yield (
            f"Some predictions are negative, unlike all the values of {data.response.label}: "
            "do not use them."
        )
    elif any(
        one.estimate in answer.fitted.family.bounds
        for one in found
        if one.ci[0] < math.inf and not one.sized
    ):
        yield (
            f"Where the fit runs past the values of {data.response.label} in the data, "
            "the prediction stops at their limit."
        )
