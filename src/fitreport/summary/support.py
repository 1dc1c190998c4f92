"""Sentences and small judgements that several kinds of answer share."""

import numpy as np

from fitreport.numerics.inference import verdict_level
from fitreport.study.groups import Grouping
from fitreport.study.regression import Regression
from fitreport.text import curves, numbers, phrases, slopes
from fitreport.text.slopes import Scale, SlopeWords, is_time

_MOST_NAMED = 4
_WEAK_R2 = 0.04
_WEAK_AUC = 0.58


def opening(main: Regression, otherwise: str) -> str:
    """The clause that says what is held fixed, with its comma."""
    others = [predictor.label for predictor in main.data.predictors[1:]]
    if not others:
        return f"{otherwise}, " if otherwise else ""
    names = phrases.listed(others) if len(others) <= 3 else f"the other {len(others)} predictors"
    return f"with {names} held fixed, "


def typical(main: Regression, otherwise: str) -> str:
    """The same, for figures that depend on where the other predictors are held."""
    others = list(zip(main.data.predictors, main.model.typical, strict=True))[1:]
    if not others or len(others) > 3:
        return opening(main, otherwise).replace("held fixed", "at typical values")
    held = [
        f"{x.label} at {phrases.value_of(x, at) if x.categorical else 'its average'}"
        for x, at in others
    ]
    return f"with {phrases.listed(held)}, "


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
    distinct = focus.shown_values(15)
    ends = np.array([curves.round_place(focus, end, high - low, distinct) for end in (low, high)])
    first, last = map(numbers.percent, main.forecaster.along(ends).mean)
    start, end = (curves.place_name(focus, value, high - low) for value in ends)
    return [
        f"{'At typical values of the rest, the' if len(main.data.predictors) > 1 else 'The'} "
        f"chance is {first} where {focus.label} is {start}, and {last} where it is {end}."
    ]


def others(main: Regression) -> list[str]:
    """One sentence on the predictors after the first."""
    data, model = main.data, main.model
    clear: list[tuple[float, str, str]] = []  # p, a verb, and what follows it
    unclear = []
    for index, predictor in enumerate(data.predictors[1:], 1):
        span = model.design.spans[index]
        if model.fit.basis.aliased[span].any():
            continue
        step = SlopeWords.of(data, main.confidence, predictor).step
        rises = main.coefficients[span.start].robust.value > 0
        if not (p := main.p_of(index)) < verdict_level(main.confidence):
            unclear.append(predictor.label)
        elif span.stop - span.start > 1:
            clear.append((p, "differs by", predictor.label))
        elif step.contrast:
            clear.append((p, "is higher" if rises else "is lower", step.phrase))
        else:
            clear.append((p, "rises with" if rises else "falls with", predictor.label))
    parts = []
    if clear:
        by_verb: dict[str, list[str]] = {}
        for _, verb, what in sorted(clear)[:_MOST_NAMED]:
            by_verb.setdefault(verb, []).append(what)
        shown = ", and ".join(f"{verb} {phrases.listed(whats)}" for verb, whats in by_verb.items())
        if (more := len(clear) - _MOST_NAMED) > 0:
            shown += (
                f" ({phrases.count(more, 'more predictor shows', 'more predictors show')} a clear "
                "link)"
            )
        parts.append(f"in the same model, {phrases.outcome(data)} {shown}")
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
    miss = slopes.miss(data.response, goodness.sigma)
    if not main.model.design.intercept:
        return [f"It typically misses a single row by about {miss}."]
    return [
        f"The model accounts for {numbers.percent(goodness.r2)} of the variation in "
        f"{data.response.label}, and typically misses a single row by about {miss}."
    ]


def goes_with(main: Regression, slope: float) -> str:
    """The direction of a slope, as a headline."""
    data = main.data
    x, y = Scale.of(data.focus).label, Scale.of(data.response).label
    if is_time(data.focus):
        subject = phrases.sentence(phrases.outcome(data)) if main.logistic else y
        return f"{subject} {'rises' if slope > 0 else 'falls'} over time"
    way = "higher" if slope > 0 else "lower"
    step = SlopeWords.of(data, main.confidence).step
    if step.contrast:
        subject = phrases.sentence(phrases.outcome(data)) if main.logistic else y
        return f"{subject} is {way} {step.phrase}"
    if main.logistic:
        return f"Higher {x} goes with a {way} chance of {phrases.event(data)}"
    return f"Higher {x} goes with {way} {y}"


def pair(main: Regression) -> str:
    return f"{Scale.of(main.data.response).label} and {Scale.of(main.data.focus).label}"
