"""A line in every group at once, with the other predictors shared between groups.

This is the model y ~ group * x + others, solved from sums by group. Its cost does not grow with
the number of groups.
"""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, row_squares, sums_by
from fitreport.numerics.distributions import expit
from fitreport.numerics.least_squares import factorise
from fitreport.numerics.logistic import weights

_MOST_STEPS = 25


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

    def lines(self) -> Lines:
        codes, count, carry = self.codes, self.count, self.carry
        scale = 1 / np.concatenate([self.mass, self.information])
        leverage = self.offset * self.offset
        leverage *= scale[count:][codes]
        leverage += scale[:count][codes]
        if self.weight is not None:
            leverage *= self.weight
        if carry.size:
            leverage += row_squares(self.q)
        squares = self.residuals / np.maximum(1 - leverage, 1e-6, out=leverage)
        squares *= squares if self.weight is None else squares * self.weight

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

        df = len(codes) - 2 * count - carry.shape[1] if self.weight is None else math.inf
        variance = self.residuals @ self.residuals / max(df, 1) if self.weight is None else 1.0
        classical = variance * (np.diag(scale) + carry @ carry.T)
        heights, slopes = np.split(self.theta, 2)
        return Lines(self.centres, heights, slopes, self.information, robust, classical, df)


def lines_within(codes: Ints, count: int, x: Floats, others: Floats, y: Floats) -> Lines:
    """Every group needs at least two distinct values of x."""
    return _Step(codes, count, x, others, y, None).lines()


def logistic_within(
    codes: Ints, count: int, x: Floats, others: Floats, y: Floats, start: Floats
) -> Lines | None:
    """The same on the log odds, starting from the given ones. None if it does not converge."""
    log_odds = np.clip(start, -4, 4)
    for _ in range(_MOST_STEPS):
        chance = expit(log_odds)
        weight = weights(chance)
        working = log_odds + (y - chance) / weight
        step = _Step(codes, count, x, others, working, weight)
        move = working - step.residuals - log_odds
        if (move * move) @ weight < 1e-6:
            return step.lines()
        log_odds = log_odds + move / max(1.0, math.sqrt((move * move) @ weight / weight.sum()))
    return None
