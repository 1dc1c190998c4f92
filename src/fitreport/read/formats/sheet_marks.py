"""What calamine does not tell: a sheet's hidden rows and columns, and its uncalculated formulas."""

import io
import posixpath
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from fitreport.read.formats.grid import Marks

_HIDDEN = re.compile(rb"""\s(hidden=["'](1|true)|(ht|width)=["']0(\.0*)?["'])""")
_COLUMN = re.compile(rb"<(?:\w+:)?col\s[^>]*>")
_ROW = re.compile(rb"<(?:\w+:)?row[\s>/][^>]*")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^>]*)>\s*<(?:\w+:)?f(?:\s[^>]*)?(?:/>|>[^<]*</[\w:]+>)\s*"
    rb"(?:<(?:\w+:)?v(?:\s[^>/]*)?>([^<]*))?"
)
_ODS_PART = re.compile(rb"<table:table(-row|-column|)(\s[^>]*|/?)>")
_XLS_ROW, _XLS_COLUMNS, _XLS_SHEET, _XLS_END = 0x208, 0x7D, 0x85, 0x0A
_XLSB_ROW, _XLSB_COLUMNS, _XLSB_SHEET = 0, 60, 156


def sheet_marks(data: bytes, place: int) -> Marks:
    """Of the sheet at this place among all the workbook's."""
    if not data.startswith(b"PK"):
        return _of_xls(data, place)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), place)
        is_binary = "xl/workbook.bin" in archive.namelist()
        return _of_xlsb(archive, place) if is_binary else _of_xlsx(archive, place)


def column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))


def _linked(archive: zipfile.ZipFile, book: str, key: str) -> bytes:
    links = ElementTree.fromstring(archive.read(f"xl/_rels/{book}.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}
    path = posixpath.normpath(posixpath.join("/xl", target.removeprefix("xl/")))
    return archive.read(parts[path[1:].lower()])


def _of_xlsx(archive: zipfile.ZipFile, place: int) -> Marks:
    book = archive.read("xl/workbook.xml")
    sheet = ElementTree.fromstring(book).findall("{*}sheets/{*}sheet")[place]
    key = next(value for label, value in sheet.items() if label.endswith("}id"))
    xml = _linked(archive, "workbook.xml", key)
    start = xml.find(b"sheetData")
    columns = [
        range(_number(tag, b"min", 1) - 1, _number(tag, b"max", 0))
        for tag in _COLUMN.findall(xml, 0, start)
        if _HIDDEN.search(tag)
    ]
    rows, row = [], 0
    if xml.find(b" hidden=", start) >= 0 or xml.find(b' ht="0', start) >= 0:
        for tag in _ROW.findall(xml, start):
            row = _number(tag, b"r", row + 1)
            if _HIDDEN.search(tag):
                rows.append(range(row - 1, row))
    has_formulas = xml.find(b"f>", start, xml.rfind(b"sheetData")) >= 0
    is_stale = bool(re.search(rb"""(fullCalcOnLoad|forceFullCalc)=["'](1|true)""", book))
    return Marks(rows, columns, _uncalculated(xml, is_stale) if has_formulas else {})


def _uncalculated(xml: bytes, is_stale: bool) -> dict[int, list[int]]:
    """Programs store no result, or store 0 and ask the spreadsheet to calculate when it opens."""
    results: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for tag, result in _FORMULA.findall(xml):
        cell = re.search(rb"""\br=["']([A-Z]+)(\d+)""", tag)
        if cell and (result or b't="str"' not in tag):  # empty text is a result
            results[cell[1]][int(cell[2]) - 1] = result
    found = {}
    for letters, column in results.items():
        are_placeholders = is_stale and {*column.values()} <= {b"", b"0", b"0.0"}
        if rows := [row for row, result in column.items() if are_placeholders or not result]:
            found[column_number(letters) - 1] = rows
    return found


def _of_xlsb(archive: zipfile.ZipFile, place: int) -> Marks:
    _, sheet = list(_xlsb_records(archive.read("xl/workbook.bin"), _XLSB_SHEET))[place]
    (length,) = struct.unpack_from("<I", sheet, 8)
    part = _linked(archive, "workbook.bin", sheet[12 : 12 + 2 * length].decode("utf-16-le"))
    rows, columns = [], []
    for kind, content in _xlsb_records(part, _XLSB_ROW, _XLSB_COLUMNS):
        if kind == _XLSB_COLUMNS:
            first, last, width, _, flags = struct.unpack_from("<4IH", content)
            columns += [range(first, last + 1)] * bool(flags & 0x01 or not width)
        else:
            row, flags = struct.unpack_from("<I7xB", content)
            rows += [range(row, row + 1)] * bool(flags & 0x10)
    return Marks(rows, columns)


def _xlsb_records(data: bytes, *kinds: int) -> Iterator[tuple[int, bytes]]:
    """Each starts with its kind and its size, in as many groups of seven bits as they need."""
    stream = io.BytesIO(data)

    def number() -> int:
        (byte,) = stream.read(1)
        return byte if byte < 0x80 else byte - 0x80 + (number() << 7)

    while stream.tell() < len(data):
        kind, content = number(), stream.read(number())
        if kind in kinds:
            yield kind, content


def _of_ods(xml: bytes, place: int) -> Marks:
    hidden: dict[bytes, list[range]] = {b"-row": [], b"-column": []}
    sheet, reached = -1, dict.fromkeys(hidden, 0)
    for part, tag in _ODS_PART.findall(xml) if b"table:visibility" in xml else ():
        sheet += not part
        if part and sheet == place:
            first = reached[part]
            reached[part] += _number(tag, rb"table:number-\w+-repeated", 1)
            if re.search(rb"""table:visibility=["'](collapse|filter)""", tag):
                hidden[part].append(range(first, reached[part]))
    return Marks(hidden[b"-row"], hidden[b"-column"])


def _of_xls(data: bytes, place: int) -> Marks:
    """xlrd finds the stream of records. Opening the book with it would parse every cell again."""
    from xlrd.compdoc import CompDoc

    document = CompDoc(data, io.StringIO(), ignore_workbook_corruption=True)
    stream = document.get_named_stream("Workbook") or document.get_named_stream("Book")

    def records(at: int, *kinds: int) -> list[tuple[int, int]]:
        """The kind of each, and where its content starts, from here to the end of the part."""
        found, kind = [], 0
        while kind != _XLS_END and at + 4 <= len(stream):
            kind, size = struct.unpack_from("<HH", stream, at)
            if kind in kinds:
                found.append((kind, at + 4))
            at += 4 + size
        return found

    (start,) = struct.unpack_from("<I", stream, records(0, _XLS_SHEET)[place][1])
    rows, columns = [], []
    for kind, at in records(start, _XLS_ROW, _XLS_COLUMNS):
        if kind == _XLS_COLUMNS:
            first, last, width, _, flags = struct.unpack_from("<5H", stream, at)
            columns += [range(first, last + 1)] * bool(flags & 0x01 or not width)
        else:
            row, flags = struct.unpack_from("<H10xH", stream, at)
            rows += [range(row, row + 1)] * bool(flags & 0x20)
    return Marks(rows, columns)


def _number(tag: bytes, attribute: bytes, default: int) -> int:
    found = re.search(rb"\s" + attribute + rb"""=["'](\d+)""", tag)
    return int(found[1]) if found else default
