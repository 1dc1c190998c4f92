"""Covariance and correlation between columns, each pair over the rows that have both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, ratio, sums_by
from fitreport.numerics.fit import Fit

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Association:
    covariance: Floats
    correlation: Floats
    pairs: Floats


def association(columns: Sequence[Floats]) -> Association:
    count, rows = len(columns), len(columns[0])
    # Any value from the column serves as its origin, and leaves a constant exactly zero.
    origins = np.array([column[np.isnan(column).argmin()] for column in columns])
    products, sums, squares, pairs = np.zeros((4, count, count))
    stride = max(_CELLS_AT_ONCE // count, 1_000)
    for start in range(0, rows, stride):
        block = np.array([column[start : start + stride] for column in columns]) - origins[:, None]
        missing = np.isnan(block)
        present = (~missing).astype(float) if missing.any() else np.ones((1, block.shape[1]))
        block[missing] = 0
        products += block @ block.T
        sums += block @ present.T
        squares += (block * block) @ present.T
        pairs += present @ present.T
    centred = products - ratio(sums * sums.T, pairs)
    spread = np.sqrt(np.maximum(squares - ratio(sums * sums, pairs), 0))
    correlation = np.where(spread * spread.T > 0, ratio(centred, spread * spread.T), np.nan)
    covariance = np.where(pairs > 1, ratio(centred, pairs - 1), np.nan)
    return Association(covariance, np.clip(correlation, -1, 1), pairs)


@dataclass(frozen=True)
class Gain:
    """What one more column takes out of a fit's residual sum of squares, on the rows it has."""

    before: float
    explained: float
    terms: int
    df: int


def gain_from(fit: Fit, values: Floats | Ints, levels: int) -> Gain:
    """The gain from a numeric column (`levels` is 0; NaN is missing) or from codes (-1 is)."""
    present = values >= 0 if levels else ~np.isnan(values)
    q, residuals, root = fit.basis.q, fit.residuals, fit.root_weights
    inverse: np.ndarray = np.eye(q.shape[1])
    if not present.all():
        values, q, residuals = values[present], q[present], residuals[present]
        root = None if root is None else root[present]
        inverse = np.linalg.pinv(q.T @ q, rcond=1e-10, hermitian=True)
        residuals = residuals - q @ (inverse @ (residuals @ q))
    if levels:
        codes = values.astype(np.intp)
        weighted = (q, residuals) if root is None else ((q.T * root).T, residuals * root)
        overlap, score = (sums_by(codes, part, levels) for part in weighted)
        own = np.diag(np.bincount(codes, None if root is None else root * root, levels))
    else:
        column = (values - values.mean()) * (1.0 if root is None else root)
        overlap, score = (column @ q)[None], np.array([column @ residuals])
        own = np.array([[column @ column]])
    sizes, directions = np.linalg.eigh(own - overlap @ inverse @ overlap.T)
    kept = sizes > 1e-9 * own.max()
    explained = float(((score @ directions[:, kept]) ** 2 / sizes[kept]).sum())
    terms = int(kept.sum())
    return Gain(
        float(residuals @ residuals),
        explained,
        terms,
        round(fit.cases * len(q) / fit.n) - fit.rank - terms,
    )
