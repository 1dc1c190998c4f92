"""Variances of a fit's coordinates: classical, HC3, by cluster (CR2), and over time."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, ratio, row_squares, sums_by
from fitreport.numerics.fit import Fit
from fitreport.numerics.serial import Order, slow_waves

FEWEST_CLUSTERS = 10  # for clustering unasked
_MOST_CLUSTER_CELLS = 400_000
_ADJUSTED = (100, 2_000)  # the fewest and the most clusters that are adjusted exactly
_WIDE = 60  # coefficients
_MOST_DIRECTIONS = 12


@dataclass(frozen=True, eq=False)
class Satterthwaite:
    """Degrees of freedom for CR2, from how unevenly the clusters inform an estimate.

    Each heavy cluster is held as the eigenvectors and eigenvalues of its own cross-product.
    """

    directions: Floats
    shares: Floats
    light: int  # the other clusters, which are many and taken to be alike

    def df(self, coordinates: Floats) -> Floats:
        return np.array([self._df(row) for row in coordinates])

    def _df(self, row: Floats) -> float:
        along = row @ self.directions[:, : len(row)]
        stretch = _stretch(self.shares)
        seen = along * along * self.shares
        own = (seen * (stretch > 0)).sum(axis=1)
        shared = (self.directions @ (along * self.shares * stretch)[:, :, None])[:, :, 0]
        rest = max(float(row @ row - seen.sum()), 0.0) if self.light else 0.0
        between = ((shared.T @ shared) ** 2).sum() - (row_squares(shared) ** 2).sum()
        spread = float(own @ own + between + rest**2 / max(self.light, 1))
        return float(np.fmax(ratio(float(own.sum() + rest) ** 2, spread), 1.0))


@dataclass(frozen=True, eq=False)
class Variance:
    """Held as a square root, which keeps every digit."""

    root: Floats
    df: float
    uneven: Satterthwaite | None = None

    def of(self, coordinates: Floats) -> Floats:
        return row_squares(coordinates @ self.root)

    def df_of(self, coordinates: Floats) -> Floats:
        if self.uneven is None:
            return np.full(len(coordinates), self.df, dtype=float)
        return np.minimum(self.uneven.df(coordinates), self.df)


def classical(fit: Fit, sigma: float) -> Variance:
    root = np.eye(fit.basis.rank) if fit.profiled is None else fit.profiled[1]
    return Variance(root * sigma, math.inf if sigma == fit.dispersion[0] == 1 else fit.df)


def _one_case_out(fit: Fit) -> Floats:
    return fit.scores(1 / fit.slack if fit.copies is None else 1 / fit.slack / np.sqrt(fit.copies))


def hc3(fit: Fit) -> Variance:
    scores = _one_case_out(fit)
    if fit.dispersion[0]:  # a row that is fitted exactly still has the variance of its family
        scores = np.vstack([scores, fit.sigma * fit.basis.q[np.isinf(fit.slack)]])
    return Variance(_root(scores, fit), max(fit.test_df, 1))


def over_time(fit: Fit, order: Order, r: float) -> Variance:
    pieces, df = slow_waves(fit.scores(1 / fit.slack), order, r)
    return Variance(_root(pieces, fit), df)


def cr2(fit: Fit, clusters: Ints, level_scores: Floats | None = None) -> Variance:
    """Bell and McCaffrey's. `level_scores` adds to the first coordinate's, row by row."""
    count, rank, q = int(clusters.max()) + 1, fit.basis.rank, fit.basis.q
    scores = sums_by(clusters, fit.scores(), count)
    if level_scores is not None:
        scores[:, 0] += sums_by(clusters, level_scores, count)
    if fit.groups is not None and (more := fit.groups.across(clusters, fit.weights)) is not None:
        q = np.hstack([q, more])
        scores = np.hstack([scores, sums_by(clusters, (more.T * fit.residuals).T, count)])
    size = q.shape[1]
    leverage = sums_by(clusters, row_squares(q), count)
    heavy = np.argsort(-leverage, kind="stable")[
        : np.clip(_MOST_CLUSTER_CELLS // size**2, *_ADJUSTED)
    ]
    shares, directions = _spectra(q, clusters, heavy)
    along = (scores[heavy, None] @ directions)[:, 0] * (_stretch(shares) - 1)
    adjusted = scores[heavy] + (directions @ along[:, :, None])[:, :, 0]
    # A light cluster's leverage is small, so spreading it evenly over the directions is enough.
    scores /= np.sqrt(np.maximum(1 - leverage / size, 0.5))[:, None]
    scores[heavy] = adjusted
    uneven = Satterthwaite(directions, shares, count - len(heavy))
    return Variance(_root(scores[:, :rank], fit), count - 1.0, uneven)


def _spectra(q: Floats, clusters: Ints, wanted: Ints) -> tuple[Floats, Floats]:
    """Of each cluster's cross-product: the eigenvalues and vectors, in a wide model the largest."""
    place = np.full(clusters.max() + 1, len(wanted))
    place[wanted] = np.arange(len(wanted))
    rows = np.flatnonzero(place[clusters] < len(wanted))
    codes = place[clusters[rows]]
    ordered = q[rows[np.argsort(codes, kind="stable")]]
    parts, size = np.split(ordered, np.cumsum(np.bincount(codes))[:-1]), q.shape[1]
    if size <= _WIDE:
        return np.linalg.eigh(np.array([part.T @ part for part in parts]))
    shares = np.zeros((len(parts), _MOST_DIRECTIONS))
    directions = np.zeros((len(parts), size, _MOST_DIRECTIONS))
    for index, part in enumerate(parts):
        short = len(part) < size
        values, vectors = np.linalg.eigh(part @ part.T if short else part.T @ part)
        values, vectors = (a[..., -_MOST_DIRECTIONS:] for a in (values, vectors))
        if short:
            vectors = part.T @ vectors / np.sqrt(np.where(values > 1e-12, values, np.inf))
        shares[index, : len(values)], directions[index, :, : len(values)] = values, vectors
    return shares, directions


def _stretch(shares: Floats) -> Floats:
    """(1 - share) to the power -1/2; zero for a direction that one cluster has to itself."""
    return np.where(shares < 1 - 1e-9, 1 / np.sqrt(np.maximum(1 - shares, 1e-9)), 0.0)


def _root(scores: Floats, fit: Fit) -> Floats:
    meat = scores.T @ scores
    if (penalty := fit.basis.penalty) is not None:  # what shrinking may have taken away
        meat += fit.sigma**2 * (penalty.T @ penalty)
    sizes, directions = np.linalg.eigh(meat)
    root: Floats = directions * np.sqrt(np.maximum(sizes, 0))
    return root
