"""Can the predictors' slopes be told apart?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.verdict import Check, Verdict
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, Mask, mean_of, ratio, scaled_rows
from fitreport.text import numbers, phrases
from fitreport.text.equation import term_in_words

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

_LEAST_INFLATION = 10
_PRECISE = 10  # standard errors from zero: such a slope is well known in spite of the overlap


@dataclass(frozen=True, eq=False)
class Overlap:
    """Variance inflation: how much the overlap between predictors widens their intervals."""

    gram: Floats  # the cross-product of the model's matrix
    by_coefficient: Floats  # NaN for the intercept and for aliased columns
    # Generalised, per coefficient: a column's own dummies, powers and products do not count.
    by_column: dict[str, float]

    @classmethod
    def of(cls, fitted: Fitted) -> "Overlap":
        design, fit = fitted.design, fitted.fit
        matrix = design.matrix(fitted.frame.columns)
        if fit.groups is not None:
            matrix = fit.groups.centred(matrix, fit.copies)
        gram, means = matrix.T @ scaled_rows(matrix, fit.copies), mean_of(matrix, fit.copies)
        covariance = gram / fit.cases - np.outer(means, means) * design.intercept
        scale = np.sqrt(np.maximum(np.diag(covariance), 0))
        correlation = ratio(covariance, np.outer(scale, scale))
        used = ~fit.basis.aliased
        used[: int(design.intercept)] = False
        own = np.isin(np.arange(len(used)), design.places(list(design.own.values()))) & used
        whole = _inverse(correlation, used)
        inverse, by_column = whole if np.array_equal(own, used) else _inverse(correlation, own), {}
        for column, term in design.own.items():
            if len(places := [place for place in design.places([term]) if own[place]]):
                block = np.ix_(places, places)
                volume = (
                    np.linalg.slogdet(correlation[block])[1] + np.linalg.slogdet(inverse[block])[1]
                )
                by_column[column] = float(np.exp(volume / len(places)))
        return cls(gram, np.diag(whole), by_column)


def _inverse(correlation: Floats, used: Mask) -> Floats:
    inverse = np.full_like(correlation, np.nan)
    if used.any():
        inverse[np.ix_(used, used)] = np.linalg.pinv(
            correlation[np.ix_(used, used)], hermitian=True
        )
    return inverse


def judge(diagnosis: "Diagnosis") -> Verdict:
    data, fitted = diagnosis.data, diagnosis.fitted
    design, aliased = fitted.design, fitted.fit.basis.aliased.copy()
    if len(design.own) == 1:
        return Verdict("skipped", "There is only one predictor.")
    if design.ridge:
        return Verdict("pass", "Columns that overlap closely are ranked together.")
    if fitted.recipe.within:  # the groups are meant to take up the parts of a product
        for column in filter(design.partners, design.own):
            aliased[design.spans[design.own[column]]] = False
    if aliased.any():
        names = [term_in_words(data, design, int(place)) for place in np.flatnonzero(aliased)]
        one = len(names) == 1
        # A level that two categories share costs only its own comparison.
        terms = [term for term, span in design.spans.items() if aliased[span].any()]
        only_levels = not any(aliased[design.spans[term]].all() for term in terms)
        action = "Leave one of the overlapping predictors out of -x."
        return Verdict(
            "warn",
            f"The other predictors determine {phrases.listed(names, 3)} exactly, so "
            f"{'it gets' if one else 'they get'} no estimate. Predictions are not affected.",
            "Only the levels that can be told apart are compared." if only_levels else action,
            "Variance inflation: infinite.",
            allowed_for=only_levels,
        )
    inflation = diagnosis.overlap.by_column
    if not inflation:
        return Verdict("skipped", "The groups take up every predictor but the product.")
    ranked = sorted(inflation, key=lambda column: -inflation[column])
    worst = inflation[ranked[0]]
    evidence = f"Largest VIF: {numbers.number(worst)}, for {data.modelled[ranked[0]].label}."
    if not (high := [column for column in ranked if inflation[column] >= _LEAST_INFLATION]):
        return Verdict("pass", "The predictors differ enough to be told apart.", "", evidence)
    rows = design.to_natural[design.places([design.own[column] for column in high])]
    estimates = fitted.inference.estimate(rows, diagnosis.confidence)
    if (np.abs(estimates.value) > _PRECISE * estimates.se).all():
        finding = "The predictors overlap, but there is enough data to tell them apart."
        return Verdict("pass", finding, "", evidence)
    names = [data.modelled[column].label for column in high]
    return Verdict(
        "warn",
        f"The predictors overlap: the others largely repeat {phrases.listed(names, 3)}, which "
        f"makes {'its interval' if len(high) == 1 else 'their intervals up to'} "
        f"{numbers.number(worst**0.5, 2)} times as wide. Predictions are not affected.",
        "To read the effects one by one, leave an overlapping predictor out of -x.",
        evidence,
        remedy="The answer is shaped so that they overlap less.",
    )


CHECK = Check(
    "collinearity",
    "Predictor overlap",
    "Measures how far the other predictors inflate each one's variance (VIF), and warns from 10, "
    "unless those slopes are very clear all the same.",
    judge,
)
