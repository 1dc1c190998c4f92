"""A fit of any family, seen as its last weighted least-squares step."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.numerics.absorb import Groups
from fitreport.numerics.arrays import Floats, Ints, Mask, row_squares, scaled_rows
from fitreport.numerics.basis import Basis, factorise

_UNIT_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Fit:
    basis: Basis  # of the weighted matrix
    beta: Floats
    linear: Floats  # the linear predictor
    residuals: Floats  # Pearson's
    root_weights: Floats | None = None
    dispersion: tuple[float, float] = (0.0, math.inf)  # the least and the most that it can be
    groups: Groups | None = None
    exact: bool = False  # the residuals were rounding noise, and are set to zero
    diverging: Mask | None = None  # the coefficients that separation sends to infinity
    copies: Floats | None = None  # how many identical cases each row is
    stands_for: Floats | None = None  # the part of a row's weight that does not make it precise
    # With an estimated baseline: each row's pull on the coordinates, and their root variance.
    profiled: tuple[Floats, Floats] | None = None

    @property
    def n(self) -> int:
        return len(self.residuals)

    @cached_property
    def cases(self) -> int:
        return self.n if self.copies is None else round(self.copies.sum())

    @cached_property
    def rank(self) -> int:
        """Shrunk coefficients count as fractions."""
        spared = 0 if self.basis.penalty is None else int((self.basis.penalty**2).sum())
        return self.basis.rank - spared + (self.groups.rank if self.groups else 0)

    @property
    def df(self) -> int:
        return self.cases - self.rank

    @property
    def has_scatter(self) -> bool:
        """Whether the size of the errors is free. With two outcomes, the mean fixes it."""
        return self.dispersion[1] > 1

    @property
    def test_df(self) -> float:
        return self.df if self.has_scatter else math.inf

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.root_weights is None else self.root_weights**2

    @property
    def weight_per_case(self) -> float:
        return (
            1.0
            if self.root_weights is None
            else float(self.root_weights @ self.root_weights) / self.cases
        )

    @cached_property
    def ss_residual(self) -> float:
        return float(self.residuals @ self.residuals)

    def variance(self, ss_residual: float, df: float) -> float:
        """The dispersion that such a sum of squares shows."""
        return min(max(ss_residual / max(df, 1), self.dispersion[0]), self.dispersion[1])

    @property
    def sigma(self) -> float:
        return math.sqrt(self.variance(self.ss_residual, self.df))

    @cached_property
    def leverage(self) -> Floats:
        """Of one case, the groups' part included."""
        whole = self.basis.leverage
        if self.groups is not None:
            whole = whole + self.groups.leverage(self.weights)
        return whole if self.copies is None else whole / self.copies

    @cached_property
    def slack(self) -> Floats:
        """One less the leverage; infinite where that is zero, so that dividing by it gives 0."""
        return np.where(self.leverage > _UNIT_LEVERAGE, np.inf, 1 - self.leverage)

    @cached_property
    def levelled(self) -> Floats:
        """Residuals on one scale, which neither leverage nor a survey weight shrinks or swells."""
        return self.residuals / np.sqrt(scaled_rows(self.slack, self.stands_for))

    @property
    def cooks_distance(self) -> Floats:
        own = self.basis.leverage if self.copies is None else self.basis.leverage / self.copies**2
        return (
            (self.residuals / self.slack) ** 2 * own / ((self.sigma or 1.0) ** 2 * self.basis.rank)
        )

    def scores(self, factors: Floats | None = None) -> Floats:
        """Each row's pull on the coordinates, times its factor."""
        if self.profiled is not None:
            return scaled_rows(self.profiled[0], factors)
        return scaled_rows(self.basis.q, scaled_rows(self.residuals, factors))

    def unweighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values / self.root_weights

    def weighted(self, columns: Floats) -> Floats:
        """Further columns as the fit would see them."""
        if self.groups is not None:
            columns = self.groups.centred(columns, self.weights)
        return scaled_rows(columns, self.root_weights)

    def new_directions(self, columns: Floats) -> Basis:
        """A basis for what further columns have that the fit's own do not."""
        sizes = np.sqrt(row_squares(scaled_rows(columns, self.root_weights).T))
        return factorise(self.basis.remainder(self.weighted(columns)), sizes)

    def extended(self, columns: Floats) -> "Fit":
        """Its residuals one step after adding the columns. The coefficients are not updated."""
        added = self.new_directions(columns)
        residuals = added.remainder(self.residuals)
        q = np.vstack([self.basis.q.T, added.q.T]).T
        # Rounded data leave a faint pattern of their own once a curve has taken everything else.
        exact = not self.dispersion[0] and residuals @ residuals < 1e-5 * self.ss_residual
        penalty = self.basis.penalty
        penalty = None if penalty is None else np.pad(penalty, ((0, 0), (0, added.rank)))
        return replace(
            self,
            basis=Basis(q, np.empty((0, q.shape[1])), self.basis.aliased, penalty),
            linear=self.linear + self.unweighted(self.residuals - residuals),
            residuals=residuals,
            exact=bool(exact),
            profiled=None,
        )

    def held_out_shift(self, residuals: Floats, folds: tuple[Ints, int] | None) -> Floats:
        """How far each linear predictor falls when its row, or its fold, is left out of the fit.

        This is exact for least squares, and otherwise one Newton step.
        """
        if folds is None:
            return self.unweighted(residuals * self.leverage / self.slack)
        shift = np.empty_like(residuals)
        for fold in range(folds[1]):
            rows = np.flatnonzero(folds[0] == fold)
            q = self.basis.q.T[:, rows]
            # A direction that only this fold informs, such as a level of its own, stays as fitted.
            sizes, directions = np.linalg.eigh(np.eye(len(q)) - q @ q.T)
            inverse = np.where(sizes > 1e-9, 1 / np.maximum(sizes, 1e-9), 0)
            shift[rows] = (directions @ (inverse * (q @ residuals[rows] @ directions))) @ q
        return self.unweighted(shift)


def least_squares(
    basis: Basis, y: Floats, intercept: bool = True, groups: Groups | None = None
) -> Fit:
    """With `intercept`, the first column must be the constant; y is then centred for accuracy."""
    centre = float(y.mean()) if intercept else 0.0
    centred = y - centre
    swept = centred if groups is None else groups.centred(centred, None)
    coordinates = swept @ basis.q
    residuals = swept - basis.q @ coordinates
    beta = basis.solve @ coordinates
    beta[:1] += centre
    noise = (1e-12 if groups is None else 3e-10) * math.sqrt(centred @ centred)
    noise += 5e-16 * abs(centre) * math.sqrt(len(y))
    exact = math.sqrt(residuals @ residuals) <= noise
    if exact:
        residuals[:] = 0
    return Fit(
        basis, beta, np.subtract(y, residuals, out=centred), residuals, groups=groups, exact=exact
    )
