"""The keys across the top of a chart, on as many lines as they need."""

from collections.abc import Iterator, Sequence

import numpy as np

from fitreport.document.charts import theme
from fitreport.document.charts.chart import Key
from fitreport.output.drawing.canvas import Canvas, fitted, text_width
from fitreport.output.drawing.panel import LEADING

_EDGE = 2.0
_BETWEEN = 10.0
_SWATCH = 12.0


def _places(keys: Sequence[Key], room: float) -> Iterator[tuple[float, float]]:
    """How far across and how far down each key starts."""
    x, depth = _EDGE, _EDGE + 4
    for key in keys:
        width = _SWATCH + text_width(key.text, theme.TEXT)
        if x + width > room and x > _EDGE:
            x, depth = _EDGE, depth + LEADING + 1
        yield x, depth
        x += width + _BETWEEN


def legend_height(keys: Sequence[Key], room: float) -> float:
    return max((depth + 6 for _, depth in _places(keys, room)), default=0)


def draw_legend(canvas: Canvas, keys: Sequence[Key]) -> None:
    for key, (x, depth) in zip(keys, _places(keys, canvas.width), strict=True):
        y = canvas.height - depth
        if key.marker:
            canvas.markers(np.array([[x + 4.5, y]]), key.marker, 5, key.colour, key.alpha)
        elif key.dash is not None:
            dash = tuple(length * 0.7 for length in key.dash)
            canvas.line(np.array([[x, y], [x + 9, y]]), key.colour, 1.4, dash)
        else:
            corners = np.array([[[x, y - 3], [x + 9, y - 3], [x + 9, y + 3], [x, y + 3]]])
            canvas.fill(corners, key.colour, key.alpha)
        canvas.text(x + _SWATCH, y, fitted(key.text, canvas.width - x - _SWATCH, theme.TEXT))
