"""Real PDFs, read back."""

import io

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from pytest import approx
from support import TIPS, line_table

import fitreport
from fitreport.output import pdf, weasy
from fitreport.output.embedding import data_url
from fitreport.output.html import render_html
from fitreport.output.report import Report
from reports.hard_tables import HARD, HOSTILE, hostile_text

pytestmark = pytest.mark.usefixtures("pango")


def read(report):
    return PdfReader(io.BytesIO(report.pdf))


def test_tips_is_small_tagged_and_navigable(tips_report):
    document = read(tips_report)
    assert len(tips_report.pdf) <= 500_000
    assert document.metadata.title == "Regression of tip on total bill"
    assert document.trailer["/Root"]["/MarkInfo"]["/Marked"]
    titles = [item.title for item in document.outline if not isinstance(item, list)]
    assert titles == ["Summary", *(section.title for section in tips_report.document.sections)]
    assert len(document.pages[1]["/Annots"]) >= len(titles)
    assert f"2 / {len(document.pages)}" in document.pages[1].extract_text()
    assert float(document.pages[0].mediabox.width) == approx(595.3, abs=0.1)


def test_every_figure_is_in_the_pdf_pixel_for_pixel_with_alt_text(tips_report):
    document = read(tips_report)
    embedded = {
        np.asarray(image.image.convert("RGB")).tobytes() for image in document.pages[0].images
    }
    for png in tips_report.figures.values():
        assert np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).tobytes() in embedded

    def alt_texts(node):
        node = node.get_object()
        if isinstance(node, dict):
            yield from (
                [node["/Alt"]] if "/Alt" in node else alt_texts(node["/K"]) if "/K" in node else ()
            )
        elif isinstance(node, list):
            for child in node:
                yield from alt_texts(child)

    found = list(alt_texts(document.trailer["/Root"]["/StructTreeRoot"]))
    assert found == [f"Chart: {figure.title}" for figure in tips_report.document.figures]


@pytest.mark.parametrize("request_for", HARD)
def test_hard_content_keeps_to_the_page(request_for):
    table, options = request_for()
    report = Report(fitreport.analyze(table, **options))
    images = {figure.name: pdf.stand_in(0) for figure in report.document.figures}
    html = render_html(report.document, report.analysis.spec, images, for_pdf=True)
    fonts, stylesheet = weasy.load_fonts()
    pages = weasy.load_weasyprint().HTML(string=html).render(fonts, stylesheets=[stylesheet]).pages

    assert "data" in pages[1].anchors, "page one ran over"
    for page in pages:
        body = page._page_box.children[0]
        boxes = [box for box in body.descendants() if hasattr(box, "text")]
        assert max(box.position_x + box.width for box in boxes) <= page.width - 60
        assert boxes[-1].element_tag not in ("h2", "h3", "caption"), "a heading is stranded"
        if page not in (pages[0], pages[-1]):
            assert body.height > 0.55 * page._page_box.height, "a page is half empty"


def test_hostile_text_stays_text():
    table, options = hostile_text()
    # pypdf cannot extract text from a font that had to stand in for Japanese.
    table, options["x"] = table.rename(columns={options["x"]: "x"}), "x"
    document = read(fitreport.report(table, paper="letter", format="html", **options))
    assert document.metadata.title == "</title></style>" + HOSTILE
    assert "{{ 7*7 }}" in document.pages[0].extract_text()
    assert float(document.pages[0].mediabox.width) == 612


def test_an_argument_that_is_not_valid_text():
    report = fitreport.report(line_table(5)[0], title="caf\udce9", sections="summary")
    assert read(report).metadata.title == "caf?"


def test_a_template_cannot_make_the_pdf_read_a_file(tmp_path):
    (tmp_path / "secret.png").write_bytes(b"")
    (tmp_path / "theme.css").write_text(
        f"h1 {{ background: url({(tmp_path / 'secret.png').as_uri()}) }}"
    )
    report = fitreport.report(TIPS, y="tip", x="size", templates=tmp_path, sections="summary")
    with pytest.raises(fitreport.InputError, match="cannot load files"):
        report.save(tmp_path / "out")
    assert (tmp_path / "out" / "tips.html").exists()


def test_a_company_look(tmp_path):
    Image.new("RGB", (90, 30), "#008040").save(tmp_path / "logo.png")
    (tmp_path / "theme.css").write_text(":root { --accent: #a0005a; }")
    (tmp_path / "report.html").write_text(
        '{% extends "fitreport/report.html" %}{% block footer %}<p>Internal use</p>{% endblock %}'
    )
    look = {"templates": tmp_path, "logo": tmp_path / "logo.png", "author": "Finance"}
    report = fitreport.report(
        TIPS, y="tip", x="total_bill", format="html", sections="review", **look
    )
    document = read(report)
    assert document.metadata.author == "Finance"
    assert "Internal use" in document.pages[-1].extract_text()
    assert (90, 30) in {image.image.size for image in document.pages[0].images}
    pixels = np.asarray(Image.open(io.BytesIO(report.figures["main"])).convert("RGB"), int)
    assert (np.abs(pixels - (0xA0, 0x00, 0x5A)).max(axis=2) < 12).sum() > 1_000


@pytest.mark.parametrize(("mode", "width"), [("L", 1), ("L", 32), ("LA", 2), ("RGBA", 1)])
def test_no_logo_is_taken_for_a_figure(tmp_path, tips_report, mode, width):
    Image.new(mode, (width, 1), "white").save(tmp_path / "logo.png")
    logo = data_url((tmp_path / "logo.png").read_bytes(), "image/png")
    html = f'<img alt="Logo" src="{logo}"><img alt="Chart" src="{pdf.stand_in(1)}">'
    made = pdf.make_pdf(html, lambda: [tips_report.figures["main"]] * 40)
    images = PdfReader(io.BytesIO(made)).pages[0]["/Resources"]["/XObject"].values()
    first, second = (image.get_object() for image in images)
    assert (first["/Height"], first.get("/SMask", first)["/Height"]) == (1, 1)
    assert second["/Height"] > 100


def test_a_broken_template_is_named(tmp_path):
    (tmp_path / "blocks.html").write_text("\n{% macro oops( %}")
    with pytest.raises(fitreport.InputError, match=r"blocks\.html, line 2"):
        fitreport.report(TIPS, y="tip", x="size", templates=tmp_path)
