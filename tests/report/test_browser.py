"""The HTML report in Chromium."""

import os
import shutil

import pytest

import mcreport
from tests.report.documents import ENGINES, JUDGED, analyte, rendered, results_of
from tests.studies import EXAMPLES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

OFF_SCREEN = """selector => [...document.querySelectorAll(selector)]
    .filter(element => element.getBoundingClientRect().right > innerWidth)
    .map(element => element.innerText)"""
SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll('p, td, li, span')]
    .map(element => parseFloat(getComputedStyle(element).fontSize)))"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not as_root)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_page_is_self_contained_and_readable_on_a_phone(browser, engine, tmp_path):
    report = rendered(mcreport.analyse(EXAMPLES / "failing"), tmp_path / "report", engine, ["html"])
    address = (report / "report.html").rename(tmp_path / "alone.html").as_uri()
    page = browser.new_page()
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 10
    for summary in page.locator("summary").all():
        summary.click()
    assert page.locator("img:visible").count() == 10
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (
            page.evaluate(
                OFF_SCREEN, "h1, p, img, .mc-table td, .mc-remarks td, .mc-good, .mc-doubt, .mc-bad"
            )
            == []
        )
        assert page.evaluate(SMALLEST_TYPE) >= 11


def test_a_panel_fits_a_phone_and_its_links_work(browser, tmp_path):
    names = ["Sodium", "L" * 80]
    results = results_of(*map(analyte, names), settings=dict.fromkeys(names, JUDGED))
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto((rendered(results, tmp_path, formats=["html"]) / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(OFF_SCREEN, "h2, p, img, .mc-summary td, .mc-dense td, .mc-lists td") == []
    page.locator(".mc-summary").get_by_text("Sodium").click()
    assert page.locator("h2:target").inner_text() == "Sodium"
