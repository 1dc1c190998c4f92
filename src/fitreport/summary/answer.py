"""The answer: a headline and the two or three sentences behind it.

Each kind of result has a function that returns them, or nothing if it is not that kind. The first
to speak wins, so they stand in order of how thoroughly they overturn a plain slope.
"""

import math

from fitreport.study.findings import Findings
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.summary.degenerate import absorbed, exact, one_row, separated
from fitreport.summary.overturned import changed_by_groups, distorted, reversed_in_groups, trending
from fitreport.summary.shapes import curved, levels, polynomial, stepped
from fitreport.summary.support import goes_with, pair
from fitreport.text import numbers, phrases
from fitreport.text.slopes import SlopeWords


def answer(findings: Findings) -> list[str]:
    kinds = (
        exact,
        one_row,
        separated,
        absorbed,
        levels,
        trending,
        reversed_in_groups,
        changed_by_groups,
        stepped,
        curved,
        polynomial,
    )
    found = next(filter(None, (kind(findings) for kind in kinds)), None) or _straight(findings)
    trend = findings.main.diagnosis.trend
    if trend is not None and trend.verdict == "undecided" and findings.main.clear:
        found[0] += "; a shared trend may explain it"
    return found


def _straight(findings: Findings) -> list[str]:
    main = findings.main
    data, slope = main.data, main.slope
    words = SlopeWords.of(data, main.confidence)
    opening = support.opening(main, "" if main.logistic else "on average")
    statement = phrases.sentence(f"{opening}{words.statement(slope)}.")
    if overturned := distorted(main):
        return overturned
    if not main.model.design.intercept:
        statement = f"On a line forced through the origin, {words.statement(slope)}."
        return [f"{pair(main)}, fitted through the origin", statement, *support.rest(main)]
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
    if (rho := main.hidden_order) is not None:
        return [
            f"{goes_with(main, rho)}, but extreme rows blur the slope",
            "In rank order the two clearly go together (rank correlation "
            f"{numbers.rounded(rho, 2)}).",
            f"A straight line says little here: {words.noun} is {words.figure(slope, True)}.",
        ]
    if math.isnan(slope.p):
        why = "the data cannot show how sure that is"
    elif slope.low * slope.high > 0 and data.searched <= 1:
        why = f"that could well be chance ({numbers.p_is(slope.p)})"
    elif slope.low * slope.high > 0:
        why = f"as the best of {data.searched} columns tried, that could well be chance"
    else:
        why = "the data fit either direction, or none"
    headline = (
        f"No clear {'straight-line ' * main.diagnosis.bent}relationship between {pair(main)}{held}"
    )
    differing = [g for g in findings.tested_groupings if g.slopes_differ]
    if telling := [g for g in differing if any(line.slope.p < 0.01 for _, line in g.fitted)]:
        names = support.grouped_by(min(telling, key=lambda g: (len(g.by), g.p)))
        headline = f"The relationship between {pair(main)} depends on {names}"
        why = "pooling all the rows hides what happens within the groups"
    estimate = (
        f"{support.opening(main, '')}{words.noun} is estimated at {words.figure(slope, True)}"
    )
    return [
        _with_odd_rows(main, headline),
        f"{phrases.sentence(estimate)}: {why}.",
        *support.others(main),
        *(support.quality(main) if held else []),
    ]


def _with_odd_rows(main: Regression, headline: str) -> str:
    rows = main.diagnosis.odd.rows
    if not len(rows):
        return headline
    return (
        f"{headline}; {'one row needs' if len(rows) == 1 else f'{len(rows):,} rows need'} checking"
    )
