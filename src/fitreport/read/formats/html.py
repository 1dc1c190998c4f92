"""A table in a web page, which is what many "Excel" exports really are."""

import contextlib
import re
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser

from fitreport.errors import InputError
from fitreport.limits import MAX_COLUMNS, MAX_SHEET_CELLS
from fitreport.read.formats.grid import Grid
from fitreport.read.layout import Layout
from fitreport.read.locate.finding import find_table
from fitreport.read.sizes import check_shape
from fitreport.spec import Spec

_CHARSET = re.compile(rb"""<meta[^>]*charset\s*=\s*["']?([\w-]+)""", re.I)
_UNSEEN = re.compile(r"display\s*:\s*none", re.I)
_BREAKS = {"br", "p", "div", "li"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # or a footnote would become a further digit

Attributes = list[tuple[str, str | None]]


@dataclass(eq=False)
class _Table:
    rows: list[list[str | float]] = field(default_factory=list)
    cell: list[str] | None = None  # the text of the one that is open
    attributes: Attributes = field(default_factory=list)  # that one's
    from_above: dict[int, tuple[int, str]] = field(default_factory=dict)  # its last row and text
    in_row: bool = False
    size: int = 0

    def start_row(self) -> None:
        self.end_row()
        self.rows.append([])
        self.in_row = True

    def start_cell(self, attributes: Attributes) -> None:
        if self.in_row:
            self.end_cell()
        else:
            self.start_row()
        self.cell, self.attributes = [], attributes

    def end_cell(self) -> None:
        if self.cell is None:
            return
        row, text, self.cell = self.rows[-1], " ".join("".join(self.cell).split()), None
        if self.from_above:
            self._fill_from_above()
        if not self.attributes:
            row.append(text)
            return
        given, first = dict(self.attributes), len(row)
        across, down = (_span(given.get(key)) for key in ("colspan", "rowspan"))
        row += [_stored(given.get("x:num"), text), *[""] * (across - 1)]
        for at in range(first, len(row)) if down > 1 else ():
            # As in a workbook, a label belongs to each of its rows and a number counts once.
            is_label = across == 1 and (at == 0 or not re.fullmatch(r"[\W\d]+", text))
            self.from_above[at] = len(self.rows) + down - 1, text * is_label

    def end_row(self) -> None:
        self.end_cell()
        if self.in_row:
            self._fill_from_above()
            self.size += len(self.rows[-1])
        self.in_row = False

    def _fill_from_above(self) -> None:
        row = self.rows[-1]
        while (above := self.from_above.get(len(row))) and above[0] >= len(self.rows):
            row.append(above[1])


class _Page(HTMLParser):
    def __init__(self, place: str) -> None:
        super().__init__()
        self.place = place
        self.tables: list[_Table] = []
        self.open: list[_Table] = []
        self._passing_over: list[str] = []  # an element that is not shown, as often as it is open
        self._raised = False

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag == "table":
            self.open.append(_Table())
            self.tables.append(self.open[-1])
        elif not self.open:
            return
        elif tag in ("td", "th"):
            self._passing_over, self._raised = [], False
            self.open[-1].start_cell(attrs)
        elif tag == "tr":
            self.open[-1].start_row()
            _check_cells(self.place, self.open[-1].size)
        elif tag in _BREAKS:
            self.handle_data(" ")
        elif tag in (*self._passing_over[:1], "script", "style") or (
            tag == "span" and _UNSEEN.search(dict(attrs).get("style") or "")
        ):
            self._passing_over.append(tag)
        elif tag == "sup":
            self._raised = True

    def handle_endtag(self, tag: str) -> None:
        if not self.open:
            return
        if tag in ("td", "th"):
            self.open[-1].end_cell()
        elif tag in ("tr", "table"):
            (self.open[-1] if tag == "tr" else self.open.pop()).end_row()
        elif tag in ("body", "html"):  # the page is whole, though a table was left open
            while self.open:
                self.open.pop().end_row()
        elif tag in self._passing_over:
            self._passing_over.remove(tag)
        elif tag == "sup":
            self._raised = False

    def handle_data(self, data: str) -> None:
        if self.open and (cell := self.open[-1].cell) is not None and not self._passing_over:
            cell.append(data.translate(_RAISED) if self._raised and data[0] != "[" else data)


def declared_encoding(data: bytes) -> str | None:
    """None for UTF-8, which many pages are in whatever they declare."""
    with contextlib.suppress(UnicodeDecodeError):
        data.decode()
        return None
    found = _CHARSET.search(data[:4_096])
    name = found[1].decode().lower() if found else None
    return "cp1252" if name in ("iso-8859-1", "us-ascii") else name  # as browsers take them


def read_html(place: str, text: str, spec: Spec) -> Layout:
    page, typed = _Page(place), spec.table
    try:
        page.feed(text)
        page.close()
    except AssertionError:  # html.parser's answer to a malformed declaration
        raise InputError(f"{place} is a damaged web page. Save its table as CSV.") from None
    tables = [table for table in page.tables if any(table.rows)]
    if not tables:
        raise InputError(
            f"{place} is a web page or XML, not a table. If it came from a site, that may be its "
            "login or error page; otherwise save the table as CSV or xlsx."
        )
    if page.open:
        raise InputError(f"{place} is cut short: its table never ends. Save it again.")
    numbered = {str(number): table for number, table in enumerate(tables, 1)}
    number = typed or max(numbered, key=lambda key: numbered[key].size)
    if number not in numbered:
        raise InputError(f"In {place}, --table takes a number from 1 to {len(tables)}.")
    rows = numbered[number].rows
    width = max(map(len, rows))
    check_shape(place, len(rows), width)
    _check_cells(place, len(rows) * width)
    layout = find_table(Grid.of_rows(place, rows), spec.header_row)
    note = f"Of the web page, table {number} of {len(tables)} was read."
    others = (table for key, table in numbered.items() if key != number and not typed)
    if any(sum(len(row) > 1 for row in table.rows) > 1 for table in others):  # more than a menu
        return replace(layout, cautions=(f"{note} --table chooses another.", *layout.cautions))
    return replace(layout, notes=[note, *layout.notes])


def _check_cells(place: str, cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        raise InputError(
            f"{place} has more than the limit of {MAX_SHEET_CELLS:,} cells. Save it as CSV."
        )


def _span(text: str | None) -> int:
    found = re.match(r"\s*0*([1-9]\d{0,8})", text or "")
    return min(int(found[1]), MAX_COLUMNS) if found else 1


def _stored(number: str | None, text: str) -> str | float:
    """Excel keeps the whole of a rounded number in x:num, and a date's serial number too."""
    is_number = number and re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", number)
    return float(number or 0) if is_number and re.fullmatch(r"-?[\d,]*\.?[\d,]*", text) else text
