"""Covariance and correlation between columns, each pair over the rows that have both."""

from collections.abc import Iterator, Sequence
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


def association(columns: Sequence[Floats], others: Sequence[Floats] | None = None) -> Association:
    """Of each column with each of the others, which by default are the columns themselves."""
    shape = len(columns), len(columns if others is None else others)
    products, sums, other_sums, squares, other_squares, pairs = np.zeros((6, *shape))
    stride = max(_CELLS_AT_ONCE // sum(shape), 1_000)
    twice = ((block, block) for block in _blocks(columns, stride))
    both = (
        twice
        if others is None
        else zip(_blocks(columns, stride), _blocks(others, stride), strict=True)
    )
    for (a, has_a), (b, has_b) in both:
        products += a @ b.T
        sums += a @ has_b.T
        other_sums += has_a @ b.T
        squares += (a * a) @ has_b.T
        other_squares += has_a @ (b * b).T
        pairs += has_a @ has_b.T
    centred = products - ratio(sums * other_sums, pairs)
    spread = np.sqrt(np.maximum(squares - ratio(sums * sums, pairs), 0))
    spread *= np.sqrt(np.maximum(other_squares - ratio(other_sums * other_sums, pairs), 0))
    correlation = np.where(spread > 0, ratio(centred, spread), np.nan)
    covariance = np.where(pairs > 1, ratio(centred, pairs - 1), np.nan)
    return Association(covariance, np.clip(correlation, -1, 1), pairs)


def _blocks(columns: Sequence[Floats], stride: int) -> Iterator[tuple[Floats, Floats]]:
    """Some rows at a time, with zeros for gaps; and ones where there is no gap."""
    # Any value from the column serves as its origin, and leaves a constant exactly zero.
    origins = np.array([column[np.isnan(column).argmin()] for column in columns])
    for start in range(0, len(columns[0]), stride):
        block = np.array([column[start : start + stride] for column in columns]) - origins[:, None]
        missing = np.isnan(block)
        block[missing] = 0
        yield block, (~missing).astype(float) if missing.any() else np.ones((1, block.shape[1]))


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
