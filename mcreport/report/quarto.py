"""The Quarto engine: `quarto render` on a scratch copy of the project."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mcreport.display import hint
from mcreport.errors import McreportError

OLDEST = (1, 9)
# In seconds. A judgement: far longer than the largest panel takes.
TIME_LIMIT = 900

# With more room between its collections of garbage, Pandoc reads a long report in half the time.
_ROOMY = {"GHCRTS": "-A64m"}
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def find() -> str | None:
    """The path of Quarto: on the PATH, or where pip puts the `[quarto]` extra. None if there is none."""
    return shutil.which("quarto") or shutil.which("quarto", path=sysconfig.get_path("scripts"))


def version(program: str) -> str:
    """The version that this Quarto reports."""
    return _run([program, "--version"], None, {}).strip()


def is_recent(version: str) -> bool:
    """Whether the version is `OLDEST` or later."""
    return tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST


def render(program: str, source: Path, to: str, output: Path, environment: Mapping[str, str]) -> None:
    """Render the project `source` in the Quarto format `to`, and copy the result to `output`."""
    with _scratch_copy(source) as project:
        _run([program, "render", "report.qmd", "--to", to], project, _ROOMY | dict(environment))
        shutil.copyfile(project / output.name, output)


def render_pdf_a(program: str, source: Path, output: Path, environment: Mapping[str, str]) -> None:
    """Render the project to Typst code, and compile that as PDF/A.

    Asked for PDF/A directly, Quarto runs veraPDF where that is installed, only to warn.
    """
    with _scratch_copy(source) as project:
        as_code = ["--to", "typst", "--metadata", "output-ext:typ"]
        _run([program, "render", "report.qmd", *as_code], project, _ROOMY | dict(environment))
        _run([program, "typst", "compile", "--pdf-standard", "a-3b", "report.typ"], project, environment)
        shutil.copyfile(project / "report.pdf", output)


@contextmanager
def _scratch_copy(source: Path) -> Iterator[Path]:
    """A temporary copy, which keeps Quarto's caches out of `source` and lets formats run at once."""
    with tempfile.TemporaryDirectory(prefix="mcreport-", ignore_cleanup_errors=True) as scratch:
        yield shutil.copytree(source, Path(scratch) / "source")


def _run(command: list[str], folder: Path | None, environment: Mapping[str, str]) -> str:
    remedy = "Use " + hint("--engine builtin", "the built-in engine") + ", which needs no Quarto."
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise McreportError(f"Quarto could not be started: {error}. {remedy}") from error
    try:
        printed, complaints = process.communicate(timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired as expired:
        _end(process)
        said = _COLOURS.sub("", (expired.stderr or b"").decode(errors="replace")).strip()
        raise McreportError(f"Quarto did not finish in {TIME_LIMIT} s. {remedy}\n{said}".strip()) from None
    if process.returncode:
        said = _COLOURS.sub("", complaints + printed).partition("Stack trace:")[0].strip()
        raise McreportError(f"Quarto failed. {remedy} Quarto said:\n{said}")
    return printed


def _end(process: "subprocess.Popen[str]") -> None:
    """Kill Quarto's launcher with the Deno, Pandoc and Typst beneath it.

    A process group would end them too, but would put them out of the reach of Ctrl+C.
    """
    import psutil

    launcher = psutil.Process(process.pid)
    for member in [launcher, *launcher.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
