import shutil

import pytest
from support import lacking

from reports.hard_tables import DESKTOP


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import sync_playwright  # the wheel is tested without it

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or lacking("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def offline(browser):
    return browser.new_context(offline=True)


@pytest.fixture
def show(offline):
    """Opens HTML offline, and fails the test if it asks for anything or opens a dialog."""
    page, surprises = offline.new_page(), []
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
