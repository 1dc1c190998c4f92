"""Layers that many figures share: clouds of rows, means, histograms, rules and named rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.analysis.drawn.binned import Means
from fitreport.analysis.drawn.plotted import discrete_values
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.document.charts import theme
from fitreport.document.charts.chart import Axis, Boxes, Layer, Line, Note, Points, Shading
from fitreport.numerics.arrays import Floats, Ints
from fitreport.text import phrases

MOST_DOTS = 2_000
_MOST_NAMED = 4
_MOST_RINGED = 200


@dataclass(frozen=True)
class Sample:
    """The rows that get a dot: all of them, or in a large table a fixed random choice."""

    n: int

    @cached_property
    def rows(self) -> Ints:
        if self.whole:
            return np.arange(self.n)
        return np.sort(np.random.default_rng(0).choice(self.n, MOST_DOTS, replace=False))

    def of(self, column: Variable) -> Variable:
        """The column in the rows drawn, whose range is all that the axes need."""
        return column if self.whole else replace(column, values=column.values[self.rows])

    @property
    def whole(self) -> bool:
        return self.n <= MOST_DOTS

    @property
    def note(self) -> str:
        """For the caption."""
        return "" if self.whole else f" Dots are a random {MOST_DOTS:,} of the {self.n:,} rows."

    @property
    def shading_note(self) -> str:
        return "" if self.whole else f" Shading counts all {self.n:,} rows; darker means more."


def wobble(rows: Ints, upright: bool = False) -> Floats:
    """From -0.5 to 0.5. Irrational steps scatter evenly, and place a row alike in every figure.

    Squaring keeps every fourth row, say, from landing in the same place.
    """
    return (
        (rows.astype(np.int64) & 0xFFFF) ** 2 * (0.5698402910 if upright else 0.7548776662)
    ) % 1 - 0.5


def jittered(column: Variable, rows: Ints, upright: bool = False) -> Floats:
    """The rows' values, spread sideways if the column has few. Missing values are NaN."""
    values = column.values[rows].astype(float)
    if column.categorical:
        values[values < 0] = np.nan
    if (distinct := discrete_values(column)) is None:
        return values
    gap = float(np.diff(distinct).min()) if len(distinct) > 1 else 1.0
    return np.asarray(values + wobble(rows, upright) * 0.45 * gap)


def dots(
    x: Floats, y: Floats, colour: str = theme.DOT, marker: str = "o", small: bool = False
) -> Points:
    size = 4.6 if len(x) <= 40 else 3.6 if len(x) <= 400 else 2.6
    alpha = 0.85 if len(x) <= 40 else 0.55 if len(x) <= 400 else 0.35
    return Points(x, y, colour, marker, size * (0.75 if small else 1), alpha)


def cloud(x: Floats, y: Floats, x_axis: Axis, y_axis: Axis, small: bool = False) -> Layer:
    """Every row: as dots, or as shading where there are too many."""
    if len(x) <= MOST_DOTS:
        return dots(x, y, small=small)
    across, up = (64, 44) if small else (160, 72)
    cells = _cell(y, y_axis, up)
    cells *= across
    cells += _cell(x, x_axis, across)
    return Shading(np.bincount(cells, minlength=across * up).reshape(up, across).astype(float))


def _cell(values: Floats, axis: Axis, count: int) -> Ints:
    places = values - axis.low
    places *= count / (axis.high - axis.low)
    cells = places.astype(np.intp)
    return np.clip(cells, 0, count - 1, out=cells)


def scatter(column: Variable, y: Floats, x_axis: Axis, y_axis: Axis, small: bool = False) -> Layer:
    """A cloud against a column, jittered if it has few values."""
    discrete = discrete_values(column) is not None
    x = jittered(column, np.arange(len(y))) if discrete else column.values
    return cloud(x, y, x_axis, y_axis, small)


def segments(
    x0: Floats, y0: Floats, x1: Floats, y1: Floats, colour: str, width: float, alpha: float = 1
) -> Line:
    gaps = np.full(len(x0), np.nan)
    x, y = np.column_stack([x0, x1, gaps]).ravel(), np.column_stack([y0, y1, gaps]).ravel()
    return Line(x, y, colour, width, alpha=alpha)


def means(
    found: Means, colour: str = theme.INK, marker: str = "D", shift: float = 0
) -> list[Layer]:
    x = found.x + shift
    return [
        segments(x, found.low, x, found.high, colour, 1.1),
        Points(x, found.mean, "#ffffff", marker, 6.6, 1),  # to stand clear of the rows' dots
        Points(x, found.mean, colour, marker, 4.6, 1),
    ]


def level_rule(y: float, axis: Axis, colour: str = theme.FAINT) -> Line:
    return Line(np.array([axis.low, axis.high]), np.array([y, y]), colour, 0.8)


def upright_rule(
    x: float, axis: Axis, colour: str = theme.FAINT, dash: tuple[float, ...] = ()
) -> Line:
    return Line(np.array([x, x]), np.array([axis.low, axis.high]), colour, 0.8, dash)


def histogram(values: Floats, axis: Axis, bins: int, sideways: bool = False) -> tuple[Boxes, Axis]:
    """The bars, and the bare axis that their lengths need."""
    counts = np.bincount(_cell(values, axis, bins), minlength=bins).astype(float)
    edges = np.linspace(axis.low, axis.high, bins + 1)
    gap = 0.05 * (edges[1] - edges[0])
    along, length = [edges[:-1] + gap, edges[1:] - gap], [np.zeros(bins), counts]
    boxes = np.column_stack(length + along if sideways else along + length)[counts > 0]
    return Boxes(boxes), Axis(0, 1.05 * counts.max())


def named_rows(data: Dataset, rows: Ints, x: Floats, y: Floats, brief: bool = False) -> list[Layer]:
    """Rings around the rows, and names beside the first few; x and y hold every row."""
    if not len(rows):
        return []
    rows = rows[np.sort(np.unique(data.lines[rows], return_index=True)[1])]
    ringed = rows[:: len(rows) // _MOST_RINGED + 1]
    notes = [
        Note(
            float(x[row]),
            float(y[row]),
            str(data.lines[row]) if brief else phrases.lines(data, np.array([row])),
        )
        for row in rows[: _MOST_NAMED if len(rows) <= 3 * _MOST_NAMED else 0]
    ]
    return [Points(x[ringed], y[ringed], theme.ALERT, "o", 7.5, 1, hollow=True), *notes]
