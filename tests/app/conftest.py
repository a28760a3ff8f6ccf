"""Playwright holds this thread's event loop, which signing needs, so the browser ends with each module."""

import pytest

from tests.app.browsing import Server, Tab, launch


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("studies"))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def window():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        context = launch(playwright).new_context(
            viewport={"width": 1366, "height": 768},
            permissions=["clipboard-read", "clipboard-write"],
            reduced_motion="reduce",
        )
        context.set_default_timeout(30_000)
        yield context


@pytest.fixture
def tab(window, served, tmp_path, monkeypatch):
    # With no Quarto to be found, reports come from the quicker engine.
    monkeypatch.setattr("mcreport.report.quarto.find", lambda: None)
    served.use(tmp_path / "studies")
    opened = Tab(window, served)
    yield opened
    for page in window.pages:
        page.close()
    assert opened.faults == []
