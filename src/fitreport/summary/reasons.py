"""Why the answer is not the typed model, in a sentence for each reason."""

import numpy as np

from fitreport.analysis.choice.reasons import (
    Curved,
    Grouped,
    GroupsAsUnits,
    OtherFamily,
    Reason,
    Shrunk,
    SmallGroups,
    WithoutOddRows,
)
from fitreport.analysis.findings import Findings
from fitreport.model.effects import Comparison
from fitreport.model.terms import LevelShift
from fitreport.summary import support
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome


def reasons(findings: Findings) -> tuple[list[str], list[str]]:
    """Those that are part of the finding, and those that are only about the method."""
    told: dict[bool, dict[str, None]] = {True: {}, False: {}}
    for reason in findings.answer.reasons:
        part_of_it = isinstance(reason, WithoutOddRows) or (
            isinstance(reason, Grouped) and reason.why != "season"
        )
        told[part_of_it][_sentence(findings, reason)] = None
    return list(told[True]), list(told[False])


def _sentence(findings: Findings, reason: Reason) -> str:
    answer = findings.answer
    match reason:
        case Shrunk():
            return "Each column gets the shape, and the weight, that the data support."
        case Curved(shape=LevelShift()):
            return "One step fits these data better than a straight line or a gradual curve."
        case Curved():
            bent = [r.column.plain_label for r in answer.reasons if isinstance(r, Curved)]
            typed = findings.base.fitted.design
            straight = all(
                typed.is_straight(r.column.name) for r in answer.reasons if isinstance(r, Curved)
            )
            missed = "A straight line" if straight else "The curve that was typed"
            return (
                f"{missed} misses the pattern in {phrases.listed(bent, 4)}, so the answer "
                "follows a curve."
            )
        case OtherFamily():
            return _family(findings, reason)
        case Grouped():
            return _groups(findings, reason)
        case SmallGroups(column=column):
            return (
                f"The {column.label} groups are small, so the answer compares the chances "
                "directly: comparing odds would exaggerate the effect."
            )
        case GroupsAsUnits(column=column):
            return (
                f"Rows with the same {column.label} belong together, so the intervals count the "
                "groups and not the rows."
            )
        case WithoutOddRows(rows=rows, with_rows=with_rows):
            lines = phrases.lines(answer.data, rows)
            left_out = (
                f"The answer is fitted without {lines}, which "
                f"{'do' if lines.startswith('lines') else 'does'} not fit the rest"
            )
            return (
                f"{left_out}."
                if with_rows is None
                else f"{left_out}. With every row, {_statement(findings, with_rows)}."
            )


def _statement(findings: Findings, found: Comparison) -> str:
    data = findings.data
    words, size = support.in_own_units(
        data, findings.answer.confidence, support.step_for(data.focus, found), found
    )
    return words.statement(size)


def _two_chances(findings: Findings) -> str:
    """The raw shares, which are what a reader would have worked out."""
    data, fitted, found = findings.data, findings.base.fitted, findings.pooled
    if data.success is None or found.level is None or not fitted.is_simple:
        return ""
    levels = np.array([found.level, found.against]).astype(data.focus.values.dtype)
    one, other = (f"{chance:.1%}" for chance in fitted.mean_at({data.focus.name: levels}))
    here, there = (
        names.where(data.focus, phrases.value_of(data.focus, level), again=bool(place))
        for place, level in enumerate(levels)
    )
    return f"{Outcome.of(data).subject} is {one} {here} and {other} {there}"


def _family(findings: Findings, reason: OtherFamily) -> str:
    family, y = findings.answer.fitted.family, findings.data.response.label
    if reason.why == "counts":
        return (
            f"The values of {y} are whole numbers that come close to zero, so the answer treats "
            "them as counts."
        )
    if family.link.name == "logit":
        ends = f"0 and {numbers.exact(family.link.whole)}"  # type: ignore[attr-defined]
        return f"The values of {y} lie between {ends}, so the answer is a curve that stays there."
    if reason.why == "range":
        return f"A plain fit would put {y} below zero, so the answer works in percentage changes."
    return f"Percentage changes describe {y} better than fixed amounts, so the answer uses those."


def _groups(findings: Findings, reason: Grouped) -> str:
    by, data = support.group_label(reason.column), findings.data
    if reason.why == "season":
        seasons = [
            support.group_label(r.column)
            for r in findings.answer.reasons
            if isinstance(r, Grouped) and r.why == "season"
        ]
        return (
            f"There is a regular pattern by {phrases.listed(seasons)}, which the answer takes out "
            "before measuring the trend."
        )
    if reason.why == "slopes" and len(findings.answer.data.added) < sum(
        isinstance(r, Grouped) for r in findings.answer.reasons
    ):
        return f"The slope is not the same in every {by} group, so the answer gives each its own."
    if reason.why == "slopes":
        return (
            f"Pooling all the rows hides what happens within the {by} groups, so the answer gives "
            "each its own slope."
        )
    pooled = _statement(findings, findings.pooled)
    if reason.why == "reverses" and not findings.pooled.linear.clear(findings.answer.confidence):
        return (
            f"With all rows pooled, {pooled}. Pooling hides the link, because the groups differ "
            f"in both {support.pair(data)}."
        )
    if reason.why == "reverses":
        return (
            f"With all rows pooled, {pooled}. That reversal (Simpson's paradox) arises because "
            f"the groups differ in both {support.pair(data)}."
        )
    if reason.why == "fades":
        pooled = _two_chances(findings) or pooled
        return (
            f"With all rows pooled, {pooled}. Most of this comes from differences between {by} "
            "groups, so the answer allows for them."
        )
    return f"The answer allows for {by} because that changes the verdict: ignoring it, {pooled}."
