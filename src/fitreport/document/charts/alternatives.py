"""The alternative models drawn together: polynomials in one panel, the rest in the other."""

from dataclasses import replace

from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.rivals.alternatives import Alternative, Alternatives
from fitreport.document.charts import axes, fit, theme
from fitreport.document.charts.chart import Chart, Line, Panel, Points

_LABELS = {
    "linear": "line",
    "poly2": "degree 2",
    "poly3": "degree 3",
    "poly4": "degree 4",
    "huber": "Huber",
    "lowess": "lowess",
    "answer": "answer",
    "log_x": "log x",
    "log_y": "log y",
    "log_log": "log-log",
}


def alternatives_chart(seen: Plotted, found: Alternatives, chosen: Alternative) -> Chart:
    """The chosen model is the thick line, in both panels unless it is one of the alternatives."""
    x = found.grid
    x_axis = axes.of_column(seen.data.focus, most=6)
    y_axis = fit.response_axis(seen, chosen.curve, most=6)
    rows = [
        replace(layer, alpha=0.3) if isinstance(layer, Points) else layer
        for layer in fit.rows(seen, x_axis, y_axis, small=True)
    ]
    own = [] if chosen in found.models else [chosen]
    powers = [m for m in found.models if m.name.startswith(("linear", "poly")) and not m.swings]
    rest = [model for model in found.models if not model.name.startswith(("linear", "poly"))]
    panels: list[Panel] = []
    for title, models in (("Polynomials", powers), ("Other shapes", rest)):
        lines = [
            Line(x, model.curve, theme.ACCENT, 2.2, label=_LABELS[model.name])
            if model is chosen
            else Line(
                x,
                model.curve,
                theme.group_colour(i + 1),
                1.1,
                theme.DASHES[i % 4],
                label=_LABELS[model.name],
            )
            for i, model in enumerate([*models, *own])
        ]
        if models:
            panels.append(Panel(x_axis, y_axis, (*rows, *lines), title))
    return Chart(tuple(panels), 160, len(panels))
