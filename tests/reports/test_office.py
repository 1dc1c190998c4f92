"""The report in Word and Excel, read back by other programs."""

import csv
import email
import io
import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import docx
import openpyxl
import pypdf
import pytest
from building.conftest import project, runner  # noqa: F401
from PIL import Image
from support import PENGUINS, TIPS, lacking, line_table

import fitreport
from fitreport.document.blocks import Cell
from fitreport.document.sections.tables import table
from fitreport.output.provenance import is_ours
from fitreport.output.workbook.entries import columns
from fitreport.text import numbers

KINDS = ["docx", "xlsx", "csv"]
FORMULA = '=HYPERLINK("x")'
INSTALLING_SECONDS = 240


@pytest.fixture(scope="module")
def odd_report(tmp_path_factory):
    """With names that a file, a sheet or XML cannot hold as they are."""
    rows, random = line_table(90)
    name = "Выручка [net]/'store': " + "very long " * 9 + "($)"
    rows = rows.rename(columns={"y": name})
    rows["=kind"] = random.choice([FORMULA, "007", "東京\x0b<&>", "القاهرة"], len(rows))
    logo = tmp_path_factory.mktemp("logo") / "logo.jpg"
    Image.new("CMYK", (300, 60)).save(logo)
    return fitreport.report(
        rows,
        y=name,
        x=["=kind", "x"],
        title="=1+1 \x01" + "long " * 60,
        note=["=2+2 \ud800\uffff", "More words. " * 100],
        logo=logo,
        sections="summary",
        paper="letter",
        format=KINDS,
    )


def tables_of(report):
    blocks = (block for section in report.document.sections for block in section.blocks)
    return [*report.document.cover.tables, *(one for one in blocks if one.kind == "table")]


def workbook(report):
    return openpyxl.load_workbook(io.BytesIO(report.xlsx))


def test_word_has_real_headings_tables_captions_and_alt_text(tips_report):
    file, document = docx.Document(io.BytesIO(tips_report.docx)), tips_report.document
    styled = [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs]
    headings = [text for style, text in styled if style == "Heading 1"]
    assert headings == [section.title for section in document.sections]
    assert ("Caption", "Table 1. Numeric columns") in styled
    grids = [[[cell.text for cell in row.cells] for row in grid.rows] for grid in file.tables]
    for one in tables_of(tips_report):
        assert [[cell.text for cell in row] for row in (one.header, *one.rows)] in grids
    assert len(file.element.xpath("//w:tblHeader")) == len(tables_of(tips_report))
    described = file.element.xpath("//wp:docPr/@descr")
    assert all(one.title in alt for one, alt in zip(document.figures, described, strict=True))
    assert set(file.element.xpath("//w:pStyle/@w:val")) <= {style.style_id for style in file.styles}
    links = file.element.xpath("//w:hyperlink/@w:anchor")
    assert links == file.element.xpath("//w:bookmarkStart/@w:name")
    assert (file.core_properties.author, file.core_properties.last_modified_by) == ("", "")


def test_a_logo_that_is_cut_short_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", False)  # WeasyPrint sets it
    Image.effect_noise((90, 90), 50).save(logo := tmp_path / "logo.png")
    logo.write_bytes(logo.read_bytes()[:2_000])
    options = {"y": "y", "x": "x", "sections": "summary", "format": "docx"}
    with pytest.raises(fitreport.InputError, match="not a valid image"):
        fitreport.report(line_table(30)[0], logo=logo, **options).save(tmp_path)


def test_the_workbook_holds_the_numbers_of_the_json(tips_report):
    book, found = workbook(tips_report), tips_report.to_dict()
    assert len(book.sheetnames) == len(tables_of(tips_report)) + 2
    slope, model = found["model"]["coefficients"][1], found["model"]
    term, *cells = book["Coefficients"][5]
    assert term.value == slope["term"]
    assert [c.value for c in cells] == [slope["estimate"], slope["se"], *slope["ci"], slope["p"]]
    share = book["Sums of squares"]["D4"]
    assert (share.value, share.number_format) == (pytest.approx(model["r2"], rel=1e-12), "0%")
    first = found["predictions"][0]
    predicted = [cell.value for cell in book["Predicted tip"][4][:6]]
    assert predicted == [30, first["estimate"], *first["ci"], *first["interval"]]


def test_the_sheet_and_the_file_hold_the_same_rows(tips_report):
    header, *rows = csv.reader(io.StringIO(tips_report.csv.decode("utf-8-sig")))
    names, *cells = workbook(tips_report)["Rows"].values
    assert (list(names), len(rows), header[0]) == (header, 244, "line")
    at = header.index("predicted")
    assert [float(row[at]) for row in rows] == [row[at] for row in cells]


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("−$1,200.50", [(-1200.5, '"$"#,##0.00')]),
        ("+7.3 points", [(7.3, '+0.0" points";-0.0" points"')]),
        ("6.7×10⁻³⁴", [(6.7e-34, "0.0E+00")]),
        ("−2% to 30%", [(-0.02, "0%"), (0.3, "0%")]),
        ("0.9 (0.8 to ∞)", [(0.9, "0.0"), (0.8, "0.0"), (None, "")]),
        (numbers.percent(0.99975), [(pytest.approx(0.99975), '[>0.999]"over 99.9%";0.0%')]),
        ("<0.001", [(None, "")]),  # without its value, no number is right
        ("1970-01-01", [(25_569, "yyyy-mm-dd")]),
        ("2021-03", [(None, "")]),
    ],
)
def test_a_cell_becomes_numbers_with_formats(text, stored):
    name, *found = columns(table("", ("", ""), [(Cell("007"), text)]))
    assert name[1].number is None
    assert [(column[1].number, column[1].number_format) for column in found] == stored


def test_the_workbook_is_no_more_exact_about_a_column_that_was_not_named():
    rows, random = line_table(61)
    rows["salary"] = random.uniform(20_000, 90_000, len(rows))
    book = workbook(fitreport.report(rows, y="y", x="x", sections="data", format="xlsx"))
    medians = {row[0]: row[5] for row in book["Numeric columns"].values}
    assert medians["x"] == pytest.approx(rows["x"].median(), rel=1e-12)
    assert medians["salary"] == round(rows["salary"].median(), -2)
    assert "salary" not in next(book["Rows"].values)


def test_sheets_get_names_that_excel_takes_and_no_formula():
    rows, random = line_table(120)
    by = [f"'a/b' [c]:*? {'long ' * 8}{end}" for end in "Aa😀"]
    for name in by:
        rows[name] = random.choice([FORMULA, "+x"], len(rows))
    options = {"y": "y", "x": "x", "sections": "groups", "title": FORMULA, "note": FORMULA}
    book = workbook(fitreport.report(rows, by=by, format="xlsx", **options))
    assert len(book.sheetnames) == 5
    assert max(map(len, book.sheetnames)) <= 31
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if FORMULA in str(cell.value)} == {"s"}
    targets = [cell.hyperlink.location for cell in cells if cell.hyperlink]
    assert targets == [f"'{name}'!A1" for name in book.sheetnames[1:]]


def test_files_repeat_and_only_unedited_ones_are_replaced(tmp_path, monkeypatch):
    def report():
        options = {"sections": "summary", "format": KINDS, "output": tmp_path}
        return fitreport.report(PENGUINS, y="sex", x="body_mass_g", **options)

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    first = {path: path.read_bytes() for path in report().save()}
    word, excel, rows, *_ = first
    assert [word.name, excel.name, rows.name] == [
        "penguins.docx",
        "penguins.xlsx",
        "penguins_rows.csv",
    ]
    again = report()
    assert {path: path.read_bytes() for path in again.save()} == first
    for path in word, excel:
        with zipfile.ZipFile(path) as parts:
            assert {part.date_time[0] for part in parts.infolist()} == {1980}
            assert b"2023-11-14T22:13:20Z" in parts.read("docProps/core.xml")
    edited = docx.Document(word)
    edited.add_paragraph("A day's work")
    edited.save(word)
    with pytest.raises(fitreport.InputError, match="Word or Excel has saved counts as yours"):
        again.save()
    assert docx.Document(word).paragraphs[-1].text == "A day's work"


def test_a_folder_of_data_does_not_take_in_its_own_report(tmp_path):
    shutil.copy(TIPS, tmp_path / "all_rows.csv")
    options = {"y": "tip", "x": "total_bill", "sections": "summary", "name": "r"}
    fitreport.report(tmp_path, format=["xlsx", "csv"], **options).save(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["all_rows.csv", "r.xlsx", "r_rows.csv"]  # noqa: PTH208
    for source in tmp_path, tmp_path / "*.csv":
        assert fitreport.analyze(source, **options).to_dict()["data"]["rows_read"] == 244
    asked = fitreport.analyze(tmp_path / "r*_rows.csv", y="residual", x="total_bill")
    assert asked.to_dict()["data"]["rows_read"] == 244


def test_a_build_links_the_files_and_mails_only_those_asked_for(project, pango):  # noqa: F811
    def attached():
        message = email.message_from_bytes((project.out / "d.eml").read_bytes())
        parts = (part for part in message.walk() if part.get_content_disposition() == "attachment")
        return {part.get_filename(): part.get_payload(decode=True) for part in parts}

    keys = {"format": KINDS, "eml": "out/d.eml", "sections": "summary"}
    project.configure({}, templates=project.short_layout(), **keys)
    assert (project.build(), project.build(), list(attached())) == (["d"], [], ["d.pdf"])
    assert all(f'href="{name}"' in project.index for name in ("d.docx", "d.xlsx", "d_rows.csv"))
    (project.out / "d_rows.csv").unlink()
    assert project.build() == ["d"]
    project.configure({"attach": "xlsx", "note": "New."}, templates="looks", **keys)
    assert (project.build(), list(attached())) == (["d"], ["d.pdf", "d.xlsx"])
    assert attached()["d.xlsx"] == (project.out / "d.xlsx").read_bytes()


@pytest.fixture
def convert(tmp_path):
    if link := os.environ.get("FITREPORT_TEST_SOFFICE"):  # .ci/run makes it after installing
        for _ in range(INSTALLING_SECONDS):
            if not Path(link).is_symlink():
                time.sleep(1)
    if not (program := shutil.which(link or "soffice")):
        lacking("LibreOffice")

    def convert(kind, *names):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [program, profile, "--headless", "--convert-to", kind, "--outdir", "made", *names]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
        return [tmp_path / "made" / f"{Path(name).stem}.{kind}" for name in names]

    return convert


def test_libreoffice_shows_what_the_report_says(tips_report, odd_report, convert, tmp_path):
    files = {
        "a.docx": tips_report.docx,
        "b.docx": odd_report.docx,
        "c.xlsx": tips_report.xlsx,
        "d.xlsx": odd_report.xlsx,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    word, one_page, excel, odd_excel = (
        [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]
        for path in convert("pdf", *files)
    )
    assert tips_report.document.cover.headline in word[0]
    assert tips_report.document.cover.card[-1].finding in word[0]
    assert f"{len(word)} / {len(word)}" in word[-1]
    assert len(one_page) == 1
    for text in (one_page[0], odd_excel[0]):
        assert "=1+1" in text
        assert "Author’s note. =2+2" in text
    assert "total_bill 0.105 0.012 0.081 0.129 <0.001" in " ".join(excel)
    assert "###" not in " ".join(excel + odd_excel)

    (tmp_path / "e.csv").write_bytes(odd_report.csv)
    saved_again, opened = convert("xlsx", "d.xlsx", "e.csv")
    assert not is_ours(saved_again)
    for path in saved_again, opened:
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
        assert {cell.data_type for cell in cells if "HYPERLINK" in str(cell.value)} == {"s"}
