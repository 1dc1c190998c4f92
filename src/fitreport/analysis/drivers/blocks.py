"""What each column, and each pair of columns, could add to the model."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.columns.privacy import FEWEST_TO_NAME
from fitreport.columns.variable import Variable
from fitreport.model import terms
from fitreport.model.pieces import Pieces
from fitreport.model.terms import Factor, Polynomial, Product, Term
from fitreport.numerics.arrays import Floats, rounded_apart
from fitreport.numerics.evidence import Component
from fitreport.numerics.moments import Moments

_FEWEST_GROUPS = 6
_KNOTS = (5, 16)
_PRICE_OF_A_CURVE = 0.5  # in log-likelihood, beyond a line's
# Powers of a wave's frequency by which its prior variance falls.
_SMOOTH, _ROUGH, _IN_A_PAIR = 5.0, 1.5, 3.0
_LONG_TAILED = 5.0  # kurtosis
_KNOTS_IN_A_PAIR = 12
_WAVES_IN_A_PAIR = 4
_LEVELS_IN_A_PAIR = 8


@dataclass(frozen=True, eq=False)
class Block:
    term: Term
    parts: tuple[Component, ...]  # placed among the term's own columns; the simplest first
    columns: tuple[Variable, ...]
    df: float = math.inf  # for a column that only varies between the groups of another

    @property
    def is_pair(self) -> bool:
        return len(self.columns) > 1

    def matrix(self) -> Floats:
        return terms.block(self.term, {column.name: column.values for column in self.columns})

    def reduced(self, kept: np.ndarray) -> tuple[Term, np.ndarray]:
        """A term with at least these of its columns, and which ones it has."""
        term = self.term
        if isinstance(term, Product):
            grid = kept.reshape([terms.width(part) for part in term.parts])
            rows, across = (np.asarray(grid.any(axis=axis)) for axis in (1, 0))
            parts = (part.only(k) for part, k in zip(term.parts, (rows, across), strict=True))  # type: ignore[union-attr]
            return Product(term.name, tuple(parts)), np.outer(rows, across).ravel()
        if not isinstance(term, Pieces):
            return term, np.ones(len(kept), dtype=bool)
        if kept[1:].any():
            return term.only(kept), kept
        values = self.columns[0].values
        line = Polynomial(term.column, float(values.mean()), float(values.std()))
        return line, np.arange(len(kept)) == 0


def holds_groups(column: Variable) -> bool:
    return len(column.levels) >= _FEWEST_GROUPS


def _knots(values: Floats, most: int) -> Floats:
    """Evenly through the rows, except that a value which many rows share takes only one."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > most:
        room = counts.astype(float)
        for _ in range(4):
            room = np.minimum(room, room.sum() / most)
        places = np.cumsum(room) - room / 2
        wanted = np.interp(np.linspace(places[0], places[-1], most), places, np.arange(len(places)))
        kept = np.unique(np.round(wanted).astype(np.intp))
        distinct, counts = distinct[kept], counts[kept]
    return np.where(counts < FEWEST_TO_NAME, rounded_apart(distinct), distinct)


def _standard(column: Variable, knots: Floats, heights: Floats, scaled: int) -> Pieces:
    """Centred over the rows. The first curves are scaled to vary by 1."""
    place = np.interp(column.values, knots, np.arange(len(knots)))
    piece = np.minimum(place.astype(np.intp), len(knots) - 2)
    rows = np.bincount(piece, piece + 1 - place, len(knots))
    rows += np.bincount(piece + 1, place - piece, len(knots))
    heights = heights - rows @ heights / len(place)
    heights[:, :scaled] /= np.sqrt(rows @ heights[:, :scaled] ** 2 / len(place))
    return Pieces(column.name, knots, heights)


def _waves(knots: int, count: int) -> Floats:
    """Cosines along the knots' own order, so that they bend most where most rows are."""
    return np.cos(np.pi * np.outer(np.linspace(0, 1, knots), np.arange(1, count + 1)))


def own_block(column: Variable, cases: float, price: float) -> Block:
    """A number's parts are a line, a parabola, a smooth curve and a rough one."""
    if column.categorical:
        coded = tuple(column.sort_order[len(column.levels) == 2 :])
        part = Component(np.arange(len(coded)), np.ones(len(coded)), price)
        return Block(Factor(column.name, column.levels, coded), (part,), (column,))
    knots = _knots(column.values, int(np.clip(0.6 * math.sqrt(cases), *_KNOTS)))
    line = Component(np.arange(1), np.ones(1), price)
    if len(knots) == 2:
        return Block(Polynomial.of(column.name, column.values), (line,), (column,))
    count, speeds = len(knots) - 1, np.arange(1.0, len(knots))
    straight = (knots - column.values.mean()) / column.values.std()
    places = np.arange(len(knots))
    bowl = _bowl(column.values, knots)
    term = _standard(
        column, knots, np.column_stack([straight, bowl, places, _waves(len(knots), count)]), 3
    )
    price += _PRICE_OF_A_CURVE
    parts = (
        line,
        Component(np.arange(1, 2), np.ones(1), price),
        Component(np.arange(2, count + 3), np.r_[1, speeds**-_SMOOTH], price),
        Component(np.arange(3, count + 3), speeds**-_ROUGH, price),
    )
    return Block(term, parts[: count + 1], (column,))


def _bowl(values: Floats, knots: Floats) -> Floats:
    """A parabola with no slope over the rows; in ranks, if a long tail would own it."""
    if Moments.of(values).kurtosis > _LONG_TAILED:
        places = np.arange(len(knots), dtype=float)
        values, knots = np.interp(values, knots, places), places
    x, at = ((v - values.mean()) / values.std() for v in (values, knots))
    return np.asarray(at * at - at * np.mean(x * x * x))


@dataclass(frozen=True, eq=False)
class Margin:
    """The few shapes that a column takes in a pair."""

    column: Variable
    term: Pieces
    shape: Floats  # their relative prior variances

    @classmethod
    def of(cls, column: Variable) -> "Margin":
        if column.categorical:
            rows = np.bincount(column.values, minlength=len(column.levels))
            order, two = np.array(column.sort_order), len(rows) == 2
            common = order[np.argsort(-rows[order], kind="stable")][
                : 1 if two else _LEVELS_IN_A_PAIR
            ]
            codes = np.arange(len(rows), dtype=float)
            term = _standard(column, codes, (codes[:, None] == common) * 1.0, two)
            return cls(column, term, np.ones(len(common)))
        knots = _knots(column.values, _KNOTS_IN_A_PAIR)
        count = min(len(knots) - 1, _WAVES_IN_A_PAIR)
        heights = _waves(len(knots), count)
        heights[:, 0] = np.arange(len(knots))
        shape = np.arange(1.0, count + 1) ** -_IN_A_PAIR
        return cls(column, _standard(column, knots, heights, count), shape)

    def matrix(self) -> Floats:
        return terms.block(self.term, {self.column.name: self.column.values})


def pair_block(first: Margin, second: Margin, price: float) -> Block:
    shape = np.outer(first.shape, second.shape).ravel()
    part = Component(np.arange(len(shape)), shape, price)
    term = Product(f"{first.column.name}*{second.column.name}", (first.term, second.term))
    return Block(term, (part,), (first.column, second.column))
