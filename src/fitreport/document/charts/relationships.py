"""Figures of the table before any model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.columns.variable import Variable
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Axis, Boxes, Chart, Key, Layer, Note, Panel
from fitreport.numerics.arrays import Floats
from fitreport.text import numbers, phrases

HALF = theme.WIDTH * 0.48


def heat_map(labels: Sequence[str], correlation: Floats, width: float) -> Chart:
    layers: list[Layer] = []
    for row, column in np.ndindex(correlation.shape):
        r = float(correlation[row, column])
        box = np.array([[column - 0.48, column + 0.48, row - 0.47, row + 0.47]])
        if row == column or np.isnan(r):
            layers.append(Boxes(box, theme.GRID, 0.6))
        else:
            layers.append(Boxes(box, theme.group_colour(int(r < 0)), 0.04 + 0.96 * abs(r)))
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
    top, top_axis = marks.histogram(x.values.astype(float), x_axis, len(x.levels) or bins)
    side, side_axis = marks.histogram(y.values.astype(float), y_axis, len(y.levels) or bins, True)
    panels = (
        Panel(_unmarked(x_axis), top_axis, (top,), framed=False),
        None,
        Panel(x_axis, y_axis, (marks.scatter(x, up, x_axis, y_axis, narrow),)),
        Panel(side_axis, _unmarked(y_axis), (side,), framed=False),
    )
    return Chart(
        panels, 165, 2, width=width, column_shares=(6 if narrow else 12, 1), row_shares=(1, 4.5)
    )


def _unmarked(axis: Axis) -> Axis:
    return Axis(axis.low, axis.high)


def grouped_scatter(x: Variable, y: Variable, by: Sequence[Variable]) -> Chart:
    """Coloured by the first grouping column and marked by the last."""
    sample = marks.Sample(len(y.values))
    x, y, by = sample.of(x), sample.of(y), [sample.of(column) for column in by]
    rows = np.arange(len(y.values))
    across = marks.jittered(x, rows)
    up = marks.jittered(y, rows, upright=True) if y.categorical else y.values[rows]
    look = marks.dots(across, up)
    first, last = by[0].values[rows], by[-1].values[rows]
    layers = []
    for colour, marker in np.unique(np.column_stack([first, last]), axis=0):
        inside = (first == colour) & (last == marker)
        if min(colour, marker) >= 0:
            own = replace(look, x=across[inside], y=up[inside], alpha=look.alpha + 0.1)
            layers.append(
                replace(own, colour=theme.group_colour(colour), marker=theme.group_marker(marker))
            )
    keys = [
        Key(_key(by[0], level), theme.group_colour(code), theme.group_marker(code) * (len(by) == 1))
        for code, level in enumerate(by[0].levels)
    ]
    if len(by) > 1:
        keys += [
            Key(_key(by[1], level), theme.DOT, theme.group_marker(c))
            for c, level in enumerate(by[1].levels)
        ]
    panel = Panel(axes.of_column(x, most=9), axes.of_column(y), tuple(layers))
    return Chart((panel,), 160, legend=tuple(keys))


def _key(column: Variable, level: str) -> str:
    return f"{phrases.shorten(column.label, 24)}: {phrases.shorten(level, 24)}"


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
        for index, (x, x_axis) in enumerate(zip(xs, x_axes, strict=True)):
            panels.append(
                Panel(
                    x_axis if response is responses[-1] else axes.bare(x_axis),
                    axes.bare(y_axis) if index % across else y_axis,
                    (replace(look := marks.dots(x, y, small=True), size=look.size * 0.85),),
                )
            )
    count = -(-len(panels) // across)
    return Chart(tuple(panels), 105 * count if wrap or count == 1 else 30 + 62 * count, across)
