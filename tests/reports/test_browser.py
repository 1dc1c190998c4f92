"""The HTML in a real browser."""

import base64
import io
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from pypdf import PdfReader
from support import line_table

import fitreport
from fitreport.document.charts import theme
from fitreport.output.embedding import data_url
from reports.hard_tables import DESKTOP, HOSTILE, PHONE, hostile_text, long_names


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_no_serious_accessibility_finding(show, tips_report, size):
    found = Axe().run(show(tips_report.html, size)).response
    assert len(found["passes"]) > 10
    assert [v["id"] for v in found["violations"] if v["impact"] in ("serious", "critical")] == []


def in_view(page, locator):
    return 0 <= locator.bounding_box()["y"] < page.viewport_size["height"] - 20


def test_sidebar_figures_and_typeface(show, tips_report):
    page = show(tips_report.html)
    page.get_by_role("link", name="Review").click()
    assert in_view(page, page.locator("#review"))
    assert page.locator("nav").bounding_box()["y"] == 0
    sharpness = page.evaluate("[...document.images].map(i => i.naturalWidth / i.clientWidth)")
    assert len(sharpness) == len(tips_report.figures) and min(sharpness) > 1.5
    assert page.evaluate("[...document.fonts].every(font => font.status == 'loaded')")


def test_the_card_leads_to_evidence_and_method(show, tips_report):
    page = show(tips_report.html)
    assert page.locator(".card a").count() == 2 * len(tips_report.document.cover.card)
    for link, text in (("Evidence", "narrowest spread: 2.7"), ("Method", "size of the errors")):
        page.get_by_role("link", name=f"{link}: Scatter").click()
        assert text in page.locator(":target").inner_text()
        assert in_view(page, page.locator(":target"))


@pytest.mark.parametrize("sections", [(), ("summary", "review"), ("summary",)])
def test_no_link_is_dead(show, sections):
    page = show(fitreport.report(line_table()[0], format="html", sections=sections).html)
    assert page.evaluate("[...document.links].filter(a => !document.querySelector(a.hash))") == []


def test_copied_numbers_are_numbers(show):
    table, _ = line_table()
    page = show(
        fitreport.report(table.assign(x=-1e7 * table["x"]), y="y", x="x", format="html").html
    )
    cells = page.locator("table", has_text="Coefficients").locator("td.number").all_text_contents()
    assert float(cells[4]) == pytest.approx(-2e-7, rel=0.05)
    assert not re.search("[−×\u2007\u2008]", "".join(page.locator("td.number").all_text_contents()))
    copied = page.evaluate("""() => {
        const sentence = document.querySelector(".answer"), clipboardData = new DataTransfer();
        sentence.textContent = "−0.25";
        getSelection().selectAllChildren(sentence);
        document.dispatchEvent(new ClipboardEvent("copy", {clipboardData}));
        return clipboardData.getData("text/plain");
    }""")
    assert copied == "-0.25"


def test_a_phone_shows_everything_whole_and_legible(show, tips_report):
    table, options = long_names()
    for report in (tips_report, fitreport.report(table, format="html", **options)):
        page = show(report.html, PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
        assert page.locator(".scroll").evaluate_all(cut) == 0
        shown = page.evaluate("[...document.images].map(i => [i.currentSrc, i.clientWidth])")
        assert min(label_pixels(base64.b64decode(src[22:]), width) for src, width in shown) > 10
    page.locator("#diagnostics").scroll_into_view_if_needed()
    assert in_view(page, page.get_by_role("link", name="Contents"))
    page.get_by_role("link", name="Contents").click()
    assert in_view(page, page.get_by_role("link", name="Review"))


def label_pixels(png, shown_width):
    """The size on the screen of a figure's smallest text."""
    image = Image.open(io.BytesIO(png))
    return theme.SMALL * image.info["dpi"][0] / 72 * shown_width / image.width


def test_the_email_is_legible_on_a_phone(show, tips_report, pango):
    letter = tips_report.message("a@b.org")
    (png,) = (
        part.get_content() for part in letter.walk() if part.get_content_maintype() == "image"
    )
    html = re.sub(r'cid:[^"]+', data_url(png, "image/png"), letter.get_body("html").get_content())
    page = show(html, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert label_pixels(png, page.locator("img").bounding_box()["width"]) > 10


def test_printing_has_the_methods_and_no_controls(show, tips_report):
    printed = PdfReader(io.BytesIO(show(tips_report.html).pdf()))
    text = " ".join(" ".join(page.extract_text() for page in printed.pages).split())
    assert "QR factorisation" in text and "How each check is made" in text
    assert "Save" not in text and "Evidence Method" not in text


def test_a_figure_is_saved_with_its_title(show, tips_report):
    page = show(tips_report.html, PHONE)
    page.evaluate("""() => {
        const pen = CanvasRenderingContext2D.prototype, fill = pen.fillText;
        window.written = [];
        pen.fillText = function (...given) { written.push(given[0]); fill.apply(this, given); };
    }""")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save the figure").first.click()
    figure = tips_report.document.cover.figure
    assert saving.value.suggested_filename == "main.png"
    assert " ".join(page.evaluate("written")).startswith(f"{figure.title}. {figure.caption}")
    saved, plain = (
        Image.open(saving.value.path()),
        Image.open(io.BytesIO(tips_report.figures["main"])),
    )
    assert saved.width > plain.width and saved.height > plain.height + 100


def test_hostile_text_stays_text(show):
    table, options = hostile_text()
    page = show(fitreport.report(table, format="html", **options).html)
    assert HOSTILE in page.locator(".headline").inner_text()
    assert page.locator("script").count() == 1


def test_a_notebook_keeps_its_own_styles(show, tips_report):
    style = "e => getComputedStyle(e).fontFamily + getComputedStyle(e).color"
    before = show("<h2>Notebook</h2>").locator("h2").evaluate(style)
    page = show("<h2>Notebook</h2>" + tips_report._repr_html_())
    assert page.locator("h2").evaluate(style) == before
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Review").click()
    assert frame.locator(".headline").inner_text() == "Higher total bill goes with higher tip"
