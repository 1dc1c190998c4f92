"""Paragraphs, a table's lines and links on a sheet, in the report's look."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from fitreport.output import palette
from fitreport.output.workbook.book import write_cell
from fitreport.output.workbook.entries import Entry
from fitreport.text.width import digits_wide

_TALLEST_ROW = 409  # points
# Left to right, even where a text starts with an Arabic or a Hebrew name.
_EVERY_CELL = {"align": "left", "reading_order": 1, "valign": "vcenter", "font_color": palette.INK}


class Styles:
    def __init__(self, book: Workbook, accent: str) -> None:
        accent, muted = palette.in_full(accent), {"font_color": palette.MUTED}
        ruled = {"bottom": 1, "bottom_color": palette.RULE}
        self.looks: dict[str, dict[str, Any]] = {
            "plain": {},
            "title": {"bold": True, "font_size": 13, "font_color": accent},
            "headline": {"bold": True, "font_size": 16},
            "heading": {"bold": True, "font_size": 12, "valign": "bottom"},
            "aside": {"font_size": 10, **muted},
            "callout": {"bg_color": palette.WARN_WASH},
            "washed": {"bg_color": palette.WASH},
            "head": {"bold": True, "valign": "bottom", "bottom": 1, "bg_color": palette.WASH},
            "cell": ruled,
            "number": {"align": "right"},
            "after number": {"indent": 2},
            "link": {"font_color": accent, "underline": 1},
            "chosen": {"bold": True, "font_color": accent},
            "skipped": muted,
            **{key: {"bold": True, "font_color": c} for key, c in palette.VERDICT_COLOURS.items()},
        }
        self._book = book
        self.of = cache(self._of)

    def _of(self, *names: str, number_format: str = "") -> Any:
        look = _EVERY_CELL | {"text_wrap": not number_format}
        for name in names:
            look |= self.looks.get(name, {})
        return self._book.add_format(look | {"num_format": number_format or "General"})


class Sheet:
    """Excel does not fit merged cells, so every row gets a height."""

    def __init__(self, sheet: Any, styles: Styles, widths: Sequence[float]) -> None:
        self.sheet, self.styles, self.widths, self.row = sheet, styles, widths, 0
        sheet.hide_gridlines(2)
        for at, width in enumerate(widths):
            sheet.set_column(at, at, width)

    def paragraph(self, text: str, style: str = "plain", space: int = 5) -> None:
        if not text:
            return
        size, look = self.styles.looks[style].get("font_size", 11), self.styles.of(style)
        self._fit(_lines(text, sum(self.widths) * 11 / size), size, space)
        if len(self.widths) > 1:
            self.sheet.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", look)
        write_cell(self.sheet, self.row, 0, text, look)
        self.row += 1

    def line(self, entries: Sequence[Entry], kind: str = "cell") -> None:
        self._fit(max(map(_lines, (entry.text for entry in entries), self.widths)))
        for at, entry in enumerate(entries):
            gap = at > 0 and entries[at - 1].style == "number" != entry.style
            look = self.styles.of(
                kind, entry.style, "after number" * gap, number_format=entry.number_format
            )
            value = entry.text if entry.number is None else entry.number
            write_cell(self.sheet, self.row, at, value, look)
        self.row += 1

    def link(self, place: str, title: str, sheet_name: str) -> None:
        look = self.styles.of("cell", "link")
        self._fit(max(_lines(place, self.widths[0]), _lines(title, sum(self.widths[1:]))))
        write_cell(self.sheet, self.row, 0, place, self.styles.of("cell"))
        self.sheet.merge_range(self.row, 1, self.row, len(self.widths) - 1, "", look)
        self.sheet.write_url(self.row, 1, f"internal:'{sheet_name}'!A1", look, sheet_name)
        write_cell(self.sheet, self.row, 1, title, look)
        self.row += 1

    def _fit(self, lines: int, size: float = 11, space: int = 3) -> None:
        self.sheet.set_row(self.row, min(lines * size * 1.35 + space, _TALLEST_ROW))


def _lines(text: str, width: float) -> int:
    shapes = " ".join("0" * digits_wide(word) for word in text.split())
    return len(textwrap.wrap(shapes, int(width))) or 1
