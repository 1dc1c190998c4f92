"""How much the rows that share a value of some column have in common."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable, as_units
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import (
    Floats,
    Ints,
    dense_codes,
    few_distinct,
    ranks,
    scaled_rows,
    sums_by,
)
from fitreport.numerics.basis import factorise
from fitreport.numerics.distributions import f_tail
from fitreport.numerics.fit import Fit, least_squares
from fitreport.numerics.moments import Moments

FEWEST_GROUPS = 6
SLIGHT = 1e-7  # a share of variation that is only rounding
_LEAST_FILLED = 0.8
_MOST_ALONE = 1 / 3  # of the rows
_HEAVY_TAILS = 4.5  # kurtosis
_MOST_BENT = 6  # predictors


@dataclass(frozen=True)
class Shared:
    """An analysis of variance."""

    p: float
    correlation: float  # between two rows of a group
    evidence: float  # twice the log of the likelihood ratio


@dataclass(frozen=True, eq=False)
class Split:
    """A column taken as groups."""

    column: Variable
    codes: Ints

    @classmethod
    def of(cls, column: Variable, lines: Ints) -> "Split | None":
        """None unless it is text or whole numbers, and most rows share their value."""
        if not (column.categorical or roles.is_whole(column)):
            return None
        if np.count_nonzero(column.present) + len(column.stray) < _LEAST_FILLED * len(lines):
            return None
        split = cls(column, dense_codes(as_units(column, lines).values))
        alone = np.count_nonzero(split.sizes == 1)
        return split if split.count > 1 and alone <= _MOST_ALONE * len(lines) else None

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def typical_size(self) -> float:
        """Of the group that a random row is in."""
        return float(self.sizes @ self.sizes) / len(self.codes)

    def fixes(self, column: Variable) -> bool:
        """Whether the column never varies within a group."""
        return is_nested(self.codes, column.values)

    def crosses(self, other: "Split") -> bool:
        """Whether each group meets each of the other's at most once, and most of them do meet."""
        cells = self.count * other.count
        if not len(self.codes) <= cells <= 2 * len(self.codes):
            return False
        return bool(np.bincount(self.codes * other.count + other.codes).max() == 1)

    def means(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, values) / self.sizes)

    def share_within(self, column: Variable) -> float:
        """Of the column's variation; for a category, of its commonest levels'."""
        parts = (
            [1.0 * (column.values == code) for code in np.argsort(-np.bincount(column.values))[:8]]
            if column.categorical
            else [column.values - column.values.mean()]
        )
        left = sum(float(np.var(part - self.means(part)[self.codes])) for part in parts)
        return left / (sum(float(np.var(part)) for part in parts) or 1)

    def shared_in(self, values: Floats) -> Shared:
        return self.shared(least_squares(factorise(np.ones((len(values), 1))), values, True))

    def shared(self, fit: Fit) -> Shared:
        """Among the fit's residuals, taken as ranks where a few would rule the test."""
        residuals = fit.residuals
        if Moments.of(residuals).kurtosis > _HEAVY_TAILS:
            residuals = fit.basis.remainder(ranks(residuals))
        total, root = float(residuals @ residuals), fit.root_weights
        # As if each group had its own level, so that a slope cannot pass off their differences.
        mass = np.bincount(self.codes, fit.weights)
        sums = sums_by(self.codes, scaled_rows(fit.basis.q, root), self.count)
        means = np.bincount(self.codes, scaled_rows(residuals, root)) / mass
        left, directions = np.linalg.eigh(np.eye(sums.shape[1]) - sums.T @ (sums / mass[:, None]))
        varying = left > SLIGHT
        refit = (means @ sums @ directions[:, varying]) ** 2 @ (1 / left[varying])
        between = float(means**2 @ mass + refit)
        within = max(total - between, 1e-12 * total)
        df = self.count - int(np.count_nonzero(~varying))
        rest = fit.n - fit.rank - df
        if df < 1 or rest < 2 or fit.exact or not total:
            return Shared(math.nan, 0.0, 0.0)
        f = max(between / df / (within / rest), 1e-12)
        size = (fit.n - self.typical_size) / (self.count - 1)
        evidence = (df + rest) * math.log((df * f + rest) / (df + rest)) - df * math.log(f)
        return Shared(f_tail(f, df, rest), (f - 1) / (f - 1 + size), evidence)


def splits(data: Dataset) -> list[Split]:
    """Of the columns that the model does not use."""
    found = (Split.of(column, data.lines) for column in data.spare if column.kind != "date")
    return [split for split in found if split is not None and split.count > 2]


def smooth_terms(column: Variable) -> Floats:
    """Enough to follow an amount, which acts smoothly where a code does not."""
    places = dense_codes(np.nan_to_num(column.values))
    rank = 2 * places / places.max() - 1
    size = np.nan_to_num(column.values - np.nanmean(column.values)) / np.nanstd(column.values)
    degree = min(max(int(places.max()) // 4, 2), 5)
    return np.array([size, *(rank**power for power in range(1, degree + 1))]).T


def unbent(data: Dataset, fit: Fit) -> Fit:
    """Without the predictors' curves, which would pass for differences between groups."""
    numeric = [
        x for x in data.predictors if not x.categorical and few_distinct(x.values, 2) is None
    ]
    scaled = [(x.values - x.values.mean()) / x.values.std() for x in numeric[:_MOST_BENT]]
    return (
        fit.extended(np.array([z**power for z in scaled for power in (2, 3)]).T) if scaled else fit
    )
