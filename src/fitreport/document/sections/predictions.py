"""Predictions with both intervals, beside the rows observed nearby."""

import math
from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.analysis.predictions import Prediction
from fitreport.document.blocks import Block, Callout, Text
from fitreport.document.sections.tables import shown_of, table
from fitreport.results import Analysis
from fitreport.summary.prediction_words import PredictionWords
from fitreport.text import names, numbers, phrases

_MOST_ROWS = 30
_MOST_VARYING = 3


def predictions(analysis: Analysis) -> Iterator[Block]:
    answer, found = analysis.findings.answer, analysis.findings.predictions
    data, shown, level = answer.data, found[:_MOST_ROWS], numbers.level(answer.confidence)
    words = PredictionWords.of(answer, found)
    outcome, inside = words.outcome, [one for one in shown if one.ahead or not one.extrapolated]
    columns = [column for column, _ in shown[0].at]
    varying = [i for i in range(len(columns)) if len({p.at[i][1] for p in shown}) > 1] or [0]
    fixed = [
        f"{phrases.axis_title(column)} at {phrases.value_of(column, value, 4, unit=False)}"
        for index, (column, value) in enumerate(shown[0].at)
        if index not in varying
    ]
    held = (
        phrases.listed(fixed, 6) if len(fixed) <= 6 else f"the other {len(fixed)} predictors fixed"
    )
    groups = phrases.listed([column.label for column in data.sampling.within])
    sentences = [
        words.sentence(inside[len(inside) // 2], varying) if inside else "",
        f"These predictions hold {held}." * bool(fixed),
        f"They are for no particular {groups}, and average over those in the data." * bool(groups),
    ]
    yield Text(" ".join(filter(None, sentences)), "lead")

    single = outcome.is_amount and not all(math.isnan(one.interval[0]) for one in shown)
    rows = []
    for one in shown:
        at = [phrases.value_of(*one.at[index], unit=False) for index in varying]
        at = [", ".join(at)] if len(varying) > _MOST_VARYING else at
        at[0] = numbers.showing(at[0] + (" †" if one.ahead else " *" * one.extrapolated), at[0])
        ranges = [words.span(one, one.ci), *[words.span(one, one.interval, True)] * single]
        rows.append(
            [
                *at,
                words.value(one, one.estimate),
                *ranges,
                f"{one.nearby_rows:,}",
                words.value(one, one.nearby_mean),
            ]
        )
    names = [
        phrases.shorten(phrases.axis_title(columns[index]), 48 // len(varying)) for index in varying
    ]
    header = ["Predictors"] if len(varying) > _MOST_VARYING else names
    text_columns = range(len(header))
    if single:
        header += [
            "Predicted",
            f"{'Typical' if data.response.log else 'Average'} ({level})",
            f"Single row ({level})",
        ]
    else:
        header += [phrases.sentence(outcome.kind), f"{level} interval"]
    header += ["Rows nearby", "Their mean" if outcome.is_amount else "Their rate"]
    nearby = "at the same level of" if data.focus.categorical else "within 5% of the range of"
    adjusted = ", adjusted to typical values of the rest" * (not answer.fitted.is_simple)
    notes = [
        f"Nearby means {nearby} {data.focus.label}{adjusted}.",
        shown_of(len(shown), len(found), "predictions", "; the JSON file has them all"),
    ]
    yield table(
        f"Predicted {outcome.axis_title}", header, rows, text_columns, " ".join(notes).strip()
    )
    yield from map(Callout, _cautions(answer, found))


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
