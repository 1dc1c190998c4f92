"""Estimates with their intervals, one to a row."""

from collections.abc import Sequence

import numpy as np

from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Layer, Panel, Points
from fitreport.numerics.inference import Estimate


def panel(
    names: Sequence[str],
    estimates: Sequence[Estimate],
    title: str,
    reference: float | None = None,
    codes: Sequence[int] | None = None,
) -> Panel:
    """`codes` give each row its group's colour and marker."""
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
    held = [] if reference is None else [reference]
    x_axis = axes.numeric(title, value, low, high, held, most=6)
    y_axis = axes.levels("", names, downward=True)
    layers: list[Layer] = [
        marks.upright_rule(at, y_axis, theme.MUTED, theme.DASHES[1]) for at in held
    ]
    for row in np.arange(len(names))[:, None]:
        code = None if codes is None else codes[row[0]]
        colour = theme.ACCENT if code is None else theme.group_colour(code)
        y = row.astype(float)
        layers.append(marks.segments(low[row], y, high[row], y, colour, 1.4))
        layers.append(Points(value[row], y, colour, theme.group_marker(code or 0), 5, 1))
    return Panel(x_axis, y_axis, tuple(layers))
