"""The whole-model figures of a classical regression summary, counted as statsmodels does."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, ratio
from fitreport.numerics.design import Design
from fitreport.numerics.distributions import chi2_tail, f_tail
from fitreport.numerics.least_squares import Fit
from fitreport.numerics.logistic import area_under_curve, log_likelihood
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
    p: float  # of the F test, or of the likelihood ratio
    ss_model: float = math.nan
    ss_residual: float = math.nan
    ss_total: float = math.nan
    r2: float = math.nan
    adj_r2: float = math.nan
    sigma: float = math.nan
    f: float = math.nan
    durbin_watson: float = math.nan
    moments: Moments = _NO_MOMENTS
    pseudo_r2: float = math.nan  # McFadden's
    auc: float = math.nan


def goodness(fit: Fit, y: Floats, design: Design, gram: Floats) -> Goodness:
    """`gram` is the cross-product of the design's matrix."""
    n, rank = fit.n, fit.basis.rank
    df_model = rank - design.intercept
    if fit.logistic:
        likelihood = log_likelihood(y, fit.fitted)
    elif fit.exact:
        likelihood = math.nan
    else:
        likelihood = -n / 2 * (math.log(2 * math.pi * fit.ss_residual / n) + 1)
    aic, bic = (penalty * rank - 2 * likelihood for penalty in (2, math.log(n)))
    shared = (df_model, fit.df, likelihood, aic, bic, _condition_number(design, gram))
    if fit.logistic:
        rate = float(y.mean()) if design.intercept else 0.5
        null = n * (rate * math.log(rate) + (1 - rate) * math.log1p(-rate))
        p = chi2_tail(max(2 * (likelihood - null), 0), df_model)
        auc = area_under_curve(y, fit.fitted)
        return Goodness(*shared, p, pseudo_r2=1 - likelihood / null, auc=auc)

    centred = y - y.mean() if design.intercept else y
    total = float(centred @ centred)
    explained = max(total - fit.ss_residual, 0.0)
    f = float(ratio(explained / max(df_model, 1), fit.sigma**2))
    steps = np.diff(fit.residuals)
    return Goodness(
        *shared,
        p=f_tail(f, df_model, fit.df),
        ss_model=explained,
        ss_residual=fit.ss_residual,
        ss_total=total,
        r2=explained / total,
        adj_r2=1 - fit.sigma**2 / (total / (n - design.intercept)),
        sigma=fit.sigma,
        f=f,
        durbin_watson=float(ratio(float(steps @ steps), fit.ss_residual)),
        moments=Moments.of(fit.residuals),
    )


def _condition_number(design: Design, gram: Floats) -> float:
    """Of the raw, uncentred matrix."""
    sizes, directions = np.linalg.eigh(gram)
    if sizes[0] <= 1e-14 * sizes[-1]:
        return math.inf
    root = directions * np.sqrt(sizes)
    # Each end of the spectrum comes from the side on which it is the largest, and so is accurate.
    largest = np.linalg.norm(np.linalg.solve(design.to_natural.T, root), 2)
    return float(largest * np.linalg.norm(design.to_natural @ (directions / np.sqrt(sizes)), 2))
