"""Variance inflation: how much overlap between predictors widens their intervals."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, Mask, ratio
from fitreport.numerics.design import Design


@dataclass(frozen=True, eq=False)
class Inflation:
    by_column: Floats  # NaN for the intercept and for aliased columns
    by_term: Floats  # generalised, per column of the term, so its own dummies or powers don't count


def variance_inflation(design: Design, gram: Floats, means: Floats, aliased: Mask) -> Inflation:
    """From the mean cross-product and the means of the matrix's columns."""
    covariance = gram - np.outer(means, means) if design.intercept else gram
    used = ~aliased
    used[: int(design.intercept)] = False
    scale = np.sqrt(np.maximum(np.diag(covariance), 0))
    correlation = ratio(covariance, np.outer(scale, scale))
    inverse = np.full_like(gram, np.nan)
    inverse[np.ix_(used, used)] = np.linalg.pinv(correlation[np.ix_(used, used)], hermitian=True)
    by_term = np.full(len(design.terms), np.nan)
    for index, span in enumerate(design.spans):
        own = np.arange(span.start, span.stop)[used[span]]
        if len(own):
            block = np.ix_(own, own)
            volume = np.linalg.slogdet(correlation[block])[1] + np.linalg.slogdet(inverse[block])[1]
            by_term[index] = np.exp(volume / len(own))
    return Inflation(np.diag(inverse), by_term)
