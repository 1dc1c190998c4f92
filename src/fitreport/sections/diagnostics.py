"""The residual plots, and the evidence behind each check."""

from collections.abc import Iterator

from fitreport.analysis import Analysis
from fitreport.document import Block, Cell, Figure, Text
from fitreport.figures import diagnostics as charts
from fitreport.figures import fit, marks
from fitreport.sections.cover import VERDICTS
from fitreport.sections.tables import table
from fitreport.wording import numbers, phrases

_SEEN_IN_PLOTS = {
    "linearity": "a curve",
    "equal_variance": "uneven scatter",
    "normality": "a shape that is not normal",
    "outliers": "a stray value",
    "influence": "a dominant row",
}


def diagnostics(analysis: Analysis) -> Iterator[Block]:
    main = analysis.findings.main
    yield residual_figure(analysis, "diagnostics")
    rows = [
        (
            f"{check.title} ({check.name})",
            Cell(VERDICTS[v.status], v.status),
            v.evidence or v.finding,
        )
        for check, v in analysis.card
    ]
    note = "A check warns only when its test is clear and the flaw is large enough to matter."
    yield table(
        "The evidence behind the report card",
        ("Check", "Verdict", "Evidence"),
        rows,
        (0, 1, 2),
        note,
    )
    serial, time, trend = main.diagnosis.serial, main.data.time, main.diagnosis.trend
    if serial is not None and time is not None and main.data.series is None:
        runs = main.diagnosis.dependence is not None
        yield Figure(
            "residuals_in_time",
            "The residuals run above or below zero for stretches"
            if runs
            else "The residuals show no clear memory from one period to the next",
            f"In order of {time.label}; where many rows share a place on the axis, their mean."
            if main.data.order and min(main.data.order.periods, marks.MOST_DOTS) < main.data.n
            else f"In order of {time.label}.",
            charts.residuals_in_time(main),
        )
    if trend is not None and trend.verdict != "spurious":
        title = (
            "The changes go together too"
            if trend.verdict == "confirmed"
            else "The changes neither confirm nor rule out a link"
        )
        slope = f"{numbers.supported(trend.slope.value, trend.slope.se)} ({phrases.interval(trend.slope, main.confidence)})"
        yield Figure(
            "changes",
            title,
            f"The slope on the changes is {slope}.",
            fit.trend_chart(main, trend, 140),
        )


def residual_figure(analysis: Analysis, name: str, brief: bool = False) -> Block:
    main = analysis.findings.main
    if main.model.fit.exact:
        return Text("The fit is exact, so there are no residuals to plot.")
    flaws = [_SEEN_IN_PLOTS[check] for check in analysis.warnings if check in _SEEN_IN_PLOTS]
    judged = any(v.status == "pass" for check, v in analysis.card if check.name in _SEEN_IN_PLOTS)
    if flaws:
        title = f"The residuals show {phrases.listed(flaws)}"
    elif main.diagnosis.explained_by:
        title = f"The residuals show the pattern of the {main.diagnosis.explained_by} groups"
    else:
        title = (
            "The checks find no pattern here that changes the answer"
            if judged
            else "The residuals, which the checks cannot judge here"
        )
    if main.logistic:
        caption = "In a good fit, the observed rates lie along the diagonal and the binned residuals around zero."
    else:
        caption = "In a good fit, residuals form a level band of even width and the Q-Q dots follow their line."
        caption += (
            " Blue lines join the means of bins." * (main.data.n >= 40)
            + marks.Sample(main.data.n).shading_note
        )
    return Figure(
        name, title, f"{caption} Numbers are line numbers.", charts.residual_plots(main, brief)
    )
