"""Tail probabilities and quantiles. scipy.special imports in a third of scipy.stats' time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from fitreport.numerics.arrays import Floats


def t_critical(confidence: float, df: float) -> float:
    upper = (1 + confidence) / 2
    return float(special.ndtri(upper) if math.isinf(df) else special.stdtrit(df, upper))


def t_two_sided(t: Floats | float, df: float) -> Floats:
    lower = -np.abs(t)
    return np.asarray(2 * (special.ndtr(lower) if math.isinf(df) else special.stdtr(df, lower)))


def f_tail(f: float, df_top: float, df_bottom: float) -> float:
    if math.isinf(df_bottom):
        return chi2_tail(f * df_top, df_top)
    return float(special.fdtrc(df_top, df_bottom, f))


def chi2_tail(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


def normal_tail(z: float) -> float:
    return float(special.ndtr(-z))


def normal_quantiles(shares: Floats) -> Floats:
    return np.asarray(special.ndtri(shares))


def expit(log_odds: Floats) -> Floats:
    """Never exactly 0 or 1: no fitted chance is a certainty."""
    return np.asarray(1 / (1 + np.exp(np.clip(-log_odds, -36, 700))))


def holm(ps: Sequence[float]) -> list[float]:
    """Each p adjusted for having tried them all. NaN stays NaN and does not count as a try."""
    adjusted = [math.nan] * len(ps)
    tried = sorted((p, index) for index, p in enumerate(ps) if not math.isnan(p))
    highest = 0.0
    for rank, (p, index) in enumerate(tried):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(tried) - rank)))
    return adjusted
