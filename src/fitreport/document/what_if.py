"""The what-if panel's boxes and words."""

import math
from collections.abc import Iterator

from fitreport.analysis.findings import Findings
from fitreport.analysis.what_if import Control, WhatIf
from fitreport.document.blocks import InputBox, WhatIfPanel
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome


def what_if_panel(findings: Findings) -> WhatIfPanel | None:
    if (found := findings.what_if) is None:
        return None
    answer, data = findings.answer, findings.answer.data
    outcome, level, rate = Outcome.of(data), numbers.level(answer.confidence), None
    if data.sampling.size is not None:
        outcome, rate = Outcome.counted(data), outcome
    words = {
        "main": _format(outcome, answer.link),
        "rate": rate and _format(rate, answer.link),
        "sizeLabel": data.sampling.size and data.sampling.size.label,
        "labels": [[name, column.plain_label] for name, column in data.modelled.items()],
    }
    ranged = not answer.fitted.fit.exact
    mean = f"{level} interval" + f" for the {outcome.kind}" * outcome.is_amount
    held = [f"{one.column.label} at {_value(one, one.start)}" for one in found.held]
    return WhatIfPanel(
        tuple(map(_box, found.controls)),
        f"Predicted {outcome.noun} {outcome.per}".strip(),
        f"{level} range for a single row" * (ranged and outcome.is_amount),
        mean * ranged,
        phrases.sentence(f"{rate.noun} {rate.per}".strip()) if rate else "",
        " ".join(_notes(findings, found)),
        tuple(held),
        found.model | words,
    )


def _format(outcome: Outcome, link: str) -> dict[str, object]:
    """What the script needs to write a number as PredictionWords does."""
    log, unit = outcome.response.log, outcome.unit
    return {
        "base": log and log.base,
        "factor": outcome.factor,
        "share": outcome.is_share,
        "positive": link == "log",
        "around": phrases.with_unit("\0", unit).split("\0"),
    }


def _box(control: Control) -> InputBox:
    column = control.column
    factor, unit = column.told if column.told_in else (1.0, column.unit)
    label = f"{column.label} ({unit})" if unit else column.label
    if control.span is None:
        levels = tuple(phrases.shorten(level, 80) for level in control.levels)
        return InputBox(column.name, column.label, "select", str(int(control.start)), levels=levels)
    low, high = control.span
    if column.kind != "date":
        kind, start = "number", f"{control.start * factor:.15g}"
    elif control.timed:
        kind, start = "datetime-local", f"{numbers.date(control.start)} 00:00"[:16]
    else:
        kind, start = "date", numbers.date(control.start)[:10]
    ends = (math.floor(low), math.ceil(high)) if kind == "date" else (low, high)
    extent = " to ".join(_value(control, end) for end in ends)
    hint = f"Data: {'about ' * (not column.named)}{extent}" + ", or empty" * control.optional
    return InputBox(
        column.name, label, kind, start, hint, (), control.span, factor, control.optional
    )


def _value(control: Control, value: float) -> str:
    if control.levels:
        return phrases.shorten(control.levels[int(value)])
    if control.column.log:  # it is set as the log that it is
        return numbers.exact(value, 6)
    return phrases.value_of(control.column, value, 7, unit=False)


def _notes(findings: Findings, found: WhatIf) -> Iterator[str]:
    answer = findings.answer
    if answer.diagnosis.spurious_trend is not None:
        yield "The series may merely trend together, so this describes the past."
    yield "This is what goes with such values in the data, which may not be what a change would do."
    if within := answer.data.sampling.within:
        yield f"It is for no particular {phrases.listed([column.label for column in within])}."
    if len(found.controls) > 1:
        yield "Values that never occur together give a less sure result than the range shows."
