"""The answer in full, where there is more to it than page one and the typed model show."""

import math
from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import Curved
from fitreport.analysis.drawn.plotted import averaged, grid
from fitreport.analysis.interactions import Interaction
from fitreport.document.blocks import Block, Figure, TableBlock, Text
from fitreport.document.charts.strands import curves_chart
from fitreport.document.sections.model import stated
from fitreport.document.sections.tables import shown_of, table
from fitreport.model.terms import Spline
from fitreport.results import Analysis
from fitreport.summary.sizes import comparison_cells, verdict_on
from fitreport.summary.slopes import course_name
from fitreport.text import numbers, phrases
from fitreport.text.equation import shape_name
from fitreport.text.families import family_words
from fitreport.text.outcome import Outcome

_MOST_ROWS = 36
_MOST_OF_ONE = 12
_MOST_CURVES = 6


def answer(analysis: Analysis) -> Iterator[Block]:
    if analysis.findings.ranks_drivers:
        return
    found = analysis.findings.answer
    comparisons = sum(len(finding.effect.comparisons) for finding in found.findings)
    if not analysis.findings.answer_is_typed:
        curved = [
            f"{shape_name(r.shape)} in {r.column.plain_label}"
            for r in found.reasons
            if isinstance(r, Curved)
        ]
        method = family_words(found.fitted.family).method
        yield Text(
            " ".join(
                [
                    *analysis.summary.reasons,
                    f"It is fitted by {method}, with {phrases.listed(curved, 8)}." * bool(curved),
                ]
            ).strip(),
            "lead",
        )
        # A spline's coefficients mean nothing on their own; its figure and effects say it all.
        if not any(isinstance(term, Spline) for term in found.fitted.design.terms):
            yield from stated(found.regression)
    if (comparisons > 1 or found.courses) and not found.fitted.fit.exact:
        yield _effects(found)
    yield from _curves(found)
    yield from (_slices(found, pair) for pair in found.interactions if pair.slices)


def _effects(answer: Answer) -> TableBlock:
    rows, total = [], 0
    for finding in answer.findings:
        total += len(finding.effect.comparisons)
        for one, clear in list(zip(finding.effect.comparisons, finding.sure, strict=True))[
            :_MOST_OF_ONE
        ]:
            verdict = (
                verdict_on(answer, finding)
                if len(finding.sure) == 1
                else "Clear"
                if clear
                else "Could be chance"
                if one.linear.clear(answer.confidence)
                else "Not clear"
            )
            cells = comparison_cells(answer, finding, one)
            if math.isnan(one.difference.value):
                cells, verdict = (cells[0], numbers.UNDEFINED, numbers.UNDEFINED), "Cannot be told"
            rows.append(
                (
                    phrases.shorten(finding.column.plain_label, 32),
                    *cells,
                    "Curved"
                    if finding.column.name in answer.courses and finding.clear
                    else verdict,
                )
            )
    notes = [
        "Each is averaged over the rows, with the other predictors as they are there."
        * (len(answer.data.modelled) > 1),
        "For a curve it is the average slope, which can be far from the slope at any one value."
        * bool(answer.courses),
        shown_of(min(len(rows), _MOST_ROWS), total, "comparisons", "; the JSON file has them all"),
    ]
    header = (
        "Predictor",
        "Compared",
        "Difference",
        f"{numbers.level(answer.confidence)} interval",
        "Verdict",
    )
    return table(
        f"Average effects on {Outcome.of(answer.data).subject}",
        header,
        rows[:_MOST_ROWS],
        (0, 1, 4),
        " ".join(filter(None, notes)),
    )


def _curves(answer: Answer) -> Iterator[Figure]:
    names = [name for name in answer.courses if name != answer.data.focus.name]
    if not names:
        return
    columns, outcome = (
        [answer.data.modelled[name] for name in names[:_MOST_CURVES]],
        Outcome.of(answer.data),
    )
    curves = [
        (c, x := grid(answer.fitted, c), averaged(answer.fitted, c, x, answer.confidence))
        for c in columns
    ]
    title = (
        f"Along {columns[0].plain_label}, {outcome.one} follows a curve that "
        f"{course_name(answer.courses[names[0]])}"
    )
    caption = (
        f"Average predictions with {numbers.level(answer.confidence)} intervals; the ticks below "
        f"are rows. {shown_of(len(columns), len(names), 'curves')}"
    )
    yield Figure("curves", title, caption.strip(), curves_chart(outcome, curves))


def _slices(answer: Answer, pair: Interaction) -> TableBlock:
    subject = (
        next(finding for finding in answer.findings if finding.column is pair.subject)
        if pair.subject in answer.data.predictors
        else answer.focus
    )
    rows = [
        (phrases.value_of(pair.moderator, at, 7), *comparison_cells(answer, subject, one))
        for at, effect in pair.slices
        for one in effect.comparisons[:_MOST_OF_ONE]
    ]
    header = (
        phrases.shorten(pair.moderator.plain_label, 32),
        phrases.shorten(pair.subject.plain_label, 32),
        "Difference",
        f"{numbers.level(answer.confidence)} interval",
    )
    title = f"The effect of {pair.subject.plain_label} at values of {pair.moderator.plain_label}"
    return table(
        title,
        header,
        rows[:_MOST_ROWS],
        (0, 1),
        f"Test that it is the same at every value: {numbers.p_is(pair.p)}.",
    )
