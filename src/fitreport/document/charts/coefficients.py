"""Figures of the coefficients: their sizes, the evidence behind each, and their uncertainty."""

from collections.abc import Sequence

from fitreport.analysis.drawn.partial import AddedVariable
from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.drawn.resampling import Resampled
from fitreport.analysis.regression import Regression
from fitreport.analysis.values import observed_quantiles
from fitreport.document.charts import axes, fit, forest, marks, theme
from fitreport.document.charts.chart import Chart, Line, Panel
from fitreport.numerics.inference import Estimate
from fitreport.text.families import family_words
from fitreport.text.outcome import Outcome

FAN_LINES = 60


def scale_name(main: Regression) -> str:
    """What the coefficients add to: "tip", "log claims", "log rate" or "log odds"."""
    scale, label = family_words(main.fitted.family).scale, main.data.response.label
    label = label if (outcome := Outcome.of(main.data)).is_amount else outcome.kind
    return f"log {label}" if scale == "log" else scale or label


def coefficient_plot(labels: Sequence[str], effects: Sequence[Estimate], title: str) -> Chart:
    return Chart((forest.panel(labels, effects, title, 0.0),), 40 + 11.5 * len(labels))


def added_variable_plots(main: Regression, added: Sequence[tuple[str, AddedVariable]]) -> Chart:
    panels = []
    for label, one in added:
        x_axis = axes.numeric(f"{label}, given the rest", one.x, most=5)
        y_axis = axes.numeric(scale_name(main), one.y, most=5)
        x = fit.across(one.x)
        named = marks.named_rows(main.data, main.diagnosis.odd.rows, one.x, one.y, brief=True)
        cloud = marks.cloud(one.x, one.y, x_axis, y_axis, small=True)
        panels.append(Panel(x_axis, y_axis, (cloud, Line(x, one.slope * x), *named)))
    across = 2 if len(panels) in (2, 4) else 3
    return Chart(tuple(panels), 15 + 95 * -(-len(panels) // across), across)


def resampling(main: Regression, resampled: Resampled, labels: Sequence[str]) -> Chart:
    """A histogram for each coefficient shown, and the fan of refitted lines."""
    panels = []
    for draws, label in zip(resampled.shown, labels, strict=True):
        # A wild refit or two would squeeze all the rest into one bar.
        low, high = observed_quantiles(draws.values, [0.002, 0.998])
        x_axis = axes.numeric(label, [low, high], most=5)
        inside = draws.values[(draws.values >= x_axis.low) & (draws.values <= x_axis.high)]
        bars, y_axis = marks.histogram(inside, x_axis, 26)
        ends = [
            marks.upright_rule(end, y_axis, theme.INK, theme.DASHES[1]) for end in draws.interval
        ]
        panels.append(Panel(x_axis, y_axis, (bars, *ends)))
    focus = main.data.focus
    if not focus.categorical:
        x = fit.across(focus.values)[::3]
        curves, seen = resampled.curves(x, FAN_LINES), Plotted.at_typical_values(main.diagnosis)
        x_axis, y_axis = (
            axes.of_column(focus, most=5),
            fit.response_axis(seen, curves.ravel(), most=5),
        )
        fan = [Line(x, curve, width=0.6, alpha=0.22) for curve in curves]
        panels.append(Panel(x_axis, y_axis, (*fit.rows(seen, x_axis, y_axis, True), *fan)))
    return Chart(tuple(panels), 115, len(panels))
