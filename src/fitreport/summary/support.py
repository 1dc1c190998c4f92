"""Sentences and small judgements that several kinds of answer share."""

import numpy as np

from fitreport.study.groups import Grouping
from fitreport.study.regression import Regression
from fitreport.wording import curves, numbers, phrases
from fitreport.wording.slopes import SlopeWords, is_time

_WEAK_R2 = 0.04
_WEAK_AUC = 0.58


def opening(main: Regression, otherwise: str) -> str:
    """The clause that says what is held fixed, with its comma."""
    others = [predictor.label for predictor in main.data.predictors[1:]]
    if not others:
        return f"{otherwise}, " if otherwise else ""
    names = phrases.listed(others) if len(others) <= 3 else f"the other {len(others)} predictors"
    return f"with {names} held fixed, "


def grouped_by(grouping: Grouping) -> str:
    return " and ".join(column.label for column in grouping.by)


def group_name(level: tuple[str, ...]) -> str:
    return ", ".join(phrases.shorten(part, 30) for part in level)


def slope_moves(main: Regression) -> bool:
    """Whether the odd rows move the first predictor's slope."""
    effect = main.diagnosis.odd.consequence
    return effect is not None and effect.moves and effect.column == main.model.design.spans[0].start


def weak(main: Regression) -> bool:
    if len(main.data.predictors) > 1 or len(main.diagnosis.odd.rows):
        return False
    return main.goodness.auc < _WEAK_AUC or main.goodness.r2 < _WEAK_R2


def rest(main: Regression) -> list[str]:
    return [*others(main), *quality(main)]


def chances(main: Regression) -> list[str]:
    """For a logistic model, what the odds ratio means in chances."""
    if not main.logistic:
        return []
    focus = main.data.focus
    low, high = curves.central_range(focus.values)
    decimals = 0 if is_time(focus) else numbers.decimals_for(high - low)
    ends = np.array([round(low, decimals), round(high, decimals)])
    first, last = map(numbers.percent, main.forecaster.along(ends).mean)
    start, end = (phrases.value_of(focus, value) for value in ends)
    return [f"The chance goes from {first} where {focus.label} is {start} to {last} at {end}."]


def others(main: Regression) -> list[str]:
    """One sentence on the predictors after the first."""
    data, model = main.data, main.model
    clear, unclear = [], []
    for index, predictor in enumerate(data.predictors[1:], 1):
        span = model.design.spans[index]
        if model.fit.basis.aliased[span].any():
            continue
        if (p := main.p_of(index)) < 1 - main.confidence:
            if span.stop - span.start > 1:
                clear.append((p, f"differs by {predictor.label}"))
                continue
            rises = main.coefficients[span.start].robust.value > 0
            step = SlopeWords.of(data, main.confidence, predictor).step.phrase
            if step.startswith("where"):
                clear.append((p, f"is {'higher' if rises else 'lower'} {step}"))
            else:
                clear.append((p, f"{'rises' if rises else 'falls'} with {predictor.label}"))
        else:
            unclear.append(predictor.label)
    parts = []
    if clear:
        shown = phrases.listed([text for _, text in sorted(clear)[:3]])
        more = f" (and {phrases.count(len(clear) - 3, 'further predictor')} clearly matter)"
        parts.append(
            f"in the same model, {phrases.outcome(data)} {shown}" + more * (len(clear) > 3)
        )
    if unclear:
        names = phrases.listed(unclear, 3, word="or")
        parts.append(f"there is no clear link with {names} once the rest are allowed for")
    return [phrases.sentence("; ".join(parts)) + "."] if parts else []


def quality(main: Regression) -> list[str]:
    data, goodness = main.data, main.goodness
    if main.logistic:
        return [
            f"Given one row of each outcome, the model picks the right one "
            f"{numbers.percent(goodness.auc)} of the time; guessing gets 50%."
        ]
    miss = phrases.with_unit(numbers.number(goodness.sigma, 2), data.response.unit, True)
    if not main.model.design.intercept:
        return [f"It typically misses a single row by about {miss}."]
    return [
        f"The model accounts for {numbers.percent(goodness.r2)} of the variation in "
        f"{data.response.label}, and typically misses a single row by about {miss}."
    ]
