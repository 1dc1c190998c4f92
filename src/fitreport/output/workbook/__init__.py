"""A report as a workbook: page one, a sheet for each table, and the rows."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow as pa
from xlsxwriter import Workbook

from fitreport.document.blocks import Block, Callout, Document, Heading, Methods, TableBlock, Text
from fitreport.output import palette
from fitreport.output.sheets import ROWS, workbook_bytes, write_cell
from fitreport.output.workbook.entries import Entry, columns
from fitreport.text.width import digits_wide

_LONGEST_NAME = 31
_TAKEN_NAMES = ("summary", ROWS.lower(), "history")  # Excel keeps the last for itself
_PAPERS = {"letter": 1, "a4": 9}
_WIDEST_COLUMN, _NARROWEST_SHEET, _WIDEST_UPRIGHT = 70, 72, 120  # in digits
_TALLEST_ROW = 409  # points
# Left to right, even where a text starts with an Arabic or a Hebrew name.
_EVERY_CELL = {"align": "left", "reading_order": 1, "valign": "vcenter", "font_color": palette.INK}
_SUMMARY_WIDTHS = (26, 14, 72)


@dataclass(frozen=True)
class _Placed:
    """A table with the words around it, without which its numbers could mislead."""

    table: TableBlock
    title: str
    place: str  # in the report
    leads: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()


def report_workbook(document: Document, rows: pa.Table, accent: str) -> bytes:
    def fill(book: Workbook) -> None:
        placed = list(_tables(document))
        sheets = dict(zip(_sheet_names([one.title for one in placed]), placed, strict=True))
        styles = _Styles(book, accent)
        _summary(_Sheet(book.add_worksheet("Summary"), styles, _SUMMARY_WIDTHS), document, sheets)
        for name, one in sheets.items():
            _table(book.add_worksheet(name), styles, one)

    return workbook_bytes(
        rows, fill, _PAPERS[document.paper], title=document.title, author=document.author
    )


def _tables(document: Document) -> Iterator[_Placed]:
    cover = document.cover
    for table in cover.tables:
        title = table.title or "Summary table"
        yield _Placed(table, title, "Summary", cautions=cover.cautions)
    for section in document.sections:
        for heading, blocks in _by_heading(section.blocks):
            place = ": ".join(filter(None, [section.title, heading]))
            cautions = tuple(block.text for block in blocks if isinstance(block, Callout))
            leads: tuple[str, ...] = ()
            for block in blocks:
                if isinstance(block, TableBlock):
                    yield _Placed(block, block.title or place, place, leads, cautions)
                leads = (*leads, block.text) if isinstance(block, Text) else ()


def _by_heading(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    parts: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if isinstance(block, Heading | Methods):
            parts.append((block.text if isinstance(block, Heading) else block.title, []))
        else:
            parts[-1][1].append(block)
    return parts


def _sheet_names(titles: list[str]) -> Iterator[str]:
    """Within Excel's rules: short, without some marks, and different whatever the capitals."""
    taken = set(_TAKEN_NAMES)
    for title in titles:
        letters = (c if c.isprintable() and ord(c) < 0x10000 else " " for c in title)
        words = " ".join(re.sub(r"[\[\]:*?/\\'\"]", " ", "".join(letters)).split(", ")[0].split())
        for copy in itertools.count(1):
            number = f" ({copy})" * (copy > 1)
            room = _LONGEST_NAME - len(number)
            name = words if len(words) <= room else words[:room].rsplit(" ", 1)[0][: room - 1] + "…"
            if (name := (name or "Table") + number).casefold() not in taken:
                break
        taken.add(name.casefold())
        yield name


class _Styles:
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


class _Sheet:
    """Excel does not fit merged cells, so every row gets a height."""

    def __init__(self, sheet: Any, styles: _Styles, widths: Sequence[float]) -> None:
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


def _summary(sheet: _Sheet, document: Document, tables: dict[str, _Placed]) -> None:
    cover = document.cover
    sheet.paragraph(document.title, "title", 1)
    sheet.paragraph(document.byline, "aside", 12)
    sheet.paragraph(cover.headline, "headline")
    sheet.paragraph(cover.answer)
    for caution in cover.cautions:
        sheet.paragraph(caution, "callout")
    sheet.paragraph(cover.changes, "washed")
    sheet.paragraph(cover.notes, "aside")
    for at, note in enumerate(cover.author_notes):
        sheet.paragraph("Author’s note. " * (at == 0) + note, "washed")
    sheet.paragraph("Report card", "heading", 16)
    for row in cover.card:
        said = f"{row.finding} {row.action}".strip()
        sheet.line([Entry(row.title), Entry(row.verdict, row.status), Entry(said)])
    sheet.paragraph("Sheets", "heading", 16)
    for name, one in tables.items():
        sheet.link(one.place, one.title, name)
    sheet.link(ROWS, "Each row with its prediction and its residual", ROWS)


def _table(worksheet: Any, styles: _Styles, placed: _Placed) -> None:
    found = columns(placed.table)
    widths = [_width(column) for column in found]
    stretch = max(_NARROWEST_SHEET / sum(widths), 1)  # to give the title and the note a line
    sheet = _Sheet(worksheet, styles, [width * stretch for width in widths])
    if sum(widths) > _WIDEST_UPRIGHT:
        worksheet.set_landscape()
    sheet.paragraph(placed.title, "title", 1)
    sheet.paragraph(placed.place, "aside", 10)
    for at, entries in enumerate(zip(*found, strict=True)):
        sheet.line(entries, "cell" if at else "head")
    worksheet.freeze_panes(3, 0)
    sheet.row += 1  # so that sorting and filtering stop at the table's end
    for caution in placed.cautions:
        sheet.paragraph(caution, "callout")
    for text in (placed.table.note, *placed.leads):
        sheet.paragraph(text, "aside")


def _width(column: list[Entry]) -> int:
    """A number that does not fit shows as ####, so there is room to spare. A header may wrap."""
    head, *body = (digits_wide(entry.text) for entry in column)
    return min(max([min(head, 26), 6, *body]) + 4, _WIDEST_COLUMN)
