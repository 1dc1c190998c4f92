"""The best split of ordered rows into two levels, and the time at which a flag switches."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats

_FEWEST_ROWS = 5
_FEWEST_PERIODS = 6


@dataclass(frozen=True)
class Jump:
    at: float  # the first value of x on the new level
    ss_residual: float


def best_jump(x: Floats, y: Floats) -> Jump | None:
    order = np.argsort(x, kind="stable")
    x, centred = x[order], y[order] - y.mean()
    left, n = np.arange(1, len(x)), len(x)
    sums = np.cumsum(centred)[:-1]
    allowed = (np.diff(x) > 0) & (np.minimum(left, n - left) >= _FEWEST_ROWS)
    if not allowed.any():
        return None
    gains = np.where(allowed, sums * sums * n / (left * (n - left.astype(float))), -1)
    best = int(gains.argmax())
    return Jump(float(x[best + 1]), float(centred @ centred - gains[best]))


def switch(time: Floats, flag: Floats) -> float | None:
    """When a column with two values takes its second for good, with periods enough either side."""
    late = flag != flag[time.argmin()]
    if not late.any() or time[~late].max() >= time[late].min() or np.ptp(flag[late]):
        return None
    before, after = (len(np.unique(time[side])) for side in (~late, late))
    enough = min(before, after) >= 2 and before + after >= _FEWEST_PERIODS
    return float(time[late].min()) if enough else None
