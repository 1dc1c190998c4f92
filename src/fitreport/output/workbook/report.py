"""A report as a workbook: page one, a sheet for each table, and the rows."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from xlsxwriter import Workbook

from fitreport.document.blocks import Block, Callout, Document, Heading, Methods, TableBlock, Text
from fitreport.output.workbook.book import ROWS, workbook_bytes
from fitreport.output.workbook.entries import Entry, columns
from fitreport.output.workbook.sheet import Sheet, Styles
from fitreport.text.width import digits_wide

_LONGEST_NAME = 31
_TAKEN_NAMES = ("summary", ROWS.lower(), "history")  # Excel keeps the last for itself
_PAPERS = {"letter": 1, "a4": 9}
_WIDEST_COLUMN, _NARROWEST_SHEET, _WIDEST_UPRIGHT = 70, 72, 120  # in digits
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
        styles = Styles(book, accent)
        _summary(Sheet(book.add_worksheet("Summary"), styles, _SUMMARY_WIDTHS), document, sheets)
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


def _summary(sheet: Sheet, document: Document, tables: dict[str, _Placed]) -> None:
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


def _table(worksheet: Any, styles: Styles, placed: _Placed) -> None:
    found = columns(placed.table)
    widths = [_width(column) for column in found]
    stretch = max(_NARROWEST_SHEET / sum(widths), 1)  # to give the title and the note a line
    sheet = Sheet(worksheet, styles, [width * stretch for width in widths])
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
