"""One panel: its grid, its layers and the labels around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.document.charts import theme
from fitreport.document.charts.chart import (
    Axis,
    Band,
    Boxes,
    Layer,
    Line,
    Note,
    Panel,
    Points,
    Shading,
)
from fitreport.numerics.arrays import Floats
from fitreport.output.drawing.canvas import Box, Canvas, fitted, text_width, wrapped

LEADING = 9.5
_GAP = 4.0
_TOO_TIGHT = 28.0
_TALLEST_NAME = 60.0
_FAR = 1e5  # Agg draws nothing at all of a path that strays much further off the sheet


@dataclass(frozen=True)
class Room:
    """A panel with the room that it may take; its labels wrap or shorten to fit."""

    panel: Panel
    width: float
    height: float

    @cached_property
    def y_labels(self) -> list[list[str]]:
        axis, room = self.panel.y, max(0.42 * self.width, min(0.5 * self.width, 110))
        if axis.categorical and self.height - 30 >= (2 * LEADING + 2) * len(axis.ticks):
            return [wrapped(text, room, theme.SMALL) or [""] for _, text in axis.ticks]
        return [[fitted(text, room, theme.SMALL)] for _, text in axis.ticks]

    @property
    def y_title(self) -> list[str]:
        return wrapped(self.panel.y.title, self.height - 22, theme.TEXT)

    @property
    def x_title(self) -> list[str]:
        return wrapped(self.panel.x.title, self.width - 20, theme.TEXT)

    def x_labels(self, width: float) -> list[list[str]]:
        axis = self.panel.x
        if not axis.categorical:
            return [[text] if text else [] for _, text in axis.ticks]
        room = width / len(axis.ticks) - 4
        return [wrapped(text, room, theme.SMALL) if room > 9 else [] for _, text in axis.ticks]

    @cached_property
    def turned(self) -> float:
        """The height of the names along the bottom, if only standing up can they be read."""
        axis = self.panel.x
        room = (self.width - self.left - self.right - 12) / max(len(axis.ticks), 1) - 4
        if not axis.categorical or not 5 < room < _TOO_TIGHT:
            return 0
        lines = [line for _, text in axis.ticks for line in wrapped(text, room, theme.SMALL)]
        if room > 9 and not any("…" in line for line in lines):
            return 0
        widest = max(text_width(text, theme.SMALL) for _, text in axis.ticks)
        return min(widest, 0.35 * self.height, _TALLEST_NAME)

    @property
    def labelled(self) -> list[Line]:
        return [layer for layer in self.panel.layers if isinstance(layer, Line) and layer.label]

    @property
    def left(self) -> float:
        widest = max(
            (text_width(text, theme.SMALL) for lines in self.y_labels for text in lines), default=0
        )
        return widest + _GAP * bool(widest) + (LEADING * len(self.y_title) + 3) * bool(self.y_title)

    @property
    def right(self) -> float:
        widest = max(
            (text_width(line.label, theme.TEXT, True) for line in self.labelled), default=0
        )
        return widest + _GAP * bool(widest)

    @property
    def bottom(self) -> float:
        lines = max(map(len, self.x_labels(self.width - self.left - 12)), default=0)
        labels = self.turned + 5 if self.turned else (LEADING * lines + 3) * bool(lines)
        return labels + (LEADING * len(self.x_title) + 1) * bool(self.x_title)

    @property
    def top(self) -> float:
        return 13.0 * bool(self.panel.title)


def _place(values: Floats, axis: Axis, start: float, end: float) -> Floats:
    return np.clip(
        start + (values - axis.low) * ((end - start) / (axis.high - axis.low)), -_FAR, _FAR
    )


class PanelPainter:
    def __init__(self, canvas: Canvas, frame: Room, box: Box) -> None:
        self.canvas, self.frame, self.box, self.panel = canvas, frame, box, frame.panel
        self._written: list[Box] = []

    def _x(self, values: Floats | list[float]) -> Floats:
        return _place(np.asarray(values, float), self.panel.x, self.box.left, self.box.right)

    def _y(self, values: Floats | list[float]) -> Floats:
        return _place(np.asarray(values, float), self.panel.y, self.box.bottom, self.box.top)

    def _xy(self, x: Floats, y: Floats) -> Floats:
        return np.column_stack([self._x(x), self._y(y)])

    def paint(self) -> None:
        canvas, box = self.canvas, self.box
        if self.panel.framed:
            for y in self._y([at for at, _ in self.panel.y.ticks]):
                canvas.line(np.array([[box.left, y], [box.right, y]]), theme.GRID, 0.5)
            canvas.line(
                np.array([[box.left, box.bottom], [box.right, box.bottom]]), theme.FAINT, 0.6
            )
        for layer in self.panel.layers:
            overhangs = isinstance(layer, Note) or (isinstance(layer, Points) and layer.hollow)
            canvas.clip = None if overhangs else box
            self._layer(layer)
        canvas.clip = None
        self._x_axis()
        self._y_axis()
        self._line_labels()
        end = box.right + self.frame.right
        title = fitted(self.panel.title, end - box.left + self.frame.left, theme.TEXT, True)
        start = min(box.left, end - text_width(title, theme.TEXT, True))
        canvas.text(start, box.top + 7.5, title, colour=theme.INK, bold=True)

    def _layer(self, layer: Layer) -> None:
        canvas = self.canvas
        match layer:
            case Points():
                xy = self._xy(layer.x, layer.y)
                canvas.markers(
                    xy, layer.marker, layer.size, layer.colour, layer.alpha, layer.hollow
                )
                if layer.hollow:
                    self._written += [Box(x - 4, y - 4, x + 4, y + 4) for x, y in xy.tolist()]
            case Line():
                canvas.line(
                    self._xy(layer.x, layer.y), layer.colour, layer.width, layer.dash, layer.alpha
                )
            case Band():
                known = np.isfinite(layer.low + layer.high)
                if np.count_nonzero(known) > 1:
                    x = layer.x[known]
                    outline = self._xy(
                        np.r_[x, x[::-1]], np.r_[layer.low[known], layer.high[known][::-1]]
                    )
                    canvas.fill(outline[None], layer.colour, layer.alpha)
            case Boxes():
                x, y = self._x(layer.edges[:, [0, 1, 1, 0]]), self._y(layer.edges[:, [2, 2, 3, 3]])
                canvas.fill(np.stack([x, y], axis=2), layer.colour, layer.alpha)
            case Shading():
                # On a log scale, and never so pale that a single row is lost.
                depth = np.log(np.maximum(layer.counts, 1)) / max(np.log(layer.counts.max()), 1.5)
                alphas = np.where(layer.counts > 0, 0.2 + 0.5 * np.round(depth * 9) / 9, 0)
                canvas.shade(self.box, alphas, theme.DOT)
            case Note():
                self._note(layer)

    def _note(self, note: Note) -> None:
        x, y, box = float(self._x([note.x])[0]), float(self._y([note.y])[0]), self.box
        if note.centred:
            self.canvas.text(x, y, note.text, 0.5, theme.TEXT, note.colour)
            return
        width = text_width(note.text, theme.SMALL, True)
        for left, middle in (
            (x + 6, y),
            (x - 6 - width, y),
            (x - width / 2, y - 9),
            (x + 4, y - 9),
        ):
            spot = Box(left, middle - 4, left + width, middle + 4)
            inside = (
                box.left <= spot.left
                and spot.right <= box.right
                and box.bottom <= middle <= box.top
            )
            if inside and not any(spot.overlaps(other) for other in self._written):
                self._written.append(spot)
                self.canvas.text(left, middle, note.text, 0, theme.SMALL, note.colour, bold=True)
                return

    def _x_axis(self) -> None:
        canvas, box, axis = self.canvas, self.box, self.panel.x
        places = self._x([at for at, _ in axis.ticks])
        labels = self.frame.x_labels(box.right - box.left)
        widths = [
            max((text_width(line, theme.SMALL) for line in lines), default=0) for lines in labels
        ]
        every = 1
        if not axis.categorical and len(places) > 1:
            every = int((max(widths) + 5) // np.diff(places).min()) + 1
        for index, (x, lines, width) in enumerate(zip(places, labels, widths, strict=True)):
            if self.panel.framed and not axis.categorical:
                canvas.line(np.array([[x, box.bottom], [x, box.bottom - 2]]), theme.FAINT, 0.6)
            if height := self.frame.turned:
                name = fitted(axis.ticks[index][1], height, theme.SMALL)
                canvas.text(x, box.bottom - 3, name, 1, theme.SMALL, upright=True)
            elif index % every == 0:
                middle = min(max(x, width / 2 + 1), canvas.width - width / 2 - 1)
                for row, line in enumerate(lines):
                    canvas.text(middle, box.bottom - 7.5 - LEADING * row, line, 0.5, theme.SMALL)
        title = self.frame.x_title
        for row, line in enumerate(title):
            y = box.bottom - self.frame.bottom + LEADING * (len(title) - row - 0.5)
            half = text_width(line, theme.TEXT) / 2
            canvas.text(
                min((box.left + box.right) / 2, canvas.width - half - 1),
                y,
                line,
                0.5,
                colour=theme.INK,
            )

    def _y_axis(self) -> None:
        canvas, box = self.canvas, self.box
        places = self._y([at for at, _ in self.panel.y.ticks])
        every = int(8 // np.abs(np.diff(places)).min()) + 1 if len(places) > 1 else 1
        for y, lines in list(zip(places, self.frame.y_labels, strict=True))[::every]:
            for row, text in enumerate(lines):
                lift = (LEADING - 1) * ((len(lines) - 1) / 2 - row)
                canvas.text(box.left - _GAP, y + lift, text, 1, theme.SMALL)
        for row, line in enumerate(self.frame.y_title):
            x = box.left - self.frame.left + LEADING * (row + 0.45)
            y = min(
                (box.bottom + box.top) / 2,
                box.top + self.frame.top + 2 - text_width(line, theme.TEXT) / 2,
            )
            canvas.text(x, y, line, 0.5, colour=theme.INK, upright=True)

    def _line_labels(self) -> None:
        """Level with each line's end, pushed apart where they would collide."""
        box = self.box
        ends = sorted(
            (
                (
                    float(
                        np.clip(
                            self._y(line.y[np.isfinite(line.y)][-1:])[0],
                            box.bottom + 3,
                            box.top - 3,
                        )
                    ),
                    index,
                    line,
                )
                for index, line in enumerate(self.frame.labelled)
                if np.isfinite(line.y).any()
            ),
        )
        heights = [y for y, _, _ in ends]
        for index in range(1, len(heights)):
            heights[index] = max(heights[index], heights[index - 1] + LEADING)
        ceiling = box.top - 3
        for y, (_, _, line) in zip(heights[::-1], ends[::-1], strict=True):
            ceiling = min(y, ceiling)
            self.canvas.text(
                box.right + _GAP - 1, ceiling, line.label, colour=line.colour, bold=True
            )
            ceiling -= LEADING
