"""Trying models against each other on rows that they did not see."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.model import terms
from fitreport.model.errors import Folds
from fitreport.model.fitted import Fitted, fit
from fitreport.model.terms import Term
from fitreport.numerics.arrays import Floats, Ints, mean_of, scaled_rows, sums_by

FOLDS = 10
_MOST_ROWS = 50_000
_MOST_CELLS = 3_000_000
_ROWS_PER_GROUP = 50
_GAP = 0.05  # of the range: a stretch this wide without rows is watched for swings
_SWING = 0.05  # of the curve's rise over the rows


def trial_model(fitted: Fitted, dropped: Ints) -> Fitted:
    """The model on the rows that trials use: not the odd ones, and of a large table a sample.

    The sample is even over the sorted residuals, so it does not depend on the order of the rows.
    """
    fitted = fitted.with_fixed_baseline()
    count, width = fitted.fit.n - len(dropped), fitted.fit.basis.rank
    most = min(max(_MOST_CELLS // width, 10 * width), _MOST_ROWS)
    if count <= 1.25 * most:  # a sample that leaves out less would not repay its fit
        return (fitted.without(dropped) if len(dropped) else None) or fitted
    rows = np.delete(np.arange(fitted.fit.n), dropped)
    groups = fitted.fit.groups.factors[0] if fitted.fit.groups else np.zeros(1, np.intp)
    if _ROWS_PER_GROUP * groups.max() > most:  # small groups must stay whole
        rows = rows[groups[rows] % math.ceil(count / most) == 0]
    else:
        ranked = rows[np.argsort(fitted.fit.residuals[rows])]
        rows = np.sort(ranked[((np.arange(most) + 0.5) * count / most).astype(np.intp)])
    frame = fitted.frame.take(rows)
    return fit(replace(fitted.recipe, design=fitted.design.rescaled(frame.columns)), frame)


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Squared errors in the response's own units, summed by row or by fold."""

    sums: Floats
    weight: float

    @classmethod
    def of(cls, fitted: Fitted, held_out: Floats, folds: Folds | None) -> "HeldOutErrors":
        misses = scaled_rows(fitted.y - held_out, fitted.size)
        weights = (
            fitted.prior
            if fitted.prior is None or fitted.size is None
            else fitted.prior / fitted.size
        )
        with np.errstate(over="ignore"):
            squares = scaled_rows(misses * misses, weights)
        sums = squares if folds is None else sums_by(folds[0], squares, folds[1])
        return cls(sums, fitted.fit.n if weights is None else float(weights.sum()))

    @property
    def rmse(self) -> float:
        return math.sqrt(self.sums.sum() / self.weight)

    def shortfall(self, best: "HeldOutErrors") -> tuple[float, float]:
        """How much worse this is than another: as a share, and in standard errors."""
        gaps = (self.sums - best.sums) / (max(self.sums.max(), best.sums.max()) or 1)
        noise = float(gaps.std(ddof=1)) * math.sqrt(len(gaps))
        return self.rmse / (best.rmse or 1e-300) - 1, float(gaps.sum()) / (noise or 1e-300)


def swings(fitted: Fitted, term: Term) -> bool:
    """Whether the term, where it has no rows, leaves the heights that it has on either side."""
    (column,), beta = terms.inputs(term), fitted.fit.beta[fitted.design.spans[term]]
    seen = np.unique(fitted.frame[column])
    gaps = np.flatnonzero(np.diff(seen) > _GAP * np.ptp(seen))
    if not len(gaps):
        return False
    x = np.linspace(seen[gaps], seen[gaps + 1], 11)
    heights = (terms.block(term, {column: x.ravel()}) @ beta).reshape(x.shape)
    ends = heights[[0, -1]]
    beyond = np.maximum(
        heights.max(axis=0) - ends.max(axis=0), ends.min(axis=0) - heights.min(axis=0)
    )
    return bool(beyond.max() > _SWING * np.ptp(terms.block(term, {column: seen}) @ beta))


def unevenness(fitted: Fitted, held_out: Floats) -> float:
    """Minus twice a log-likelihood that rewards a family for knowing where the scatter is wide."""
    variance = fitted.family.variance(held_out)
    misses = np.abs(fitted.y - held_out) / np.sqrt(variance)
    mean = mean_of(np.log(variance), fitted.prior) + 2 * math.log(
        mean_of(misses, fitted.prior) + 1e-300
    )
    return float(fitted.fit.n * mean)
