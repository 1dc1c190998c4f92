"""A whole chart: the legend across the top, and the panels in a grid whose edges line up."""

import threading
from collections.abc import Sequence

import matplotlib
import numpy as np

from fitreport.document.charts import theme
from fitreport.document.charts.chart import Chart, Key
from fitreport.output.drawing.canvas import Box, Canvas, text_width
from fitreport.output.drawing.panel import LEADING, Frame, PanelPainter

_EDGE = 2.0
_BETWEEN = 10.0
_SWATCH = 12.0
# The few settings that the renderer reads, so that a caller's own cannot change a figure.
_SETTINGS = {
    "text.hinting": "no_hinting",
    "text.antialiased": True,
    "path.simplify": True,
    "path.simplify_threshold": 1 / 9,
    "agg.path.chunksize": 0,
}
_ONE_AT_A_TIME = threading.Lock()  # those settings are global while a chart is drawn


def draw(chart: Chart, accent: str, mark: str) -> bytes:
    """The chart as a PNG, with `mark` in its Software field."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS):  # type: ignore[arg-type]
        canvas = Canvas(chart.width, chart.height, accent)
        top = chart.height - _EDGE - _legend(canvas, chart.legend)
        _panels(canvas, chart, top)
        return canvas.png(mark)


def _legend(canvas: Canvas, keys: Sequence[Key]) -> float:
    """Draw the keys, and return the height that they take."""
    x, y = _EDGE, canvas.height - _EDGE - 4
    for key in keys:
        width = _SWATCH + text_width(key.text, theme.TEXT)
        if x + width > canvas.width and x > _EDGE:
            x, y = _EDGE, y - LEADING - 1
        if key.marker:
            canvas.markers(np.array([[x + 4.5, y]]), key.marker, 5, key.colour, key.alpha)
        else:
            corners = np.array([[[x, y - 3], [x + 9, y - 3], [x + 9, y + 3], [x, y + 3]]])
            canvas.fill(corners, key.colour, key.alpha)
        canvas.text(x + _SWATCH, y, key.text)
        x += width + _BETWEEN
    return canvas.height - y + 6 if keys else 0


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


def _panels(canvas: Canvas, chart: Chart, top: float) -> None:
    columns, rows = chart.columns, -(-len(chart.panels) // chart.columns)
    across, down = chart.column_shares or (1,) * columns, chart.row_shares or (1,) * rows
    frames = {
        divmod(index, columns): Frame(
            panel,
            chart.width * across[index % columns] / sum(across),
            top * down[index // columns] / sum(down),
        )
        for index, panel in enumerate(chart.panels)
        if panel is not None
    }
    sides, ends = np.zeros((columns, 2)), np.zeros((rows, 2))
    for (row, column), frame in frames.items():
        sides[column] = np.maximum(sides[column], (frame.left, frame.right))
        ends[row] = np.maximum(ends[row], (frame.top, frame.bottom))
    gap = 2.0 if chart.row_shares else _BETWEEN
    xs = _spans(_EDGE, chart.width - 2 * _EDGE, sides.tolist(), across, gap)
    depths = _spans(1, top - 1, ends.tolist(), down, gap * 0.8)
    for (row, column), frame in frames.items():
        box = Box(xs[column][0], top - depths[row][1], xs[column][1], top - depths[row][0])
        PanelPainter(canvas, frame, box).paint()
