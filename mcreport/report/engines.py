"""Choosing an engine, and rendering results with it."""

import calendar
import datetime
import importlib.metadata
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from mcreport.display import hint
from mcreport.errors import InputError, McreportError
from mcreport.figures.fonts import font_folders
from mcreport.kinds.results import Results
from mcreport.report import quarto
from mcreport.report.document import Document, compose
from mcreport.report.figure_files import draw_experiments, draw_figures, draw_overview
from mcreport.report.project import QUARTO_FORMATS, write_project

_Jobs = dict[str, Callable[[], None]]

_GET_QUARTO = "Install Quarto {}.{} or later from quarto.org".format(*quarto.OLDEST) + hint(
    ', or with pip install "mcreport[quarto]"'
)


@dataclass(frozen=True)
class Engine:
    """What renders the documents: Quarto, or the built-in engine.

    `version` is Quarto's, or the typst package's. `program` is the Quarto to run.
    """

    name: Literal["quarto", "builtin"]
    version: str
    program: str | None = None

    def __str__(self) -> str:
        return f"Quarto {self.version}" if self.program else f"built-in (Typst {self.version})"


def choose_engine(requested: str | None, formats: Collection[str]) -> Engine:
    """The engine asked for; by default Quarto where a usable one is found, else the built-in one."""
    if requested not in (None, "quarto", "builtin"):
        raise InputError(f"'{requested}' is not an engine. Choose quarto or builtin.")
    if unknown := [name for name in formats if name not in QUARTO_FORMATS]:
        raise InputError(f"'{unknown[0]}' is not a report format. Choose from pdf, html and docx.")
    if requested == "builtin" and "docx" in formats:
        raise InputError(
            "The built-in engine cannot write DOCX. "
            + hint("Use --engine quarto, or --format pdf,html", "Use Quarto, or write only PDF and HTML")
            + "."
        )
    if requested != "builtin":
        try:
            return _quarto_engine()
        except McreportError as problem:
            if "docx" in formats:
                raise InputError(
                    f"DOCX needs Quarto. {problem.marked}\n{_GET_QUARTO}; or "
                    + hint("use --format pdf,html", "write only PDF and HTML")
                    + "."
                ) from None
            if requested:
                raise InputError(
                    f"{problem.marked}\n{_GET_QUARTO}; or use "
                    + hint("--engine builtin", "the built-in engine")
                    + "."
                ) from None
    return Engine("builtin", importlib.metadata.version("typst"))


def _quarto_engine() -> Engine:
    program = quarto.find()
    if program is None:
        raise InputError("Quarto was not found.")
    version = quarto.version(program)
    if not quarto.is_recent(version):
        raise InputError(f"Quarto {version} is too old.")
    return Engine("quarto", version, program)


def draw(
    results: Results,
    folder: Path,
    *,
    png: bool,
    engine: Engine,
    date: datetime.date,
    versions: Mapping[str, str],
) -> Document:
    """Draw the figures into `source/`, and compose the report. DOCX needs them as `png` too."""
    source = folder / "source"
    source.mkdir(exist_ok=True)
    figures = draw_figures(results, source, png=png)
    overview = draw_overview(results, source, png=png) if len(results.analytes) > 1 else []
    experiments = draw_experiments(results, source, png=png) if results.experiments else []
    return compose(results, figures, overview, experiments, engine=str(engine), date=date, versions=versions)


def render_document(
    document: Document,
    folder: Path,
    *,
    formats: Sequence[str],
    engine: Engine,
    date: datetime.date,
    report_id: str = "",
    attachments: Callable[[list[str]], Mapping[str, bytes]] | None = None,
) -> list[str]:
    """Writes `report.<format>` for each format, and the Quarto project `source/`, into `folder`.

    `report_id` goes in every footer. `attachments` is given the digests of the PDF's pages, once the other
    formats are written, and returns the files to embed. Those digests are also the result.
    """
    source = folder / "source"
    source.mkdir(exist_ok=True)
    variables = {**document.variables, "report-id": report_id and f"Report ID {report_id}"}
    document = replace(document, variables=variables)
    write_project(document, source, formats)
    outputs = {name: folder / f"report.{name}" for name in formats}
    timestamp = calendar.timegm(date.timetuple())
    if engine.program:
        jobs = _quarto_jobs(engine.program, source, outputs, timestamp)
    else:
        jobs = _builtin_jobs(document, source, outputs, timestamp)
    with ThreadPoolExecutor() as pool:
        # Each job is let go, and with it the parsed document, as soon as it is done.
        running = {name: pool.submit(jobs.pop(name)) for name in list(jobs)}

        def once_all_are_written(pages: list[str]) -> Mapping[str, bytes]:
            for job in running.values():
                job.result()
            return attachments(pages) if attachments else {}

        if "pdf" not in outputs:
            for job in running.values():
                job.result()
            return []
        # Imported here, while Typst is at work.
        from mcreport.report.pdf.additions import finish_pdf

        running["pdf"].result()
        return finish_pdf(outputs["pdf"], date, once_all_are_written)


def _quarto_jobs(program: str, source: Path, outputs: Mapping[str, Path], timestamp: int) -> _Jobs:
    environment = {
        "SOURCE_DATE_EPOCH": str(timestamp),
        "TYPST_FONT_PATHS": os.pathsep.join(map(str, font_folders())),
        "MCREPORT_MARK_FIELDS": "1",
    }
    jobs: _Jobs = {
        name: partial(quarto.render, program, source, QUARTO_FORMATS[name], output, environment)
        for name, output in outputs.items()
    }
    if "pdf" in outputs:
        # Not in _quarto.yml: without our fonts, PDF/A would refuse a character that no font has.
        jobs["pdf"] = partial(quarto.render_pdf_a, program, source, outputs["pdf"], environment)
    return jobs


def _builtin_jobs(document: Document, source: Path, outputs: Mapping[str, Path], timestamp: int) -> _Jobs:
    # Imported here, so that a build through Quarto does not wait for them.
    from mcreport.report.builtin import html, markdown, pdf

    tokens, jobs = markdown.parse(document.body), _Jobs()
    if "pdf" in outputs:
        # The code is written now, so that the HTML is made while Typst runs and does not delay its start.
        blocks = pdf.typst_blocks(tokens)
        jobs["pdf"] = partial(
            pdf.write_pdf, blocks, document.variables, source, outputs["pdf"], timestamp=timestamp
        )
    if "html" in outputs:
        jobs["html"] = partial(html.write_html, tokens, document.variables, source, outputs["html"])
    return jobs
