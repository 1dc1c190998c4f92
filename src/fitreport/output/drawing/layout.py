"""A whole chart: the legend across the top, and the panels in a grid whose edges line up."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import matplotlib
import numpy as np

from fitreport.document.charts import theme
from fitreport.document.charts.chart import Axis, Chart, Panel
from fitreport.output.drawing.canvas import Box, Canvas
from fitreport.output.drawing.legend import draw_legend, legend_height
from fitreport.output.drawing.narrow import narrowed
from fitreport.output.drawing.panel import PanelPainter, Room

_EDGE = 2.0
_BETWEEN = 10.0
# The few settings that the renderer reads, so that a caller's own cannot change a figure.
_SETTINGS = {
    "text.hinting": "no_hinting",
    "text.antialiased": True,
    "path.simplify": True,
    "path.simplify_threshold": 1 / 9,
    "agg.path.chunksize": 0,
}
_ONE_AT_A_TIME = threading.Lock()  # those settings are global while a chart is drawn


def draw(
    chart: Chart, accent: str, mark: str = "", narrow: bool = False, dpi: int = theme.DPI
) -> bytes:
    """The chart as a PNG, with `mark` in its Software field. A narrow one is for a phone."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS):  # type: ignore[arg-type]
        chart = narrowed(chart) if narrow else chart
        canvas = Canvas(chart.width, chart.height, accent, dpi)
        draw_legend(canvas, chart.legend)
        _panels(canvas, chart, chart.height - _EDGE - legend_height(chart.legend, chart.width))
        return canvas.png(mark)


def _spans(
    start: float,
    end: float,
    margins: list[list[float]],
    shares: Sequence[float],
    gap: float,
) -> list[tuple[float, float]]:
    """Divide a length among panels, after taking out the margins before and after each."""
    free = end - start - sum(map(sum, margins)) - gap * (len(margins) - 1)
    spans = []
    for (before, after), share in zip(margins, shares, strict=True):
        length = max(free, 4.0 * len(shares)) * share / sum(shares)
        spans.append((start + before, start + before + length))
        start += before + length + after + gap
    return spans


def _labelled_once(chart: Chart) -> list[Panel | None]:
    """An axis is left bare where the panel to the left, or the one below, has the very same."""
    panels, shown = dict(enumerate(chart.panels)), []
    for index, panel in panels.items():
        left = panels[index - 1] if index % chart.columns else None
        below = panels.get(index + chart.columns)
        if panel and left and left.y is panel.y:
            panel = replace(panel, y=_bare(panel.y))
        if panel and below and below.x is panel.x and not panel.y.categorical:
            panel = replace(panel, x=_bare(panel.x))
        shown.append(panel)
    return shown


def _bare(axis: Axis) -> Axis:
    return replace(axis, ticks=tuple((at, "") for at, _ in axis.ticks), title="")


def _panels(canvas: Canvas, chart: Chart, top: float) -> None:
    columns, rows = chart.columns, -(-len(chart.panels) // chart.columns)
    across, down = chart.column_shares or (1,) * columns, chart.row_shares or (1,) * rows
    frames = {
        divmod(index, columns): Room(
            panel,
            chart.width * across[index % columns] / sum(across),
            top * down[index // columns] / sum(down),
        )
        for index, panel in enumerate(_labelled_once(chart))
        if panel is not None
    }
    sides, ends = np.zeros((columns, 2)), np.zeros((rows, 2))
    for (row, column), frame in frames.items():
        sides[column] = np.maximum(sides[column], (frame.left, frame.right))
        ends[row] = np.maximum(ends[row], (frame.top, frame.bottom))
    gap = 2.0 if None in chart.panels else _BETWEEN
    xs = _spans(_EDGE, chart.width - 2 * _EDGE, sides.tolist(), across, gap)
    depths = _spans(1, top - 1, ends.tolist(), down, gap * 0.8)
    for (row, column), frame in frames.items():
        box = Box(xs[column][0], top - depths[row][1], xs[column][1], top - depths[row][0])
        PanelPainter(canvas, frame, box).paint()
