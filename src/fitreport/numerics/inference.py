"""Standard errors, intervals and tests for any combination of a fit's coefficients."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.numerics.arrays import Floats, ratio, row_squares
from fitreport.numerics.distributions import f_tail, t_critical, t_two_sided
from fitreport.numerics.least_squares import Fit, factorise
from fitreport.numerics.serial import Order, independent_pieces


def verdict_level(confidence: float) -> float:
    """The p below which a result is called clear. Narrow intervals do not loosen it."""
    return min(1 - confidence, 0.05)


@dataclass(frozen=True)
class Estimate:
    """NaN stands for what the data cannot say."""

    value: float
    se: float
    low: float
    high: float
    p: float

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, self.se * abs(factor), low, high, self.p)

    def clear(self, confidence: float) -> bool:
        return self.p < verdict_level(confidence)


@dataclass(frozen=True, eq=False)
class Estimates:
    value: Floats
    se: Floats
    low: Floats
    high: Floats
    p: Floats

    @classmethod
    def of(cls, value: Floats, se: Floats, df: float, confidence: float) -> "Estimates":
        margin = t_critical(confidence, df) * se
        return cls(value, se, value - margin, value + margin, t_two_sided(ratio(value, se), df))

    def __getitem__(self, index: int) -> Estimate:
        parts = (self.value, self.se, self.low, self.high, self.p)
        return Estimate(*(float(part[index]) for part in parts))


@dataclass(frozen=True)
class Dependence:
    """Serial correlation that the errors must allow for."""

    order: Order
    r: float


@dataclass(frozen=True, eq=False)
class Inference:
    """Coefficients with their covariance, held as square roots to keep every digit."""

    kind: Literal["classical", "HC3", "HAC"]
    beta: Floats
    roots: tuple[Floats, ...]  # the largest variance among them counts: HAC never undercuts HC3
    df: float
    solve: Floats  # from the orthonormal basis to the coefficients
    pinned: Floats  # the basis' rows with leverage 1, whose errors cannot be seen

    def estimate(self, combinations: Floats, confidence: float) -> Estimates:
        """One estimate for each row of weights on the coefficients."""
        variance = np.max([row_squares(combinations @ root) for root in self.roots], axis=0)
        if self.pinned.size:
            weights = combinations @ self.solve
            resting = row_squares(weights @ self.pinned.T) > 1e-12 * row_squares(weights)
            variance[resting] = np.nan
        return Estimates.of(combinations @ self.beta, np.sqrt(variance), self.df, confidence)

    def inflation(self, combinations: Floats) -> float:
        """How many times serial correlation multiplies the variance of these combinations."""
        variances = [row_squares(combinations @ root) for root in self.roots]
        return max(1.0, float(np.nan_to_num(ratio(variances[-1], variances[0])).mean()))

    def joint_p(self, combinations: Floats) -> float:
        """The Wald test that all the combinations are zero."""
        spread = combinations @ self.roots[0]
        statistic, rank = wald(combinations @ self.beta, spread @ spread.T)
        return f_tail(statistic / self.inflation(combinations), rank, self.df)


def wald(values: Floats, covariance: Floats) -> tuple[float, int]:
    """The F statistic that the values are all zero, and its degrees of freedom."""
    sizes, directions = np.linalg.eigh(covariance)
    kept = sizes > max(1e-14 * sizes.max(), 0)
    if not kept.any():
        return math.nan, 1
    return float(np.mean((values @ directions[:, kept]) ** 2 / sizes[kept])), int(kept.sum())


def classical(fit: Fit) -> Inference:
    root = fit.basis.solve * fit.sigma
    return Inference("classical", fit.beta, (root,), fit.test_df, fit.basis.solve, fit.basis.q[:0])


def robust(fit: Fit, dependence: Dependence | None = None) -> Inference:
    """HC3, or HAC on HC3's residuals when the rows depend on one another."""
    basis = fit.basis
    scores = (basis.q.T * (fit.residuals / basis.slack)).T
    roots = [basis.solve @ _root(scores)]
    if fit.diverging is not None:
        # Separated rows have almost no residual, which a sandwich would take for certainty.
        roots = [basis.solve]
    pinned = basis.q[np.isinf(basis.slack) & (not fit.exact)]
    if dependence is None:
        return Inference("HC3", fit.beta, tuple(roots), fit.test_df, basis.solve, pinned)
    order = dependence.order
    if order.series is not None and order.periods == 1:
        # A batch acts as one row, so its leverage is that of all its rows together.
        leverage = np.minimum(np.bincount(order.series, basis.leverage), 0.7)
        scores = (basis.q.T * (fit.residuals / (1 - leverage)[order.series])).T
    pieces, df = independent_pieces(scores, order, dependence.r)
    return Inference(
        "HAC", fit.beta, (*roots, basis.solve @ _root(pieces)), df, basis.solve, pinned
    )


def _root(scores: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(scores.T @ scores)
    root: Floats = directions * np.sqrt(np.maximum(sizes, 0))
    return root


@dataclass(frozen=True)
class Addition:
    """What further columns would add to a fit."""

    p: float  # the larger of the classical and the robust p
    p_classical: float
    share: float  # of the residual sum of squares, beyond what chance would give


def addition(fit: Fit, columns: Floats, dependence: Dependence | None = None) -> Addition:
    """Test the columns without fitting afresh. For a logistic fit this is the score test."""
    columns = fit.weighted(columns)
    added = factorise(fit.basis.remainder(columns), np.sqrt(row_squares(columns.T)))
    df = fit.df - added.rank
    if added.rank == 0 or df < 2 or fit.exact:
        return Addition(math.nan, math.nan, 0.0)
    gain = fit.residuals @ added.q
    explained = float(gain @ gain)
    rest = fit.residuals - added.q @ gain
    variance = 1.0 if fit.logistic else max(float(rest @ rest), 1e-24 * fit.ss_residual) / df
    test_df = math.inf if fit.logistic else df
    p_classical = f_tail(explained / added.rank / variance, added.rank, test_df)

    rest /= np.maximum(1 - fit.basis.leverage - added.leverage, 1e-6)
    scores = (added.q.T * rest).T
    meat = scores.T @ scores
    statistic, rank = wald(gain, meat)
    if dependence is not None:
        pieces, pieces_df = independent_pieces(scores, dependence.order, dependence.r)
        statistic /= max(1.0, float(ratio(float((pieces**2).sum()), float(np.trace(meat)))))
        test_df = min(test_df, pieces_df * rank)
    p = float(np.fmax(p_classical, f_tail(statistic, rank, test_df)))
    total = fit.n if fit.logistic else fit.ss_residual
    return Addition(p, p_classical, (explained - added.rank * variance) / total)
