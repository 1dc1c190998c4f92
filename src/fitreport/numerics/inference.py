"""Standard errors, intervals and tests for any combination of a fit's coefficients."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fitreport.numerics.arrays import Floats, ratio, row_squares, scaled_rows
from fitreport.numerics.distributions import (
    f_tail,
    normal_quantiles,
    t_critical,
    t_criticals,
    t_two_sided,
)
from fitreport.numerics.fit import Fit
from fitreport.numerics.sandwich import Variance

# From scores by row to nearly independent sums of them, and the degrees of freedom of those.
Pieces = Callable[[Floats], tuple[Floats, float]]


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

    def exp(self) -> "Estimate":
        value, low, high = (math.exp(min(v, 700)) for v in (self.value, self.low, self.high))
        return Estimate(value, value * self.se, low, high, self.p)

    def log(self) -> "Estimate":
        value, low, high = map(math.log, (self.value, self.low, self.high))
        return Estimate(value, self.se / self.value, low, high, self.p)

    def clear(self, confidence: float) -> bool:
        return self.p < verdict_level(confidence)

    def tested(self, p: float, confidence: float) -> "Estimate":
        """With a better test's p. An interval that contradicts it has its end near zero moved."""
        if (p < 1 - confidence) == (self.low * self.high > 0):
            return replace(self, p=p)
        z = max(-float(normal_quantiles(np.array(p / 2))), 0.1)
        near = self.value * (1 - t_critical(confidence, math.inf) / z)
        return replace(self, p=p, low=near) if self.value > 0 else replace(self, p=p, high=near)


UNKNOWN = Estimate(*[math.nan] * 5)


@dataclass(frozen=True, eq=False)
class Estimates:
    value: Floats
    se: Floats
    low: Floats
    high: Floats
    p: Floats

    @classmethod
    def of(cls, value: Floats, se: Floats, df: Floats | float, confidence: float) -> "Estimates":
        margin = t_criticals(confidence, df) * se
        return cls(value, se, value - margin, value + margin, t_two_sided(ratio(value, se), df))

    def __getitem__(self, index: int) -> Estimate:
        parts = (self.value, self.se, self.low, self.high, self.p)
        return Estimate(*(float(part[index]) for part in parts))


@dataclass(frozen=True, eq=False)
class Inference:
    """Coefficients with their covariance. It holds no rows."""

    kind: str  # "classical", "HC3", "HAC" or "CR2"
    beta: Floats
    solve: Floats  # from the coordinates of the orthonormal basis to the coefficients
    variances: tuple[Variance, ...]  # for each estimate the largest counts
    pinned: Floats  # directions that rest on a single row or cluster, whose error cannot be seen

    def at_least(self, floor: Variance) -> "Inference":
        return replace(self, variances=(*self.variances, replace(floor, df=self.df)))

    @property
    def df(self) -> float:
        return min(variance.df for variance in self.variances)

    def estimate(
        self, gradients: Floats, confidence: float, values: Floats | None = None
    ) -> Estimates:
        """One for each row of weights on the coefficients; with `values`, by the delta method."""
        coordinates = self._coordinates(gradients)
        sizes = np.array([variance.of(coordinates) for variance in self.variances])
        dfs = np.array([variance.df_of(coordinates) for variance in self.variances])
        largest = sizes.argmax(axis=0), np.arange(len(gradients))
        se = np.where(self.rests_on_one(gradients), np.nan, np.sqrt(sizes[largest]))
        return Estimates.of(
            gradients @ self.beta if values is None else values, se, dfs[largest], confidence
        )

    def rests_on_one(self, gradients: Floats) -> np.ndarray:
        coordinates = self._coordinates(gradients)
        return row_squares(coordinates @ self.pinned.T) > 1e-12 * row_squares(coordinates)

    def _coordinates(self, gradients: Floats) -> Floats:
        used = gradients.any(axis=0)  # in a wide model, seldom more than a few
        return gradients[:, used] @ self.solve[used]

    def joint_p(self, combinations: Floats) -> float:
        """The Wald test that all the combinations are zero."""
        left, sizes, coordinates = np.linalg.svd(combinations @ self.solve, full_matrices=False)
        kept = sizes > 1e-10 * sizes.max(initial=0)
        values, coordinates = (
            (combinations @ self.beta @ left)[kept] / sizes[kept],
            coordinates[kept],
        )
        if not kept.any():
            return math.nan
        variance = max(self.variances, key=lambda one: float(one.of(coordinates).sum()))
        df = variance.df_of(coordinates)
        if np.isfinite(df).all() and (df := len(df) / (1 / df).sum()) < 2 * len(values) - 1:
            # Too few independent pieces to estimate a whole covariance, so only its size is used.
            size = float(variance.of(coordinates).sum())
            return f_tail(
                float(ratio(float(values @ values), size)), max(len(values) / 2, 1), float(df)
            )
        spread = coordinates @ variance.root
        statistic, rank = wald(values, spread @ spread.T)
        if self.kind in ("classical", "HC3"):
            return f_tail(statistic, rank, variance.df)
        left_over = float(np.min(df)) - rank + 1  # Hotelling's
        return f_tail(statistic * left_over / (left_over + rank - 1), rank, left_over)


def wald(values: Floats, covariance: Floats) -> tuple[float, int]:
    """The F statistic that the values are all zero, and its degrees of freedom."""
    sizes, directions = np.linalg.eigh(covariance)
    kept = sizes > max(1e-14 * sizes.max(), 0)
    if not kept.any():
        return math.nan, 1
    return float(np.mean((values @ directions[:, kept]) ** 2 / sizes[kept])), int(kept.sum())


@dataclass(frozen=True)
class Addition:
    """What further columns would add to a fit."""

    p: float  # the larger of the classical and the robust p
    p_classical: float
    share: float  # of the residual sum of squares, beyond what chance would give


def addition(fit: Fit, columns: Floats, pieces: Pieces | None = None) -> Addition:
    """Test the columns without fitting afresh. Outside least squares this is the score test."""
    added = fit.new_directions(columns)
    df = fit.df - added.rank
    if added.rank == 0 or df < 2 or fit.exact:
        return Addition(math.nan, math.nan, 0.0)
    gain = fit.residuals @ added.q
    explained = float(gain @ gain)
    rest = fit.residuals - added.q @ gain
    variance = fit.variance(max(float(rest @ rest), 1e-24 * fit.ss_residual), df)
    test_df = df if fit.has_scatter else math.inf
    p_classical = f_tail(explained / added.rank / variance, added.rank, test_df)

    copies = 1.0 if fit.copies is None else fit.copies
    rest /= np.maximum(1 - fit.leverage - added.leverage / copies, 1e-6)
    scores = scaled_rows(added.q, rest if fit.copies is None else rest / np.sqrt(copies))
    meat = scores.T @ scores
    statistic, rank = wald(gain, meat)
    if pieces is not None:
        sums, sums_df = pieces(scores if fit.copies is None else scaled_rows(added.q, rest))
        statistic /= max(1.0, float(ratio(float((sums**2).sum()), float(np.trace(meat)))))
        test_df = min(test_df, sums_df * rank)
    p = float(np.fmax(p_classical, f_tail(statistic, rank, test_df)))
    total = max(fit.ss_residual, fit.cases * fit.dispersion[0]) if fit.has_scatter else fit.cases
    return Addition(p, p_classical, (explained - added.rank * variance) / total)
