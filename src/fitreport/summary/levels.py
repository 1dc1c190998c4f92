"""Answers about a first predictor that has levels."""

import math

from fitreport.analysis.answer import Answer
from fitreport.analysis.drawn.binned import FEWEST_TO_RANK
from fitreport.model.effects import Comparison
from fitreport.summary import support
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords


def levels(answer: Answer) -> list[str]:
    finding, focus, outcome = answer.focus, answer.data.focus, Outcome.of(answer.data)
    if finding.levels is None:
        return []
    two = len(finding.levels) == 2
    detail, *more = _two(answer, outcome) if two else _several(answer, outcome)
    sentences = [support.opened(answer, detail, outcome.usually * outcome.is_amount), *more]
    first = finding.effect.comparisons[0]
    if not finding.clear:
        only_just = " only just" * bool(two and first.difference.low * first.difference.high > 0)
        return [
            f"No clear difference in {outcome.subject} by {focus.label}",
            *sentences,
            f"Chance alone could{only_just} give such a gap ({numbers.p_is(finding.p)}).",
            *_still_possible(answer),
        ]
    if not two:
        return [support.differs(outcome, focus), *sentences]
    way = "higher" if first.linear.value > 0 else "lower"
    claim = (
        f"{way.title()} {outcome.noun}" if outcome.may_be_plural else f"{outcome.opener} is {way}"
    )
    return [f"{claim} {phrases.where(focus, finding.levels[1])}", *sentences]


def _still_possible(answer: Answer) -> list[str]:
    if (means := answer.level_means) is None or len(means.x) < 2:
        return []
    focus, found = answer.data.focus, answer.focus.effect.comparisons[0]
    if len(answer.focus.effect.comparisons) > 1:
        found = means.compare(*answer.ranked_levels[[0, -1]])
    assert found.level is not None and found.against is not None
    places = f"{phrases.where(focus, found.level)} than {phrases.where(focus, found.against, True)}"
    return support.still_possible(answer, found, places)


def _two(answer: Answer, outcome: Outcome) -> list[str]:
    focus, (found,) = answer.data.focus, answer.focus.effect.comparisons
    assert answer.level_means is not None
    base, other = outcome.amounts(answer.level_values)
    against, level = answer.level_means.x
    detail = (
        f"{outcome.measured} is {other} {phrases.where(focus, level)} and {base} "
        f"{phrases.where(focus, against, again=True)}"
    )
    if answer.fitted.fit.diverging is not None and answer.fitted.is_simple:
        gap = outcome.gap(found.difference, answer.confidence)
        return [detail, f"Allowing for the small numbers, the difference is about {gap}."]
    words, size = support.in_own_units(
        answer.data, answer.confidence, support.step_for(focus, found), found
    )
    if words.is_relative and size.low * size.high > 0:
        return [detail, f"That is {words.change(size)}."]
    if words.is_relative:
        return [detail, f"That is a difference of {words.figure(size, True)}."]
    lift = _lift(answer, found) if answer.focus.clear or not outcome.is_amount else []
    return [detail, f"That is a difference of {outcome.gap(size, answer.confidence)}.", *lift]


def _lift(answer: Answer, found: Comparison) -> list[str]:
    """A ratio means something only for a response that starts at zero."""
    if answer.data.y.min() < 0 or not 0 < found.ratio.low <= found.ratio.high < math.inf:
        return []
    words = SlopeWords.of(
        answer.data, "log", answer.confidence, support.step_for(answer.data.focus, found)
    )
    logs = found.ratio.log()
    if found.ratio.low > 2:
        ends = (
            f"{numbers.level(answer.confidence)} interval {numbers.number(found.ratio.low, 2)} to "
            f"{numbers.number(found.ratio.high, 2)}"
        )
        return [
            f"In relative terms, that is {numbers.number(found.ratio.value, 2)} times as high "
            f"({ends})."
        ]
    if logs.low * logs.high > 0:
        return [f"In relative terms, that is {words.change(logs)}."]
    return [f"In relative terms, the difference is {words.figure(logs, True)}."]


def _several(answer: Answer, outcome: Outcome) -> list[str]:
    focus = answer.data.focus
    if (means := answer.level_means) is None:
        return [
            f"the {focus.label} groups can be compared only in pairs, since they go with "
            "different values of the rest"
        ]
    ranked = answer.ranked_levels
    top, bottom = outcome.amounts(answer.level_values[ranked[[0, -1]]])
    high, low = (phrases.value_of(focus, value) for value in means.x[ranked[[0, -1]]])
    among = f", among groups of {FEWEST_TO_RANK} rows or more" * (len(ranked) < len(means.x))
    detail = (
        f"{outcome.measured} is highest for {high} ({top}) and lowest for {low} ({bottom}){among}"
    )
    if not (
        apart := [phrases.value_of(focus, v) for v in range(len(focus.levels)) if v not in means.x]
    ):
        return [detail]
    return [
        detail,
        f"The other predictors already tell {phrases.listed(apart, 3)} from the rest, so there is "
        "no comparison for that.",
    ]
