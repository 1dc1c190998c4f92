"""The templates' filters: text and tables as a page needs them."""

import re
from collections.abc import Iterator

from markupsafe import Markup, escape

from fitreport.document.blocks import Cell, TableBlock

# An option, a signed amount of money, a date, or a statistician's word with a hyphen.
_UNBROKEN = re.compile(
    r"(?<= )--?[a-z][a-z-]{0,15}(?![\w-])|[−+][$€£¥₹]\d|\b\d{4}-\d\d-\d\d\b|\b(?:Q-Q|p-values?)\b"
)
_MINUS = re.compile(r"−(?=[$€£¥₹]?[\d∞])")
_POWER = re.compile(r"(?<=\d)×10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_CHARACTER_EMS = 0.47
_PHONE_EMS = 28.5  # of a table's text, as screen.css sets it
_PAPER_EMS, _GAP_EMS = 46, 2.0  # of the 55 that a table has, which leaves room for a wider font
_MOST_LINES = 2.3


def whole_options(text: str) -> Markup:
    """Escaped text in which a line cannot break inside --no-intercept, −€5 or the like."""
    return Markup(_UNBROKEN.sub(r'<span class="option">\g<0></span>', str(escape(text))))


def pasteable(text: str) -> str:
    """With its numbers as a spreadsheet reads them: -1.2e-7 for −1.2×10⁻⁷."""
    return _POWER.sub(lambda power: f"e{power[1].translate(_LOWERED)}", _MINUS.sub("-", text))


def on_a_phone(table: TableBlock) -> str:
    """How a table too wide for one is rearranged: as names beside values, or a card a row."""
    if sum(0.8 + max(map(_least_ems, column)) for column in _columns(table)) <= _PHONE_EMS:
        return ""
    return "as-pairs" if table.header == table.header[:2] * 3 else "as-cards"


def card_widths(table: TableBlock) -> list[float]:
    """Each column's width in ems, so that the cards line up with one another."""
    longest = (max(len(cell.text) for cell in column) for column in _columns(table))
    return [round(_CHARACTER_EMS * length, 1) for length in longest]


def printed_shares(table: TableBlock) -> list[float]:
    """Each column's percentage, if all fit with room to spare: measuring cells is slow on paper."""
    columns = list(_columns(table))
    if not all(
        cell.text.isascii() or cell.style == "number" for column in columns for cell in column
    ):
        return []
    ems = [_GAP_EMS + max(map(_most_ems, column)) for column in columns]
    return [round(100 * own / sum(ems), 1) for own in ems] if sum(ems) < _PAPER_EMS else []


def _most_ems(cell: Cell) -> float:
    wide = sum(letter.isupper() or letter in "mw%" for letter in cell.text)
    return _CHARACTER_EMS * (len(cell.text) + 0.7 * wide) + cell.padding


def _columns(table: TableBlock) -> Iterator[tuple[Cell, ...]]:
    return zip((Cell(head.text) for head in table.header), *table.rows, strict=True)


def _least_ems(cell: Cell) -> float:
    if cell.style == "number":
        return _CHARACTER_EMS * len(cell.text) + cell.padding
    return _CHARACTER_EMS * max(len(cell.text) / _MOST_LINES, 0, *map(len, cell.text.split()))


FILTERS = {
    one.__name__: one for one in (whole_options, pasteable, on_a_phone, card_widths, printed_shares)
}
