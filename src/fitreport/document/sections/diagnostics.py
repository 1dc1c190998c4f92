"""The residual plots, and the evidence behind each check."""

from collections.abc import Iterator

from fitreport.analysis.drawn.plotted import Trace
from fitreport.analysis.drawn.residuals import Residuals
from fitreport.document.blocks import Block, Figure, Text
from fitreport.document.charts import diagnostics as charts
from fitreport.document.charts import fit, marks
from fitreport.document.sections.checks import evidence_table
from fitreport.document.sections.odd_rows import odd_rows_table
from fitreport.model.errors import Clustered
from fitreport.results import Analysis
from fitreport.text import numbers, phrases

_PATTERNS = {"linearity": "curvature", "equal_variance": "uneven scatter"}
_ROWS = {"normality": "long tails", "outliers": "stray values", "influence": "dominant rows"}


def diagnostics(analysis: Analysis) -> Iterator[Block]:
    main = analysis.findings.answer.diagnosis
    yield from residual_figures(analysis, "diagnostics")
    yield evidence_table(analysis, _figure_of_each_check(analysis))
    yield from odd_rows_table(analysis)
    serial, time, trend = main.serial, main.data.time, main.trend
    in_time = serial is not None and not isinstance(main.fitted.errors, Clustered)
    if in_time and time is not None and main.data.series is None:
        title = "The residuals show no clear memory from one period to the next"
        if main.dependent:
            title = "The residuals run above or below zero for stretches"
        elif main.bent:
            title = "Apart from the shape that the model misses, the residuals show no clear memory"
        yield Figure(
            "residuals_in_time",
            title,
            f"In order of {time.label}; where many rows share a place on the axis, their mean."
            if main.data.order and min(main.data.order.periods, marks.MOST_DOTS) < main.data.n
            else f"In order of {time.label}.",
            charts.residuals_in_time(Residuals(main)),
        )
    if trend is not None and trend.verdict != "spurious":
        title = (
            "The changes go together too"
            if trend.verdict == "confirmed"
            else "The changes neither confirm nor rule out a link"
        )
        slope = (
            f"{numbers.supported(trend.slope.value, trend.slope.se)} "
            f"({phrases.interval(trend.slope, main.confidence)})"
        )
        yield Figure(
            "changes",
            title,
            f"The slope on the changes is {slope}.",
            fit.trend_chart(Trace.of(main, main.fitted, None), trend, 140),
        )


def _figure_of_each_check(analysis: Analysis) -> dict[str, str]:
    main = analysis.findings.answer.diagnosis
    figures = {"independence": "residuals_in_time", "collinearity": "correlation"}
    figures |= dict.fromkeys(_PATTERNS, "diagnostics")
    return figures | dict.fromkeys(
        _ROWS, "diagnostics" if Residuals(main).binned else "diagnostics_rows"
    )


def residual_figures(analysis: Analysis, name: str, brief: bool = False) -> Iterator[Block]:
    main = analysis.findings.answer.diagnosis
    if main.fitted.fit.exact:
        yield Text("The fit is exact, so there are no residuals to plot.")
        return
    residuals = Residuals(main)
    first, *second = charts.residual_plots(residuals, brief)
    shading = "" if residuals.binned else marks.Sample(main.data.n).shading_note
    ringed = " A ringed row is named by its line." * bool(len(residuals.ringed))
    band = "In a good fit the residuals form a level band of even width."
    band += " The lines join the means of bins." * (main.data.n >= 40)
    if residuals.binned:
        band = (
            "In a good fit the observed rates follow the diagonal, and the binned residuals stay "
            "near zero."
        )
    if not second:
        yield Figure(
            name,
            _seen(analysis, _PATTERNS | _ROWS),
            f"{band}{ringed}{shading}",
            first,
        )
        return
    yield Figure(name, _seen(analysis, _PATTERNS), band + shading, first)
    caption = "Normal errors follow the Q-Q line; Cook's distance is how far a row moves the fit."
    yield Figure(f"{name}_rows", _seen(analysis, _ROWS), caption + ringed + shading, second[0])


def _seen(analysis: Analysis, flaws: dict[str, str]) -> str:
    """What the checks made of the flaws that a figure can show."""
    statuses = {row.check.name: row.left.status for row in analysis.card}
    if found := [flaw for name, flaw in flaws.items() if statuses[name] == "warn"]:
        return f"The residuals show {phrases.listed(found)}"
    if absent := [flaw for name, flaw in flaws.items() if statuses[name] == "pass"]:
        return (
            f"The checks find no {phrases.listed(absent, word='or')} that would change the answer"
        )
    return "The checks cannot judge these residuals"
