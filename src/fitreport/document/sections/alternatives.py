"""Other shapes for the relationship, and other columns that would improve the model."""

from collections.abc import Iterator

from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.findings import Findings
from fitreport.analysis.regression import Regression
from fitreport.analysis.rivals.alternatives import Alternative, Alternatives
from fitreport.analysis.skipped import Skipped
from fitreport.document.blocks import Block, Cell, Figure, Heading, TableBlock, Text
from fitreport.document.charts import marks
from fitreport.document.charts.alternatives import alternatives_chart
from fitreport.document.sections.tables import shown_of, table
from fitreport.results import Analysis
from fitreport.text import numbers, phrases
from fitreport.text.families import family_words

_MOST_OMITTED = 6


def alternatives(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    typed, found = findings.base, findings.alternatives
    if isinstance(found, Skipped):
        yield Text(found.reason)
    elif typed.fitted.fit.exact:
        yield Text("The fit is exact, so no other shape can do better.")
    elif typed.diagnosis.odd.decisive:
        yield Text("One row decides the fit, so other shapes cannot be compared.")
    elif len(found.models) > 1 and not typed.data.focus.categorical:
        own = typed.fitted.design.own[typed.data.focus.name]
        as_typed = found.named(f"poly{len(own.names)}") or found.models[0]
        chosen, seen = (
            findings.recommendation.chosen or as_typed,
            Plotted.at_typical_values(typed.diagnosis),
        )
        sample, used = marks.Sample(typed.data.n), not analysis.spec.as_typed or chosen is as_typed
        yield Text(_verdict(findings, found, chosen, as_typed, used) + _huber(typed, found), "lead")
        caption = (
            "It is drawn thickest."
            + " Lowess is fitted to the rows summed in narrow bins."
            * (typed.data.n > 200 and found.named("lowess") is not None)
        )
        caption += " Curves that swing where there are no rows are not drawn." * any(
            m.swings for m in found.models
        )
        caption += sample.shading_note if seen.has_dots else sample.note
        title = f"The {_name(typed, chosen, used)} beside the textbook's other shapes"
        yield Figure("alternatives", title, caption, alternatives_chart(seen, found, chosen))
        yield _comparison(typed, found, None if findings.ranks_drivers else chosen, used)
    yield from _omitted(findings)


def _name(typed: Regression, model: Alternative, used: bool = True) -> str:
    return {
        "linear": family_words(typed.fitted.family).plain_shape,
        "poly2": "quadratic curve",
        "poly3": "cubic curve",
        "poly4": "quartic curve",
        "huber": "robust (Huber) fit",
        "lowess": "smooth (lowess) curve",
        "log_x": f"curve in the log of {typed.data.focus.label}",
        "log_y": f"curve in the log of {typed.data.response.label}",
        "log_log": "curve in the logs of both",
        "answer": "answer" if used else "model that the data call for",
    }[model.name]


def _verdict(
    findings: Findings, found: Alternatives, chosen: Alternative, as_typed: Alternative, used: bool
) -> str:
    typed, best = findings.base, min(found.models, key=lambda model: model.errors.rmse)
    plain = _name(typed, as_typed)

    def gain(model: Alternative) -> float:
        return 1 - model.errors.rmse / (as_typed.errors.rmse or 1)

    if findings.ranks_drivers and findings.answer.reasons:
        better = f", {numbers.percent(gain(best))} below the {plain}'s" * (best is not as_typed)
        return (
            f"These are textbook shapes for {typed.data.focus.label} in the plain model; the "
            f"answer has its own. The lowest error belongs to the {_name(typed, best)}{better}."
        )
    if chosen is not as_typed:
        how = (
            f"{numbers.percent(gain(chosen))} less error than"
            if gain(chosen) > 0.005
            else "no less error than"
        )
        text = (
            f"The {_name(typed, chosen, used)} predicts rows that it did not see with {how} the "
            f"{plain}."
        )
        return (
            text
            + " Page one says why it is used all the same." * (used and gain(chosen) <= 0.005)
            + " Without --as-typed, it would be the answer." * (not used)
        )
    if best is as_typed:
        return f"No other shape predicts rows that it did not see better than the {plain}."
    why = "That is too little, or too uncertain, to give up the model as typed."
    if best.name == findings.recommendation.name == "huber":
        why = "It fits the typical row, and not the average that this report is about."
    return (
        f"The lowest error belongs to the {_name(typed, best)}, {numbers.percent(gain(best))} "
        f"below the {plain}'s. {why}"
    )


def _huber(typed: Regression, found: Alternatives) -> str:
    design, focus = typed.fitted.design, typed.data.focus.name
    if found.huber is None or not design.has_one_slope(focus):
        return ""
    usual = typed.coefficients[design.first(focus)].classical
    se = typed.slope.se if typed.slope.se > 0 else usual.se
    robust, plain = (
        numbers.supported(value, se) for value in (found.huber[design.first(focus)], usual.value)
    )
    same = (
        "the same slope as least squares"
        if robust == plain
        else f"a slope of {robust} rather than {plain}"
    )
    return f" Huber's fit, which gives large errors less weight, has {same}."


def _comparison(
    typed: Regression, found: Alternatives, chosen: Alternative | None, used: bool
) -> TableBlock:
    data, line, rows = typed.data, found.models[0].errors.rmse, []
    for model in dict.fromkeys(filter(None, (*found.models, chosen))):
        name, error = phrases.sentence(_name(typed, model, used)), model.errors.rmse
        relative = numbers.UNDEFINED
        if line > 0:
            relative = numbers.number(100 * error / line, 4 if error >= line else 3)
            relative = numbers.showing(f"{relative}%", relative)
        label = (
            Cell(name + " (used)" * (model in found.models), "chosen")
            if model is chosen
            else Cell(name)
        )
        rows.append((label, numbers.number(error, 4), relative))
    held = "one at a time" if found.folds is None else "in blocks of rows that belong together"
    what = (
        "the predicted chance"
        if typed.fitted.family.two_outcomes
        else (data.sampling.event or data.response).label
    )
    note = f"Root mean squared error in {what}, for rows left out {held}."
    if len(odd := typed.diagnosis.odd.dropped):
        note += f" The comparison is without {phrases.lines(data, odd)}."
    if found.rows < data.n - len(odd):
        note += f" It uses a sample of {found.rows:,} rows."
    if not typed.fitted.design.intercept:
        note += " All these models have an intercept."
    return table("Models compared", ("Model", "Error", "Against the first"), rows, note=note)


def _omitted(findings: Findings) -> Iterator[Block]:
    found = findings.improvements
    if not found:
        return
    yield Heading("What else matters")
    if exact := [one.column.label for one in found if one.matters and one.completes_fit]:
        yield Text(
            f"With {phrases.listed(exact, 3, word='or')} the fit would be almost exact. That is "
            "probably arithmetic, and would explain nothing."
        )
    helpful = [one for one in found if one.matters and not one.completes_fit]
    if exact and not helpful:
        return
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
        (
            "Column",
            f"{'Typical error' if findings.answer.fitted.fit.has_scatter else 'Deviance'} falls by",
            "p",
        ),
        rows,
        note=note.strip(),
    )
