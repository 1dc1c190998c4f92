"""Forecasts of a series: many exponential smoothers, weighted by how each would have done.

All run side by side in one pass, which also gives what each would have said at every earlier time.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.distributions import t_critical

_LEVEL_RATES = (0.02, 0.1, 0.25, 0.5, 0.95)
# The trend's rate, as a share of the level's, and what is left of it after one horizon.
_TRENDS = ((0.0, 0.0), (0.01, 1.0), (0.05, 0.8), (0.15, 1.0), (0.25, 0.3))
_SEASON_RATES = (None, 0.1, 0.3, 0.7)  # None for no seasons
_SHARPNESS = 15.0  # a smoother with a tenth more error gets e^-1.5 of the weight
_MOST_ORIGINS = 60
_MOST_HORIZONS = 13
_MEMORY = 6  # horizons, after which a miss counts half
_LEAST_WIDENING = 0.2  # of the variance, over one horizon


@dataclass(frozen=True, eq=False)
class Outlook:
    """For each step after the series' end."""

    mean: Floats
    low: Floats
    high: Floats
    miss: float  # the mean absolute one in the back-test, up to a horizon ahead
    naive_miss: float  # the same for repeating the last cycle


class _Smoothers:
    """`cycles` give each period, past and future, its place in a cycle such as the year."""

    def __init__(self, y: Floats, cycles: Sequence[Ints], start: int, horizon: int) -> None:
        logs = (False, True) if np.nanmin(y) > 0 else (False,)
        seasons = _SEASON_RATES if cycles else (None,)
        grid = list(itertools.product(logs, _LEVEL_RATES, _TRENDS, seasons))
        self._logged = np.array([one[0] for one in grid])
        self._alpha = np.array([one[1] for one in grid])
        self._beta, left = np.array([one[2] for one in grid]).T
        self._phi, self._gamma = left ** (1 / horizon), np.array([one[3] or 0.0 for one in grid])
        self._y, self._cycles, self._start = y, cycles, start
        self._scaled = np.column_stack([np.log(y) if log else y for log in logs])

    def _first_states(self) -> tuple[Floats, Floats, list[Floats]]:
        """From a line and seasons through the periods before the start."""
        rows = np.flatnonzero(~np.isnan(self._y[: self._start]))
        sizes = [int(cycle.max()) + 1 for cycle in self._cycles]
        marks = [np.eye(size)[cycle[rows]] for size, cycle in zip(sizes, self._cycles, strict=True)]
        line = np.column_stack([np.ones(len(rows)), rows - self._start + 1.0])
        matrix, which = np.hstack([line, *marks]), self._logged.astype(np.intp)
        ridge = np.diag([0, 1e-9, *[0.1] * sum(sizes)])
        beta = np.linalg.solve(matrix.T @ matrix + ridge, matrix.T @ self._scaled[rows])[:, which]
        beta[1] *= self._phi > 0
        beta[2:] *= self._gamma > 0
        return beta[0], beta[1], np.split(beta[2:], np.cumsum(sizes))[:-1]

    def run(self, asked: dict[int, Ints]) -> tuple[dict[int, Floats], Floats]:
        """After each of some periods, forecasts for these steps on; and every one-step forecast."""
        level, trend, seasons = self._first_states()
        which, found = self._logged.astype(np.intp), {}
        next_step = np.full((len(self._y), len(level)), np.nan)
        visits = [np.bincount(c[: self._start], minlength=c.max() + 1) for c in self._cycles]
        stays = [len(c) / (np.count_nonzero(np.diff(c)) + 1) for c in self._cycles]  # days a month
        for now in range(self._start - 1, len(self._y)):
            if now >= self._start:
                trend = self._phi * trend
                level = level + trend
                next_step[now] = level + sum(
                    s[c[now]] for s, c in zip(seasons, self._cycles, strict=True)
                )
            if now >= self._start and not np.isnan(self._y[now]):
                miss = self._scaled[now, which] - next_step[now]
                # Early on, the rates are at least those of least squares on all that came before.
                alpha = np.maximum(self._alpha, min(3 / now, 1))
                level = level + alpha * miss
                trend = trend + np.maximum(alpha * self._beta, 5 / now**2 * (self._phi > 0)) * miss
                for season, cycle, seen, stay in zip(
                    seasons, self._cycles, visits, stays, strict=True
                ):
                    seen[cycle[now]] += 1
                    rate = np.maximum(self._gamma / stay, 1 / seen[cycle[now]]) * (self._gamma > 0)
                    season[cycle[now]] += rate * (1 - alpha) * miss
            if now in asked:
                steps = asked[now][:, None]
                phi = np.minimum(self._phi, 1 - 1e-9)
                ahead = level + trend * phi * (1 - phi**steps) / (1 - phi)
                ahead += sum(
                    s[c[now + asked[now]]] for s, c in zip(seasons, self._cycles, strict=True)
                )
                found[now] = self._plain(ahead)
        return found, self._plain(next_step)

    def _plain(self, values: Floats) -> Floats:
        top = np.nanmax(self._scaled[:, -1]) + 10
        return np.where(
            self._logged, np.exp(np.minimum(np.where(self._logged, values, 0), top)), values
        )


def outlook(
    y: Floats,
    cycles: Sequence[Ints],
    start: int,
    lag: int,
    horizon: int,
    steps: int,
    confidence: float,
) -> Outlook:
    """NaN is a gap. The back-test begins after `start` periods; a cycle has `lag` of them."""
    last, positive = len(y) - 1, np.nanmin(y) > 0
    tested = np.unique(np.round(np.linspace(1, horizon, _MOST_HORIZONS)).astype(np.intp))
    first = max(start - 1, last - 3 * _MEMORY * horizon)
    origins = np.unique(np.round(np.linspace(first, last - 1, _MOST_ORIGINS)).astype(np.intp))
    asked = {int(o): tested[o + tested <= last] for o in origins} | {last: np.arange(1, steps + 1)}
    forecasts, next_step = _Smoothers(y, cycles, start, horizon).run(asked)
    origin, ahead = np.array([(o, h) for o in origins.tolist() for h in asked[o]]).T
    each, target = np.vstack([forecasts[o] for o in origins.tolist()]), origin + ahead
    scale = np.maximum(y, np.nanquantile(y, 0.05)) if positive else np.ones(len(y))

    def weights(now: int) -> Floats:
        """By what was known then."""
        score = np.zeros(each.shape[1])
        for at, misses in records:
            recent = 0.5 ** ((now - at) / _MEMORY / horizon) * (at <= now) * ~np.isnan(y[at])
            score += recent @ misses / (recent.sum() + 3)
        found = (
            np.exp(-_SHARPNESS * (score / (score.min() or 1) - 1))
            if score.min()
            else 1.0 * (score == 0)
        )
        return np.asarray(found / found.sum())

    periods = np.arange(start, len(y))
    records = [
        (at, np.nan_to_num(np.abs(values.T - y[at]) / scale[at]).T)
        for at, values in ((target, each), (periods, next_step[start:]))
    ]
    past = np.concatenate([forecasts[o] @ weights(o) for o in origins.tolist()])
    mean = forecasts[last] @ weights(last)
    naive = y[np.maximum(target - lag * -(-ahead // lag), 0)]
    known = ~np.isnan(y[target])
    recent = 0.5 ** ((last - target) / _MEMORY / horizon) * known
    positive = positive and min(past.min(), mean.min()) > 0
    misses = np.nan_to_num(np.log(y[target] / past) if positive else y[target] - past)
    sds = _spread(ahead / horizon, misses, recent, np.arange(1, steps + 1) / horizon)
    margin = sds * t_critical(
        confidence, 3 + 2 * min(last - first, 2 * _MEMORY * horizon) / horizon
    )
    low, high = (
        mean * np.exp(np.minimum(m, 20)) if positive else mean + m for m in (-margin, margin)
    )
    both = recent * ~np.isnan(naive)
    miss, naive_miss = (
        float(both @ np.nan_to_num(np.abs(y[target] - v)) / (both.sum() or 1))
        for v in (past, naive)
    )
    return Outlook(mean, low, high, miss, naive_miss)


def _spread(ahead: Floats, misses: Floats, weights: Floats, wanted: Floats) -> Floats:
    """A variance that grows in a line up to one horizon, and faster where nothing was tested."""
    squares = misses * misses
    centre, mean = (float(weights @ v / weights.sum()) for v in (ahead, squares))
    across = float(weights @ (ahead - centre) ** 2)
    slope = float(weights @ ((ahead - centre) * squares)) / across if across else mean / centre
    slope = min(max(slope, _LEAST_WIDENING * mean), mean / centre)
    untested = np.maximum(wanted / ahead.max(), 1) ** 0.5
    return np.asarray(np.sqrt((mean + slope * (wanted - centre)) * untested))
