"""Choosing an engine, and what the user is told when Quarto fails."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from mcreport.errors import InputError, McreportError
from mcreport.report import quarto
from mcreport.report.engines import choose_engine


def install(monkeypatch, version):
    monkeypatch.setattr(quarto, "find", lambda: version and "quarto")
    monkeypatch.setattr(quarto, "version", lambda program: version)


@pytest.mark.parametrize(
    ("version", "name"),
    [(None, "builtin"), ("1.4.550", "builtin"), ("1.9.38", "quarto"), ("1.10.1", "quarto")],
)
def test_the_default_is_a_usable_quarto(monkeypatch, version, name):
    install(monkeypatch, version)
    assert choose_engine(None, ["pdf", "html"]).name == name
    assert choose_engine("builtin", ["pdf"]).name == "builtin"


@pytest.mark.parametrize(
    ("version", "requested", "formats", "message"),
    [
        (None, "quarto", ["pdf"], "not found.\nInstall Quarto 1.9.*--engine builtin"),
        ("1.4.550", "quarto", ["pdf"], "1.4.550 is too old.\nInstall Quarto 1.9"),
        (None, None, ["docx"], "DOCX needs Quarto.*\n.*--format pdf,html"),
        ("1.9.38", "builtin", ["docx"], "cannot write DOCX. Use --engine quarto"),
        ("1.9.38", "latex", ["pdf"], "'latex' is not an engine"),
    ],
)
def test_an_engine_that_cannot_serve_is_refused_with_a_remedy(
    monkeypatch, version, requested, formats, message
):
    install(monkeypatch, version)
    with pytest.raises(InputError, match=message):
        choose_engine(requested, formats)


def render_with(script, folder):
    """Python stands in for Quarto: `python render ...` runs the file of that name."""
    (folder / "render").write_text(script)
    quarto.render(sys.executable, folder, "html", folder / "report.html", {})


def test_a_failure_gives_quarto_s_message(tmp_path):
    with pytest.raises(McreportError, match=r"Quarto said:\nERROR: no such theme$"):
        render_with(r"raise SystemExit('\x1b[91mERROR: no such theme\n\nStack trace:\n at x')", tmp_path)


def test_a_quarto_that_hangs_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(quarto, "TIME_LIMIT", 0.2)
    with pytest.raises(McreportError, match=r"did not finish in 0\.2 s"):
        render_with("import time; time.sleep(60)", tmp_path)


def test_what_a_hanging_quarto_started_is_stopped_too(tmp_path, monkeypatch):
    """The clock runs out only once the child exists, however slow the machine."""
    children = []

    def run_out(process, timeout):
        children.append(psutil.Process(int(process.stdout.readline())))
        raise subprocess.TimeoutExpired(process.args, timeout)

    monkeypatch.setattr(subprocess.Popen, "communicate", run_out)
    script = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
print(child.pid, flush=True)
child.wait()
"""
    with pytest.raises(McreportError, match="did not finish"):
        render_with(script, tmp_path)
    # Where nothing collects orphans, as in some containers, one that has ended stays listed as a zombie.
    with suppress(psutil.NoSuchProcess):
        for _ in range(2000):
            if children[0].status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.01)
        pytest.fail("The child is still running.")
