"""Does the model have the right shape? For a logistic model, this is its calibration."""

from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.read.names import typed_name
from fitreport.study.regression import Regression
from fitreport.study.residuals import ALPHA, FITTED, ORIGIN, Bend
from fitreport.text import curves, numbers, phrases


def judge(regression: Regression) -> Verdict:
    data, bend = regression.data, regression.diagnosis.bend
    if skipped := nothing_to_judge(regression):
        return skipped
    if bend is None:
        return Verdict("skipped", "No curve could show with the values that the predictors take.")
    evidence = (
        f"Added curve: {numbers.p_is(bend.p)}; it removes "
        f"{numbers.percent(max(bend.share, 0))} of the squared error."
    )
    if bend.step is not None:
        condition = f"{typed_name(data.focus)} >= {phrases.typed_value(data.focus, bend.step.at)}"
        return Verdict(
            "warn",
            "The data jump from one level to another, so one slope is misleading.",
            f"To compare before and after, use {phrases.option('-x', condition)}.",
            evidence,
        )
    if (better := regression.better) and not (bend.matters and bend.along == ORIGIN):
        best = better.recommended
        typed = curves.model_option(best.name, data)
        wrong = "the plain model's chances are" if regression.logistic else "one slope is"
        found = "bends slightly" if better.slight else f"is curved, so {wrong} misleading"
        return Verdict(
            "warn",
            f"The relationship {found}. A "
            f"{curves.model_name(best.name, data)} predicts with "
            f"{numbers.percent(better.gain)} less error.",
            f"For that curve's full report, use {typed}."
            if typed
            else "Go by that curve; no simple formula matches it.",
            evidence,
        )
    if bend.matters:
        return Verdict("warn", *_bent(regression, bend), evidence)
    if groups := regression.diagnosis.explained_by:
        finding = f"No clear curve within {groups} groups."
    elif regression.logistic:
        finding = "No sign that the predicted chances stray from the observed rates."
    elif bend.p < ALPHA:
        finding = "There is a slight curve, too small to matter."
    elif regression.model.straight or 0 not in regression.model.numeric:
        finding = "No clear curve: a straight line is a fair summary."
    else:
        finding = "The curve leaves no clear pattern behind."
    return Verdict("pass", finding, evidence=evidence)


def _bent(regression: Regression, bend: Bend) -> tuple[str, str]:
    if bend.along == ORIGIN:
        return (
            "The data do not pass through the origin, so forcing the fit there distorts it.",
            "Drop --no-intercept.",
        )
    if bend.along == FITTED:
        response = regression.data.response
        positive = not regression.logistic and response.values.min() > 0
        logged = phrases.option("-y", f"log({typed_name(response)})")
        return (
            "The errors curve along the fitted values: the predictors do not simply add up.",
            f"Try --by, or a product of two predictors as -x{f', or {logged}' * bool(positive)}.",
        )
    column = regression.data.predictors[bend.along]
    finding = f"The relationship with {column.label} curves in a way that the model misses."
    if bend.along == 0:
        degree = len(regression.model.design.terms[0].names) + 1
        return finding, f"Predictions are off in places; try --degree {degree}."
    if column.kind == "date":
        return finding, "Put it first with -x, and use --degree 2."
    twins = sum(column.name in other.sources for other in regression.data.predictors)
    power = phrases.option("-x", f"{typed_name(column)}**{2 + twins}")
    if twins > 1 or column.sources:
        return finding, "Put it first with -x to compare other shapes for it."
    return finding, f"Predictions are off in places; try adding {power}."


CHECK = Check("linearity", "Shape", judge)
