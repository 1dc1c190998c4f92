"""Page one's small tables: the size of each predictor's effect, and of each group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.effects import Finding, is_borderline
from fitreport.model.effects import Comparison
from fitreport.summary import support
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_ROWS = 8
_MOST_ROWS_OF_TWO_TABLES = 5


@dataclass(frozen=True)
class SmallTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    words: tuple[int, ...]  # the columns that hold text
    note: str = ""


def sizes(answer: Answer) -> Iterator[SmallTable]:
    diagnosis = answer.diagnosis
    if diagnosis.fitted.fit.exact or diagnosis.odd.decisive or diagnosis.spurious_trend:
        return
    groups = answer.level_means is not None and len(answer.level_means.x) > 2
    findings = [f for f in answer.findings[groups:] if f.effect.knowable]
    several = len(findings) > 1 - groups
    most = _MOST_ROWS_OF_TWO_TABLES if groups and several else _MOST_ROWS
    if groups:
        yield _groups(answer, most)
    if several:
        yield predictor_sizes(answer, findings, most)


def comparison_cells(answer: Answer, finding: Finding, found: Comparison) -> tuple[str, str, str]:
    """What is compared, the size of the effect, and its interval."""
    step = support.step_for(finding.column, found)
    words, size = support.in_own_units(answer.data, answer.confidence, step, found)
    return (step.brief, *words.cells(size))


def verdict_on(answer: Answer, finding: Finding) -> str:
    for pair in answer.interactions:
        if pair.clear and finding.column in pair.columns:
            others = [c.plain_label for c in pair.columns if c is not finding.column]
            return f"Depends on {phrases.shorten(phrases.listed(others), 24)}"
    if finding.clear:
        return "Clear"
    return "Could be chance" if is_borderline(finding, answer.confidence) else "Not clear"


def _telling(answer: Answer, finding: Finding) -> Comparison:
    """One comparison to stand for the predictor: along a curve or among levels, the widest."""
    if (course := answer.courses.get(finding.column.name)) is not None:
        return course.marks.compare(*course.widest)
    known = [one for one in finding.effect.comparisons if not math.isnan(one.difference.value)]
    sure = [
        one for one, clear in zip(finding.effect.comparisons, finding.sure, strict=True) if clear
    ]
    rivals = sure or [one for one in known if not math.isnan(one.difference.se)] or known
    return max(rivals, key=lambda one: abs(one.difference.value))


def predictor_sizes(answer: Answer, findings: list[Finding], most: int) -> SmallTable:
    ranked = sorted(findings, key=lambda f: (f is not answer.focus, not f.clear, -f.importance))[
        :most
    ]
    shown = [finding for finding in findings if finding in ranked]
    rows = tuple(
        (
            phrases.shorten(finding.column.plain_label, 32),
            *comparison_cells(answer, finding, _telling(answer, finding)),
            verdict_on(answer, finding),
        )
        for finding in shown
    )
    outcome = Outcome.of(answer.data)
    size = (
        "Difference in "
        f"{phrases.shorten(outcome.noun, 24) if outcome.is_amount else f'the {outcome.kind}'}"
    )
    notes = [
        "For a column of groups, the row shows the group that stands out most."
        * any(len(f.effect.comparisons) > 1 for f in shown),
        f"The {len(findings) - len(shown)} other predictors are in the section on the answer."
        * (len(shown) < len(findings)),
        f"Rates are {outcome.per}." * bool(outcome.per and answer.data.sampling.event is None),
    ]
    header = (
        "Predictor",
        "Compared",
        size,
        f"{numbers.level(answer.confidence)} interval",
        "Verdict",
    )
    return SmallTable(header, rows, (0, 1, 4), " ".join(filter(None, notes)))


def _groups(answer: Answer, most: int) -> SmallTable:
    means, finding, outcome = answer.level_means, answer.focus, Outcome.of(answer.data)
    assert means is not None
    ranked = (
        answer.ranked_levels
        if len(means.x) > most
        else np.argsort(-means.means.value, kind="stable")
    )
    if len(ranked) > most:
        ranked = np.r_[ranked[: most // 2], ranked[-((most - 1) // 2) :]]
    ranked = ranked if 0 in ranked else np.r_[ranked[: most - 1], 0]
    amounts = outcome.amounts(
        np.r_[answer.level_values[ranked], means.means.low[ranked], means.means.high[ranked]]
    )
    values, lows, highs = (amounts[part * len(ranked) :][: len(ranked)] for part in range(3))
    against = {
        one.level: (one, clear)
        for one, clear in zip(finding.effect.comparisons, finding.sure, strict=True)
    }
    reference = phrases.shorten(phrases.value_of(finding.column, means.x[0]), 20)
    rows = []
    for place, value, low, high in zip(ranked, values, lows, highs, strict=True):
        gap, verdict = "", "Reference"
        if place:
            found, clear = against[means.x[place]]
            _, size, ends = comparison_cells(answer, finding, found)
            gap = numbers.showing(f"{size} ({ends})", size, ends)
            verdict = "Could be chance" if found.linear.clear(answer.confidence) else "Not clear"
            if clear:
                verdict = "Higher" if found.linear.value > 0 else "Lower"
        interval = (
            numbers.UNDEFINED
            if low == numbers.UNDEFINED
            else f"{low.removesuffix(' ' + outcome.unit)} to "
            f"{high.removesuffix(' ' + outcome.unit)}"
        )
        rows.append(
            (
                phrases.shorten(phrases.value_of(finding.column, means.x[place]), 28),
                f"{answer.level_rows[place]:,}",
                value,
                numbers.showing(interval, low, high),
                gap,
                verdict,
            )
        )
    header = (
        phrases.shorten(finding.column.label, 28),
        "Cases" if answer.data.sampling.count else "Rows",
        phrases.sentence(outcome.kind),
        f"{numbers.level(answer.confidence)} interval",
        f"Against {reference}",
        "Verdict",
    )
    note = f"The highest and the lowest of {len(means.x):,} groups." * (len(ranked) < len(means.x))
    return SmallTable(header, tuple(rows), (0, 5), note)
