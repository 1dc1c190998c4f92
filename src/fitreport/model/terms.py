"""Terms: each turns columns into part of the model matrix, and keeps what it needs to do so again.

Numbers are centred and scaled, which keeps the matrix well conditioned. All fitting and predicting
happens on that scale; `natural` turns a term's coefficients back into the data's units.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.model.frame import Columns, Values
from fitreport.model.pieces import Pieces
from fitreport.numerics.arrays import Floats

_ROWS_AT_ONCE = 8_000


def _centre_and_scale(values: Floats) -> tuple[float, float]:
    return float(values.mean()), float(f"{np.ptp(values) / 2:.2g}") or 1.0


def floor_under(values: Floats) -> float:
    """For a log. Like a scale it is saved, so it must not give away an extreme."""
    return float(10.0 ** math.floor(math.log10(values.min()) - 2))


def _as_it_is(width: int, scale: float = 1.0) -> Floats:
    return np.eye(width + 1, width, -1) / scale


@dataclass(frozen=True)
class Polynomial:
    """A straight line at degree 1."""

    column: str
    centre: float
    scale: float
    degree: int = 1
    through_origin: bool = False
    power_names: tuple[str, ...] = ()  # in place of x^2, x^3 and so on

    @classmethod
    def of(
        cls, column: str, values: Floats, degree: int = 1, through_origin: bool = False
    ) -> "Polynomial":
        return cls(column, *_centre_and_scale(values), degree, through_origin)

    @property
    def names(self) -> list[str]:
        usual = [f"{self.column}^{power}" for power in range(2, self.degree + 1)]
        return [self.column, *self.power_names[: len(usual)], *usual[len(self.power_names) :]]

    def fill(self, out: Floats, columns: Columns) -> None:
        scaled = (columns[self.column] - self.centre) / self.scale
        out[:, 0] = columns[self.column] / self.scale if self.through_origin else scaled
        for index in range(1, self.degree):
            np.multiply(out[:, index - 1], scaled, out=out[:, index])

    def slopes(self, x: Floats) -> Floats:
        if self.degree == 1:
            return np.full((1, 1), 1 / self.scale)
        scaled = (x[:, None] - self.centre) / self.scale
        first, powers = (
            x[:, None] / self.scale if self.through_origin else scaled,
            np.arange(self.degree),
        )
        return (
            np.asarray(scaled**powers + powers * first * scaled ** np.maximum(powers - 1, 0))
            / self.scale
        )

    def natural(self) -> Floats:
        """A row for the intercept, and one for each raw column, by a column for each of its own."""
        transform = np.zeros((self.degree + 1, self.degree))
        step = np.array([-self.centre, 1.0]) / self.scale
        polynomial = np.array([0.0, 1 / self.scale]) if self.through_origin else step
        for index in range(self.degree):
            transform[: index + 2, index] = polynomial
            polynomial = np.convolve(polynomial, step)
        return transform


def _log(x: Floats, floor: float) -> Floats:
    """Straight below the floor, which lies well under the data, so that any value has one."""
    return np.asarray(np.log(np.maximum(x, floor)) + np.minimum(x / floor - 1, 0))


@dataclass(frozen=True)
class Log:
    column: str
    centre: float
    scale: float
    floor: float

    @classmethod
    def of(cls, column: str, values: Floats) -> "Log":
        return cls(column, *_centre_and_scale(np.log(values)), floor_under(values))

    @property
    def names(self) -> list[str]:
        return [f"log({self.column})"]

    def fill(self, out: Floats, columns: Columns) -> None:
        out[:, 0] = (_log(columns[self.column], self.floor) - self.centre) / self.scale

    def slopes(self, x: Floats) -> Floats:
        return np.asarray(1 / np.maximum(x, self.floor)[:, None] / self.scale, dtype=float)

    def natural(self) -> Floats:
        return np.array([[-self.centre / self.scale], [1 / self.scale]])


@dataclass(frozen=True)
class Spline:
    """A natural cubic spline, or straight pieces. Its coefficients are its heights at the knots.

    They are measured from the first knot. Beyond the outer knots it runs straight on.
    """

    column: str
    knots: tuple[float, ...]
    smooth: bool = True
    floor: float = 0.0  # above zero, the spline and its knots are in the column's log

    @property
    def names(self) -> list[str]:
        return [f"spline({self.column})[{index}]" for index in range(1, len(self.knots))]

    @cached_property
    def _bends(self) -> Floats:
        """The second derivative at each knot, for a height of 1 at each knot."""
        widths, count = np.diff(self.knots), len(self.knots)
        bends = np.zeros((count, count))
        if self.smooth:
            inner = np.diag(widths[1:-1], 1)
            system = np.diag(2 * (widths[:-1] + widths[1:])) + inner + inner.T
            turns = np.diff(np.diff(np.eye(count), axis=0) / widths[:, None], axis=0)
            bends[1:-1] = np.linalg.solve(system, 6 * turns)
        return bends

    def _pieces(self, x: Floats) -> tuple[Values, Floats, Floats, Floats]:
        """Each value's piece, that piece's width, its place along it, and how far past the ends."""
        knots, x = np.array(self.knots), _log(x, self.floor) if self.floor else x
        inside = np.clip(x, knots[0], knots[-1])
        piece = np.minimum(np.searchsorted(knots, inside, "right"), len(knots) - 1) - 1
        width = np.diff(knots)[piece]
        return piece, width, (inside - knots[piece]) / width, x - inside

    def _combine(
        self, piece: Values, rise: Floats, at_start: Floats, at_end: Floats, level: bool
    ) -> Floats:
        count, rows = len(self.knots), np.arange(len(piece))
        heights, bends = np.zeros((2, count, len(piece)))
        heights[piece, rows], heights[piece + 1, rows] = level - rise, rise
        bends[piece, rows], bends[piece + 1, rows] = at_start, at_end
        return np.asarray(heights[1:] + self._bends.T[1:] @ bends).T

    def fill(self, out: Floats, columns: Columns) -> None:
        x = np.broadcast_to(columns[self.column], len(out))
        for start in range(0, len(x), _ROWS_AT_ONCE):  # so that the scratch arrays stay in cache
            piece, width, t, past = self._pieces(x[rows := slice(start, start + _ROWS_AT_ONCE)])
            s, far, scale = 1 - t, past / width, width * width / 6
            at_start = (s * (s * s - 1) - far * (3 * s * s - 1)) * scale
            at_end = (t * (t * t - 1) + far * (3 * t * t - 1)) * scale
            out[rows] = self._combine(piece, t + far, at_start, at_end, True)

    def slopes(self, x: Floats) -> Floats:
        piece, width, t, _ = self._pieces(x)
        at_start, at_end = (1 - 3 * (1 - t) ** 2) * width / 6, (3 * t * t - 1) * width / 6
        slopes = self._combine(piece, 1 / width, at_start, at_end, False)
        return slopes / np.maximum(x, self.floor)[:, None] if self.floor else slopes

    def natural(self) -> Floats:
        return _as_it_is(len(self.knots) - 1)


@dataclass(frozen=True)
class LevelShift:
    column: str
    at: float  # the first value on the new level
    span: float  # of the data, over which the jump is spread to give an average slope

    @property
    def names(self) -> list[str]:
        return [f"step({self.column})"]

    def fill(self, out: Floats, columns: Columns) -> None:
        out[:, 0] = columns[self.column] >= self.at

    def slopes(self, x: Floats) -> Floats:
        return np.full((1, 1), 1 / self.span)

    def natural(self) -> Floats:
        return _as_it_is(1)


@dataclass(frozen=True)
class Factor:
    column: str
    levels: tuple[str, ...]
    coded: tuple[int, ...]  # the levels that have a column: all but the reference

    @property
    def names(self) -> list[str]:
        return [f"{self.column}[{self.levels[code]}]" for code in self.coded]

    def fill(self, out: Floats, columns: Columns) -> None:
        for index, code in enumerate(self.coded):
            out[:, index] = columns[self.column] == code

    def natural(self) -> Floats:
        return _as_it_is(len(self.coded))


@dataclass(frozen=True)
class Product:
    """An interaction, or a power. Its numbers are not centred, so it means what was typed."""

    name: str
    parts: tuple[Polynomial | Pieces | Factor, ...]  # its lines pass through the origin

    @property
    def names(self) -> list[str]:
        if all(
            p.levels == ("False", "True") if isinstance(p, Factor) else len(p.names) == 1
            for p in self.parts
        ):
            return [self.name]
        return ["*".join(names) for names in itertools.product(*(p.names for p in self.parts))]

    def fill(self, out: Floats, columns: Columns) -> None:
        out[:] = _row_products([block(part, columns) for part in self.parts])

    def slopes_along(self, column: str, columns: Columns) -> Floats:
        blocks = [block(part, columns) for part in self.parts]
        changes = [
            _row_products([*blocks[:index], part.slopes(columns[column]), *blocks[index + 1 :]])
            for index, part in enumerate(self.parts)
            if not isinstance(part, Factor) and part.column == column
        ]
        return np.asarray(np.sum(np.broadcast_arrays(*changes), axis=0))

    def natural(self) -> Floats:
        scale = math.prod(part.scale for part in self.parts if isinstance(part, Polynomial))
        return _as_it_is(len(self.names), scale)


Curve = Polynomial | Log | Spline | LevelShift | Pieces
Term = Curve | Factor | Product


def inputs(term: Term) -> tuple[str, ...]:
    parts = term.parts if isinstance(term, Product) else (term,)
    return tuple(dict.fromkeys(part.column for part in parts))


def term_name(term: Term) -> str:
    """As the JSON lists it."""
    if isinstance(term, Product):
        return term.name
    if isinstance(term, Polynomial) and term.degree > 1:
        return f"poly({term.column}, {term.degree})"
    kinds: dict[type, str] = {Log: "log", Spline: "spline", LevelShift: "step", Pieces: "curve"}
    return f"{kinds[type(term)]}({term.column})" if type(term) in kinds else term.column


def width(term: Term) -> int:
    """How many columns it takes, without naming them: a product can have millions."""
    return math.prod(map(width, term.parts)) if isinstance(term, Product) else len(term.names)


def block(term: Term, columns: Columns) -> Floats:
    """The term's part of the matrix. A column of one value stands for that value in every row."""
    out = np.empty((max(len(columns[name]) for name in inputs(term)), len(term.names)), order="F")
    term.fill(out, columns)
    return out


def slopes(term: Term, column: str, columns: Columns) -> Floats:
    """How the term's part of the matrix changes along a numeric column; one row if all alike."""
    assert not isinstance(term, Factor)
    return (
        term.slopes_along(column, columns)
        if isinstance(term, Product)
        else term.slopes(columns[column])
    )


def _row_products(blocks: list[Floats]) -> Floats:
    result = blocks[0]
    for other in blocks[1:]:
        both = result.T[:, None] * other.T  # this way round keeps columns contiguous
        result = both.reshape(-1, both.shape[-1]).T
    return result
