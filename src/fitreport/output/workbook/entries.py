"""A table's cells as a spreadsheet holds them: each number by itself, with a format."""

import datetime
import math
import re
from dataclasses import dataclass

from fitreport.document.blocks import Cell, TableBlock

_AMOUNT = re.compile(
    r"(?P<bound><|under |over )?(?P<sign>[+−]?)(?P<currency>[$€£¥₹]?)"
    r"(?P<whole>\d[\d,]*)(?P<decimals>\.\d+)?(?:×10(?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+))?"
    r'(?P<percent>%?)(?P<unit> [^"\\\x00-\x1f\ud800-\uffff]{1,40})?'
)
_WITH_INTERVAL = re.compile(r"(.+) \((.+) to (.+)\)|(.+) to (.+)")
_POWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_DATE = re.compile(r"(19[0-9][1-9]|19[1-9]0|[2-9]\d{3})-\d\d-\d\d")  # from 1901: see rows.py
_DAY_ZERO = datetime.date(1899, 12, 30)
_ENDS = {1: ("",), 2: (": low", ": high"), 3: ("", ": low", ": high")}


@dataclass(frozen=True)
class Entry:
    text: str  # as the report shows it
    style: str = ""
    number: float | None = None
    number_format: str = ""


def columns(table: TableBlock) -> list[list[Entry]]:
    """Each with its header first. The ends of an interval get a column each."""
    found = []
    for head, *cells in zip(table.header, *table.rows, strict=True):
        rows = [_entries(cell) for cell in cells]
        ends = _ENDS[max(map(len, rows), default=1)]
        style = "number" if any(row[0].number is not None for row in rows) else head.style
        for at, end in enumerate(ends):
            body = [_filled(row, len(ends))[at] for row in rows]
            found.append([Entry(head.text + end, style), *body])
    return found


def _filled(row: list[Entry], count: int) -> list[Entry]:
    blank = [Entry("", "number")] * (count - len(row))
    return blank + row if len(row) == 2 else row + blank


def _entries(cell: Cell) -> list[Entry]:
    if cell.style != "number" and not cell.values:  # a name stays text, even one such as 007
        return [Entry(cell.text, cell.style)]
    found = _WITH_INTERVAL.fullmatch(cell.text)
    parts = [part for part in found.groups() if part] if found else [cell.text]
    if len(parts) == 1 and len(cell.values) == 2:  # both ends look the same
        parts *= 2
    values = cell.values if len(cell.values) == len(parts) else (None,) * len(parts)
    entries = list(map(_entry, parts, values))
    if all(entry.number is None for entry in entries):
        return [Entry(cell.text, cell.style)]
    return entries


def _entry(text: str, exact: float | None) -> Entry:
    """The format is read from the text, so that the sheet shows what the report does."""
    if _DATE.fullmatch(text):
        days = (datetime.date.fromisoformat(text) - _DAY_ZERO).days
        return Entry(text, "number", days, "yyyy-mm-dd")
    if not (found := _AMOUNT.fullmatch(text)) or (found["bound"] and exact is None):
        return Entry(text, "number")
    decimals, power = found["decimals"] or "", (found["power"] or "0").translate(_POWER)
    written = f"{found['sign']}{found['whole']}{decimals}e{power}".replace("−", "-")
    shown, scale = float(written.replace(",", "")), 100 if found["percent"] else 1
    shape = "#,##0" if "," in found["whole"] else "0"
    shape += re.sub(r"\d", "0", decimals) + "E+00" * bool(found["power"]) + found["percent"]
    shape = _quoted(found["currency"]) + shape + _quoted(found["unit"])
    if found["bound"]:
        side = ">" if found["bound"] == "over " else "<"
        shape = f"[{side}{shown / scale:g}]{_quoted(text)};{shape}"
    elif found["sign"] == "+":
        shape = f"+{shape};-{shape}"
    number = shown if exact is None or not math.isfinite(exact) else exact
    return Entry(text, "number", number / scale, shape)


def _quoted(text: str | None) -> str:
    return f'"{text}"' if text else ""
