"""Cross-validation without refitting: exact for least squares, one Newton step otherwise."""

import numpy as np

from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.least_squares import Basis


def held_out_shift(basis: Basis, residuals: Floats, blocks: list[Ints] | None) -> Floats:
    """How far each fitted value falls when its row, or its whole block, is left out of the fit."""
    if blocks is None:
        return residuals * basis.leverage / basis.slack
    shift = np.empty_like(residuals)
    for rows in blocks:
        q = basis.q.T[:, rows]
        # A direction that only this block informs, such as a level of its own, stays as fitted.
        remaining = np.linalg.pinv(np.eye(len(q)) - q @ q.T, rcond=1e-9, hermitian=True)
        shift[rows] = (remaining @ (q @ residuals[rows])) @ q
    return shift
