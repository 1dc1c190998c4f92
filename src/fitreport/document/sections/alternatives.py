"""Other shapes for the relationship, and other columns that would improve the model."""

from collections.abc import Iterator

from fitreport.analysis import Analysis
from fitreport.document.blocks import Block, Cell, Figure, Heading, Table, Text
from fitreport.document.charts import marks
from fitreport.document.charts.alternatives import alternatives_chart
from fitreport.document.sections.tables import shown_of, table
from fitreport.study.alternatives import Alternatives
from fitreport.study.findings import Findings
from fitreport.study.model import Skipped
from fitreport.study.regression import Regression
from fitreport.text import curves, numbers, phrases
from fitreport.text.slopes import SlopeWords

_MOST_OMITTED = 6


def alternatives(analysis: Analysis) -> Iterator[Block]:
    main = analysis.findings.main
    found = main.alternatives
    if isinstance(found, Skipped):
        yield Text(found.reason)
    elif len(found.models) < 2 or main.data.focus.categorical or main.diagnosis.odd.decisive:
        yield Text(
            f"With the values that {main.data.focus.label} takes, there is no other shape to "
            "compare."
        )
    else:
        yield Text(_verdict(main, found))
        name = curves.model_name(found.recommended.name, main.data)
        sample = marks.Sample(main.data.n)
        caption = (
            f"The thickest is the {name}."
            if main.diagnosis.explained_by
            else "It is drawn thickest."
        ) + " Lowess is fitted to all rows, summed in narrow bins." * (
            main.data.n > 200 and found.named("lowess") is not None
        )
        caption += sample.note if main.logistic else sample.shading_note
        title = f"The {name} is the one to use"
        if groups := main.diagnosis.explained_by:
            title = f"No curve is needed once the {groups} groups are allowed for"
        yield Figure(
            "alternatives",
            title,
            caption,
            alternatives_chart(main, found),
        )
        yield _comparison(main, found)
    yield from _omitted(analysis.findings)


def _verdict(main: Regression, found: Alternatives) -> str:
    data, line, chosen = main.data, found.models[0], found.recommended
    best = min(found.models, key=lambda model: model.cv_rmse)
    plain, name = (curves.model_name(model.name, data) for model in (line, chosen))
    gain = numbers.percent(1 - best.cv_rmse / (line.cv_rmse or 1))
    if chosen is not line:
        text = (
            f"The {name} predicts rows that it did not see with {numbers.percent(found.gain)} "
            f"less error than the {plain}."
        )
        text += "" if chosen is best else " No more complicated shape does clearly better."
        if found.slope is not None:
            words = SlopeWords.of(data, main.confidence, None, *chosen.logs)
            text += f" In it, {words.statement(found.slope)}."
    elif best is line or main.model.fit.exact:
        text = f"No other shape predicts rows that it did not see better than the {plain}."
    elif main.diagnosis.explained_by:
        text = (
            f"The {curves.model_name(best.name, data)} has {gain} less error, but only by tracing "
            f"the {main.diagnosis.explained_by} groups. Add that column to the model instead."
        )
    else:
        text = (
            f"The lowest error belongs to the {curves.model_name(best.name, data)}, {gain} below "
            f"the {plain}'s. That is too little, or too uncertain, to give up the simpler model."
        )
    if found.huber is not None and main.model.straight:
        slope = found.huber[main.model.design.spans[0].start]
        usual = main.coefficients[main.model.design.spans[0].start].classical
        robust, plain_slope = (
            numbers.supported(value, main.slope.se if main.slope.se > 0 else usual.se)
            for value in (slope, usual.value)
        )
        same = (
            "the same slope"
            if robust == plain_slope
            else f"a slope of {robust} rather than {plain_slope}"
        )
        text += f" Huber's fit, which gives large errors less weight, has {same}."
    return text


def _comparison(main: Regression, found: Alternatives) -> Table:
    line = found.models[0].cv_rmse
    errors = [numbers.number(model.cv_rmse, 4) for model in found.models]
    rows = []
    for model, error in zip(found.models, errors, strict=True):
        name = phrases.sentence(curves.model_name(model.name, main.data))
        label = (
            Cell(f"{name} (recommended)", "chosen") if model is found.recommended else Cell(name)
        )
        relative = (
            numbers.number(100 * model.cv_rmse / line, 4 if model.cv_rmse >= line else 3) + "%"
            if line > 0 and not main.model.fit.exact
            else numbers.UNDEFINED
        )
        rows.append((label, error, relative))
    held = "in blocks of rows that belong together" if found.in_blocks else "one at a time"
    scale = (
        "of the predicted chance"
        if main.logistic
        else f"on the scale of {main.data.response.label}"
    )
    note = f"Root mean squared error {scale}, for rows left out {held}."
    if main.diagnosis.odd.clean is not main.model:
        note += f" The comparison is without {phrases.lines(main.data, main.diagnosis.odd.rows)}."
    if found.named("step"):
        note += " The step's error takes its date as known."
    if not main.model.design.intercept:
        note += " All these models have an intercept."
    return table("Models compared", ("Model", "Error", "Against the first"), rows, note=note)


def _omitted(findings: Findings) -> Iterator[Block]:
    found = findings.omitted
    if not found:
        return
    yield Heading("What else matters")
    helpful = [one for one in found if one.matters]
    if not helpful:
        names = phrases.listed([one.column.label for one in found], word="or")
        yield Text(
            "Simply adding "
            f"{names if len(found) <= 5 else f'any one of the other {len(found):,} columns'} "
            "would bring no gain that is both clear and worth having."
        )
        return
    best = helpful[0]
    text = (
        f"Of the columns outside the model, {best.column.label} would help most: add it with "
        f"{phrases.option('-x', best.column.name)}."
    )
    if best.completes_fit:
        text += (
            " It helps so much that it may be calculated from "
            f"{findings.main.data.response.label}, or the reverse."
        )
    yield Text(text, "lead")
    rows = [
        (phrases.shorten(one.column.label, 64), numbers.percent(one.gain), numbers.p_value(one.p))
        for one in helpful[:_MOST_OMITTED]
    ]
    note = (
        "Each column is tried alone, so the gains do not add up; p is adjusted for the "
        f"{len(found):,} tried. "
    )
    note += shown_of(len(rows), len(helpful), "columns that help")
    yield table(
        "Columns that would improve the model",
        ("Column", f"{'Deviance' if findings.main.logistic else 'Typical error'} falls by", "p"),
        rows,
        note=note.strip(),
    )
