"""Iteratively reweighted least squares, with Firth's penalty where the data separate."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from fitreport.numerics.absorb import Groups
from fitreport.numerics.arrays import Floats, Mask, mean_of, row_squares, scaled_rows
from fitreport.numerics.basis import Basis, factorise, factorise_penalised
from fitreport.numerics.distributions import chi2_tail
from fitreport.numerics.fit import Fit
from fitreport.numerics.links import Link

_MOST_STEPS = 100
_MOST_HALVINGS = 30
_FOR_A_TEST = 1e-6  # of a likelihood ratio, which is then right to as many places
_SETTLED = 1e-3  # weights that move by a smaller share leave the information as it was
_SAFE_MOVE = 0.3  # a step this short needs no check; at the optimum, only separation makes one
_CERTAIN = 25.0  # how far beyond the others the rows of a group with one outcome are held


class Likelihood(Protocol):
    @property
    def link(self) -> Link: ...
    @property
    def dispersion(self) -> tuple[float, float]: ...
    @property
    def bounds(self) -> tuple[float, float]: ...
    def variance(self, mean: Floats) -> Floats: ...
    def deviance(self, y: Floats, mean: Floats) -> Floats: ...


def working(
    family: Likelihood, y: Floats, linear: Floats, prior: Floats | None
) -> tuple[Floats, Floats]:
    """Each row's miss on the scale of the linear predictor, and its weight."""
    mean = family.link.mean(linear)
    slope = family.link.slope(mean)
    return (y - mean) / slope, scaled_rows(slope / family.variance(mean) * slope, prior)


@dataclass(frozen=True, eq=False)
class _Point:
    coordinates: Floats
    linear: Floats
    runaway: Floats | None = None  # the direction in which it moves on for ever


@dataclass(frozen=True, eq=False)
class Problem:
    family: Likelihood
    basis: Basis
    columns: Floats  # the basis's, before they were centred within the groups
    y: Floats
    prior: Floats | None
    groups: Groups | None

    @property
    def penalty(self) -> Floats | None:
        return self.basis.penalty

    def solve(self, near: Floats | None = None) -> Fit:
        """`near` is the linear predictor of a like fit, to start from."""
        point = self._climb(self._start(near))
        if point.runaway is None or self.penalty is not None:
            return self._as_fit(point)
        drift = np.abs(self.basis.solve @ point.runaway)
        penalised = self._climb(self._start(), firth=True)
        return replace(self._as_fit(penalised), diverging=drift > 1e-4 * drift.max())

    def likelihood_ratio_p(self, contrasts: Floats, solved: Fit) -> float:
        """The penalised test that these combinations of a separated fit's coefficients are zero."""
        _, sizes, directions = np.linalg.svd(contrasts @ self.basis.solve)
        rank = int((sizes > 1e-9 * sizes[0]).sum())
        free = directions[rank:].T
        start = self._start()
        coordinates = free @ (start.coordinates @ free)
        allowed = _Point(
            coordinates, start.linear + self.columns @ (coordinates - start.coordinates)
        )
        held = self._climb(allowed, True, free, _FOR_A_TEST)
        gain = self._loss(held, True) - self._loss(replace(held, linear=solved.linear), True)
        return chi2_tail(max(gain, 0) / solved.sigma**2, rank)

    def _centred(self, values: Floats, weights: Floats | None) -> Floats:
        return values if self.groups is None else self.groups.centred(values, weights)

    @cached_property
    def _certain(self) -> Mask:
        """The rows of groups that lie wholly at an end of the range, and so tell nothing."""
        certain = np.zeros(len(self.y), dtype=bool)
        if self.groups is None or self.family.link.name == "identity":
            return certain
        while True:
            before = certain.sum()
            for codes in self.groups.factors:
                for end in self.family.bounds:
                    certain |= np.bincount(codes, (self.y != end) & ~certain)[codes] == 0
            if certain.sum() == before:
                return certain

    @cached_property
    def _ridge(self) -> Floats:
        width = self.columns.shape[1]
        return np.zeros((width, width)) if self.penalty is None else self.penalty.T @ self.penalty

    def _start(self, near: Floats | None = None) -> _Point:
        average = mean_of(self.y, self.prior)
        guess = self.family.link.linear((self.y + average) / 2)
        guess = guess if near is None else np.where(self._certain, guess, near)
        coordinates = guess @ self.basis.q
        linear = self.basis.q @ coordinates + guess - self._centred(guess, None)
        linear[self._certain] = (guess + _CERTAIN * np.sign(self.y - average))[self._certain]
        return _Point(coordinates, linear)

    def _loss(self, point: _Point, firth: bool) -> float:
        linear = point.linear
        loss = scaled_rows(self.family.deviance(self.y, self.family.link.mean(linear)), self.prior)
        if not firth:
            return float(loss.sum() + point.coordinates @ self._ridge @ point.coordinates)
        weights = working(self.family, self.y, linear, self.prior)[1]
        weighted = scaled_rows(self._centred(self.columns, weights), np.sqrt(weights))
        return float(loss.sum() - np.linalg.slogdet(weighted.T @ weighted)[1])

    def _climb(
        self, start: _Point, firth: bool = False, free: Floats | None = None, close: float = 1e-13
    ) -> _Point:
        """Newton's method, moving only along the `free` directions if any are given.

        Under Firth's penalty, it stops once a step gains less than `close`.
        """
        link, coordinates, linear = self.family.link, start.coordinates, start.linear
        previous, reached, settled = None, None, 0.0 if firth else _SETTLED
        for _ in range(_MOST_STEPS):
            miss, weights = working(self.family, self.y, linear, self.prior)
            if previous is None or (np.abs(weights - previous) > settled * weights).any():
                columns, previous = self._centred(self.columns, weights), weights
                weighted = scaled_rows(columns, np.sqrt(weights))
                information = weighted.T @ weighted + self._ridge
                del weighted
                reach = row_squares(columns @ inverse_root(information)) if firth else None
            size = float((miss * miss) @ weights) / len(miss)
            if reach is not None:
                mean = link.mean(linear)
                miss += reach * link.curvature(mean) / link.slope(mean) / 2
            gradient = (weights * miss) @ columns - self._ridge @ coordinates
            step = self._step(information, gradient, free)
            move = columns @ step
            runs = (
                np.abs(move[~self._certain]).max(initial=0) > _SAFE_MOVE and link.name != "identity"
            )
            if self.groups is not None:
                move += miss - self.groups.centred(miss, weights)
                move[self._certain] = 0
            enough = (close if firth else 1e-9 if self.penalty is None else 0.1) * (
                self.family.dispersion[0] or size
            ) + _noise(linear, weights)
            if (move * move) @ weights <= enough:
                return _Point(
                    coordinates + step, linear + move, step if runs and not firth else None
                )
            if firth or (link.name != "identity" and np.abs(move).max() > _SAFE_MOVE):
                if reached is None:
                    reached = self._loss(_Point(coordinates, linear), firth)
                for _ in range(_MOST_HALVINGS):
                    loss = self._loss(_Point(coordinates + step, linear + move), firth)
                    if loss <= reached + 1e-10 * abs(reached):
                        break
                    step, move = step / 2, move / 2
                if firth and loss > reached - 1e-13:  # with groups, its steps are only approximate
                    return _Point(coordinates, linear)
                reached = loss
            else:
                reached = None
            coordinates, linear = coordinates + step, linear + move
        return _Point(coordinates, linear, step if runs and self.y.min() == 0 else None)

    def _step(self, information: Floats, gradient: Floats, free: Floats | None) -> Floats:
        if self.penalty is not None:  # which keeps it from being singular
            return np.linalg.solve(information, gradient).astype(float)
        if free is not None:
            return free @ self._step(free.T @ information @ free, gradient @ free, None)
        root = inverse_root(information)
        return root @ (gradient @ root)

    def _as_fit(self, point: _Point) -> Fit:
        basis = self.basis
        miss, weights = working(self.family, self.y, point.linear, self.prior)
        root = np.sqrt(weights)
        weighted = scaled_rows(self._centred(self.columns, weights), root)
        final = (
            factorise(weighted, np.zeros(basis.rank))
            if self.penalty is None
            else factorise_penalised(weighted, self.penalty)
        )
        residuals = miss * root
        exact = not self.family.dispersion[0] and residuals @ residuals <= 100 * _noise(
            point.linear, weights
        )
        return Fit(
            Basis(final.q, basis.solve @ final.solve, basis.aliased, final.penalty),
            basis.solve @ point.coordinates,
            point.linear,
            residuals * (not exact),
            root,
            self.family.dispersion,
            self.groups,
            bool(exact),
        )


def _noise(linear: Floats, weights: Floats) -> float:
    """The weighted sum of squares that rounding, and the sweeping of groups, can leave."""
    return float(weights.sum() * (1e-21 * linear.var() + 1e-30 * linear.mean() ** 2))


def inverse_root(information: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(information)
    root: Floats = directions / np.sqrt(np.maximum(sizes, 1e-16 * sizes.max(initial=0) + 1e-300))
    return root
