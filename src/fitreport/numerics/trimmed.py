"""A fit that a block of wrong rows cannot capture, and the valley that sets such a block apart."""

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.numerics.distributions import f_tail

_MOST_ROWS = 400
_STARTS, _FINALISTS = 60, 5
_KEPT = 0.7
_SD_OF_KEPT = 0.56  # of the central 70% of a standard normal
_LEAST_DEPTH = 4  # times as sparse as the rows on either side


def trimmed_residuals(q: Floats, y: Floats) -> tuple[Floats, float]:
    """Least trimmed squares on an orthonormal basis: every row's residual, and their scale."""
    random = np.random.default_rng(0)
    rows = np.arange(len(y)) if len(y) <= _MOST_ROWS else random.choice(len(y), _MOST_ROWS, False)
    rows = rows[np.argsort(y[rows], kind="stable")]  # so the file's order does not pick the starts
    x, own = q[rows] * np.sqrt(len(y)), y[rows]
    n, rank = x.shape
    products = (x[:, :, None] * x[:, None, :]).reshape(n, -1)

    def solve(chosen: Floats) -> Floats:
        # The ridge stands in for a level that none of the chosen rows has.
        gram = (chosen @ products).reshape(-1, rank, rank) + 1e-8 * np.eye(rank)
        return np.asarray(np.linalg.solve(gram, ((chosen * own) @ x)[:, :, None])[:, :, 0])

    def least(values: Floats, count: int) -> Floats:
        return np.asarray(values <= np.partition(values, count - 1)[:, [count - 1]], float)

    kept = max(int(_KEPT * n), (n + rank + 1) // 2)
    chosen = least(random.random((_STARTS, n)), rank + 1)
    for count in (_STARTS, _STARTS, *[_FINALISTS] * 4, 1):
        squares = (own - solve(chosen) @ x.T) ** 2
        chosen = least(squares, kept)
        sums = (squares * chosen).sum(axis=1)
        best = np.argsort(sums, kind="stable")[:count]
        chosen, squares = chosen[best], squares[best]
    # Trimming wastes rows, so all that lie near the trimmed fit are taken back.
    chosen = np.asarray(squares <= 2.5**2 * sums.min() / (kept - rank) / _SD_OF_KEPT**2, float)
    residuals = y - q @ solve(chosen)[0] * np.sqrt(len(y))
    return residuals, float(np.sqrt(residuals[rows] ** 2 @ chosen[0] / max(chosen.sum() - rank, 1)))


def valley(values: Floats, most: int) -> tuple[float, float] | None:
    """The emptiest place below at most `most` of the values, and the chance of that in a tail.

    In an exponential tail, the j-th gap from the top times j has one distribution for every j.
    """
    top = np.unique(values)[::-1]  # ties would pass for a crowd
    gaps = -np.diff(top[: 2 * most + 6])
    sums = np.append(0, np.cumsum(gaps * np.arange(1, len(gaps) + 1)))
    above = np.arange(3, min(most, len(gaps) - 2) + 1)
    if not len(above):
        return None
    # Between large crowds a few rows stray into the valley, so it may span several gaps.
    width, reach = 1 + above // 20, np.minimum(2 * above + 4, len(gaps))
    first = above - 1 - width // 2
    inside = sums[np.minimum(first + width, reach)] - sums[first]
    depth = inside / width / np.maximum((sums[reach] - inside) / (reach - width), 1e-12)
    at = int(((reach - width) * np.log1p(depth * width / (reach - width))).argmax())
    if depth[at] < _LEAST_DEPTH:
        return None
    p = f_tail(float(depth[at]), 2 * int(width[at]), 2 * int(reach[at] - width[at]))
    return float(top[above[at] - 1]), p * len(above)  # for the places tried
