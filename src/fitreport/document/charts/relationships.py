"""Figures of the table before any model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.plotted import discrete_values
from fitreport.columns.variable import Variable
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Axis, Boxes, Chart, Layer, Note, Panel
from fitreport.numerics.arrays import Floats
from fitreport.text import numbers


def heat_map(labels: Sequence[str], correlation: Floats, width: float) -> Chart:
    layers: list[Layer] = []
    for row, column in np.ndindex(correlation.shape):
        r = float(correlation[row, column])
        box = np.array([[column - 0.48, column + 0.48, row - 0.47, row + 0.47]])
        if row == column or np.isnan(r):
            layers.append(Boxes(box, theme.GRID, 1))
        else:
            layers.append(Boxes(box, theme.group_colour(int(r < 0)), 0.1 + 0.9 * abs(r)))
        ink = "#ffffff" if abs(r) > 0.75 and row != column else theme.INK
        layers.append(Note(column, row, "1" if row == column else numbers.rounded(r, 2), ink, True))
    panel = Panel(
        axes.levels("", labels), axes.levels("", labels, True), tuple(layers), framed=False
    )
    return Chart((panel,), 165 if width < theme.WIDTH else 30 + 19 * len(labels), width=width)


def joint_plot(x: Variable, y: Variable, width: float) -> Chart:
    narrow = width < theme.WIDTH
    x_axis, y_axis = axes.of_column(x, most=6 if narrow else 9), axes.of_column(y, most=6)
    rows = np.arange(len(y.values))
    up = marks.jittered(y, rows, upright=True) if y.categorical else y.values
    bins = int(np.clip(2 * len(rows) ** (1 / 3) + 6, 10, 40))
    top, top_axis = _margin(x, x_axis, bins, False)
    side, side_axis = _margin(y, y_axis, bins, True)
    panels = (
        Panel(_unmarked(x_axis), top_axis, (top,), framed=False),
        None,
        Panel(x_axis, y_axis, (marks.scatter(x, up, x_axis, y_axis, narrow),)),
        Panel(side_axis, _unmarked(y_axis), (side,), framed=False),
    )
    return Chart(
        panels, 165, 2, width=width, column_shares=(6 if narrow else 12, 1), row_shares=(1, 4.5)
    )


def _margin(column: Variable, axis: Axis, bins: int, sideways: bool) -> tuple[Boxes, Axis]:
    """A few values get a bar each, which even bins would split unevenly."""
    if (distinct := discrete_values(column)) is not None and len(distinct) > 1:
        gap = float(np.diff(distinct).min())
        if (count := round(float(np.ptp(distinct)) / gap) + 1) <= 3 * bins:
            axis, bins = Axis(distinct[0] - gap / 2, distinct[-1] + gap / 2), count
    return marks.histogram(column.values.astype(float), axis, bins, sideways)


def _unmarked(axis: Axis) -> Axis:
    return Axis(axis.low, axis.high)


def pair_plot(responses: Sequence[Variable], others: Sequence[Variable]) -> Chart:
    """A row of panels for each response, and a column for each other column."""
    sample = marks.Sample(len(responses[0].values))
    responses, others = ([sample.of(column) for column in part] for part in (responses, others))
    rows = np.arange(len(sample.rows))
    wrap = len(responses) == 1 and len(others) > 4
    across = -(-len(others) // 2) if wrap else len(others)
    x_axes = [axes.of_column(column, most=4 if across > 3 else 6) for column in others]
    xs = [marks.jittered(column, rows) for column in others]
    panels = []
    for response in responses:
        y_axis = axes.of_column(response, most=5)
        y = (
            marks.jittered(response, rows, upright=True)
            if response.categorical
            else response.values[rows]
        )
        for x, x_axis in zip(xs, x_axes, strict=True):
            dots = marks.dots(x, y, small=True)
            panels.append(Panel(x_axis, y_axis, (replace(dots, size=dots.size * 0.85),)))
    count = -(-len(panels) // across)
    height = 105 * count if wrap or count == 1 else 30 + 62 * count
    crowded = {at // across for at, c in enumerate(others) if len(c.levels) * across > 16}
    return Chart(tuple(panels), height + 35 * len(crowded), across)  # for names that stand up
