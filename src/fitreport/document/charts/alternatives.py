"""The alternative models drawn together: polynomials in one panel, the rest in the other."""

from dataclasses import replace

from fitreport.document.charts import axes, fit, theme
from fitreport.document.charts.chart import Chart, Line, Panel, Points
from fitreport.study.alternatives import Alternatives
from fitreport.study.regression import Regression

_LABELS = {
    "linear": "line",
    "poly2": "degree 2",
    "poly3": "degree 3",
    "poly4": "degree 4",
    "huber": "Huber",
    "lowess": "lowess",
    "step": "step",
    "log_x": "log x",
    "log_y": "log y",
    "log_log": "log-log",
}


def alternatives_chart(main: Regression, found: Alternatives) -> Chart:
    x = fit.grid(main.diagnosis.odd.clean.values[0])
    x_axis = axes.of_column(main.data.focus, most=6)
    y_axis = fit.response_axis(main, found.recommended.curve(x), most=6)
    rows = [
        replace(layer, alpha=0.3) if isinstance(layer, Points) else layer
        for layer in fit.rows(main, x_axis, y_axis, small=True)
    ]
    powers = [model for model in found.models if model.name.startswith(("linear", "poly"))]
    rest = [model for model in found.models if model not in powers]
    panels: list[Panel] = []
    for title, models in (("Polynomials", powers), ("Other shapes", rest)):
        lines = [
            Line(x, model.curve(x), theme.ACCENT, 2.2, label=_LABELS[model.name])
            if model is found.recommended
            else Line(
                x,
                model.curve(x),
                theme.group_colour(i + 1),
                1.1,
                theme.DASHES[i % 4],
                label=_LABELS[model.name],
            )
            for i, model in enumerate(models)
        ]
        if lines:
            panels.append(
                Panel(x_axis, axes.bare(y_axis) if panels else y_axis, (*rows, *lines), title)
            )
    return Chart(tuple(panels), 160, len(panels))
