"""Encodings, delimiters, archives, workbooks and Parquet, and what is refused."""

import datetime
import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt

import fitreport
from fitreport.errors import InputError
from fitreport.read.load import load
from fitreport.spec import Spec
from reading.tables import content, left_out, text, values

ROWS = [["café", "x", "y"], ["crème", 1.5, 2], ["thé", 3, 5], ["crème", 4, 9]]
CLEAN = {"café": ["crème", "thé", "crème"], "x": [1.5, 3, 4], "y": [2, 5, 9]}
CSV = text(ROWS).encode()
TIPS = Path(fitreport.__file__).parent / "samples" / "tips.csv"


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def xlsx(sheets, merged=()):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for span in merged:
        sheet.merge_cells(span)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, end):
    table = read(("Menu" + end + text(ROWS, end=end)).encode(encoding))
    assert (content(table), table.lines.tolist()) == (CLEAN, [3, 4, 5])


def test_encoding_option(read):
    data = "город,x\nМосква,1\n".encode("cp1251")
    assert values(read(data, encoding="cp1251"), "город") == ["Москва"]


@pytest.mark.parametrize(
    ("written", "options"),
    [
        *[(text(ROWS, delimiter), {}) for delimiter in ";\t| "],
        ("sep=~\n" + text(ROWS, "~"), {}),
        (text(ROWS, ":"), {"delimiter": ":"}),
        (text(ROWS, "\t"), {"delimiter": "\\t"}),
        (text(ROWS, quoting=1).replace(",", ", "), {}),
        (text(ROWS, quoting=1, quotechar="'"), {}),
        (
            "Menu of the day\n\ncafé     x   y\n-----  ---  --\n"
            "crème  1,5   2\nthé      3   5\ncrème    4   9\n",
            {},
        ),
    ],
)
def test_delimiters_and_quotes(read, written, options):
    assert content(read(written, **options)) == CLEAN


def test_aligned_text_with_spaces_in_cells_and_gaps(read):
    table = read(
        "city         unit price   sold\n"
        "New York        1,200.5     10\n"
        "Rome                        20\n"
        "San Luis Rey       30.5\n"
        "Oslo                4.5     40\n"
    )
    assert content(table) == {
        "city": ["New York", "Rome", "San Luis Rey", "Oslo"],
        "unit price": [1200.5, None, 30.5, 4.5],
        "sold": [10, 20, None, 40],
    }


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('a,b\n"x, ""y""\nz",1\nw,2\n', ['x, "y"\nz', "w"]),
        ('a,b\n"x \\"y\\", z",1\n"w",2\n', ['x "y", z', "w"]),
        ('a,b\n5" pipe,1\nw,2\n', ['5" pipe', "w"]),
        ("a,b\nx|y|z|u,1\nw|v|t|s,2\n", ["x|y|z|u", "w|v|t|s"]),
        ("a;b\nx, y, z;1\nw, v, u;2\n", ["x, y, z", "w, v, u"]),
        ("a,b\n't Hooft,1\nO'Neil,2\n", ["'t Hooft", "O'Neil"]),
    ],
)
def test_cells_that_hold_delimiters_and_quotes(read, written, expected):
    table = read(written)
    assert (content(table), table.lines.tolist()) == ({"a": expected, "b": [1, 2]}, [2, 3])


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CSV),
        zipped({"d/t.csv": CSV, "README.txt": "Hello", "__MACOSX/d/._t.csv": "x"}),
        zipped({"t.xlsx": xlsx({"S": ROWS})}),
        xlsx({"About": [["Notes"], ["Year", 2024]], "Data": [[], *[[None, *r] for r in ROWS]]}),
        pd.DataFrame(CLEAN).to_parquet(),
    ],
    ids=["gzip", "zip", "zipped xlsx", "xlsx", "parquet"],
)
def test_the_format_is_told_by_content_not_name(read, data):
    assert content(read(data)) == CLEAN


def test_ods_and_xls(tmp_path):
    pd.DataFrame(CLEAN).to_excel(
        tmp_path / "t.ods", engine="odf", index=False, startrow=2, startcol=1
    )
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row + 2, column + 1, cell)
    book.save(tmp_path / "t.xls")
    for name in ("t.ods", "t.xls"):
        table = load(tmp_path / name, Spec())
        assert (content(table), table.lines.tolist()) == (CLEAN, [4, 5, 6])


def test_workbook_cells_keep_their_types(read):
    rows = [
        ["group", "day", "ok", "x", 2024],
        ["A", datetime.date(2024, 1, 2), True, 1.234, 1],
        [None, datetime.datetime(2024, 1, 3, 12), False, "2,5", "#DIV/0!"],
        ["B", "2024-01-04", True, 0.1 + 0.7, 3],
        ["Total", None, None, 4.534, 4],
    ]
    table = read(xlsx({"S": rows}, merged=["A2:A3"]), decimal=",")
    assert content(table) == {
        "group": ["A", "A", "B"],
        "day": ["2024-01-02 00:00", "2024-01-03 12:00", "2024-01-04 00:00"],
        "ok": ["True", "False", "True"],
        "x": [1.234, 2.5, 0.1 + 0.7],
        "2024": [1, None, 3],
    }
    assert left_out(table) == [5]


def test_formatting_far_beyond_the_table_is_no_obstacle(read):
    book, out = openpyxl.load_workbook(io.BytesIO(xlsx({"S": ROWS}))), io.BytesIO()
    book.active["XFD9000"].number_format = "0.00"
    book.save(out)
    assert content(read(out.getvalue())) == CLEAN


def test_sheet_option(read):
    book = xlsx({"First": ROWS, "Second": [["z"], [1]]})
    assert "'Second'" in read(book).notes[0]
    assert content(read(book, sheet="second")) == content(read(book, sheet=2)) == {"z": [1]}
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        read(book, sheet="Secnd")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV))))
    table = load("-", Spec())
    assert (table.name, content(table)) == ("stdin", CLEAN)


def test_a_file_of_many_blocks_keeps_its_line_numbers(read):
    half = '1.5,"a\nb",7\n' * 200_000
    table = read(f"Title\nx,g,y\n{half}1,2,3,4\n\n{half}soon,c,8\n")
    assert (left_out(table), len(table.lines)) == ([200_003], 400_001)
    assert table.columns[0].stray == {400_005: "soon"}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"\n \n", {}, "empty"),
        (b",,\n,,\n", {}, "empty"),
        (b"a,b\n", {}, "no rows"),
        (b"[[1], 2]", {}, "JSON"),
        (b"<!DOCTYPE html><table>", {}, "web page"),
        (bytes(range(256)) * 4, {}, "not text"),
        (b'a,b\nx,1\n"y,2\nz,3\nw,4\n', {}, "quote on line 3"),
        (b'a,b\n"x",1\n"y,2\n"z",3\n', {}, "quote on line 3"),
        (gzip.compress(CSV)[:-12], {}, "damaged"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), {}, "several files: 'a.csv' and 'b.csv'"),
        (zipped({}), {}, "empty"),
        (zipped({"xl/workbook.xml": "<"}), {}, "workbook"),
        (xlsx({"S": []}), {}, "empty"),
        (pd.DataFrame(CLEAN).to_parquet()[:-20], {}, "Parquet"),
        (CSV, {"encoding": "klingon"}, "no encoding"),
        (CSV, {"encoding": "ascii"}, "--encoding"),
        (CSV, {"delimiter": "::"}, "one character"),
        (CSV, {"categorical": "cafe"}, "Did you mean 'café'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, data, options, message):
    with pytest.raises(InputError, match=message):
        read(data, **options)


def test_paths_that_are_not_files(tmp_path):
    (tmp_path / "sales.csv").write_bytes(CSV)
    with pytest.raises(InputError, match=r"no such file.*Did you mean .*sales\.csv"):
        load(tmp_path / "sale.csv", Spec())


def test_a_plain_file_needs_no_slow_import():
    script = (
        "import sys; from fitreport.read.load import load; from fitreport.spec import Spec;"
        "load(sys.argv[1], Spec()); print({'pandas', 'clevercsv', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, TIPS], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("   net bill  tip\n0     16.99    1\n1     10.34    2\n", {"net bill": [16.99, 10.34]}),
        (
            "Oxford\nyear   max   rain\n      degC     mm\n1948   8.9    85*\n1949   7.5    60#\n",
            {"rain": [85, 60]},
        ),
        ("# CO2\n# year   mean\n  1959  315.9\n  1960  316.9\n", {"year": [1959, 1960]}),
        ("x y\n1,5 2,5\n2,5 3,5\n", {"y": [2.5, 3.5]}),
        ("Report 2024\nx1,net sales\n5,2 529 926\n7,9 012 108\n", {"x1": [5, 7]}),
        ('"a,b"\n"1,2"\n"4,5"\n', {"b": [2, 5]}),
        (xlsx({"S": [["a;b"], ["1,5;2"], ["4;5"]]}), {"a": [1.5, 4]}),
        ("a,b\n1,x\0\n" + "2,y\n" * 100, {"b": ["x", *"y" * 100]}),
    ],
    ids=["index", "units", "comment", "commas", "thousands", "wrapped", "wrapped sheet", "nul"],
)
def test_text_that_is_hard_to_split(read, written, expected):
    table = read(written)
    assert {name: values(table, name) for name in expected} == expected


def test_findings_of_the_fuzz_run(read):
    assert values(read("sep=€\na,b\n1,2\n3,5\n"), "b") == [2, 5]
    assert values(read("a;b|c\n" + "1;x|y\0\n" + "2;u|v\n" * 50), "a")[0] == 1
    with pytest.raises(InputError, match="no rows"):
        read("a,b\n", header_row=1)
    with pytest.raises(InputError, match="--header-row"):
        read(",,\n,,#,1e5\t\n*TotalNA\n:',2024\n")


@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("apart", [1, 2, 30])
@pytest.mark.parametrize(("opening", "closing"), [('"bent', 'pipe 3"'), ('"', '"')])
def test_stray_quotes_swallow_no_rows(read, column, apart, opening, closing):
    rows = [[str(at), str(at * 1.5)] for at in range(50)]
    for at, row in enumerate(rows):
        row.insert(column, {9: opening, 9 + apart: closing}.get(at, "rod"))
    with pytest.raises(InputError, match="quote on line 11 "):
        read("a,b,c\n" + "".join(",".join(row) + "\r\n" for row in rows))


@pytest.mark.parametrize(
    "cell",
    ["12 Main St, 4\nSpringfield, IL, 62701\nUSA", "a, b, c\nd, e, f\ng, h, i", "1\n2\n3"],
)
@pytest.mark.parametrize("column", range(3))
def test_cells_of_several_lines_are_no_stray_quotes(read, cell, column):
    rows = [[at, at * 1.5] for at in range(10)]
    for at, row in enumerate(rows):
        row.insert(column, cell if at == 4 else "rod")
    assert len(read(text([["a", "b", "c"], *rows])).lines) == 10


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Počet,Částka"),
        ("cp1250", "Ilość,Sprzedaż"),
        ("cp1251", "Цена,Объём"),
        ("cp1253", "Τιμή,Ποσότητα"),
        ("cp1254", "Satış,Ağırlık"),
        ("gbk", "数量,金额"),
        ("cp932", "日照時間,平均気温"),
        ("cp949", "가격,수량"),
        ("mac-roman", "Größe,Länge"),
    ],
)
def test_other_code_pages_are_never_garbled(read, encoding, names):
    data = f"{names}\n1,2\n3,5\n".encode(encoding)
    with pytest.raises(InputError, match=r"garbled.*--encoding|not Windows-1252.*--encoding"):
        read(data)
    assert list(content(read(data, encoding=encoding))) == names.split(",")


@pytest.mark.parametrize(
    "name",
    [
        *["Größe", "Ø Preis", "Âge", "Durée", "Année", "Pièces", "Coût (€)", "Año", "Nº", "Città"],
        *["Preço", "Região", "Sønderborg", "Mängd", "Temp (°C)", "µg/m³", "Men’s", "Cœur", "£"],
    ],
)
def test_western_names_are_read(read, name):
    assert list(content(read(f"{name},x\n1,2\n3,5\n".encode("cp1252")))) == [name, "x"]


def test_a_name_that_passes_for_western_is_traced_to_its_encoding(read):
    with pytest.raises(InputError, match=r"no column 'Hűtés'.*--encoding cp1250"):
        values(read("Hűtés,x\n1,2\n3,5\n".encode("cp1250")), "Hűtés")


def test_prose_of_many_lines_is_no_stray_quote(read):
    rows = [["a", "b", "c", "d"], ["one, two, three, four\n" * 12, "x", "y", "z"], *["wxyz"] * 5]
    assert len(read(text(rows)).lines) == 6


def test_a_file_in_two_encodings_is_refused(read):
    with pytest.raises(InputError, match="UTF-8 on line 2 but not throughout"):
        read("city,x\nKöln,1\n".encode() + "München,2\n".encode("cp1252"))


def test_hungarian_is_told_from_estonian_and_portuguese(read):
    with pytest.raises(InputError, match="--encoding cp1250"):
        read("city,x\nGyőr,1\nPécs,2\n".encode("cp1250"))
    for names in (["Jõgeva", "Pärnu"], ["Camões", "Belém"]):
        assert values(read("city,x\n{},1\n{},2\n".format(*names).encode("cp1252")), "city") == names
