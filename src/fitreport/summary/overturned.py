"""Answers for a slope that misleads: a shared trend, a reversal in groups, or odd rows."""

from fitreport.study.findings import Findings
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.summary.support import goes_with, pair
from fitreport.text import phrases
from fitreport.text.slopes import SlopeWords


def trending(findings: Findings) -> list[str]:
    main = findings.main
    trend = main.diagnosis.spurious_trend
    if trend is None:
        return []
    words = SlopeWords.of(main.data, main.confidence)
    opposite = trend.slope.p < 0.01 and trend.slope.value * main.slope.value < 0
    verdict = "points the other way" if opposite else "shows no such link"
    return [
        f"{pair(main)} may merely trend together",
        f"Both drift over time, and that alone can make them look related: over the whole period, "
        f"{words.statement(main.slope, with_interval=False)}.",
        f"Comparing their changes from one period to the next {verdict}: the same figure is then "
        f"{words.figure(trend.slope, with_interval=True)}.",
    ]


def reversed_in_groups(findings: Findings) -> list[str]:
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
        f"Within {by} groups, {within}; overall "
        f"{'it reverses' if main.clear else 'this is hidden'}",
        f"Comparing rows of the same {by}, {words.statement(grouping.common)}.",
        f"With all rows pooled {overall}: {words.statement(main.slope, main.clear)}.",
        f"This reversal (Simpson's paradox) arises because the groups differ in both {pair(main)}.",
    ]


def distorted(main: Regression) -> list[str]:
    """Odd rows that change the verdict itself, or most of the slope, take the headline."""
    odd = main.diagnosis.odd
    if not support.slope_moves(main):
        return []
    without = odd.clean.slope(main.confidence, main.diagnosis.clean_dependence)
    clear = without.clear(main.confidence)
    change = abs(main.slope.value - without.value)
    if clear == main.clear and not (
        clear and change > max(abs(without.value) / 4, 1.5 * without.se)
    ):
        return []
    words, data = SlopeWords.of(main.data, main.confidence), main.data
    one = len(odd.rows) == 1
    noun = "outlier" if not len(odd.influential) else "far-out row"
    rows = f"one {noun}" if one else f"{len(odd.rows):,} {noun}s"
    if clear:
        headline = f"{goes_with(main, without.value)}, but {rows} distort{'s' * one} the fit"
        rest = words.statement(without)
    else:
        headline = f"The link between {pair(main)} rests on {rows}"
        rest = f"there is no clear relationship: {words.noun} is {words.figure(without, True)}"
    return [
        headline,
        f"Without {phrases.lines(data, odd.rows)}, {rest}.",
        f"With every row, as in the rest of this report, {words.statement(main.slope)}.",
    ]


def took_headline(main: Regression, headline: str) -> bool:
    return main.model.straight and any(map(headline.startswith, distorted(main)[:1]))


def changed_by_groups(findings: Findings) -> list[str]:
    main, adjusted = findings.main, findings.adjusted
    if adjusted is None:
        return []
    words, column = SlopeWords.of(main.data, main.confidence), adjusted.column
    by = column.formula.partition("(")[0] if column.sources else column.label
    if adjusted.slope.clear(main.confidence):
        headline = f"{goes_with(main, adjusted.slope.value)}, once {by} is allowed for"
    else:
        headline = f"The link between {pair(main)} fades once {by} is allowed for"
    return [
        headline,
        f"Comparing rows of the same {by}, {words.statement(adjusted.slope)}.",
        f"Ignoring {by}, as the rest of this report does, {words.statement(main.slope)}.",
        f"For the report that allows for it, add {phrases.option('-x', column.name)}.",
    ]
