"""A line in every group at once, with the other predictors shared between groups.

This is the model y ~ group * x + others, solved from sums by group. It makes one pass over the
rows however many groups there are.
"""

import math
from dataclasses import dataclass, fields

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, Mask, row_squares, scaled_rows, sums_by
from fitreport.numerics.basis import factorise
from fitreport.numerics.fit import Fit
from fitreport.numerics.irls import Likelihood, working

_MOST_STEPS = 25
_WIDEST_START = 5.0


@dataclass(frozen=True, eq=False)
class Lines:
    """Each group's line passes through (centre, height). Covariances list heights, then slopes."""

    centres: Floats
    heights: Floats
    slopes: Floats
    information: Floats  # each group's spread in x, its weight in the common slope
    robust: Floats
    classical: Floats
    df: float
    most_df: float = math.inf  # where rows depend on one another


class _Step:
    """One weighted least-squares solution."""

    def __init__(
        self, codes: Ints, count: int, x: Floats, others: Floats, y: Floats, weight: Floats | None
    ) -> None:
        self.codes, self.count, self.weight = codes, count, weight
        self.mass = np.bincount(codes, weight, count).astype(float)
        self.centres = self.sums(x) / self.mass
        self.offset = x - self.centres[codes]
        self.information = self.sums(self.offset * self.offset)
        self.theta, self.residuals = self.sweep(y)
        self.root = 1.0 if weight is None else np.sqrt(weight)
        self.q, self.carry = others, np.empty((2 * count, 0))
        if others.shape[1]:
            lines, rests = zip(*(self.sweep(column) for column in others.T), strict=True)
            sizes = np.sqrt(row_squares(others.T * self.root))
            basis = factorise((np.array(rests) * self.root).T, sizes)
            self.q, self.carry = basis.q, np.array(lines).T @ basis.solve
            shared = (self.residuals * self.root) @ self.q
            self.theta -= self.carry @ shared
            self.residuals -= self.q @ shared / self.root

    def sums(self, values: Floats) -> Floats:
        weighted = values if self.weight is None else values * self.weight
        return sums_by(self.codes, weighted, self.count)

    def sweep(self, values: Floats) -> tuple[Floats, Floats]:
        """Each group's height and slope for the values, and what those lines leave."""
        heights = self.sums(values) / self.mass
        rest = values - heights[self.codes]
        slopes = self.sums(rest * self.offset) / self.information
        rest -= slopes[self.codes] * self.offset
        return np.concatenate([heights, slopes]), rest

    def lines(self, like: Fit, copies: Floats | None) -> Lines:
        """`like` is a fit of the same family."""
        codes, count, carry = self.codes, self.count, self.carry
        scale = 1 / np.concatenate([self.mass, self.information])
        leverage = self.offset * self.offset
        leverage *= scale[count:][codes]
        leverage += scale[:count][codes]
        if self.weight is not None:
            leverage *= self.weight
        if carry.size:
            leverage += row_squares(self.q)
        if copies is not None:
            leverage /= copies
        squares = self.residuals / np.maximum(1 - leverage, 1e-6, out=leverage)
        squares *= scaled_rows(squares if copies is None else squares / copies, self.weight)

        tilted = squares * self.offset
        robust = np.diag(np.concatenate([self.sums(squares), self.sums(tilted * self.offset)]))
        group = np.arange(count)
        robust[group, group + count] = robust[group + count, group] = self.sums(tilted)
        robust *= np.outer(scale, scale)
        if carry.size:
            parts = [
                sums_by(codes, (self.q.T * (by * self.root)).T, count) for by in (squares, tilted)
            ]
            cross = (np.vstack(parts) * scale[:, None]) @ carry.T
            robust += carry @ ((self.q.T * squares) @ self.q) @ carry.T - cross - cross.T

        df = (len(codes) if copies is None else float(copies.sum())) - 2 * count - carry.shape[1]
        variance = like.variance(
            float(scaled_rows(self.residuals, self.weight) @ self.residuals), df
        )
        df = df if like.has_scatter else math.inf
        classical = variance * (np.diag(scale) + carry @ carry.T)
        heights, slopes = np.split(self.theta, 2)
        return Lines(self.centres, heights, slopes, self.information, robust, classical, df)


@dataclass(frozen=True, eq=False)
class GroupedRows:
    """Those that are in a group. Every group needs at least two distinct values of x."""

    codes: Ints
    x: Floats
    others: Floats
    y: Floats
    linear: Floats  # from the pooled fit, as a start
    prior: Floats | None
    copies: Floats | None
    offset: Floats | None

    def take(self, kept: Mask) -> "GroupedRows":
        parts = (getattr(self, field.name) for field in fields(self))
        return GroupedRows(*(None if part is None else part.T[..., kept].T for part in parts))  # type: ignore[arg-type]


def lines_within(rows: GroupedRows, count: int, family: Likelihood, like: Fit) -> Lines | None:
    """On the scale of the link. None if it does not converge."""
    offset = 0.0 if rows.offset is None else rows.offset
    if family.link.name == "identity":
        return _Step(rows.codes, count, rows.x, rows.others, rows.y - offset, rows.prior).lines(
            like, rows.copies
        )
    middle = family.link.linear(rows.y.mean(keepdims=True))
    linear = np.clip(rows.linear, middle - _WIDEST_START, middle + _WIDEST_START)
    for _ in range(_MOST_STEPS):
        miss, weight = working(family, rows.y, linear, rows.prior)
        step = _Step(rows.codes, count, rows.x, rows.others, linear + miss - offset, weight)
        move = miss - step.residuals
        if (move * move) @ weight < 1e-6 * like.sigma**2:
            return step.lines(like, rows.copies)
        linear = linear + move / max(1.0, math.sqrt((move * move) @ weight / weight.sum()))
    return None
