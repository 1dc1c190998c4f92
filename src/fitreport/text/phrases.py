"""Lists, counts, amounts with their units, and rows by name."""

import math
import re
from collections.abc import Sequence

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable, as_groups, take
from fitreport.numerics.arrays import Ints
from fitreport.numerics.inference import Estimate
from fitreport.read.table import Column
from fitreport.read.wording import joined
from fitreport.shell import shell_word
from fitreport.text import names, numbers

_PREFIXED = ("$", "€", "£", "¥", "₹")
_LONGEST_LEVEL = 40


def count(how_many: int, noun: str, plural: str = "") -> str:
    return f"{how_many:,} {noun if how_many == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 5, total: int = 0, word: str = "and") -> str:
    """`total` says how many there are in all, when `items` holds only the first few."""
    total = total or len(items)
    return joined(items if total <= most else items[: most - 1], total, word)


def shorten(text: str, most: int = _LONGEST_LEVEL) -> str:
    """On one line, cut in the middle: names that share a long start often differ at the end."""
    text = " ".join(text.split())
    tail = most // 3
    return (
        text if len(text) <= most else f"{text[: most - tail - 1].rstrip()}…{text[-tail:].lstrip()}"
    )


def sentence(text: str) -> str:
    """For text that starts with one of our words; a name from the data keeps its case."""
    return text[:1].upper() + text[1:]


def with_unit(text: str, unit: str, difference: bool = False) -> str:
    return numbers.showing(_with_unit(text, unit, difference), text)


def _with_unit(text: str, unit: str, difference: bool) -> str:
    if not unit or text == numbers.UNDEFINED:
        return text
    if unit in _PREFIXED:
        return f"−{unit}{text[1:]}" if text.startswith("−") else unit + text
    if unit == "%":
        return f"{text} percentage point{'s' * (text != '1')}" if difference else f"{text}%"
    plural = re.fullmatch(r"[a-z]{2,}[^siuae]s|minutes", unit)
    return f"{text} {unit[:-1] if plural and text == '1' else unit}"


def axis_title(column: Variable) -> str:
    _, unit = column.told
    return f"{column.plain_label} ({unit})" if unit else column.plain_label


def value_of(column: Column, value: float, digits: int = 12, unit: bool = True) -> str:
    """One value of the column: a level, a date, a year, or a number with its unit."""
    if column.kind == "category":
        level = column.levels[int(value)] if value >= 0 else "missing"
        if re.fullmatch(r"-?\d+\.\d{4,}", level) and numbers.denoised(float(level)) != float(level):
            return numbers.exact(float(level))
        return shorten(level)
    if column.kind == "date":
        return numbers.date(value)
    if isinstance(column, Variable) and column.log:
        plain = numbers.exact(float(column.plain(np.array(value))), min(digits, 6))
        return with_unit(plain, column.plain_unit if unit else "")
    if isinstance(column, Variable) and column.told_in:
        factor, word = column.told_in
        return with_unit(numbers.exact(value * factor, min(digits, 4)), word if unit else "")
    if column.written and (texts := column.written.texts) is not None:
        rows = np.flatnonzero(column.values == value)
        if len(rows) and texts[int(rows[0])].isdigit():
            return texts[int(rows[0])]  # a code, such as 02134
    if 1_000 <= value < 3_000 and clocks.is_year(column):
        return f"{round(value, 2):g}"
    return with_unit(numbers.exact(value, digits), column.unit if unit else "")


def extent(column: Variable) -> str:
    """Its range, which is rounded outwards unless the user named the column."""
    values, factor = column.on_own_clock.values, column.told[0]
    low, high = float(values.min()), float(values.max())
    if column.named:
        return f"from {value_of(column, low, 5)} to {value_of(column, high, 5)}"
    step = 10.0 ** -numbers.decimals_for((high - low) * factor, 1) / factor / 5
    low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return f"from about {value_of(column, low)} to {value_of(column, high)}"


def interval(estimate: Estimate, confidence: float, unit: str = "") -> str:
    """For brackets after an estimate: "95% interval 0.081 to 0.129"."""
    ends = numbers.span(estimate.low, estimate.high, estimate.se)
    if ends == numbers.UNDEFINED:
        return "no interval can be given"
    return f"{numbers.level(confidence)} interval {with_currency(ends, unit)}"


def with_currency(ends: str, unit: str) -> str:
    """Other units are said once, with the estimate."""
    return " to ".join(with_unit(end, unit * (unit in _PREFIXED)) for end in ends.split(" to "))


def event(data: Dataset) -> str:
    """What a logistic model gives the chance of: "churn", or "status being late"."""
    return names.outcome(data.response, shorten(data.success or ""))


def where(column: Variable, value: float, again: bool = False) -> str:
    return names.where(column, value_of(column, value, 7), again)


def about(amount: str) -> str:
    return amount if amount.startswith(("under", "over")) else f"about {amount}"


def lines(data: Dataset, rows: Ints, most: int = 4) -> str:
    """Rows by line number and, where --id names them, by name: "line 7 (minister)"."""
    rows = rows[np.sort(np.unique(data.lines[rows], return_index=True)[1])]
    rows = rows[np.argsort(data.lines[rows])] if len(rows) <= most else rows
    ids = data.row_names if len(rows) <= most else None
    parts = []
    for row in rows[:most]:
        name = _row_name(ids, row) if ids else ""
        place = data.table.places.runs(data.lines[[row]], 1)
        parts.append(place + f" ({shorten(name, 30)})" * bool(name))
    return f"line{'s' * (len(rows) > 1)} {listed(parts, most, len(rows))}"


def _row_name(ids: Column, row: int) -> str:
    if ids.written and ids.written.texts is not None:
        return ids.written.texts[int(row)]
    return "".join(as_groups(take(ids, np.array([row]))).levels)


def typed_value(column: Column, value: float) -> str:
    return f'"{numbers.date(value)}"' if column.kind == "date" else f"{value:.15g}"


def option(flag: str, value: str) -> str:
    """An option that can be pasted into a shell."""
    return f"{flag} {shell_word(value)}"
