"""A fitted model without its rows, and what it says of new ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.model import terms
from fitreport.model.design import Design
from fitreport.model.families import Family
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns
from fitreport.model.ranges import RowRange, row_range
from fitreport.model.scatter import Scatter
from fitreport.numerics.arrays import Floats, row_squares
from fitreport.numerics.distributions import t_criticals
from fitreport.numerics.inference import Estimates

_ROWS_FOR_DF = 9
_MOST_AVERAGED = 30  # levels
_WIDE = 50  # coefficients


@dataclass(frozen=True, eq=False)
class Covariance:
    """One estimate of the coefficients' covariance: this root times its transpose."""

    root: Floats
    df: float


def _compact(root: Floats) -> Floats:
    """A wide model's is made triangular and rounded, which is a quarter of the size to save."""
    if len(root) <= _WIDE or not 1e-25 < np.abs(root).max() < 1e30:
        return root
    return np.asarray(np.linalg.qr(root.T)[1].T, np.float32)


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    family: Family
    size: str | None
    confidence: float
    beta: Floats
    spreads: tuple[Covariance, ...]  # for each prediction the largest counts
    usual: Floats | None  # the root of the classical covariance, if the range for a row uses it
    pinned: Floats  # combinations of the coefficients that rest on a single row or cluster
    shares: dict[str, Floats]  # of the rows, for each level of each category
    rows: RowRange | None

    @classmethod
    def of(cls, fitted: Fitted, confidence: float, scatter: Scatter | None = None) -> "Model":
        return cls.with_range(fitted, confidence, row_range(fitted, confidence, scatter))

    @classmethod
    def with_range(cls, fitted: Fitted, confidence: float, rows: RowRange | None) -> "Model":
        design, inference, frame = fitted.design, fitted.inference, fitted.frame
        solve, dfs = inference.solve, [variance.df for variance in inference.variances]
        if any(variance.uneven for variance in inference.variances):
            # With clusters each prediction has its own degrees of freedom. A usual one's serve all.
            ranks = ((np.arange(_ROWS_FOR_DF) + 0.5) * frame.n / _ROWS_FOR_DF).astype(np.intp)
            some = frame.take(np.argpartition(fitted.fit.linear, ranks)[ranks])
            coordinates = design.matrix(some.columns) @ solve
            dfs = [float(np.quantile(v.df_of(coordinates), 0.25)) for v in inference.variances]
        spreads = (
            Covariance(_compact(solve @ v.root), df)
            for v, df in zip(inference.variances, dfs, strict=True)
        )
        shares = {
            name: np.bincount(frame[name], minlength=len(term.levels)) / frame.n
            for name, term in design.own.items()
            if isinstance(term, terms.Factor)
        }
        usual = _compact(solve * fitted.fit.sigma) if rows is not None and rows.textbook else None
        pinned = solve @ inference.pinned.T
        return cls(
            design,
            fitted.family,
            fitted.recipe.size,
            confidence,
            inference.beta,
            tuple(spreads),
            usual,
            pinned,
            shares,
            rows,
        )

    def average_of(self, name: str) -> Floats:
        """The weight of each of a category's levels in one that it never saw."""
        shares = self.shares[name].copy()
        shares[np.argsort(-shares, kind="stable")[_MOST_AVERAGED:]] = 0
        return np.asarray(shares / shares.sum())

    def matrix(self, columns: Columns) -> Floats:
        """A level that it never saw, coded -1, is taken as the average of those that it did."""
        unseen = {name: mask for name in self.shares if (mask := columns[name] < 0).any()}
        known = {
            name: np.where(unseen[name], self.shares[name].argmax(), columns[name])
            for name in unseen
        }
        columns = {**columns, **known}
        matrix = self.design.matrix(columns)
        for name, mask in unseen.items():
            rows, shares = np.flatnonzero(np.broadcast_to(mask, len(matrix))), self.average_of(name)
            own = {key: columns[key][rows % len(columns[key])] for key in self.design.own}
            levels = np.flatnonzero(shares)
            for term in self.design.involving(name):
                blocks = (
                    shares[c] * terms.block(term, own | {name: np.array([c])}) for c in levels
                )
                matrix[rows, self.design.spans[term]] = sum(blocks)
        return matrix

    def linear(self, matrix: Floats) -> Estimates:
        sizes = np.array([row_squares(matrix @ spread.root) for spread in self.spreads])
        criticals = t_criticals(self.confidence, np.array([s.df for s in self.spreads]))
        value, se = matrix @ self.beta, np.sqrt(sizes.max(axis=0))
        if self.pinned.size:
            dust = 1e-12 * row_squares(matrix) * np.abs(self.pinned).max() ** 2
            se[row_squares(matrix @ self.pinned) > dust] = math.nan
        margin = criticals[sizes.argmax(axis=0)] * se
        return Estimates(value, se, value - margin, value + margin, np.full(len(se), math.nan))


@dataclass(frozen=True, eq=False)
class Intervals:
    """In the response's units. NaN stands for a range that a single row does not have."""

    mean: Floats
    low: Floats
    high: Floats
    row_low: Floats
    row_high: Floats


def predict(model: Model, columns: Columns) -> Intervals:
    """Without a column for the size, the prediction is for one unit of it."""
    family, matrix = model.family, model.matrix(columns)
    linear = model.linear(matrix)
    if family.link.name == "log":  # a mean that stops at the top keeps the doubt that it had
        past = np.maximum(linear.value - math.log(family.bounds[1]), 0)
        value, low, high = (end - past for end in (linear.value, linear.low, linear.high))
        linear = replace(linear, value=value, low=low, high=high)
    size = columns.get(model.size or "", np.ones(1))
    means = (
        family.possible(family.link.mean(v)) * size for v in (linear.value, linear.low, linear.high)
    )
    ends: tuple[Floats, ...] = (np.full(len(matrix), math.nan),) * 2
    one_trial = model.size is not None and model.size not in columns and family.bounds[1] == 1
    if model.rows is not None and not one_trial:
        usual_se = linear.se if model.usual is None else np.sqrt(row_squares(matrix @ model.usual))
        ends = model.rows.around(family, linear, usual_se, columns, size)
    return Intervals(*means, *(family.possible(end / size) * size for end in ends))
