"""What page one says after the answer: whatever changes it, then what else a reader should know."""

from collections.abc import Iterator

from fitreport.checks.sample_size import FEWEST_ROWS
from fitreport.stats.arrays import few_distinct
from fitreport.study.findings import Findings
from fitreport.study.groups import Grouping
from fitreport.study.regression import Regression
from fitreport.summary import support
from fitreport.summary.overturned import took_headline
from fitreport.wording import numbers, phrases
from fitreport.wording.equation import moved
from fitreport.wording.slopes import SlopeWords

_LARGE_GAIN = 0.1
_MANY_ZEROS = 0.3
_WHY_CHOSEN = {
    "only": "the only candidate",
    "last": "the last of the columns that the others explain equally well",
    "best": "the column that the others explain best",
}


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
            "If "
            f"it stands for missing, results that include it are wrong: use --missing {typed}."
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
        yield slopes_differ(differing[0], words) + (
            f" It also differs by {phrases.listed(also, 3)}." if also else ""
        )


def slopes_differ(grouping: Grouping, words: SlopeWords) -> str:
    if not (fitted := grouping.fitted):
        return f"The differences between the levels depend on {support.grouped_by(grouping)}."
    # The extremes among the precise groups: a small group's slope is often extreme by luck.
    typical = sorted(line.slope.se for _, line in fitted)[len(fitted) // 2]
    ordered = sorted(
        (pair for pair in fitted if pair[1].slope.se <= 2 * typical),
        key=lambda pair: pair[1].slope.value,
    )
    high, low = (
        (words.figure(line.slope), support.group_name(group.level))
        for group, line in (ordered[-1], ordered[0])
    )
    by, one = support.grouped_by(grouping), len(grouping.by) == 1
    return (
        f"The relationship differs by {by}: {words.noun} is {high[0]} where {by} "
        f"{'is' if one else 'are'} {high[1]}, but {low[0]} where {'it is' if one else 'they are'} "
        f"{low[1]}."
    )


def notes(findings: Findings) -> Iterator[str]:
    main = findings.main
    data = main.data
    unasked = [part for part in data.left_out if not part.asked]
    if subsets := [
        part.reason.removeprefix("not in the subset ") for part in data.left_out if part.asked
    ]:
        yield f"This covers only the rows where {phrases.shorten(' and '.join(subsets), 160)}."
    if unasked:
        total = sum(len(part.lines) for part in unasked)
        largest = sorted(unasked, key=lambda part: -len(part.lines))
        reasons = "; ".join(
            phrases.shorten(part.reason, 100) + f" ({len(part.lines):,})" * (len(unasked) > 1)
            for part in largest[:3]
        ) + "; and other reasons" * (len(unasked) > 3)
        were = "was" if total == 1 else "were"
        yield f"{total:,} of {data.n + total:,} rows {were} left out: {reasons}."
    yield from _choices(main)
    yield from _kinds_of_value(main)
    best = findings.omitted[0] if findings.omitted else None
    told = findings.adjusted or any(
        grouping.reversal or grouping.vanishes for grouping in findings.tested_groupings
    )
    if best is None or told or main.logistic or not best.matters or best.gain < _LARGE_GAIN:
        return
    if best.gain > 0.99:
        yield (
            f"With {best.column.label} added the fit would be almost exact, so one of these "
            "columns is probably calculated from the rest."
        )
    else:
        yield (
            f"Adding {best.column.label} to the model would cut the typical miss by "
            f"{numbers.percent(best.gain)}."
        )


def _choices(main: Regression) -> Iterator[str]:
    data = main.data
    chosen = []
    if data.chose_response:
        chosen.append(f"{data.response.label} as the response ({_WHY_CHOSEN[data.chose_response]})")
    if data.searched:
        why = f"the most related of {data.searched:,}; the verdict allows for that search"
        chosen.append(
            f"{data.focus.label} as the predictor "
            f"({why if data.searched > 1 else 'the only candidate'})"
        )
    if chosen:
        flags = " and ".join(["-y"] * bool(data.chose_response) + ["-x"] * bool(data.searched))
        yield f"fitreport chose {' and '.join(chosen)}. Use {flags} to choose for yourself."


def _kinds_of_value(main: Regression) -> Iterator[str]:
    data = main.data
    if main.model.floor_share >= _MANY_ZEROS:
        share = numbers.percent(main.model.floor_share)
        yield f"In {share} of the rows {data.response.label} is zero; the averages include those."
    for column in data.predictors:
        values = (
            few_distinct(column.values, 4) if column.kind == "number" and not column.unit else None
        )
        if (
            values is not None
            and len(values) > 2
            and list(values) == list(range(1, len(values) + 1))
        ):
            yield (
                f"The values 1 to {len(values)} of {column.label} are taken as amounts; if they "
                "are "
                f"codes, use {phrases.option('--categorical', column.name)}."
            )
            return
