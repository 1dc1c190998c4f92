"""The HTML in a real browser."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from support import lacking

import fitreport
from reports.hard_tables import HOSTILE, hostile_text, long_names

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or lacking("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser):
    """Opens HTML offline, and fails the test if it asks for anything or runs a script."""
    page, surprises = browser.new_context(offline=True).new_page(), []
    page.on(
        "request", lambda request: request.url.startswith("data:") or surprises.append(request.url)
    )
    page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))

    def show(html, size=DESKTOP):
        page.set_viewport_size(size)
        page.set_content(html)
        return page

    yield show
    page.close()
    assert surprises == []


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_no_serious_accessibility_finding(show, tips_report, size):
    found = Axe().run(show(tips_report.html, size)).response
    assert len(found["passes"]) > 10
    assert [v["id"] for v in found["violations"] if v["impact"] in ("serious", "critical")] == []


def test_sidebar_figures_typeface_and_folded_methods(show, tips_report):
    page = show(tips_report.html)
    page.get_by_role("link", name="Review").click()
    assert 0 <= page.locator("#review").bounding_box()["y"] < DESKTOP["height"]
    assert page.locator("nav").bounding_box()["y"] == 0
    sharpness = page.evaluate("[...document.images].map(i => i.naturalWidth / i.clientWidth)")
    assert len(sharpness) == len(tips_report.figures) and min(sharpness) > 1.5
    assert page.evaluate("[...document.fonts].every(font => font.status == 'loaded')")
    methods = page.locator("details p").first
    assert not methods.is_visible()
    page.locator("summary").click()
    assert methods.is_visible()


def test_a_phone_never_scrolls_sideways(show):
    table, options = long_names()
    page = show(fitreport.report(table, format="html", **options).html, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_hostile_text_stays_text(show):
    table, options = hostile_text()
    page = show(fitreport.report(table, format="html", **options).html)
    assert HOSTILE in page.locator(".headline").inner_text()
    assert page.locator("script").count() == 0


def test_a_notebook_keeps_its_own_styles(show, tips_report):
    style = "e => getComputedStyle(e).fontFamily + getComputedStyle(e).color"
    before = show("<h2>Notebook</h2>").locator("h2").evaluate(style)
    page = show("<h2>Notebook</h2>" + tips_report._repr_html_())
    assert page.locator("h2").evaluate(style) == before
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Review").click()
    assert frame.locator(".headline").inner_text() == "Higher total bill goes with higher tip"
