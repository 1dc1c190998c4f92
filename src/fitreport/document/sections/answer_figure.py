"""The figure that goes with page one's answer."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import Grouped, WithoutOddRows
from fitreport.analysis.collection.reading import Doubt
from fitreport.analysis.drawn.plotted import Plotted, Trace, averaged, grid
from fitreport.analysis.drawn.strands import strands
from fitreport.analysis.findings import Findings
from fitreport.analysis.values import commonest_levels
from fitreport.document.blocks import Figure
from fitreport.document.charts import fit, marks
from fitreport.document.charts.before_after import step_chart
from fitreport.document.charts.chart import Chart
from fitreport.document.charts.strands import strands_chart
from fitreport.document.sections.drivers import ranking_figure
from fitreport.document.sections.forecast import forecast_figure
from fitreport.numerics.arrays import Floats
from fitreport.summary import support
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_FOR_MEANS_ALONE = 200  # points of height


def answer_figure(findings: Findings, name: str, height: float) -> Figure:
    if findings.drivers is not None and findings.drivers.ranked:
        return ranking_figure(findings.answer, findings.drivers, name, height)
    if findings.looks_ahead:
        return forecast_figure(findings, name, height)
    figure = _figure(findings, name, height)
    if any(isinstance(seen, Doubt) for seen in findings.seen):
        return replace(figure, title="The first of these readings")
    return figure


def _figure(findings: Findings, name: str, height: float) -> Figure:
    answer = findings.answer
    data, sample = answer.data, marks.Sample(answer.data.n)
    if found := _over_time(answer, name, height) or _in_strands(findings, name, height):
        return found
    trace = Trace.of(answer.diagnosis, answer.fitted, answer.model)
    if (trend := answer.diagnosis.spurious_trend) is not None:
        caption = "A dot is a row in the first panel, and a step in time in the second."
        return Figure(
            name,
            "The values move together; their changes do not",
            caption + sample.shading_note,
            fit.trend_chart(trace, trend, height),
        )
    if answer.focus.levels is None:
        label, rival = _rival(answer)
        chart = fit.answer_chart(trace, height, label, rival)
        return Figure(name, _title(answer), _reading(answer, trace.rows, chart), chart)
    count = len(answer.focus.levels)
    if count <= fit.MOST_LEVELS_ACROSS and not (trace.rows.has_dots or trace.rows.two_outcomes):
        height = min(height, _MOST_FOR_MEANS_ALONE)
    chart = fit.levels_chart(answer, trace, height)
    caption = _reading(answer, trace.rows, chart)
    if count > fit.MOST_LEVELS_ACROSS:
        caption = f"Lines are {numbers.level(answer.confidence)} intervals.{_allowing(answer)}"
        caption += f" These are the highest and the lowest of {count:,} groups." * (
            count > fit.levels_that_fit(height)
        )
    kind = "A clear" if answer.focus.clear else "No clear"
    return Figure(
        name,
        f"{kind} difference in {Outcome.of(data).subject} by {data.focus.label}",
        caption,
        chart,
    )


def _over_time(answer: Answer, name: str, height: float) -> Figure | None:
    """For a first predictor that switches once, beside a trend."""
    data, time, design = answer.data, answer.data.time, answer.fitted.design
    if time is None or (at := data.change_at) is None or not answer.focus.effect.knowable:
        return None
    if set(design.partners(data.focus.name)) - {time.name}:
        return None
    title = f"{'A clear' if answer.focus.clear else 'No clear'} step at the change in "
    caption = "The upright line marks the change. The dashed one carries on without the step."
    caption += " The rest is allowed for." * (len(design.own) > 2 or bool(data.sampling.within))
    return Figure(name, title + data.focus.label, caption, step_chart(answer, time, at, height))


def _in_strands(findings: Findings, name: str, height: float) -> Figure | None:
    answer, focus = findings.answer, findings.data.focus
    pair, grouped, pooled = answer.leading_interaction, answer.reason(Grouped), None
    if len(focus.levels) > fit.MOST_LEVELS_ACROSS:
        return None
    if pair is not None and pair.telling:
        column, values = pair.moderator, np.array([at for at, _ in pair.slices])
        title = (
            f"{Outcome.of(answer.data).opener} by {focus.plain_label}, at "
            f"{'each value' if column.categorical else 'several values'} of {column.plain_label}"
        )
    elif (
        grouped is not None
        and grouped.why in ("reverses", "fades")
        and grouped.column in answer.data.added
    ):
        column, values = grouped.column, commonest_levels(grouped.column)
        by = support.group_label(column)
        title = f"Within {by} groups, the picture is not that of all rows pooled"
        if answer.focus.levels is None:
            x = grid(findings.base.fitted, focus)
            pooled = x, averaged(findings.base.fitted, focus, x, answer.confidence).mean
            if grouped.why == "reverses":
                title = f"The lines within {by} groups slope against the pooled line"
    else:
        return None
    found, seen = strands(answer, column, values)
    levels, level = answer.focus.levels is not None, numbers.level(answer.confidence)
    caption = f"{'Bars' if levels else 'Bands'} are {level} intervals."
    caption += " Each dot takes the colour of the nearest value." * (
        seen.has_dots and not np.isin(column.values[:100], values).all() and not column.categorical
    )
    caption += " The rest is allowed for." * (
        len(answer.data.modelled) > 2 or bool(answer.fitted.recipe.within)
    )
    chart = strands_chart(seen, column, found, levels, pooled, height)
    return Figure(name, title, caption + marks.Sample(answer.data.n).note * seen.has_dots, chart)


def _rival(answer: Answer) -> tuple[str, tuple[str, Floats, Floats] | None]:
    """With odd rows, the answer's own label and the fit that treats them the other way."""
    diagnosis, focus = answer.diagnosis, answer.data.focus
    if not len(diagnosis.odd.dropped) or not answer.fitted.design.is_straight(focus.name):
        return "", None
    without = f"without {'it' if np.ptp(answer.data.lines[diagnosis.odd.rows]) == 0 else 'them'}"
    own, name, other = ("all rows", without, diagnosis.odd.clean)
    if answer.reason(WithoutOddRows):
        own, name, other = (without, "all rows", diagnosis.fitted)
    x = grid(other, focus)
    return own, (name, x, averaged(other, focus, x, answer.confidence).mean)


def _title(answer: Answer) -> str:
    focus, outcome, odd = answer.data.focus, Outcome.of(answer.data), answer.diagnosis.odd
    if not answer.focus.effect.knowable:
        return "This line is only one of many that fit equally well"
    if odd.decisive:
        return "The line goes wherever the marked row is"
    if len(odd.rows):
        return (
            "The marked "
            f"{'row stands' if np.ptp(answer.data.lines[odd.rows]) == 0 else 'rows stand'} apart "
            "from the rest"
        )
    if focus.name in answer.courses:
        return f"The fitted course of {outcome.subject} along {focus.plain_label}"
    if answer.focus.clear or answer.fitted.fit.diverging is not None:
        way = "rises" if answer.focus.effect.comparisons[0].linear.value > 0 else "falls"
        return f"The fitted {outcome.kind} {way} with {focus.plain_label}"
    return f"No clear trend in {outcome.subject} along {focus.plain_label}"


def _allowing(answer: Answer) -> str:
    data = answer.data
    others = [
        support.group_label(c) for c in (*list(data.modelled.values())[1:], *data.sampling.within)
    ]
    names = phrases.listed(others) if len(others) <= 3 else "the other predictors"
    return f" All is adjusted for {names}." * bool(others)


def _reading(answer: Answer, seen: Plotted, chart: Chart) -> str:
    sample, panel = marks.Sample(answer.data.n), chart.panels[0]
    if seen.has_dots:
        each = "case" if answer.data.sampling.count else "row"
        spread = " They are spread sideways to show them all." * (seen.discrete is not None)
        how = f"Each dot is a {each}.{spread}" if sample.whole else sample.shading_note
    else:
        strips = panel is not None and fit.has_strips(seen, panel.y) and not panel.y.categorical
        how = (
            f"Dots along the top and bottom are rows with and without the outcome.{sample.note}"
            * strips
        )
    return f"{how}{_allowing(answer)}".strip()
