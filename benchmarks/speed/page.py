"""Times the browser page in Chromium, from each action to its effect on the screen, for results.md.

    python benchmarks/speed/page.py [SEED] [ANALYTES] [SAMPLES]

It needs the test extra, and chromium on the PATH. The inputs are two simulated exports.
"""

import csv
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import write_comparison
from playwright.sync_api import Page, sync_playwright
from tables import marked, publish

REPEATS = 5
PATIENCE_MS = 60_000
LETTERS = str.maketrans("0123456789", "ZBCDFGHJKL")
IDLE = "() => !document.querySelector('body.busy, [data-sending]')"
PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
}"""
Timing = tuple[str, float, float | None]


def write_exports(folder: Path, seed: int, analytes: int, samples: int) -> tuple[Path, Path]:
    """One long export and one wide one, as two analysers might give."""
    with (write_comparison(folder, seed, samples, analytes=analytes) / "pairs.csv").open() as file:
        rows = list(csv.DictReader(file))
    wide: dict[str, list[str]] = {}
    for row in rows:
        # Side by side, "Test 1" and "Test 2" could be replicates, and would raise a question.
        row["analyte"] = row["analyte"].replace("Test ", "MK").translate(LETTERS)
        wide.setdefault(row["sample"], []).append(row["y"])
    names = dict.fromkeys(row["analyte"] for row in rows)
    old, new = folder / "old.csv", folder / "new.csv"
    old.write_text(
        "Sample,Analyte,Result,Unit\n"
        + "".join(f"{r['sample']},{r['analyte']},{r['x']},mg/L\n" for r in rows)
    )
    lines = [["Sample", *(f"{name} (mg/L)" for name in names)], *([key, *own] for key, own in wide.items())]
    new.write_text("".join(",".join(line) + "\n" for line in lines))
    return old, new


def timed(page: Page, action: Callable[[], object], effect: str) -> float:
    """Until the element `effect` is there and nothing is pending. It includes the driver's own delay."""
    began = time.perf_counter()
    action()
    page.wait_for_function(f"() => document.querySelector({effect!r}) && ({IDLE})()", timeout=PATIENCE_MS)
    seconds = time.perf_counter() - began
    if mistake := page.locator("#mistake").inner_text():
        raise RuntimeError(mistake)
    return seconds


def press(page: Page, text: str) -> Callable[[], object]:
    """A click with no wait for the element to stand still, which a hand does not make either."""
    element = page.locator("main button, main a", has_text=text).first.element_handle()
    return lambda: element.dispatch_event("click")


def criteria(page: Page, analytes: int) -> Iterator[Timing]:
    yield "Open the criteria", timed(page, press(page, "Next: criteria"), "#grid"), None
    page.locator("[data-key=limits]:is(input)").first.focus()
    block = "7; 20\t8%\n" * analytes
    yield "Paste every criterion", timed(page, lambda: page.evaluate(PASTE, block), "[data-complete]"), None
    times = []
    for attempt in range(REPEATS):
        page.locator("input[data-key=allowable]").first.fill(f"{9 + attempt}%")
        saved = f"input[data-key=allowable][value='{9 + attempt}%']"
        times.append(timed(page, lambda: page.keyboard.press("Enter"), saved))
    yield "Edit a criterion", statistics.median(times), 0.3


def review(page: Page) -> Iterator[Timing]:
    yield "Confirm, and see the results", timed(page, press(page, "Confirm and see"), ".analytes"), None
    yield "Open an analyte", timed(page, press(page, "MKB"), "#sample"), None
    exclusions, decisions = [], []
    for attempt in range(REPEATS):
        page.locator("#sample").fill(f"S{attempt}")
        page.locator("#exclusion-reason").fill("Clotted")
        listed = f"[aria-label='Bring back S{attempt}']"
        exclusions.append(timed(page, lambda: page.keyboard.press("Enter"), listed))
    for attempt in range(REPEATS):
        page.get_by_label("Rejected").check()
        page.get_by_label("Reason or conditions").fill(f"Reason {attempt}")
        decisions.append(timed(page, press(page, "Record the decision"), "[name=remove]"))
    yield "Exclude a sample", statistics.median(exclusions), 0.3
    yield "Record a decision", statistics.median(decisions), 0.3


def whole_study(page: Page, folder: Path, seed: int, analytes: int, samples: int) -> Iterator[Timing]:
    old, new = write_exports(folder, seed, analytes, samples)
    command = [sys.executable, "-m", "mcreport", "app", folder / "studies", "--no-browser"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            page.goto(server.stdout.readline())
            yield "Launch, to the first screen", time.perf_counter() - began, 1.5
            timed(page, press(page, "Method comparison"), ".slots")
            files = page.locator(".slot input[type=file]")
            timed(page, lambda: files.first.set_input_files(old), ".slot.filled")
            yield (
                "Drop the second export",
                timed(page, lambda: files.nth(1).set_input_files(new), "#codes"),
                1,
            )
            yield from criteria(page, analytes)
            yield from review(page)
            timed(page, press(page, "Next: report"), "#reports")
            yield "Build the report", timed(page, press(page, "Build the report"), "iframe"), None
            [pdf] = folder.glob("studies/*/report/report.pdf")
            page.get_by_text("Verify a report").click()
            drop = page.locator("[name=file]").element_handle()
            yield "Verify its PDF", timed(page, lambda: drop.set_input_files(pdf), "#outcome .box"), None
        finally:
            server.terminate()


if __name__ == "__main__":
    given = [int(word) for word in sys.argv[1:]]
    seed, analytes, samples = [*given, *(random.randrange(10**6), 30, 100)[len(given) :]]
    caption = f"{analytes} × {samples:,} pairs in Chromium. An edit's time is the median of {REPEATS}."
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        rows = [
            (
                action,
                marked(f"{seconds:.2f} s", not target or seconds <= target),
                f"{target} s" * bool(target),
            )
            for action, seconds, target in whole_study(page, Path(scratch), seed, analytes, samples)
        ]
    publish("The page", caption, seed, [("Action", "Time", "Target"), *rows])
