"""A series, and after it the forecast with its range."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.forecasting import Series
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Band, Chart, Key, Line, Panel, Points
from fitreport.numerics.arrays import Floats
from fitreport.text.outcome import Outcome

_HORIZONS_SHOWN = 8  # of the past


def forecast_chart(
    series: Series, outcome: Outcome, ends: Floats, asked: list[int], level: str, height: float
) -> Chart:
    """`ends` has the mean and its range for each period ahead; `asked` are those to mark."""
    clock, steps = series.forecast.clock, ends.shape[1]
    past = series.past[-max(_HORIZONS_SHOWN * series.horizon, 3 * steps) :]
    x, ahead = (
        clock.time_of(p) for p in (np.arange(1.0 - len(past), 1), np.arange(1.0, steps + 1))
    )
    mean, low, high = ends
    x_axis = axes.of_column(replace(series.time, values=np.r_[x, ahead]), most=9)
    y_axis = axes.of_outcome(outcome, outcome.axis_title, past, low, high)
    known, places = ~np.isnan(past), np.array(asked, np.intp) - 1
    layers = (
        Band(ahead, low, high),
        marks.upright_rule(x[-1], y_axis),
        Line(x[known], past[known], theme.DOT, 1.0),
        Line(ahead, mean),
        Points(ahead[places], mean[places], theme.ACCENT, "s", 5, 1),
    )
    keys = (
        Key("observed", theme.DOT),
        Key("forecast", theme.ACCENT),
        Key(f"{level} range", theme.ACCENT, alpha=0.2),
    )
    return Chart((Panel(x_axis, y_axis, layers),), height, legend=keys)
