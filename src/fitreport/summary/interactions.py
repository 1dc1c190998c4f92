"""Answers in which one predictor's effect depends on another."""

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.interactions import DoubleDifference, Interaction
from fitreport.model.effects import Comparison
from fitreport.summary import support
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords, between


def interaction(answer: Answer) -> list[str]:
    if (pair := answer.leading_interaction) is None:
        return []
    if pair.double is not None:
        return _double(answer, pair, pair.double)
    data, by = answer.data, support.group_label(pair.moderator)
    headline = f"The relationship between {support.pair(data)} depends on {by}"
    if answer.focus.levels is not None and len(answer.focus.levels) > 2:
        return [headline, slices(answer, pair)]
    (found,) = answer.focus.effect.comparisons
    words, size = support.in_own_units(
        data, answer.confidence, support.step_for(data.focus, found), found
    )
    straight = answer.focus.levels is None and data.focus.name not in answer.courses
    against = any(
        one.linear.value * size.value < 0 and one.linear.p < 0.05 for _, one in pair.telling
    )
    if straight and found.linear.clear(answer.confidence) and not against:
        headline = f"{support.goes_with(data, size.value)} on average, but how much depends on {by}"
    over = "the groups" if pair.moderator.categorical else "all the rows"
    return [headline, slices(answer, pair), f"Averaged over {over}, {words.statement(size)}."]


def slices(answer: Answer, pair: Interaction) -> str:
    """The subject's effect at each value of the moderator, or at its two most different ones."""
    if not (told := pair.telling):
        return f"The link with {pair.subject.plain_label} depends on {pair.moderator.plain_label}."
    if len(told) > 3:
        order = np.argsort([one.linear.value for _, one in told])
        told = [told[index] for index in sorted(order[[0, -1]])]
    step = support.step_for(pair.subject, told[0][1])
    sized = [support.in_own_units(answer.data, answer.confidence, step, one) for _, one in told]
    return " ".join(
        f"{phrases.sentence(phrases.where(pair.moderator, at))}, {'it' if index else words.noun} "
        f"is {words.figure(size, True)}."
        for index, ((at, _), (words, size)) in enumerate(zip(told, sized, strict=True))
    )


def _double(answer: Answer, pair: Interaction, double: DoubleDifference) -> list[str]:
    outcome, x, by = Outcome.of(answer.data), pair.subject.label, pair.moderator.label
    changes = "changes" if pair.clear else "does not clearly change"
    sentences = [difference_in_differences(answer, pair, double)]
    if len(pair.telling) == 2:
        sentences.append(slices(answer, pair))
    return [f"The gap in {outcome.subject} by {x} {changes} with {by}", *sentences]


def difference_in_differences(answer: Answer, pair: Interaction, double: DoubleDifference) -> str:
    step = between(pair.subject, double.levels[1], double.levels[0])
    later, earlier = (phrases.value_of(pair.moderator, at) for at in double.moderator_levels[::-1])
    both = Comparison(None, None, double.difference, double.linear, double.linear)
    words, size = support.in_own_units(answer.data, answer.confidence, step, both)
    if np.isnan(size.value):
        words, size = (
            SlopeWords.of(answer.data, answer.link, answer.confidence, step),
            double.linear,
        )
    what = ", as a ratio of odds ratios," * (words.link == "logit")
    chance = "" if pair.clear else f" That could be chance ({numbers.p_is(pair.p)})."
    return (
        f"The difference in differences{what} is {words.figure(size, True)}. That is how much the "
        f"gap by {pair.subject.label} ({step.brief}) changes {names.where(pair.moderator, later)} "
        f"rather than {earlier}.{chance}"
    )
