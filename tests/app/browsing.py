"""The page, served from this process and used in Chromium as a person would use it."""

import base64
import os
import re
import secrets
import shutil
import threading

import pytest
from waitress import wasyncore
from waitress.server import create_server

from mcreport.api.workspace.studies import Studies
from mcreport.app.server import create_app
from tests.ingest.panels import text
from tests.test_plain_messages import TECHNICAL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
CURRENT, NEW, BOTH = "Current method's export", "New method's export", "One file with both methods"

_DROP = """(zone, [name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (each) => each.charCodeAt(0))], name));
    for (const type of ["dragover", "drop"])
        zone.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
}"""
_WORDS = """() => [document.body.innerText, ...[...document.querySelectorAll("option, [id^=help-]")]
    .map((each) => each.textContent)].join("\\n")"""

_GRAVE_FINDINGS = """async () =>
    (await axe.run({ resultTypes: ["violations"], iframes: false, preload: false }))
    .violations.filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])"""


def technical_words(words):
    return [found[0] for pattern in (TECHNICAL, re.compile("(?i)toml")) for found in pattern.finditer(words)]


def as_bytes(content):
    content = text(content) if isinstance(content, list) else content
    return content.encode() if isinstance(content, str) else content


class Server:
    def __init__(self, root):
        self._sockets = {}
        self._server = create_server(
            lambda *request: self.app(*request), map=self._sockets, host="127.0.0.1", port=0
        )
        self.origin = f"http://127.0.0.1:{self._server.effective_port}/"
        self.root = root
        self.restart()
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def restart(self):
        """Nothing is left but the folder."""
        token = secrets.token_hex(8)
        self.app, self.address = create_app(Studies(self.root), token), f"{self.origin}{token}/"

    def use(self, root):
        self.root, self.app.extensions["studies"] = root, Studies(root)

    def stop(self):
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join(5)


def launch(playwright):
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not as_root)


class Tab:
    """Each action waits for its outcome, and fails on a message that `refused` does not foretell."""

    def __init__(self, context, server):
        self.server, self.page, self.faults = server, context.new_page(), []
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", self._note)

    def _note(self, request):
        if not request.url.startswith((self.server.origin, "data:")):
            self.faults.append(request.url)

    @property
    def folder(self):
        return self.server.root / "Trial"

    @property
    def saved(self):
        return (self.folder / "study.toml").read_text("utf-8")

    def settle(self, refused=None):
        self.page.wait_for_selector("body:not(.busy):not(:has([data-sending]))", state="attached")
        self.page.wait_for_load_state()
        words, mistake = self.page.evaluate(f"[({_WORDS})(), document.getElementById('mistake').textContent]")
        assert refused in mistake if refused else not mistake, mistake
        assert technical_words(words) == []
        if mistake.endswith("Close"):
            self.page.locator("#mistake button").dispatch_event("click")

    def go(self, path=""):
        self.page.goto(self.server.address + path)
        self.settle()

    def start(self, kind="Method comparison"):
        self.go()
        self.fill("Title", "Trial")
        self.press(kind)

    def open_with(self, *contents, kind="comparison", settings="", step="data"):
        """Skips the steps that other tests take."""
        self.folder.mkdir()
        names = [
            f"{'ab'[at]}.{'xlsx' if isinstance(each, bytes) else 'csv'}" for at, each in enumerate(contents)
        ]
        for name, content in zip(names, contents, strict=True):
            (self.folder / name).write_bytes(as_bytes(content))
        section = "data" if kind == "comparison" else kind.replace("-", "_")
        (self.folder / "study.toml").write_text(f"{settings}\n[{section}]\nfiles = {names}\n", "utf-8")
        self.go(f"study/Trial/{step}")

    def press(self, name, refused=None):
        self.page.get_by_role("button", name=name).first.click()
        self.settle(refused)

    def follow(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name).first.click()
        self.settle()

    def unfold(self, words):
        self.page.locator("summary", has_text=words).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def fill(self, label, words):
        self.page.get_by_label(label).first.fill(words)

    def type_in(self, label, words):
        self.field(label).fill(words)
        self.page.keyboard.press("Enter")
        self.settle()

    def drop(self, label, name, content, refused=None):
        zone = self.page.locator(".drop", has_text=label)
        zone.evaluate(_DROP, [name, base64.b64encode(as_bytes(content)).decode()])
        self.settle(refused)

    def paste(self, rows, refused=None):
        """Through the clipboard, as from Excel."""
        cells = "".join("\t".join(map(str, row)) + "\r\n" for row in rows)
        self.page.evaluate("cells => navigator.clipboard.writeText(cells)", cells)
        if refused:
            self.page.keyboard.press("ControlOrMeta+v")
        else:
            with self.page.expect_request(lambda request: request.method == "POST"):
                self.page.keyboard.press("ControlOrMeta+v")
        self.settle(refused)

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name).click()
        return started.value.path().read_bytes()

    def text(self, selector="main"):
        return self.page.locator(selector).first.inner_text()

    def texts(self, selector):
        return [" ".join(each.split()) for each in self.page.locator(selector).all_inner_texts()]

    def audit(self):
        """The report in its frame runs no script, so axe cannot enter it."""
        from axe_playwright_python.sync_playwright import Axe

        self.page.evaluate(Axe().axe_script)
        assert self.page.evaluate(_GRAVE_FINDINGS) == []
