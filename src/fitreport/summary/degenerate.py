"""Answers that cannot be read as usual: exact, on one row, separated, aliased or trending."""

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.summary.support import pair
from fitreport.text import names, phrases
from fitreport.text.equation import equation
from fitreport.text.slopes import SlopeWords, drifting


def exact(answer: Answer) -> list[str]:
    data, fitted = answer.data, answer.diagnosis.fitted
    if not fitted.fit.exact:
        return []
    rest = phrases.listed([c.label for c in (*data.modelled.values(), *data.sampling.within)], 4)
    why = (
        "With so few rows, that may be chance."
        if fitted.fit.df <= 2
        else "That usually means that one column was calculated from the rest."
    )
    formula = equation(data, fitted, fitted.coefficients(answer.confidence))
    return [
        f"{names.as_one(data.response.label)} follows exactly from {rest}",
        f"All {data.rows_used:,} rows fit perfectly: {formula}.",
        why,
    ]


def one_row(answer: Answer) -> list[str]:
    data, odd, focus = answer.data, answer.diagnosis.odd, answer.data.focus
    if not odd.decisive:
        return []
    line, design = phrases.lines(data, odd.influential), answer.fitted.design
    if (
        answer.fitted.is_simple
        and len(odd.influential) == 1
        and design.is_straight(focus.name)
        and focus.named
    ):
        usual = phrases.value_of(focus, np.delete(focus.values, odd.influential)[0])
        why = f"in every other row {names.as_one(focus.plain_label)} is {usual}"
    else:
        why = f"the other rows do not vary enough in {focus.plain_label}"
    return [
        f"{'One row decides' if len(odd.influential) == 1 else 'A few rows decide'} everything "
        f"about {pair(data)}",
        f"The slope comes from {line} alone: {why}.",
        "These data cannot show whether the two are related, and no interval can be given.",
    ]


def separated(answer: Answer) -> list[str]:
    data, fitted, focus = answer.data, answer.fitted, answer.data.focus
    diverging = fitted.fit.diverging
    if diverging is None or answer.focus.levels is not None or not fitted.family.two_outcomes:
        return []
    if not diverging[fitted.design.spans[fitted.design.own[focus.name]]].any():
        return []
    with_it, without_it = focus.values[data.y == 1], focus.values[data.y == 0]
    for ends, sides in (
        ((with_it.min(), without_it.max()), ("more", "less")),
        ((with_it.max(), without_it.min()), ("less", "more")),
    ):
        if focus.named and ((ends[0] >= ends[1]) if sides[0] == "more" else (ends[0] <= ends[1])):
            own, other = (phrases.value_of(focus, end, 6) for end in ends)
            name = names.as_one(focus.plain_label)
            return [
                f"{name} separates the two outcomes of {data.response.label}",
                f"In every row with {phrases.event(data)}, {name} is {own} or "
                f"{sides[0]}; in every other row it is {other} or {sides[1]}.",
                "With such separation the direction is plain, but its size cannot be measured.",
            ]
    if fitted.is_simple:
        name = names.as_one(focus.plain_label)
        return [
            f"{name} separates the two outcomes of {data.response.label}",
            f"It tells without error, for some or all rows, which have {phrases.event(data)}.",
            "With such separation the size of the link cannot be measured.",
        ]
    return [
        f"The predictors separate the outcomes of {data.response.label}",
        "Together they tell without error, for some or all rows, which have "
        f"{phrases.event(data)}.",
        "With such separation no effect's size can be trusted. Try fewer predictors or more rows.",
    ]


def tangled(answer: Answer) -> list[str]:
    leading = answer.leading_interaction
    if answer.focus.effect.knowable or (leading and leading.double):
        return []
    x, others = answer.data.focus.label, phrases.listed(answer.tangled_with, 3)
    return [
        f"The link with {x} cannot be told apart from that with {others}",
        f"In these rows {names.as_one(x)} never changes while the rest stay fixed, so it has "
        "no effect of its own to measure.",
        f"To measure it, leave {others} out.",
    ]


def trending(answer: Answer) -> list[str]:
    if (trend := answer.diagnosis.spurious_trend) is None:
        return []
    words, slope = (
        SlopeWords.of(answer.data, answer.link, answer.confidence),
        answer.regression.slope,
    )
    opposite = trend.slope.p < 0.01 and trend.slope.value * slope.value < 0
    verdict = "points the other way" if opposite else "shows no such link"
    return [
        f"{words.outcome.opener} and {answer.data.focus.plain_label} may merely trend together",
        f"Both {drifting(answer.data)}, and that alone can make them look related.",
        f"Over the whole period, {words.statement(slope, with_interval=False)}.",
        f"Comparing their changes from one period to the next {verdict}.",
        f"The same figure is then {words.figure(trend.slope, with_interval=True)}.",
    ]
