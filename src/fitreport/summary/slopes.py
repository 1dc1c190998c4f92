"""Answers about a numeric first predictor: a slope, or a curve."""

import math

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import OtherFamily
from fitreport.analysis.course import Course
from fitreport.columns.variable import Variable
from fitreport.model.effects import Profile
from fitreport.summary import support
from fitreport.summary.support import goes_with, pair
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords, is_time, step_of

_WEAK_SHARE = 0.04
_WEAK_AUC = 0.58
_STEEP_ODDS = 20  # from one end to the other, past which no one slope describes a chance
_STEEP = 3  # from one end to the other, past which steady percentages look like a curve


def slope(answer: Answer) -> list[str]:
    data, (found,) = answer.data, answer.focus.effect.comparisons
    words, size = support.in_own_units(data, answer.confidence, step_of(data.focus), found)
    if not answer.fitted.design.intercept:
        return [
            f"{words.outcome.opener} and {data.focus.plain_label}, fitted through the origin",
            f"On a fit forced through the origin, {words.statement(size)}.",
        ]
    if not answer.focus.clear:
        return _unclear(answer, words.noun, words.figure(size, True))
    quality = answer.quality
    weak = (
        answer.fitted.is_simple
        and not len(answer.diagnosis.odd.rows)
        and (quality.auc < _WEAK_AUC or quality.explained < _WEAK_SHARE)
    )
    headline = goes_with(data, size.value) + ", but only slightly" * weak
    sentences = [support.opened(answer, words.statement(size), "on average")]
    if answer.link == "identity" and not data.response.log:
        return [headline, *sentences]
    ends = answer.ends.means.value
    if answer.link == "log" and words.link != "log":
        relative = SlopeWords.of(data, "log", answer.confidence).statement(found.linear)
        amount = words.figure(size.times(math.copysign(1, size.value)), True)
        if words.outcome.per:
            amount = amount.replace(" (", f" {words.outcome.per} (", 1)
        move = "rise" if size.value > 0 else "fall"
        sentences = [
            support.opened(answer, relative, "on average"),
            f"In absolute terms, that is an average {move} of {amount}.",
        ]
        if answer.reason(OtherFamily) is not None and ends.max() > _STEEP * ends.min():
            headline += f", along a curve that {'steepens' if size.value > 0 else 'flattens'}"
    first, last = words.outcome.roughly(ends)
    start, end = (place_name(data.focus, at) for at in answer.ends.x)
    per = f" {words.outcome.per}" * bool(words.outcome.per)
    at_ends = (
        f"is {phrases.about(first)}{per} {names.where(data.focus, start)}, and {last} "
        f"{names.where(data.focus, end, again=True)}"
    )
    span = abs(found.linear.value * (answer.ends.x[1] - answer.ends.x[0]))
    if words.outcome.kind == "chance" and answer.link == "logit" and span > math.log(_STEEP_ODDS):
        step = step_of(data.focus, most=math.log(_STEEP_ODDS) / abs(found.linear.value))
        odds = SlopeWords.of(data, "logit", answer.confidence, step).statement(found.linear)
        opening = support.opened(answer, f"{words.outcome.subject} {at_ends}")
        return [headline, opening, f"{phrases.sentence(odds)}."]
    if words.outcome.is_amount and ends.max() > data.y.max():
        return [headline, *sentences]  # no row has that value beside the others' usual ones
    return [headline, *sentences, f"The {words.outcome.kind} {at_ends}."]


def _unclear(answer: Answer, noun: str, figure: str) -> list[str]:
    data, (found,) = answer.data, answer.focus.effect.comparisons
    if (rho := answer.hidden_order) is not None:
        return [
            f"{goes_with(data, rho)}, but extreme rows blur the slope",
            "In rank order the two clearly go together (rank correlation "
            f"{numbers.rounded(rho, 2)}).",
            f"A straight line says little here: {noun} is {figure}.",
        ]
    if math.isnan(found.linear.p):
        why = "The data cannot show how sure that is"
    elif not found.difference.low * found.difference.high > 0:
        why = "The data fit either direction, or none"
    elif data.searched > 1:
        tried = "pairs" if data.chose_response else "columns"
        why = f"As the best of {data.searched:,} {tried} tried, that could well be chance"
    else:
        why = f"That could well be chance ({numbers.p_is(found.linear.p)})"
    held = ", other predictors held fixed" * (len(data.predictors) > 1)
    return [
        f"No clear {'straight-line ' * answer.diagnosis.bent}relationship between "
        f"{pair(data)}{held}",
        support.opened(answer, f"{noun} is estimated at {figure}"),
        f"{why}.",
        *_still_possible(answer, answer.ends, 1, 0),
    ]


def _still_possible(answer: Answer, along: Profile, later: int, earlier: int) -> list[str]:
    focus = answer.data.focus
    start, end = (place_name(focus, along.x[index]) for index in (earlier, later))
    places = f"{names.where(focus, end)} than {names.where(focus, start, again=True)}"
    if is_time(focus):
        places = f"{_when(end)} than {_when(start)}"
    return support.still_possible(answer, along.compare(later, earlier), places)


def _when(place: str) -> str:
    return f"{'on' if len(place) > 7 else 'in'} {place}"


def curve(answer: Answer) -> list[str]:
    data, focus = answer.data, answer.data.focus
    if (course := answer.courses.get(focus.name)) is None:
        return []
    outcome = Outcome.of(data)
    if course.shape == "steps":
        when, (before, after) = (
            phrases.value_of(focus, course.marks.x[1]),
            outcome.amounts(course.marks.means.value),
        )
        words, size = support.in_own_units(
            data,
            answer.confidence,
            support.step_for(focus, jump := course.marks.compare(1, 0)),
            jump,
        )
        way = "up" if course.way > 0 else "down"
        return [
            f"There is a step {way} in {outcome.noun} around {when}"
            if outcome.may_be_plural
            else f"{outcome.opener} steps {way} around {when}",
            f"The average is {before} before {when}, and {after} from then on.",
            f"That is {words.change(size)}.",
        ]
    if not answer.focus.clear:
        return [
            f"No clear relationship between {pair(data)}",
            f"The fitted curve does no better than chance ({numbers.p_is(answer.focus.p)}).",
            *_still_possible(answer, course.marks, *course.widest),
        ]
    sentences = [
        support.opened(
            answer, f"{outcome.measured} {_detail(outcome, focus, course)}", outcome.usually
        )
    ]
    if (along_log := answer.log_slope(focus.name)) is not None:
        words = SlopeWords.of(data, answer.link, answer.confidence, step_of(focus, logged=True))
        sentences.append(f"Put another way, {words.statement(along_log)}.")
    else:
        later, earlier = course.widest
        widest = course.marks.compare(later, earlier)
        words, size = support.in_own_units(
            data, answer.confidence, support.step_for(focus, widest), widest
        )
        start, end = (place_name(focus, course.marks.x[index]) for index in (earlier, later))
        if size.low * size.high > 0:
            end, start = (_when(at) if is_time(focus) else f"at {at}" for at in (end, start))
            sentences.append(f"It is {words.change(size)} {end} than {start}.")
    return [_curve_headline(answer, outcome, course), *sentences]


def course_name(course: Course) -> str:
    """It reads on from "a curve that"."""
    moves, back = ("rises", "falls")[:: course.way]
    return {"turns": f"{moves}, then {back}", "wavers": "rises and falls"}.get(
        course.shape, course.shape
    )


def _curve_headline(answer: Answer, outcome: Outcome, course: Course) -> str:
    focus = answer.data.focus
    if course.shape in ("turns", "wavers"):
        along = f"As {names.as_one(focus.plain_label)} increases"
        if is_time(focus):
            along = phrases.sentence(support.over_time(answer.data))
        return f"{along}, {outcome.one} follows a curve that {course_name(course)}"
    return f"{goes_with(answer.data, course.way)}, along a curve" + f" that {course.shape}" * (
        course.shape != "bends"
    )


def _detail(outcome: Outcome, column: Variable, course: Course) -> str:
    """ "rises from about 4.1 (where x is 4) to …"."""
    heights = outcome.roughly(course.marks.means.value)
    points = []
    for index, (height, at) in enumerate(zip(heights, course.marks.x, strict=False)):
        place = place_name(column, at)
        if is_time(column):
            points.append(f"{height} {_when(place)}")
        else:
            points.append(f"{height} ({f'at {place}' if index else names.where(column, place)})")
    start, middle, end = phrases.about(points[0]), points[1], points[-1]
    moves, back = ("rises", "falls")[:: course.way]
    legs = abs(course.marks.means.value[1:] - course.marks.means.value[:-1])
    start_as = "changes comparatively little" if legs[0] < legs[-1] / 2 else "shows no clear change"
    return {
        "wavers": f"moves between {start} and {end}",
        "turns": f"{moves} from {start} to {middle}, then {back} to {end}",
        "bends": f"{moves} from {start} to {end}",
        "levels off": f"{moves} from {start} to {middle}, then levels off, ending near {end}",
        "starts flat": f"{start_as} from {start} to {middle}, then {moves} to {end}",
        "flattens": f"{moves} from {start} to {middle}, then more slowly to {end}",
        "steepens": f"{moves} from {start} to {middle}, then faster to {end}",
    }[course.shape]


def place_name(column: Variable, at: float) -> str:
    """A date is cut to its year or its month when the range is long."""
    name = phrases.value_of(column, at, 7)
    if column.kind != "date":
        return name
    width = float(column.values.max() - column.values.min())
    return name[: 4 if width > 5_000 else 7 if width > 500 else None]
