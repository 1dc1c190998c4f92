"""How far to shrink each part of a model, chosen by the marginal likelihood of the rows.

A part is a set of coefficients with fixed relative prior variances and one strength. Strengths are
set one at a time to their best value given the others, as in Tipping and Faul's sparse Bayesian
learning. It all runs on cross-products, so its cost does not grow with the rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.basis import inverse_cholesky

# Strengths to try, as multiples of that at which the best-measured direction is shrunk by half.
_GRID = np.exp(np.arange(-4, 17, 0.2))
_ONE = np.ones((1, 1))


@dataclass(frozen=True, eq=False)
class Component:
    places: Ints
    shape: Floats
    price: float = 0.0  # the log-likelihood that it must gain to be used at all


@dataclass(frozen=True, eq=False)
class Sums:
    """Of centred, weighted columns and response."""

    gram: Floats
    moments: Floats
    total: float
    df: float
    dispersion: tuple[float, float]  # the least and the most that it can be

    def variance(self, total: float) -> float:
        return min(max(total / self.df, self.dispersion[0], 1e-300), self.dispersion[1])

    def only(self, places: Ints) -> "Sums":
        return replace(self, gram=self.gram[np.ix_(places, places)], moments=self.moments[places])

    def placed(self, places: Ints, width: int) -> "Sums":
        """Among columns of zeros."""
        gram, moments = np.zeros((width, width)), np.zeros(width)
        gram[np.ix_(places, places)], moments[places] = self.gram, self.moments
        return replace(self, gram=gram, moments=moments)


def variances_of(parts: Sequence[Component], strengths: Floats, width: int) -> Floats:
    variances = np.zeros(width)
    for index in np.flatnonzero(strengths).tolist():
        variances[parts[index].places] += strengths[index] * parts[index].shape
    return variances


class Posterior:
    """The ridge fit under these prior variances, which are in units of the dispersion."""

    def __init__(self, sums: Sums, variances: Floats) -> None:
        self.sums, self.variances, self.used = sums, variances, np.flatnonzero(variances)
        scale = np.sqrt(variances[self.used])
        inner = sums.gram[np.ix_(self.used, self.used)] * np.outer(scale, scale)
        inner[np.diag_indices_from(inner)] += 1
        # The product of this with its transpose is the covariance of the coefficients in use.
        self.root = inverse_cholesky(inner) * scale[:, None]
        self.coordinates = sums.moments[self.used] @ self.root

    @cached_property
    def beta(self) -> Floats:
        beta = np.zeros(len(self.variances))
        beta[self.used] = self.root @ self.coordinates
        return beta

    @property
    def total(self) -> float:
        """The penalised sum of squares that is left."""
        left = self.sums.total - float(self.coordinates @ self.coordinates)
        return max(left, 1e-12 * self.sums.total)

    @cached_property
    def freedom(self) -> Floats:
        """The degrees of freedom that each coefficient takes, from 0 to 1."""
        freedom = np.zeros(len(self.variances))
        freedom[self.used] = 1 - (self.root**2).sum(axis=1) / self.variances[self.used]
        return freedom


def _log_gains(
    sums: Sums, total: float, sizes: Floats, scores: Floats, strengths: Floats
) -> Floats:
    """At each strength, for a part with these eigenvalues and scores, given `total` without it."""
    spread = 1 + np.multiply.outer(strengths, sizes)
    left = np.maximum(total - strengths * ((scores * scores) / spread).sum(axis=1), 1e-12 * total)
    variance = np.clip(left / sums.df, *sums.dispersion)
    before = sums.variance(total)
    change = total / before - left / variance + sums.df * np.log(before / variance)
    return np.asarray((change - np.log(spread).sum(axis=1)) / 2)


def sweep(sums: Sums, parts: Sequence[Component], strengths: Floats, first: int) -> Floats:
    """Better strengths from the `first` on: each at its best, or zero if it cannot pay."""
    strengths = np.array(strengths)
    start = Posterior(sums, variances_of(parts, strengths, len(sums.moments)))
    # What the model leaves of the cross-products is the Gram matrix less these, times their signs.
    room, filled = len(start.used) + sum(len(p.places) for p in parts[first:]), len(start.used)
    taken, signs = np.empty((room, len(sums.moments))), np.ones(room)
    taken[:filled] = start.root.T @ sums.gram[start.used]
    moments, total = sums.moments - start.coordinates @ taken[:filled], start.total
    for index, part in enumerate(parts[first:], first):
        places, scale, old = part.places, np.sqrt(part.shape), strengths[index]
        own = taken[:filled, places]
        signed = own.T * signs[:filled]
        inner = (sums.gram[places][:, places] - signed @ own) * scale * scale[:, None]
        seen, directions = (inner[0], _ONE) if len(places) == 1 else np.linalg.eigh(inner)
        seen, directions = np.maximum(seen, 0), directions * scale[:, None]
        pull, free = moments[places] @ directions, np.maximum(1 - old * seen, 1e-9)
        sizes, scores = seen / free, pull / free
        new = 0.0
        if sizes[-1] > 1e-9 * (whole := float(sums.gram[places, places] @ part.shape)) > 0:
            tried = np.minimum(_GRID / sizes[-1], _GRID[-1] / whole)
            found = _log_gains(sums, total + old * float(pull @ scores), sizes, scores, tried)
            best = int(found.argmax())
            new = float(tried[best]) if found[best] > part.price else 0.0
        if new == old or (old and new and abs(math.log(new / old)) < 0.25):
            continue
        factors = (new - old) * (1 + old * sizes) / (1 + new * sizes)
        rows = directions.T @ (sums.gram[places] - signed @ taken[:filled])
        moments = moments - (factors * pull) @ rows
        total = max(total - float(factors @ pull**2), 1e-12 * sums.total)
        taken[filled : filled + len(places)] = rows
        signs[filled : filled + len(places)] = factors
        filled, strengths[index] = filled + len(places), new
    return strengths
