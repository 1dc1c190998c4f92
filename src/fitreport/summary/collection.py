"""What page one says of how the data were collected."""

from fitreport.analysis.collection.reading import Assumed, Doubt, Hint, Reading
from fitreport.analysis.findings import Findings
from fitreport.summary import support
from fitreport.text import numbers


def assumptions(findings: Findings) -> list[str]:
    return [_told(seen) for seen in findings.seen if isinstance(seen, Assumed)]


def override(findings: Findings) -> list[str]:
    if not assumptions(findings):
        return []
    return ["The kind of data was judged from the table itself. Use --as-typed to assume nothing."]


def hints(findings: Findings) -> list[str]:
    return [_told(seen) for seen in findings.seen if isinstance(seen, Hint)]


def in_doubt(findings: Findings) -> list[str]:
    """A headline and its sentences, or nothing."""
    doubt = next((seen for seen in findings.seen if isinstance(seen, Doubt)), None)
    if doubt is None:
        return []
    return [
        f"The link between {support.pair(findings.data)} depends on {doubt.question}",
        *(f"{opening}, {_result(reading)}." for opening, reading in doubt.readings),
        doubt.advice,
    ]


def _told(seen: Assumed | Hint) -> str:
    if seen.otherwise is None:
        return seen.sentence
    opening, reading = seen.otherwise
    if len(reading.effect.comparisons) > 1 and isinstance(seen, Assumed) and seen.reading.clear:
        return seen.sentence  # it could only say again that the groups differ
    return f"{seen.sentence} {opening}, {_result(reading)}."


def _result(reading: Reading) -> str:
    data, (found, *more) = reading.data, reading.effect.comparisons
    if more:
        verdict = "differ" if reading.clear else "do not clearly differ"
        return f"the {data.focus.label} groups {verdict} ({numbers.p_is(reading.effect.p)})"
    step = support.step_for(data.focus, found)
    words, size = support.in_own_units(data, reading.spec.confidence, step, found)
    return words.statement(size)
