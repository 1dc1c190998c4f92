"""Can the predictors' slopes be told apart?"""

import numpy as np

from fitreport.checks.verdict import Check, Verdict
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases

LEAST_INFLATION = 10
_PRECISE = 10  # standard errors from zero: such a slope is well known in spite of the overlap


def judge(regression: Regression) -> Verdict:
    predictors, model = regression.data.predictors, regression.model
    if len(predictors) == 1:
        return Verdict("skipped", "There is only one predictor.")
    if model.fit.basis.aliased.any():
        names = [model.design.names[index] for index in np.flatnonzero(model.fit.basis.aliased)]
        one = len(names) == 1
        return Verdict(
            "warn",
            f"The other predictors determine {phrases.listed(names, 3)} exactly, so "
            f"{'it gets' if one else 'they get'} no estimate and the others absorb "
            f"{'its' if one else 'their'} part. Predictions are not affected.",
            "Leave one of the overlapping predictors out of -x.",
            "Variance inflation: infinite.",
        )
    inflation = regression.inflation.by_term
    worst = int(np.nanargmax(inflation))
    evidence = f"Largest VIF: {numbers.number(inflation[worst])}, for {predictors[worst].label}."
    high = [int(index) for index in np.argsort(-inflation) if inflation[index] >= LEAST_INFLATION]
    if not high:
        return Verdict("pass", "The predictors differ enough to be told apart.", "", evidence)
    estimates = [c.robust for i in high for c in regression.coefficients[model.design.spans[i]]]
    if all(abs(estimate.value) > _PRECISE * estimate.se for estimate in estimates):
        finding = "The predictors overlap, but there is enough data to tell them apart."
        return Verdict("pass", finding, "", evidence)
    names = [predictors[index].label for index in high]
    return Verdict(
        "warn",
        f"The predictors overlap: the others largely repeat {phrases.listed(names, 3)}, which "
        f"makes {'its interval' if len(high) == 1 else 'their intervals up to'} "
        f"{numbers.number(inflation[worst] ** 0.5, 2)} times as wide. Predictions are not "
        "affected.",
        "To read the slopes one by one, leave an overlapping predictor out of -x.",
        evidence,
    )


CHECK = Check("collinearity", "Predictor overlap", judge)
