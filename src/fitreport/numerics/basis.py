"""QR factorisation: the orthonormal columns on which every fit is made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.numerics.arrays import Floats, Mask, row_squares

ALIAS_TOLERANCE = 1e-7
_TALL = 5_000
_SMALL = 32
_WELL_CONDITIONED = 300


@dataclass(frozen=True, eq=False)
class Basis:
    """Orthonormal columns that span a matrix, in the order of the matrix's own columns.

    Under a penalty, they are orthonormal together with its rows.
    """

    q: Floats
    solve: Floats  # matrix @ solve == q; the rows of aliased columns are zero
    aliased: Mask  # columns that earlier ones already span
    penalty: Floats | None = None  # rows that draw the coordinates towards zero

    @property
    def rank(self) -> int:
        return int(self.q.shape[1])

    @cached_property
    def leverage(self) -> Floats:
        return row_squares(self.q)

    def leading(self, columns: int) -> "Basis":
        """The basis of the first columns alone, at no cost."""
        rank = int((~self.aliased[:columns]).sum())
        return Basis(self.q[:, :rank], self.solve[:columns, :rank], self.aliased[:columns])

    def remainder(self, values: Floats) -> Floats:
        """The part of the values, or of each of their columns, that the basis does not span."""
        spanned = ((values.T @ self.q) @ self.q.T).T  # this way round keeps columns contiguous
        return np.subtract(values, spanned, out=spanned)


def factorise(matrix: Floats, sizes: Floats | None = None) -> Basis:
    """QR that sets aliased columns aside, and may overwrite the matrix.

    A column is aliased when what earlier columns leave of it is tiny beside its entry in `sizes`,
    by default its own length.
    """
    q, r = _cholesky_qr(matrix) or np.linalg.qr(matrix)
    q = np.asfortranarray(q)
    floor = ALIAS_TOLERANCE * (np.linalg.norm(r, axis=0) if sizes is None else sizes)
    aliased = np.zeros(r.shape[1], dtype=bool)
    if r.shape[0] < r.shape[1] or (np.abs(np.diag(r)) <= floor).any():
        aliased = _aliased_columns(r, floor)
        rotation, r = np.linalg.qr(r[:, ~aliased])
        q = (rotation.T @ q.T).T
    solve = np.zeros((len(aliased), len(r)))
    solve[~aliased] = np.linalg.inv(r)
    return Basis(q, solve, aliased)


def factorise_penalised(matrix: Floats, penalty: Floats) -> Basis:
    """As if the penalty's rows stood under the matrix. They leave no column aliased."""
    gram = matrix.T @ matrix + penalty.T @ penalty
    solve = inverse_cholesky(gram)
    return Basis((solve.T @ matrix.T).T, solve, np.zeros(len(solve), dtype=bool), penalty @ solve)


def inverse_cholesky(gram: Floats) -> Floats:
    """The upper triangle whose product with its own transpose is the inverse.

    By halves, since numpy's inverse takes a triangle for a full matrix and is six times slower.
    """
    if (half := len(gram) // 2) < _SMALL:
        return np.linalg.inv(np.linalg.cholesky(gram)).T.astype(float)
    root = np.zeros_like(gram)
    root[:half, :half] = first = inverse_cholesky(gram[:half, :half])
    across = first.T @ gram[:half, half:]
    root[half:, half:] = second = inverse_cholesky(gram[half:, half:] - across.T @ across)
    root[:half, half:] = -(first @ across) @ second
    return root


def _cholesky_qr(matrix: Floats) -> tuple[Floats, Floats] | None:
    """QR from the cross-product, in place: several times quicker on a tall matrix.

    It squares the condition number, so None is returned unless that is small.
    """
    if len(matrix) < _TALL:
        return None
    gram = matrix.T @ matrix
    lengths = np.sqrt(np.diag(gram))
    if not lengths.all():
        return None
    sizes = np.linalg.eigvalsh(gram / np.outer(lengths, lengths))
    if sizes[0] * _WELL_CONDITIONED**2 < sizes[-1]:
        return None
    r = np.linalg.cholesky(gram).T.astype(float)
    inverse = np.linalg.inv(r).T
    for start in range(0, len(matrix), _TALL):
        block = matrix[start : start + _TALL].T
        block[:] = inverse @ block
    return matrix, r


def _aliased_columns(r: Floats, floor: Floats) -> Mask:
    rest = r.copy()
    aliased = np.zeros(r.shape[1], dtype=bool)
    for index in range(r.shape[1]):
        length = np.linalg.norm(rest[:, index])
        aliased[index] = length <= floor[index]
        if not aliased[index]:
            direction = rest[:, index] / length
            rest[:, index:] -= np.outer(direction, direction @ rest[:, index:])
    return aliased
