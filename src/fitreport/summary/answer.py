"""The answer: a headline and the two or three sentences behind it.

Each kind of result has a function that returns them, or nothing if it is not that kind. The first
to speak wins, so they stand in order of how thoroughly they overturn a plain slope.
"""

import math

import numpy as np

from fitreport.stats.inference import Estimate, robust
from fitreport.study.findings import Findings
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.wording import curves, numbers, phrases
from fitreport.wording.equation import equation
from fitreport.wording.slopes import Scale, SlopeWords, is_time


def answer(findings: Findings) -> list[str]:
    kinds = (_exact, _one_row, _separated, _levels, _trending, _reversed, _curved, _polynomial)
    return next(filter(None, (kind(findings) for kind in kinds)), None) or _straight(findings)


def goes_with(main: Regression, slope: float) -> str:
    """The direction of a slope, as a headline."""
    data = main.data
    x, y = Scale.of(data.focus).label, Scale.of(data.response).label
    if is_time(data.focus):
        subject = phrases.sentence(phrases.outcome(data)) if main.logistic else y
        return f"{subject} {'rises' if slope > 0 else 'falls'} over time"
    way = "higher" if slope > 0 else "lower"
    step = SlopeWords.of(data, main.confidence).step.phrase
    if step.startswith("where"):
        subject = phrases.sentence(phrases.outcome(data)) if main.logistic else y
        return f"{subject} is {way} {step}"
    if main.logistic:
        return f"Higher {x} goes with a {way} chance that {phrases.event(data)}"
    return f"Higher {x} goes with {way} {y}"


def _pair(main: Regression) -> str:
    return f"{Scale.of(main.data.response).label} and {Scale.of(main.data.focus).label}"


def _exact(findings: Findings) -> list[str]:
    main = findings.main
    if not main.model.fit.exact:
        return []
    data = main.data
    names = phrases.listed([predictor.label for predictor in data.predictors], 4)
    why = (
        "With so few rows, that may be chance."
        if main.goodness.df_residual <= 2
        else "That usually means that one column was calculated from the rest."
    )
    return [
        f"{data.response.label} follows exactly from {names}",
        f"All {data.n:,} rows fit perfectly: {equation(main)}.",
        why,
    ]


def _one_row(findings: Findings) -> list[str]:
    main = findings.main
    data, odd = main.data, main.diagnosis.odd
    if not odd.decisive:
        return []
    line = phrases.lines(data, odd.influential)
    if len(data.predictors) == 1 and len(odd.influential) == 1 and main.model.straight:
        usual = phrases.value_of(data.focus, np.delete(data.focus.values, odd.influential)[0])
        why = f"in every other row {data.focus.label} is {usual}"
    else:
        why = f"the other rows do not vary enough in {data.focus.label}"
    return [
        f"{'One row decides' if len(odd.influential) == 1 else 'A few rows decide'} everything "
        f"about {_pair(main)}",
        f"The slope comes from {line} alone: {why}.",
        "These data cannot show whether the two are related, and no interval can be given.",
    ]


def _separated(findings: Findings) -> list[str]:
    main = findings.main
    data, fit = main.data, main.model.fit
    if fit.diverging is None or data.focus.categorical:
        return []
    if not fit.diverging[main.model.design.spans[0]].any():
        return []
    x, happened = data.focus.values, data.y == 1
    for low, high, side in (
        (x[~happened], x[happened], "above"),
        (x[happened], x[~happened], "below"),
    ):
        if low.max() <= high.min():
            ends = [phrases.value_of(data.focus, end, 6) for end in (low.max(), high.min())]
            (inner, outer), other = (ends, "below") if side == "above" else (ends[::-1], "above")
            return [
                f"{data.focus.label} separates the two outcomes of {data.response.label}",
                f"In every row with {data.focus.label} {side} {inner}, {phrases.event(data)}; in "
                f"no row {other} {outer} is that so.",
                "With this perfect separation the direction is plain, but no odds ratio can be trusted.",
            ]
    return [
        f"The predictors separate the outcomes of {data.response.label}",
        f"Together they tell without error, for some or all rows, whether {phrases.event(data)}.",
        "With such separation no odds ratio can be trusted; try fewer predictors or more rows.",
    ]


def _levels(findings: Findings) -> list[str]:
    main = findings.main
    data, focus = main.data, main.data.focus
    if not focus.categorical or any(g.reversal for g in findings.tested_groupings):
        return []
    means = main.forecaster.along(np.arange(len(focus.levels))).mean
    sizes = np.bincount(focus.values)
    # A level with a row or two would win the comparison by luck.
    rivals = np.flatnonzero(sizes >= 5) if (sizes >= 5).sum() >= 2 else np.arange(len(means))
    order = rivals[np.argsort(means[rivals], kind="stable")]
    ends = order[[-1, 0]]
    if main.logistic:
        top, bottom = map(numbers.percent, means[ends])
    else:
        top, bottom = (phrases.with_unit(t, data.response.unit) for t in numbers.alike(means[ends]))
    high, low = (phrases.shorten(focus.levels[code]) for code in ends)
    subject = phrases.outcome(data)
    opening = support.opening(main, "" if main.logistic else "on average")
    if len(focus.levels) == 2:
        detail = f"{opening}{subject} is {top} where {focus.label} is {high} and {bottom} where it is {low}"
        if not main.logistic:
            rows = main.model.design.matrix(main.model.along(ends))
            gap = main.inference.estimate(rows[:1] - rows[1:], main.confidence)[0]
            amount = phrases.with_unit(
                numbers.supported(gap.value, gap.se), data.response.unit, True
            )
            bounds = phrases.interval(gap, main.confidence, data.response.unit)
            detail += f", a difference of {amount} ({bounds})"
    else:
        among = " among groups of 5 rows or more" * (len(rivals) < len(means))
        detail = f"{opening}{subject} is highest{among} for {high} ({top}) and lowest for {low} ({bottom})"
    if main.clear:
        named = phrases.sentence(subject) if main.logistic else subject
        return [
            f"{named} differs by {focus.label}",
            phrases.sentence(detail) + ".",
            *support.rest(main),
        ]
    return [
        f"No clear difference in {data.response.label} by {focus.label}",
        f"{phrases.sentence(detail)}; chance alone could give such a gap ({numbers.p_is(main.focus_p)}).",
        *support.others(main),
    ]


def _trending(findings: Findings) -> list[str]:
    main = findings.main
    trend = main.diagnosis.trend
    if trend is None or trend.verdict != "spurious":
        return []
    words = SlopeWords.of(main.data, main.confidence)
    opposite = trend.slope.p < 0.01 and trend.slope.value * main.slope.value < 0
    verdict = "points the other way" if opposite else "shows no such link"
    return [
        f"{_pair(main)} may merely trend together",
        f"Both drift over time, and that alone can make them look related: over the whole period, "
        f"{words.statement(main.slope, with_interval=False)}.",
        f"Comparing their changes from one period to the next {verdict}: the same figure is then "
        f"{words.figure(trend.slope, with_interval=True)}.",
    ]


def _reversed(findings: Findings) -> list[str]:
    main = findings.main
    grouping = findings.reversal
    if grouping is None or grouping.common is None:
        return []
    words, by = SlopeWords.of(main.data, main.confidence), support.grouped_by(grouping)
    within = goes_with(main, grouping.common.value)
    within = (
        within[0].lower() + within[1:] if within.startswith(("Higher ", "The chance")) else within
    )
    overall = (
        "the direction reverses"
        if main.clear
        else "that is hidden, and the slope tips the other way"
    )
    return [
        f"Within {by} groups, {within}; overall {'it reverses' if main.clear else 'this is hidden'}",
        f"Comparing rows of the same {by}, {words.statement(grouping.common)}.",
        f"With all rows pooled {overall}: {words.statement(main.slope, main.clear)}.",
        f"This reversal (Simpson's paradox) arises because the groups differ in both {_pair(main)}.",
    ]


def _curved(findings: Findings) -> list[str]:
    main = findings.main
    if (better := main.better) is None:
        return []
    data, best = main.data, better.recommended
    course = curves.course(data, best.curve, main.diagnosis.odd.clean.values[0])
    sentences = [_course_headline(main, course.shape), _course_sentence(main, course.detail)]
    if better.slope is not None:
        logs = best.name in ("log_x", "log_log"), best.name in ("log_y", "log_log")
        words = SlopeWords.of(data, main.confidence, None, *logs)
        sentences.append(f"In proportional terms, {words.statement(better.slope)}.")
    if not main.logistic:
        curve, line = (
            phrases.with_unit(numbers.number(model.cv_rmse, 2), data.response.unit, True)
            for model in (best, better.models[0])
        )
        sentences.append(
            f"A straight line is the wrong shape: it typically misses by {line}, the curve by {curve}."
        )
    return sentences


def _course_headline(main: Regression, shape: str) -> str:
    data = main.data
    along = "over time" if is_time(data.focus) else f"as {data.focus.label} increases"
    return f"A curve, not a line: {along}, {phrases.outcome(data)} {shape}"


def _course_sentence(main: Regression, detail: str) -> str:
    opening = support.opening(main, "" if main.logistic else "on average")
    return phrases.sentence(f"{opening}{phrases.outcome(main.data)} {detail}.")


def _polynomial(findings: Findings) -> list[str]:
    main = findings.main
    if main.model.straight:
        return []
    degree = len(main.model.design.terms[0].names)
    if not main.clear:
        return [
            f"No clear relationship between {_pair(main)}",
            f"A curve of degree {degree} does no better than chance ({numbers.p_is(main.focus_p)}).",
            *support.others(main),
        ]
    course = curves.course(main.data, lambda x: main.forecaster.along(x).mean, main.model.values[0])
    headline = _course_headline(main, course.shape).removeprefix("A curve, not a line: ")
    return [phrases.sentence(headline), _course_sentence(main, course.detail), *support.rest(main)]


def _straight(findings: Findings) -> list[str]:
    main = findings.main
    data, slope = main.data, main.slope
    words = SlopeWords.of(data, main.confidence)
    opening = support.opening(main, "" if main.logistic else "on average")
    statement = phrases.sentence(f"{opening}{words.statement(slope)}.")
    if overturned := _overturned(main):
        return overturned
    if not main.model.design.intercept:
        statement = f"On a line forced through the origin, {words.statement(slope)}."
        return [f"{_pair(main)}, fitted through the origin", statement, *support.rest(main)]
    held = ", other predictors held fixed" * (len(data.predictors) > 1)
    if main.clear:
        headline = goes_with(main, slope.value)
        if support.weak(main):
            headline += ", but only slightly"
        if any(grouping.vanishes for grouping in findings.tested_groupings):
            by = next(g for g in findings.tested_groupings if g.vanishes)
            headline += f", but hardly within {support.grouped_by(by)} groups"
        return [
            _with_odd_rows(main, headline),
            statement,
            *support.chances(main),
            *support.rest(main),
        ]
    if math.isnan(slope.p):
        why = "the data cannot show how sure that is"
    elif slope.low * slope.high > 0:
        why = f"as the best of {data.searched} columns tried, that could well be chance"
    else:
        why = "the data fit either direction, or none"
    straight = "straight-line " * main.diagnosis.bent
    estimate = (
        f"{support.opening(main, '')}{words.noun} is estimated at {words.figure(slope, True)}"
    )
    return [
        _with_odd_rows(main, f"No clear {straight}relationship between {_pair(main)}{held}"),
        f"{phrases.sentence(estimate)}: {why}.",
        *support.others(main),
        *(support.quality(main) if held else []),
    ]


def _slope_without_odd_rows(main: Regression) -> Estimate:
    clean = main.diagnosis.odd.clean
    row = clean.design.to_natural[clean.design.spans[0]]
    return robust(clean.fit, main.diagnosis.clean_dependence).estimate(row, main.confidence)[0]


def _overturned(main: Regression) -> list[str]:
    """Odd rows that change the verdict itself, or most of the slope, take the headline."""
    odd = main.diagnosis.odd
    if not support.slope_moves(main):
        return []
    without = _slope_without_odd_rows(main)
    clear = without.clear(main.confidence)
    change = abs(main.slope.value - without.value)
    if clear == main.clear and not (clear and change > 0.25 * abs(without.value)):
        return []
    words, data = SlopeWords.of(main.data, main.confidence), main.data
    one = len(odd.rows) == 1
    noun = "outlier" if not len(odd.influential) else "far-out row"
    rows = f"one {noun}" if one else f"{len(odd.rows):,} {noun}s"
    if clear:
        headline = f"{goes_with(main, without.value)}, but {rows} distort{'s' * one} the fit"
        rest = words.statement(without)
    else:
        headline = f"The link between {_pair(main)} rests on {rows}"
        rest = f"there is no clear relationship: {words.noun} is {words.figure(without, True)}"
    return [
        headline,
        f"Without {phrases.lines(data, odd.rows)}, {rest}.",
        f"With every row, as in the rest of this report, {words.statement(main.slope)}.",
    ]


def took_headline(main: Regression, headline: str) -> bool:
    return main.model.straight and _overturned(main)[:1] == [headline]


def _with_odd_rows(main: Regression, headline: str) -> str:
    rows = main.diagnosis.odd.rows
    if not len(rows):
        return headline
    return (
        f"{headline}; {'one row needs' if len(rows) == 1 else f'{len(rows):,} rows need'} checking"
    )
