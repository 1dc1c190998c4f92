"""Logistic regression by Newton's method, with Firth's penalty where the data separate."""

from dataclasses import replace

import numpy as np

from fitreport.numerics.arrays import Floats, row_squares
from fitreport.numerics.distributions import expit
from fitreport.numerics.least_squares import Basis, Fit

_MOST_STEPS = 100
_LEAST_WEIGHT = 1e-14


def logistic(basis: Basis, y: Floats, start: Floats | None = None) -> Fit:
    """Fit 0/1 outcomes; `start` is a guess at the log odds."""
    start = np.zeros(basis.rank) if start is None else start @ basis.q
    coordinates, runaway = _climb(basis.q, y, start, firth=False)
    if runaway is None:
        return _as_fit(basis, y, coordinates)
    drift = np.abs(basis.solve @ runaway)
    coordinates, _ = _climb(basis.q, y, np.zeros(basis.rank), firth=True)
    return replace(_as_fit(basis, y, coordinates), diverging=drift > 1e-4 * drift.max())


def log_likelihood(y: Floats, log_odds: Floats) -> float:
    softplus = np.maximum(log_odds, 0).sum() + np.log1p(np.exp(-np.abs(log_odds))).sum()
    return float(y @ log_odds - softplus)


def weights(chance: Floats) -> Floats:
    return np.maximum(chance * (1 - chance), _LEAST_WEIGHT)


def area_under_curve(y: Floats, score: Floats) -> float:
    """How often an event scores above a non-event, ties counting half."""
    events, others = np.sort(score[y == 1]), np.sort(score[y == 0])
    below = np.searchsorted(others, events, "left") + np.searchsorted(others, events, "right")
    return float(below.mean() / 2 / len(others))


def _climb(q: Floats, y: Floats, start: Floats, firth: bool) -> tuple[Floats, Floats | None]:
    """The optimum, and the direction in which it runs away if there is none."""

    def height(log_odds: Floats) -> float:
        penalty = np.linalg.slogdet((q.T * weights(expit(log_odds))) @ q)[1] / 2 if firth else 0
        return log_likelihood(y, log_odds) + float(penalty)

    coordinates, log_odds = start, q @ start
    reached = height(log_odds)
    for _ in range(_MOST_STEPS):
        chance = expit(log_odds)
        weight = weights(chance)
        information = (q.T * weight) @ q
        miss = y - chance
        if firth:
            miss += weight * row_squares(q @ _inverse_root(information)) * (0.5 - chance)
        gradient = miss @ q
        step = np.linalg.solve(information, gradient).astype(float)
        move = q @ step
        if gradient @ step < 1e-9:
            # With nothing left to gain, only separation still moves the log odds.
            return coordinates + step, step if np.abs(move).max() > 0.3 else None
        while (gained := height(log_odds + move)) < reached - 1e-10 * abs(reached):
            step, move = step / 2, move / 2
        coordinates, log_odds, reached = coordinates + step, log_odds + move, gained
    return coordinates, step


def _inverse_root(information: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(information)
    root: Floats = directions / np.sqrt(np.maximum(sizes, _LEAST_WEIGHT))
    return root


def _as_fit(basis: Basis, y: Floats, coordinates: Floats) -> Fit:
    log_odds = basis.q @ coordinates
    chance = expit(log_odds)
    root_weights = np.sqrt(weights(chance))
    weighted = basis.q.T * root_weights
    root = _inverse_root(weighted @ weighted.T)
    return Fit(
        Basis((root.T @ weighted).T, basis.solve @ root, basis.aliased),
        basis.solve @ coordinates,
        log_odds,
        (y - chance) / root_weights,
        root_weights,
    )
