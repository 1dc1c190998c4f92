"""Which of the rows that --id names do worse, or better, than expected."""

from collections.abc import Iterator

import numpy as np

from fitreport.document.blocks import Block, Text
from fitreport.document.sections.tables import table
from fitreport.results import Analysis
from fitreport.text import numbers, phrases


def standouts(analysis: Analysis) -> Iterator[Block]:
    found, answer = analysis.findings.standouts, analysis.findings.answer
    if found is None or answer.data.row_names is None or not (found.below or found.above):
        return
    name, response, level = (
        answer.data.row_names.label,
        answer.data.response,
        numbers.level(answer.confidence),
    )
    shown = (*found.below, *found.above[::-1])
    several, chances = any(one.rows > 1 for one in shown), answer.data.success is not None
    values = np.array([(one.actual, one.expected, one.actual - one.expected) for one in shown])
    factor, unit = (100.0, "%") if chances else response.told
    sizes = values.ravel() * factor
    whole_digits = 1 - numbers.decimals_for(float(np.abs(sizes).max()), 1)
    flat = numbers.alike(sizes, 3 if chances else min(max(whole_digits, 4), 7))
    texts = zip(flat[::3], flat[1::3], flat[2::3], strict=True)
    rows = [
        (
            phrases.shorten(one.name),
            *[f"{one.rows:,}"] * several,
            actual,
            expected,
            numbers.showing("+" * (one.actual > one.expected) + gap, gap),
            f"{'Far above' if one.actual > one.expected else 'Far below'}"
            if one.beyond
            else "Within its range",
        )
        for one, (actual, expected, gap) in zip(shown, texts, strict=True)
    ]
    what = phrases.event(answer.data) if chances else response.plain_label
    yield Text(
        f"Of the {found.names:,} values of {name}, these lie furthest from what the model expects, "
        f"for the width of their own {level} range. In all, {found.beyond:,} "
        f"{'lies' if found.beyond == 1 else 'lie'} outside that range; chance alone would put "
        f"about {numbers.level(1 - answer.confidence)} there.",
        "lead",
    )
    header = (
        phrases.shorten(name),
        *["Rows"] * several,
        "Actual",
        "Expected",
        "Difference",
        "Verdict",
    )
    note = "The figures are means of its rows, which are taken to be independent. " * several
    yield table(
        f"Lowest and highest {what} against expectation" + f" ({unit})" * bool(unit),
        header,
        rows,
        (0, len(header) - 1),
        f"{note}With --format csv or xlsx, a file has every row.",
    )
