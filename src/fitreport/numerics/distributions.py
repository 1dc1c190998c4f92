"""Tail probabilities and quantiles. scipy.special imports in a third of scipy.stats' time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from fitreport.numerics.arrays import Floats

_AS_NORMAL = 1e9  # degrees of freedom; older scipy fails beyond


def t_criticals(confidence: float, df: Floats | float) -> Floats:
    upper = (1 + confidence) / 2
    finite = special.stdtrit(np.minimum(df, _AS_NORMAL), upper)
    return np.asarray(np.where(df < _AS_NORMAL, finite, special.ndtri(upper)))


def t_critical(confidence: float, df: float) -> float:
    return float(t_criticals(confidence, df))


def t_two_sided(t: Floats | float, df: Floats | float) -> Floats:
    lower = -np.abs(t)
    finite = special.stdtr(np.minimum(df, _AS_NORMAL), lower)
    return np.asarray(2 * np.where(df < _AS_NORMAL, finite, special.ndtr(lower)))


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


def holm(ps: Sequence[float]) -> list[float]:
    """Each p adjusted for having tried them all. NaN stays NaN and does not count as a try."""
    adjusted = [math.nan] * len(ps)
    tried = sorted((p, index) for index, p in enumerate(ps) if not math.isnan(p))
    highest = 0.0
    for rank, (p, index) in enumerate(tried):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(tried) - rank)))
    return adjusted
