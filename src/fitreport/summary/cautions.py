"""What page one says after the answer, because it changes the answer."""

from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import Curved, Grouped, OtherFamily, Shrunk, WithoutOddRows
from fitreport.analysis.findings import Findings
from fitreport.analysis.groups.grouping import Grouping
from fitreport.checks.odd_rows import LEAST_SHIFT
from fitreport.checks.rows import moved
from fitreport.checks.sample_size import FEWEST_ROWS
from fitreport.summary import support
from fitreport.text import names, numbers, phrases
from fitreport.text.slopes import SlopeWords, drifting


def cautions(findings: Findings) -> Iterator[str]:
    answer = findings.answer
    for value in list(dict.fromkeys(code.value for code in answer.data.codes))[:2]:
        typed = f"{value:.15g}"
        where = [
            f"{c.column.label} ({phrases.count(len(c.rows), 'row')})"
            for c in answer.data.codes
            if c.value == value
        ]
        yield (
            f"The value {typed} recurs in {phrases.listed(where, 3)}, far from the other values. "
            f"If it stands for missing, results that include it are wrong: use --missing {typed}."
        )
    if lost := findings.typed.data.loss_of_rows:
        yield lost
    yield from _odd_rows(answer)
    fit = answer.fitted.fit
    if fit.cases < FEWEST_ROWS and not fit.exact and answer.fitted.size is None:
        yield f"With only {fit.cases} rows, take this as a first indication and no more."
    if (copies := answer.data.copies) is not None:
        yield (
            f"{answer.data.n - copies.max() - 1:,} of the {answer.data.n:,} rows are exact copies "
            "of "
            "others. Check whether the export repeated them."
        )
    yield from _trend(answer)
    yield from _groups(findings)
    shared = answer.data.focus.inputs
    if twins := [
        x.label for x in answer.data.predictors[1:] if not x.categorical and x.inputs & shared
    ]:
        yield (
            f"In practice {phrases.listed(twins, 3)} cannot stay fixed while "
            f"{names.as_one(answer.data.focus.label)} changes, so read their effects together."
        )
    if shared & answer.data.response.inputs:
        yield (
            f"Since {answer.data.focus.label} went into calculating {answer.data.response.label}, "
            "some link between them may be arithmetic alone."
        )


def _odd_rows(answer: Answer) -> Iterator[str]:
    diagnosis, data, design = answer.diagnosis, answer.data, answer.fitted.design
    effect = diagnosis.odd.consequence
    if effect is None or answer.reason(WithoutOddRows) is not None:
        return
    named, whole = phrases.lines(data, diagnosis.odd.rows), answer.focus.effect.comparisons
    if (clean := answer.without_odd_rows) is not None and abs(
        clean.linear.value - whole[0].linear.value
    ) >= LEAST_SHIFT * clean.linear.se:
        step = support.step_for(data.focus, clean)
        (words, without), (_, with_rows) = (
            support.in_own_units(data, answer.confidence, step, one) for one in (clean, whole[0])
        )
        yield (
            f"Without {named}, {words.noun} would be {words.figure(without, True)} instead of "
            f"{words.figure(with_rows)}."
        )
        return
    drop = f"the typical miss would be {numbers.percent(effect.scatter_drop)} smaller"
    # Under a curve or in a product, a single coefficient means nothing to a reader.
    plain = [
        design.places([term])
        for name, term in design.own.items()
        if not (design.partners(name) or design.ridge)
        and (data.modelled[name].categorical or design.is_straight(name))
    ]
    if any(effect.coefficient in places for places in plain):
        yield (
            f"Without {named}, "
            f"{moved(diagnosis, effect)}{f', and {drop}' * (effect.scatter_drop >= 0.03)}."
        )
    else:
        yield (
            f"Without {named}, "
            f"{drop if effect.scatter_drop >= 0.03 else 'the fit would shift a little'}."
        )


def _trend(answer: Answer) -> Iterator[str]:
    trend = answer.diagnosis.trend
    if trend is None or trend.verdict == "spurious" or not answer.focus.clear:
        return
    if trend.verdict == "confirmed":
        over = (
            "from one period to the next" if trend.steps == 1 else f"over {trend.steps:,} periods"
        )
        yield (
            f"Both series {drifting(answer.data)}, but that is not all: their changes {over} go "
            "together too."
        )
    else:
        yield (
            f"Both series {drifting(answer.data)}, so they may merely trend together: their "
            "changes from one period to the next neither confirm nor rule out a link."
        )


def _groups(findings: Findings) -> Iterator[str]:
    """What the groups show of the typed model's slope, while that slope is the answer's."""
    answer, data = findings.answer, findings.data
    faded = [r.column.name for r in answer.reasons if isinstance(r, Grouped) and r.why == "fades"]
    for grouping in findings.tested_groupings if len(answer.reasons) == 1 else ():
        if grouping.slopes_differ and grouping.column.name in faded:  # on average, but not in each
            yield _slopes_differ(grouping, SlopeWords.of(data, answer.link, answer.confidence))
    if any(
        isinstance(reason, Curved | Grouped | OtherFamily | Shrunk) for reason in answer.reasons
    ):
        return
    if data.focus.name in answer.diagnosis.curved or answer.is_curved(data.focus.name):
        return  # along a curve, slopes always differ
    words = SlopeWords.of(data, answer.link, answer.confidence)
    groupings = findings.tested_groupings
    undone = sorted(
        (g for g in groupings if g.reversal or g.vanishes), key=lambda g: not g.reversal
    )
    if undone and undone[0].common:
        by, within = support.grouped_by(undone[0]), words.figure(undone[0].common, True)
        if undone[0].reversal:
            yield (
                f"Within {by} groups the direction reverses (Simpson's paradox): there, "
                f"{words.noun} is {within}."
            )
            return
        yield (
            f"Most of this comes from differences between {by} groups: within them, {words.noun} "
            f"is only {within}."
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
    high, low = (
        (
            words.figure(fitted[index][1].slope),
            ", ".join(phrases.shorten(part, 30) for part in fitted[index][0].level),
        )
        for index in grouping.surest_gap
    )
    by = support.grouped_by(grouping)
    first, second = f"where {by} are {high[1]}", f"where they are {low[1]}"
    if len(grouping.by) == 1:
        first, second = (
            names.where(grouping.by[0], level, again)
            for level, again in ((high[1], False), (low[1], True))
        )
    return (
        f"The relationship differs by {by}. {phrases.sentence(words.noun)} is {high[0]} {first}, "
        f"but {low[0]} {second}."
    )
