"""Groups whose levels are swept out of a fit, so that they need no columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, mean_of, row_squares, scaled_rows
from fitreport.numerics.basis import factorise

_MOST_STEPS = 2_000
_TOLERANCE = 1e-22  # of a sum of squares
_MOST_DUMMIES = 200
_MOST_DUMMY_CELLS = 5_000_000


def is_nested(codes: Ints, outer: Ints) -> bool:
    """Whether each group lies inside one of the outer groups."""
    own = np.empty(codes.max() + 1, dtype=outer.dtype)
    own[codes] = outer
    return bool(np.array_equal(own[codes], outer))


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

    def centred(self, values: Floats, weights: Floats | None) -> Floats:
        """The values, or each of their columns, with every group moved to the overall mean."""
        if values.ndim == 2:
            return np.array([self.centred(column, weights) for column in values.T]).T
        level = float(mean_of(values, weights))
        return self._swept(values - level, weights) + level

    def _swept(self, values: Floats, weights: Floats | None) -> Floats:
        """The first factor goes exactly, and the others by conjugate gradients."""
        first, *others = self.factors
        first_mass, *masses = (np.bincount(codes, weights) for codes in self.factors)

        def within_first(part: Floats) -> Floats:
            return np.asarray(
                part - (np.bincount(first, scaled_rows(part, weights)) / first_mass)[first]
            )

        rest, direction, previous = within_first(values), np.zeros(1), 1.0
        target = _TOLERANCE * float(scaled_rows(values, weights) @ values)
        for _ in range(_MOST_STEPS if others else 0):
            sums = [np.bincount(codes, scaled_rows(rest, weights)) for codes in others]
            means = [total / mass for total, mass in zip(sums, masses, strict=True)]
            gain = sum(float(total @ mean) for total, mean in zip(sums, means, strict=True))
            if gain <= target:
                break
            direction = gain / previous * direction + sum(map(np.take, means, others))
            move, previous = within_first(direction), gain
            rest -= gain / float(scaled_rows(move, weights) @ move) * move
        return rest

    def leverage(self, weights: Floats | None) -> Floats:
        """What the groups' dummies would add to an intercept's leverage."""
        own = np.ones(len(self.factors[0])) if weights is None else weights
        parts = [own / np.bincount(codes, own)[codes] - own / own.sum() for codes in self.factors]
        if len(parts) > 1 and (dummies := self._dummies([0], weights)) is not None:
            return np.asarray(parts[0] + row_squares(dummies))
        return np.asarray(np.sum(parts, axis=0))  # exact for a balanced table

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
        dummies = np.vstack([np.arange(1, codes.max() + 1)[:, None] == codes for codes in others])
        rest = (
            np.array([given._swept(dummy * 1.0, weights) for dummy in dummies]).reshape(-1, rows).T
        )
        root = None if weights is None else np.sqrt(weights)
        sizes = np.linalg.norm(scaled_rows(dummies.T * 1.0, root), axis=0)
        return factorise(scaled_rows(rest, root), sizes).q
