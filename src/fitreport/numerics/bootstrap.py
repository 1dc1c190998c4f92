"""The bootstrap: refit on resampled rows, from sums that are computed once."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, sums_by
from fitreport.numerics.fit import Fit

RESAMPLES = 1_000
MOST_UNITS = 1_000
_MOST_TERMS_REFITTED = 6
_SEED = 1


@dataclass(frozen=True, eq=False)
class Resamples:
    betas: Floats
    units: int  # what was resampled: the rows, or this many bundles of them
    one_step: bool  # each refit is one Newton step from the full fit


def bootstrap(fit: Fit, blocks: tuple[Ints, int] | None = None) -> Resamples:
    """Resample rows, given blocks of them or, in a large table, random bundles of them."""
    random = np.random.default_rng(_SEED)
    q, rank = fit.basis.q, fit.basis.rank
    if blocks is not None:
        unit, units = blocks
    elif fit.n > MOST_UNITS:
        unit, units = random.integers(MOST_UNITS, size=fit.n), MOST_UNITS
    else:
        # Numbering the rows by their values makes the draws the same in any row order.
        keys = (
            np.round(part / (np.ptp(part) or 1), 9) for part in (fit.basis.leverage, fit.residuals)
        )
        unit, units = np.argsort(np.lexsort(tuple(keys))), fit.n
    picks = random.integers(units, size=(RESAMPLES, units)) + units * np.arange(RESAMPLES)[:, None]
    times = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)

    steps = times @ np.column_stack([sums_by(unit, c * fit.residuals, units) for c in q.T])
    one_step = rank > _MOST_TERMS_REFITTED or fit.root_weights is not None or bool(fit.groups)
    if not one_step:
        products = np.empty((units, rank, rank))
        for i, j in zip(*np.triu_indices(rank), strict=True):
            products[:, i, j] = products[:, j, i] = sums_by(unit, q[:, i] * q[:, j], units)
        grams = (times @ products.reshape(units, -1)).reshape(-1, rank, rank)
        solvable = np.linalg.det(grams) > 1e-10
        steps = np.linalg.solve(grams[solvable], steps[solvable, :, None])[:, :, 0]
    return Resamples(fit.beta + steps @ fit.basis.solve.T, units, one_step)
