"""The whole-model figures of a classical regression summary, counted as statsmodels does."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.model.design import Design
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, mean_of, ratio, scaled_rows
from fitreport.numerics.distributions import chi2_tail, f_tail
from fitreport.numerics.moments import Moments

_NO_MOMENTS = Moments(0, math.nan, math.nan)


@dataclass(frozen=True)
class Goodness:
    """NaN stands for a figure that this kind of model does not have."""

    df_model: int
    df_residual: int
    log_likelihood: float
    aic: float
    bic: float
    condition_number: float
    ss_model: float = math.nan
    ss_residual: float = math.nan
    ss_total: float = math.nan
    r2: float = math.nan
    adj_r2: float = math.nan
    sigma: float = math.nan
    f: float = math.nan
    f_p: float = math.nan
    durbin_watson: float = math.nan
    moments: Moments = _NO_MOMENTS
    deviance: float = math.nan
    dispersion: float = math.nan
    pseudo_r2: float = math.nan  # of the deviance; McFadden's for two outcomes
    likelihood_ratio_p: float = math.nan
    auc: float = math.nan


def goodness(fitted: Fitted, gram: Floats) -> Goodness:
    """`gram` is the cross-product of the design's matrix."""
    fit, design, family, y, prior = fitted.fit, fitted.design, fitted.family, fitted.y, fitted.prior
    df_model = fit.rank - design.intercept
    baseline = np.full(1, mean_of(y, prior)) if design.intercept else family.link.mean(np.zeros(1))
    total = family.total_deviance(y, baseline, prior)
    left = (
        fit.ss_residual
        if family.link.name == "identity"
        else family.total_deviance(y, fitted.mean, prior)
    )
    explained = max(total - left, 0.0)
    likelihood = _log_likelihood(fitted, left)
    aic, bic = (penalty * fit.rank - 2 * likelihood for penalty in (2, math.log(fit.cases)))
    shared = (df_model, fit.df, likelihood, aic, bic, _condition_number(design, gram))
    if family.link.name != "identity":
        if fitted.recipe.event is not None:  # deviances under different baselines do not compare
            return Goodness(*shared)
        return Goodness(
            *shared,
            deviance=left,
            dispersion=fit.ss_residual / fit.df if fit.has_scatter and fit.df else math.nan,
            pseudo_r2=float(ratio(total - left, total)),
            likelihood_ratio_p=chi2_tail(explained / (fit.sigma**2 or 1e-300), df_model),
            auc=area_under_curve(fitted),
        )
    f = float(ratio(explained / max(df_model, 1), fit.sigma**2))
    residuals = fit.residuals if fit.copies is None else fit.residuals / np.sqrt(fit.copies)
    steps = np.diff(residuals)
    return Goodness(
        *shared,
        ss_model=explained,
        ss_residual=left,
        ss_total=total,
        r2=explained / total,
        adj_r2=1 - fit.sigma**2 / (total / (fit.cases - design.intercept)),
        sigma=fit.sigma,
        f=f,
        f_p=f_tail(f, df_model, fit.df),
        durbin_watson=float(ratio(float(steps @ steps), left)),
        moments=Moments.of(residuals, fit.copies),
    )


def _log_likelihood(fitted: Fitted, deviance: float) -> float:
    fit, family, n = fitted.fit, fitted.family, fitted.fit.cases
    size = np.ones(1) if fitted.size is None else fitted.size
    weights = np.ones(fit.n) if fitted.prior is None else fitted.prior / size
    if family.saturated is not None:
        return float(weights @ family.saturated(fitted.y, size)) - deviance / 2
    if family.link.name != "identity" or fit.exact:
        return math.nan
    precision = np.log(weights if fit.copies is None else weights / fit.copies)
    return float(scaled_rows(precision, fit.copies).sum()) / 2 - n / 2 * (
        math.log(2 * math.pi * deviance / n) + 1
    )


def area_under_curve(fitted: Fitted, score: Floats | None = None) -> float:
    """How often an event scores above a non-event, ties counting half."""
    if not fitted.family.two_outcomes:
        return math.nan
    happened, score = fitted.y == 1, fitted.fit.linear if score is None else score
    weights = np.ones(len(score)) if fitted.prior is None else fitted.prior
    events, others = (
        np.flatnonzero(rows)[np.argsort(score[rows])] for rows in (happened, ~happened)
    )
    so_far = np.append(0, np.cumsum(weights[others]))
    ranked, scores = score[others], score[events]
    below = (
        so_far[np.searchsorted(ranked, scores, "left")]
        + so_far[np.searchsorted(ranked, scores, "right")]
    )
    return float(mean_of(below, weights[events]) / 2 / so_far[-1])


def _condition_number(design: Design, gram: Floats) -> float:
    """Of the raw, uncentred matrix."""
    sizes, directions = np.linalg.eigh(gram)
    if sizes[0] <= 1e-14 * sizes[-1]:
        return math.inf
    root = directions * np.sqrt(sizes)
    # Each end of the spectrum comes from the side on which it is the largest, and so is accurate.
    largest = np.linalg.norm(np.linalg.solve(design.to_natural.T, root), 2)
    return float(largest * np.linalg.norm(design.to_natural @ (directions / np.sqrt(sizes)), 2))
