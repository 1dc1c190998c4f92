"""Groups whose levels are swept out of a fit, so that they need no columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from typing import Any

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, mean_of, row_squares, scaled_rows
from fitreport.numerics.basis import factorise
from fitreport.threads import in_threads

_Map = Callable[[Floats], Floats]

_PLAIN_STEPS, _MOST_STEPS = 60, 2_000
_TOLERANCE = 1e-22  # of a sum of squares
_GLANCE = 500  # rows, which usually settle a question about groups
_MOST_DUMMIES = 200
_MOST_DUMMY_CELLS = 5_000_000


def is_nested(codes: Ints, outer: Ints) -> bool:
    """Whether each group lies inside one of the outer groups."""
    if len(codes) > 4 * _GLANCE and not is_nested(codes[:_GLANCE], outer[:_GLANCE]):
        return False
    own = np.empty(codes.max() + 1, dtype=outer.dtype)
    own[codes] = outer
    return bool(np.array_equal(own[codes], outer))


class _Sweep:
    """The first factor goes exactly, and the others by conjugate gradients on their levels."""

    def __init__(self, factors: Sequence[Ints], weights: Floats | None) -> None:
        self._factors, self._weights = factors, weights
        self._masses = [np.bincount(codes, weights).astype(float) for codes in factors]

    @cached_property
    def _shared(self) -> dict[tuple[int, int], Any]:
        """For two factors, the weight that each pair of their levels has in common."""
        from scipy.sparse import coo_array

        factors = [codes.astype(np.int32) for codes in self._factors]
        sizes = [len(mass) for mass in self._masses]
        weights = np.ones(len(factors[0])) if self._weights is None else self._weights
        tables = {
            (i, j): coo_array((weights, (factors[i], factors[j])), (sizes[i], sizes[j]))
            for i, j in combinations(range(len(factors)), 2)
        }
        return tables | {(j, i): table.T for (i, j), table in tables.items()}

    def spanned(self, values: Floats) -> Floats:
        """The part of the values that the groups account for."""
        weighted = scaled_rows(values, self._weights)
        first, *others = (np.bincount(codes, weighted).astype(float) for codes in self._factors)
        levels = [first / self._masses[0]]
        if others:
            rest = [sums - self._shared[i, 0] @ levels[0] for i, sums in enumerate(others, 1)]
            found = self._solved(np.concatenate(rest), _TOLERANCE * float(weighted @ values))
            undone, *more = self._with_first(found)
            levels = [levels[0] + undone, *more]
        return np.asarray(reduce(np.add, map(np.take, levels, self._factors)))

    def _with_first(self, others: Floats) -> list[Floats]:
        """Each factor's levels, the first's being those that best undo the others'."""
        levels = np.split(others, np.cumsum([len(mass) for mass in self._masses[1:-1]], dtype=int))
        undone = sum(self._shared[0, i] @ own for i, own in enumerate(levels, 1))
        return [-undone / self._masses[0], *levels]

    def _sums(self, others: Floats) -> Floats:
        """What these levels, less the first factor's part, add up to in each of them."""
        levels = self._with_first(others)
        sums = [mass * own for mass, own in zip(self._masses, levels, strict=True)]
        for (i, j), table in self._shared.items():
            if i:
                sums[i] += table @ levels[j]
        return np.concatenate(sums[1:])

    @cached_property
    def _factorised(self) -> tuple[_Map, _Map]:
        """What `_sums` does, as a matrix; and a rough inverse of that."""
        from scipy import sparse
        from scipy.sparse.linalg import spilu

        others, masses = range(1, len(self._masses)), list(map(sparse.diags_array, self._masses))
        own = [[masses[i] if i == j else self._shared[i, j] for j in others] for i in others]
        across = sparse.hstack([self._shared[0, i] for i in others]).tocsr()
        whole = sparse.block_array(own) - across.T @ (masses[0].power(-1) @ across)
        lifted = whole + 1e-9 * sparse.block_diag(masses[1:])  # since it is singular
        rough = spilu(lifted.tocsc(), 1e-6, 20, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
        return whole.tocsr().dot, rough.solve

    def _solved(self, rest: Floats, enough: float) -> Floats:
        """Levels that few rows link, as workers link firms, need the help of a factorisation."""
        masses, levels = np.concatenate(self._masses[1:]), np.zeros(len(rest))

        def approach(sums: _Map, guess: _Map, steps: int) -> bool:
            nonlocal levels, rest
            direction, move, curvature = np.zeros(len(rest)), np.zeros(len(rest)), 1.0
            for _ in range(steps):
                if rest @ (rest / masses) <= enough:
                    return True
                fresh = guess(rest)
                direction = fresh - float(fresh @ move) / curvature * direction
                if not (curvature := float(direction @ (move := sums(direction)))) > 0:
                    return True  # only rounding was left
                length = float(direction @ rest) / curvature
                levels, rest = levels + length * direction, rest - length * move
            return False

        if not approach(self._sums, lambda rest: rest / masses, _PLAIN_STEPS):
            approach(*self._factorised, _MOST_STEPS)
        return levels


@dataclass(frozen=True, eq=False)
class Groups:
    factors: tuple[Ints, ...]  # each coded from 0 without gaps; the one with most levels first

    @classmethod
    def of(cls, factors: Sequence[Ints]) -> "Groups":
        """A factor that a finer one implies, as a shop implies its region, is dropped."""
        kept: list[Ints] = []
        for codes in sorted(factors, key=lambda codes: -int(codes.max())):
            if not any(is_nested(finer, codes) for finer in kept):
                kept.append(codes)
        return cls(tuple(kept))

    @cached_property
    def rank(self) -> int:
        """How many columns their dummies would add to an intercept."""
        if len(self.factors) > 1 and (dummies := self._dummies([0], None)) is not None:
            return int(self.factors[0].max()) + int(dummies.shape[1])
        return sum(int(codes.max()) for codes in self.factors)

    @cached_property
    def _evenly(self) -> _Sweep:
        return _Sweep(self.factors, None)

    def centred(self, values: Floats, weights: Floats | None) -> Floats:
        """The values, or each of their columns, with every group moved to the overall mean."""
        sweep = self._evenly if weights is None else _Sweep(self.factors, weights)
        centred = np.empty(values.shape, order="F")
        columns, outs = np.atleast_2d(values.T), np.atleast_2d(centred.T)

        def centre(index: int) -> None:
            column = columns[index]
            level = sweep.spanned(column - mean_of(column, weights)) if np.ptp(column) else 0
            np.subtract(column, level, out=outs[index])

        in_threads(centre, range(len(columns)), len(values))
        return centred

    def leverage(self, weights: Floats | None) -> Floats:
        """What the groups' dummies would add to an intercept's leverage."""
        own = np.ones(len(self.factors[0])) if weights is None else weights
        rests = [1 - own / np.bincount(codes, own)[codes] for codes in self.factors]
        if len(rests) > 1 and (dummies := self._dummies([0], weights)) is not None:
            rests = [rests[0] - row_squares(dummies)]
        # Exact for a balanced table, and 1 only for a row that is alone in a group.
        return np.asarray(1 - np.prod(rests, axis=0) - own / own.sum())

    def across(self, clusters: Ints, weights: Floats | None) -> Floats | None:
        """Orthonormal columns for the factors that cut across clusters, if few enough do."""
        nested = [i for i, codes in enumerate(self.factors) if is_nested(codes, clusters)]
        return None if len(nested) == len(self.factors) else self._dummies(nested, weights)

    def _dummies(self, swept: list[int], weights: Floats | None) -> Floats | None:
        """Weighted orthonormal columns for the other factors, given these; None if too large."""
        others = [codes for index, codes in enumerate(self.factors) if index not in swept]
        count, rows = sum(int(codes.max()) for codes in others), len(others[0])
        if count > _MOST_DUMMIES or count * rows > _MOST_DUMMY_CELLS:
            return None
        given = Groups(tuple(self.factors[i] for i in swept) or (np.zeros(rows, np.intp),))
        marks = np.vstack([np.arange(1, codes.max() + 1)[:, None] == codes for codes in others])
        dummies = marks.T * 1.0
        rest = given.centred(dummies, weights) - mean_of(dummies, weights)
        root = None if weights is None else np.sqrt(weights)
        sizes = np.linalg.norm(scaled_rows(dummies, root), axis=0)
        return factorise(scaled_rows(rest, root), sizes).q
