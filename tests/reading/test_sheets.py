"""What a workbook hides, and the formulas that it never calculated."""

import io
import re
import struct
import zipfile

import pytest
import xlwt
from odf import opendocument, table, text
from support import line_table, results, said

from fitreport.errors import InputError
from fitreport.read.names import find_column
from reading.tables import values, workbook

ROWS = [["x", "helper", "y"], *[[n, n * n, 3 * n % 7] for n in range(1, 7)]]


def xlsb(row, column):
    def record(kind, content=b""):
        start = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
        return bytes([*start, len(content)]) + content

    def wide(word):
        return struct.pack("<I", len(word)) + word.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, len(ROWS) - 1, 0, 2)) + record(390)
    sheet += (
        record(60, struct.pack("<4IH", column, column, 2_000, 0, 1)) + record(391) + record(145)
    )
    for at, cells in enumerate(ROWS):
        sheet += record(0, struct.pack("<IIHxBxI", at, 0, 300, 0x10 * (at == row), 0))
        for place, cell in enumerate(cells):
            kind, value = (5, struct.pack("<d", cell)) if at else (6, wide(cell))
            sheet += record(kind, struct.pack("<II", place, 0) + value)
    listed = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data"))
    links = '<Relationships><Relationship Id="rId1" Target="worksheets/s.bin"/></Relationships>'
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        book = (
            record(131) + record(143) + listed + record(144) + record(157, bytes(26)) + record(132)
        )
        archive.writestr("xl/workbook.bin", book)
        archive.writestr("xl/_rels/workbook.bin.rels", links)
        archive.writestr("xl/worksheets/s.bin", sheet + record(146) + record(130))
    return out.getvalue()


def xlsx(row, column):
    def hide(sheet):
        sheet.parent.create_sheet("Empty", 0).row_dimensions[3].hidden = True
        sheet.row_dimensions[row + 1].hidden = True
        sheet.column_dimensions["ABCD"[column]].hidden = True

    return workbook(ROWS, hide)


def xls(row, column):
    book, out = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("Empty").row(2).hidden = True
    sheet = book.add_sheet("S")
    for at, cells in enumerate(ROWS):
        for place, cell in enumerate(cells):
            sheet.write(at, place, cell)
    sheet.row(row).hidden = sheet.col(column).hidden = True
    book.save(out)
    return out.getvalue()


def ods(row, column):
    book, sheet, out = opendocument.OpenDocumentSpreadsheet(), table.Table(name="S"), io.BytesIO()
    book.spreadsheet.addElement(table.Table(name="Empty"))
    sheet.addElement(table.TableColumn(numbercolumnsrepeated=column))
    sheet.addElement(table.TableColumn(visibility="collapse"))
    for at, cells in enumerate(ROWS):
        sheet.addElement(line := table.TableRow(visibility="filter" if at == row else "visible"))
        for cell in cells:
            line.addElement(holder := table.TableCell(valuetype="string"))
            holder.addElement(text.P(text=str(cell)))
    book.spreadsheet.addElement(sheet)
    book.write(out)
    return out.getvalue()


@pytest.mark.parametrize("save", [xlsx, xlsb, xls, ods])
def test_hidden_rows_and_columns_are_seen(read, save):
    found = read(save(2, 1))
    assert [column.hidden for column in found.columns] == [False, True, False]
    assert len(found.lines) == 6 and "hidden or filtered" in found.cautions[0]
    outside = read(save(20, 3))
    assert not outside.cautions and not any(column.hidden for column in outside.columns)


def test_a_hidden_column_takes_part_only_if_named(tmp_path):
    frame, random = line_table(60)
    frame["helper"] = 0.5 * frame["y"] + random.normal(0, 1, 60)

    def hide(sheet):
        sheet.column_dimensions["C"].hidden = sheet.row_dimensions[5].hidden = True

    path = tmp_path / "t.xlsx"
    path.write_bytes(workbook([list(frame), *frame.to_numpy().tolist()], hide))
    for options in ({}, {"x": None}, {"x": None, "y": None}):
        found = results(path, **options)
        del found["data"]
        assert "helper" not in str(found) and "hidden or filtered" in said(found)
    assert results(path, x="helper")["model"]["coefficients"][1]["term"] == "helper"


def with_results(data, result, calculated=False):
    """As programs that store a result for each formula write it."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            part = re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % result, old.read(name))
            new.writestr(name, part.replace(b'fullCalcOnLoad="1"', b"") if calculated else part)
    return out.getvalue()


SOME = workbook([["x", "y"], [1, 5], [2, "=A3*2"], [3, 0], [4, 7]])


@pytest.mark.parametrize("data", [SOME, with_results(SOME, 0)], ids=["none", "zero"])
def test_an_uncalculated_formula_is_missing(read, data):
    found = read(data)
    assert values(found, "y") == [5, None, 0, 7]
    assert "formula" in find_column(found, "y").stray[3]


@pytest.mark.parametrize(("result", "calculated"), [(0, True), (4, False)])
def test_a_calculated_formula_is_its_result(read, result, calculated):
    assert values(read(with_results(SOME, result, calculated)), "y") == [5, result, 0, 7]


def test_a_column_of_uncalculated_formulas_is_refused(read):
    found = read(with_results(workbook([["x", "y"], *[[n, "=A2*2"] for n in range(5)]]), 0))
    with pytest.raises(InputError, match="formulas that were never calculated"):
        find_column(found, "y")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1201, "1.25", 3417, "2.5", 2999, "4.75"], "thousand times"),
        ([1.201, "1.201.300", 950, "2.500.000", 34.5, "4.750.100"], "thousand times"),
        ([*(n / 100 for n in range(105, 125)), "106%", "110%", "131%"], "mixes units"),
    ],
)
def test_numbers_that_a_spreadsheet_half_converted_are_refused(read, cells, message):
    rows = [["g", "v"], *(["a", cell] for cell in cells)]
    with pytest.raises(InputError, match=message):
        values(read(workbook(rows)), "v")


def test_page_one_tells_of_other_sheets_with_the_same_columns(read):
    book = workbook([["x", "y"], [1, 2], [3, 5]], lambda sheet: sheet.parent.copy_worksheet(sheet))
    assert "the same columns are on 'Sheet Copy'" in read(book).cautions[0]
    assert read(book, sheet=1).cautions == ()
