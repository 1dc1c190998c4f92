"""The headline, and the few sentences behind it.

Each kind of result has a function that returns them, or nothing if it is not that kind.
"""

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import Grouped, WithoutOddRows
from fitreport.analysis.effects import Finding
from fitreport.analysis.findings import Findings
from fitreport.summary import degenerate, others, support
from fitreport.summary.interactions import interaction
from fitreport.summary.levels import levels
from fitreport.summary.slopes import curve, slope
from fitreport.text import names, phrases
from fitreport.text.outcome import Outcome

_UNUSUAL = (
    degenerate.exact,
    degenerate.one_row,
    degenerate.separated,
    degenerate.tangled,
    degenerate.trending,
)
_USUAL = (interaction, levels, curve, slope)


def lead(findings: Findings, reasons: list[str]) -> list[str]:
    return [names.capital(findings.data, text) for text in _lead(findings, reasons)]


def _lead(findings: Findings, reasons: list[str]) -> list[str]:
    answer = findings.answer
    if found := next(filter(None, (kind(answer) for kind in _UNUSUAL)), None):
        return [*found, *reasons]
    claim, *sentences = next(filter(None, (kind(answer) for kind in _USUAL)))
    return [
        _headline(findings, claim),
        *sentences,
        *reasons,
        *others.others(answer),
        *others.quality(answer),
    ]


def _headline(findings: Findings, claim: str) -> str:
    answer, trend = findings.answer, findings.answer.diagnosis.trend
    odd, grouped = answer.reason(WithoutOddRows), answer.reason(Grouped)
    if odd is not None and odd.with_rows is not None:
        return _despite_odd_rows(answer, claim)
    reversal = next(
        (r for r in answer.reasons if isinstance(r, Grouped) and r.why == "reverses"), None
    )
    if answer.leading_interaction is not None and reversal and answer.focus.levels is None:
        slope = answer.focus.effect.comparisons[0].linear.value
        claim = _within_groups(findings, reversal, support.goes_with(answer.data, slope)) or claim
    elif answer.leading_interaction is None:
        if grouped is not None and (changed := _within_groups(findings, grouped, claim)):
            claim = changed
        elif not answer.focus.clear and (told := [f for f in answer.findings if f.clear]):
            claim = _another_matters(answer, max(told, key=lambda finding: finding.importance))
    tried = len(findings.drivers.tried) if findings.drivers else 1
    if tried > 1 and claim.startswith("No clear"):
        claim += f", the best of {tried:,} columns"
    if trend is not None and trend.verdict == "undecided" and answer.focus.clear:
        claim += "; a shared trend may explain it"
    if rows := len(set(answer.data.lines[answer.diagnosis.odd.rows])):
        claim += f"; {'one row needs' if rows == 1 else f'{rows:,} rows need'} checking"
    return claim


def _another_matters(answer: Answer, strongest: Finding) -> str:
    outcome, other = Outcome.of(answer.data), strongest.column
    if strongest.levels is not None:
        link = support.differs(outcome, other)
    elif outcome.may_be_plural:
        link = f"There is a clear link between {outcome.noun} and {other.plain_label}"
    else:
        link = f"{outcome.opener} goes with {other.plain_label}"
    return f"{link}; the link with {answer.data.focus.plain_label} is not clear"


def _within_groups(findings: Findings, grouped: Grouped, claim: str) -> str:
    answer, by = findings.answer, support.group_label(grouped.column)
    allowed = f"after allowing for {by}" if names.may_be_plural(by) else f"once {by} is allowed for"
    if not answer.focus.clear:
        faded = grouped.why != "season" and findings.pooled.linear.clear(answer.confidence)
        return f"The link between {support.pair(answer.data)} fades {allowed}" * faded
    if grouped.why == "fades":
        return f"{claim}, but mostly because of differences between {by} groups"
    if grouped.why != "reverses" or answer.data.focus.name in answer.courses:
        return f"{claim}, {allowed}"
    ours = claim.startswith(("Higher ", "The ", "There "))
    overall = "it reverses" if findings.pooled.linear.clear(answer.confidence) else "this is hidden"
    return (
        f"Within {by} groups, {claim[0].lower() + claim[1:] if ours else claim}; overall {overall}"
    )


def _despite_odd_rows(answer: Answer, claim: str) -> str:
    odd = answer.diagnosis.odd
    count, noun = (
        len(set(answer.data.lines[odd.rows])),
        "far-out row" if len(odd.influential) else "outlier",
    )
    rows = f"one {noun}" if count == 1 else phrases.count(count, noun)
    if answer.focus.clear:
        return f"{claim}, with {rows} set aside"
    return f"The link between {support.pair(answer.data)} rests on {rows}"
