"""Answers that one slope cannot give: differences between levels, and curves."""

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, sums_by
from fitreport.numerics.inference import Estimates
from fitreport.study.binned import FEWEST_TO_RANK, ranked_levels
from fitreport.study.findings import Findings
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.summary.support import goes_with, pair
from fitreport.text import curves, numbers, phrases
from fitreport.text.slopes import SlopeWords, is_time, miss


def levels(findings: Findings) -> list[str]:
    main = findings.main
    data, focus = main.data, main.data.focus
    if not focus.categorical or any(g.reversal for g in findings.tested_groupings):
        return []
    means = main.forecaster.along(np.arange(len(focus.levels))).mean
    if main.logistic and len(data.predictors) == 1:  # the same, but for a level with one outcome
        means = sums_by(focus.values, data.y, len(means)) / np.bincount(focus.values)
    rivals = ranked_levels(focus.values, means)
    ends = rivals[[0, -1]]
    if main.logistic:
        top, bottom = map(numbers.percent, means[ends])
    else:
        top, bottom = (phrases.with_unit(t, data.response.unit) for t in numbers.alike(means[ends]))
    high, low = (phrases.shorten(focus.levels[code]) for code in ends)
    subject = phrases.outcome(data)
    opening = support.typical(main, "" if main.logistic else "on average")
    if len(focus.levels) == 2:
        detail = (
            f"{opening}{subject} is {top} where {focus.label} is {high} and {bottom} where it is "
            f"{low}"
        )
        if main.model.fit.diverging is None:
            detail += f", a difference of {_difference(main, ends, means[ends])}"
    else:
        among = f", among groups of {FEWEST_TO_RANK} rows or more" * (len(rivals) < len(means))
        detail = (
            f"{opening}{subject} is highest for {high} ({top}) and lowest for {low} "
            f"({bottom}){among}"
        )
    if main.clear:
        named = phrases.sentence(subject) if main.logistic else subject
        how = (
            f"is higher where {focus.label} is {high}"
            if len(means) == 2
            else f"differs by {focus.label}"
        )
        alone = main.logistic and len(data.predictors) == 1
        return [
            f"{named} {how}",
            phrases.sentence(detail) + ".",
            *([] if alone else support.rest(main)),
        ]
    return [
        f"No clear difference in {data.response.label} by {focus.label}",
        f"{phrases.sentence(detail)}; chance alone could give such a gap "
        f"({numbers.p_is(main.focus_p)}).",
        *support.others(main),
    ]


def _difference(main: Regression, levels: Ints, means: Floats) -> str:
    """Between two levels, with its interval; for chances, in percentage points."""
    rows, unit = main.model.design.matrix(main.model.along(levels)), main.data.response.unit
    factor = 1
    if main.logistic:  # the delta method
        rows, unit, factor = rows * (means * (1 - means))[:, None], "%", 100
    se = main.inference.estimate(rows[:1] - rows[1:], main.confidence).se
    gap = Estimates.of(means[:1] - means[1:], se, main.inference.df, main.confidence)[0].times(
        factor
    )
    amount = phrases.with_unit(numbers.supported(gap.value, gap.se), unit, difference=True)
    return f"{amount} ({phrases.interval(gap, main.confidence, unit)})"


def stepped(findings: Findings) -> list[str]:
    main = findings.main
    data, bend = main.data, main.diagnosis.bend
    if bend is None or (step := bend.step) is None or main.better is None:
        return []
    when = phrases.value_of(data.focus, step.at)
    before, after = (
        phrases.with_unit(text, data.response.unit)
        for text in numbers.alike([step.before, step.after])
    )
    return [
        f"{data.response.label} steps {'up' if step.after > step.before else 'down'} around {when}",
        f"It averages {before} before {when}, and {after} from then on.",
        "One step fits these data better than a straight line or a gradual curve.",
    ]


def curved(findings: Findings) -> list[str]:
    main = findings.main
    if (better := main.better) is None:
        return []
    data, best = main.data, better.recommended
    course = curves.course(data, best.curve, main.diagnosis.odd.clean.values[0])
    sentences = [_course_headline(main, course), _course_sentence(main, course.detail)]
    if better.slope is not None:
        words = SlopeWords.of(data, main.confidence, None, *best.logs)
        sentences.append(f"Put another way, {words.statement(better.slope)}.")
    if better.slight:
        sentences.append(
            f"The bend is slight: a {curves.model_name('linear', data)} predicts nearly as well."
        )
    elif not main.logistic:
        curve, line = (miss(data.response, model.cv_rmse) for model in (best, better.models[0]))
        if curve == line:
            curve = f"{numbers.percent(better.gain)} less"
        sentences.append(
            f"A straight line is the wrong shape: it typically misses a new row by {line}, the "
            f"curve by {curve}."
        )
    return sentences


def polynomial(findings: Findings) -> list[str]:
    main = findings.main
    if main.model.straight:
        return []
    degree = len(main.model.design.terms[0].names)
    if not main.clear:
        return [
            f"No clear relationship between {pair(main)}",
            f"A curve of degree {degree} does no better than chance "
            f"({numbers.p_is(main.focus_p)}).",
            *support.others(main),
        ]
    course = curves.course(main.data, lambda x: main.forecaster.along(x).mean, main.model.values[0])
    return [
        _course_headline(main, course),
        _course_sentence(main, course.detail),
        *support.rest(main),
    ]


def _course_headline(main: Regression, course: curves.Course) -> str:
    data = main.data
    if course.way:
        return f"{goes_with(main, course.way)}, along a curve" + f" that {course.shape}" * (
            course.shape != "bends"
        )
    along = "Over time" if is_time(data.focus) else f"As {data.focus.label} increases"
    return f"{along}, {phrases.outcome(data)} follows a curve that {course.shape}"


def _course_sentence(main: Regression, detail: str) -> str:
    opening = support.typical(main, "on the fitted curve")
    return phrases.sentence(f"{opening}{phrases.outcome(main.data)} {detail}.")
