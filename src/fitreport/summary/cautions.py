"""What page one says after the answer, because it changes the answer."""

from collections.abc import Iterator

import numpy as np

from fitreport.checks.sample_size import FEWEST_ROWS
from fitreport.study.findings import Findings
from fitreport.study.groups import Grouping
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.summary.overturned import took_headline
from fitreport.text import numbers, phrases
from fitreport.text.equation import moved
from fitreport.text.slopes import SlopeWords


def cautions(findings: Findings, headline: str) -> Iterator[str]:
    main = findings.main
    for value in list(dict.fromkeys(code.value for code in main.data.codes))[:2]:
        typed = f"{value:.15g}"
        where = [
            f"{c.column.label} ({phrases.count(len(c.rows), 'row')})"
            for c in main.data.codes
            if c.value == value
        ]
        yield (
            f"The value {typed} recurs in {phrases.listed(where, 3)}, far from the other values. "
            f"If it stands for missing, results that include it are wrong: use --missing {typed}."
        )
    if not took_headline(main, headline):
        yield from _odd_rows(main)
    if main.data.n < FEWEST_ROWS and not main.model.fit.exact:
        yield f"With only {main.data.n} rows, take this as a first indication and no more."
    if (copies := main.data.copies) is not None:
        yield (
            f"{main.data.n - copies.max() - 1:,} of the {main.data.n:,} rows are exact copies of "
            "others. Check whether the export repeated them."
        )
    yield from _trend(main)
    yield from _groups(findings)
    shared = {main.data.focus.name, *main.data.focus.sources}
    if twins := [
        x.label
        for x in main.data.predictors[1:]
        if not x.categorical and {x.name, *x.sources} & shared
    ]:
        yield (
            f"In practice {phrases.listed(twins, 3)} cannot stay fixed while "
            f"{main.data.focus.label} changes, so read their coefficients together."
        )
    if shared & main.data.response.sources:
        yield (
            f"Since {main.data.response.label} is calculated from {main.data.focus.label}, some "
            "link between them may be arithmetic alone."
        )


def _odd_rows(main: Regression) -> Iterator[str]:
    odd, data = main.diagnosis.odd, main.data
    effect = odd.consequence
    if effect is None:
        return
    named = phrases.lines(data, odd.rows)
    if main.better is not None:
        yield (
            f"The curve is fitted without {named}, which {'does' if len(odd.rows) == 1 else 'do'} "
            "not fit the rest."
        )
    elif support.slope_moves(main) and main.model.straight:
        words = SlopeWords.of(data, main.confidence)
        yield (
            f"Without {named}, {words.noun} would be {words.figure(effect.without_rows, True)} "
            f"rather than {words.figure(effect.with_rows)}."
        )
    else:
        drop = f", and the typical miss {numbers.percent(effect.scatter_drop)} smaller"
        yield f"Without {named}, {moved(main, effect)}{drop * (effect.scatter_drop >= 0.03)}."


def _trend(main: Regression) -> Iterator[str]:
    trend = main.diagnosis.trend
    if trend is None or trend.verdict == "spurious":
        return
    if trend.verdict == "confirmed":
        over = (
            "from one period to the next" if trend.steps == 1 else f"over {trend.steps:,} periods"
        )
        yield (
            f"Both series drift over time, but that is not all: their changes {over} go together "
            "too."
        )
    else:
        yield (
            "Both series drift over time, so they may merely trend together: their changes from "
            "one period to the next neither confirm nor rule out a link."
        )


def _groups(findings: Findings) -> Iterator[str]:
    main = findings.main
    if findings.reversal is not None or main.better is not None:
        return  # the answer is already about something else; along a curve, slopes always differ
    words = SlopeWords.of(main.data, main.confidence)
    groupings = findings.tested_groupings
    if (faded := next((g for g in groupings if g.vanishes), None)) and faded.common:
        yield (
            f"Most of this comes from differences between {support.grouped_by(faded)} groups: "
            f"within them, {words.noun} is only {words.figure(faded.common, True)}."
        )
    # A single column says it more plainly than a pair that contains it.
    differing = sorted((g for g in groupings if g.slopes_differ), key=lambda g: (len(g.by), g.p))
    if differing:
        told = {column.name for column in differing[0].by}
        also = [support.grouped_by(g) for g in differing[1:] if not told & {c.name for c in g.by}]
        yield _slopes_differ(differing[0], words) + (
            f" It also differs by {phrases.listed(also, 3)}." if also else ""
        )


def _slopes_differ(grouping: Grouping, words: SlopeWords) -> str:
    if not (fitted := grouping.fitted):
        return f"The differences between the levels depend on {support.grouped_by(grouping)}."
    # The pair that differs most surely: a small group's slope is often extreme by luck.
    slopes, errors = np.array([(line.slope.value, line.slope.se) for _, line in fitted]).T
    gaps = np.subtract.outer(slopes, slopes) / (
        np.hypot.outer(errors, errors) + 1e-12 * np.ptp(slopes)
    )
    high, low = (
        (words.figure(fitted[index][1].slope), support.group_name(fitted[index][0].level))
        for index in divmod(int(gaps.argmax()), len(fitted))
    )
    by, one = support.grouped_by(grouping), len(grouping.by) == 1
    return (
        f"The relationship differs by {by}: {words.noun} is {high[0]} where {by} "
        f"{'is' if one else 'are'} {high[1]}, but {low[0]} where {'it is' if one else 'they are'} "
        f"{low[1]}."
    )
