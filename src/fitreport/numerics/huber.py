"""Huber's robust regression, with the scale taken from the median residual as MASS::rlm does."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.numerics.fit import Fit

TUNING = 1.345
_MEDIAN_TO_SD = 1 / 0.6745
_MOST_STEPS = 2_000
_MOST_CELL_VISITS = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Huber:
    beta: Floats
    residuals: Floats
    pull: Floats  # each row's clipped residual, scaled to act like an ordinary one


def huber(start: Fit) -> Huber | None:
    """Refit from a least-squares fit. None if it does not settle or most rows fit exactly.

    In an orthonormal basis the Hessian is close to the share of unclipped rows times the
    identity, so a step needs no matrix to be solved.
    """
    q = start.basis.q
    shift, residuals = np.zeros(q.shape[1]), start.residuals
    # In standard errors; a large table needs no more than a hundredth of one.
    tolerance = min(1e-8 * max(start.n, 100), 0.01)
    for _ in range(min(_MOST_STEPS, max(30, _MOST_CELL_VISITS // q.size))):
        sizes = np.abs(residuals)
        sizes.sort()
        scale = (sizes[start.n // 2] + sizes[(start.n - 1) // 2]) / 2 * _MEDIAN_TO_SD
        if scale <= 1e-9 * start.sigma:
            return None
        limit = TUNING * scale
        pull = np.clip(residuals, -limit, limit, out=sizes.copy())
        pull *= start.n / np.searchsorted(sizes, limit)
        step = pull @ q
        if np.abs(step).max() < tolerance * scale:
            return Huber(start.beta + start.basis.solve @ shift, residuals, pull)
        shift += step
        residuals = residuals - q @ step
    return None
