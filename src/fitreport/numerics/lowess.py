"""Lowess: a straight line fitted around each point, with tricube weights.

Rows are summed into narrow bins and every row counts; only the weights are shared within a bin.
With few distinct values each is a bin of its own, and the result is exact.
"""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, sums_by

SPAN = 0.4
BINS = 200
_FINE_GRID = 65_536


@dataclass(frozen=True, eq=False)
class Smooth:
    x: Floats
    y: Floats

    def at(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self.x, self.y))


def lowess(x: Floats, y: Floats, folds: tuple[Ints, int] | None = None) -> tuple[Smooth, Floats]:
    """The curve, and each row's value as predicted without that row, or without its fold."""
    low, width, level = float(x.min()), float(np.ptp(x)), float(y.mean())
    u, v = (x - low) / width, y - level
    bins, count = _bins(u)
    fold, fold_count = folds or (0, 1)
    cells = bins if folds is None else fold * count + bins
    sums = np.stack(
        [np.bincount(cells, minlength=fold_count * count).astype(float)]
        + [sums_by(cells, part, fold_count * count) for part in (u, v)]
        + [sums_by(cells, u * part, fold_count * count) for part in (u, v)],
        axis=1,
    ).reshape(fold_count, count, 5)
    total = sums.sum(axis=0)
    centres = total[:, 1] / total[:, 0]
    mass, mean_u, mean_v, spread, slope = _local_lines(centres, total)
    smooth = Smooth(low + width * centres, level + mean_v + slope * (centres - mean_u))
    if folds is None:
        offset = u - mean_u[bins]
        miss = v - mean_v[bins] - slope[bins] * offset
        own_weight = (1 / mass)[bins] + offset * offset / spread[bins]
        return smooth, y - miss / np.maximum(1 - own_weight, 0.02)
    _, mean_u, mean_v, _, slope = np.hstack([_local_lines(centres, total - own) for own in sums])
    return smooth, level + mean_v[cells] + slope[cells] * (u - mean_u[cells])


def _bins(u: Floats) -> tuple[Ints, int]:
    """Bins that are narrow both in width and in rows, so that long tails are followed too."""
    if len(u) <= _FINE_GRID // 10:
        places, fine, rows = np.unique(u, return_inverse=True, return_counts=True)
    else:
        fine = (u * (_FINE_GRID - 1)).astype(np.intp)
        rows, places = np.bincount(fine), np.linspace(0, 1, _FINE_GRID)
    used = rows > 0
    if used.sum() > BINS:
        progress = ((np.cumsum(rows) / len(u) + places) * (BINS / 2)).astype(np.intp)
        used[used] = np.diff(progress[used], prepend=-1) > 0
    return (np.cumsum(used) - 1)[fine], int(used.sum())


def _local_lines(centres: Floats, sums: Floats) -> Floats:
    """For each bin: the weight around it, the means of u and v, the spread of u and the slope."""
    distance = np.abs(centres[:, None] - centres)
    nearest = np.argsort(distance, axis=1, kind="stable")
    rows = sums[:, 0][nearest]
    enough = np.cumsum(rows, axis=1) >= min(max(SPAN * rows[0].sum(), 7), rows[0].sum())
    enough &= np.cumsum(rows > 0, axis=1) >= min(3, int((rows[0] > 0).sum()))
    index = np.arange(len(centres))
    radius = distance[index, nearest[index, enough.argmax(axis=1)]] * 1.001 + 1e-12
    near = np.minimum(distance / radius[:, None], 1)
    near = 1 - near * near * near
    mass, u, v, uu, uv = ((near * near * near) @ sums).T
    mean_u, mean_v = u / mass, v / mass
    spread = uu - u * mean_u + 1e-12 * mass * radius**2 + 1e-15 * uu + 1e-300
    return np.array([mass, mean_u, mean_v, spread, (uv - u * mean_v) / spread])
