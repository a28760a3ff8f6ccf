"""The PDF, HTML and DOCX against the recomputed results."""

import importlib.metadata
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mcreport.analysis.results import Results
from mcreport.record.manifest import digest
from mcreport.record.verification.markup_text import Html, docx_text
from mcreport.record.verification.opening import HTML, PDF, Manifest, Record
from mcreport.record.verification.pdf_text import JOINER, Page, read_pages
from mcreport.record.verification.statements import MARK, misstated
from mcreport.record.verification.wording import Passage, Text, letters, passages
from mcreport.report.document import template_environment
from mcreport.report.locations import STYLE
from mcreport.report.project import QUARTO_FORMATS
from mcreport.report.rendering import Engine, render
from mcreport.study.customisation import Customisation

_COORDINATE = re.compile(rb"(-?\d+\.?\d*(?:e-?\d+)?)")
# In points: far below what shows, and far above what another processor's rounding moves.
_UNSEEN = 0.02


@dataclass(frozen=True)
class Redrawn:
    """The report, made again from the recomputed results and the installed templates."""

    passages: Sequence[Passage]
    title: str
    footer: str
    source: Path
    pdf: bytes | None


def _stand_in(manifest: Manifest) -> str:
    """A template of ours that marks where the laboratory's blocks printed. Theirs is never run."""
    known = template_environment().get_template("report.qmd.j2").blocks
    return "".join(
        f"{{% block {name} %}}own{'{{ super() }}own' * keeps_ours}{{% endblock %}}"
        for name, keeps_ours in manifest.own_blocks.items()
        if name in known
    )


def redraw(record: Record, results: Results, folder: Path, *, same_software: bool) -> Redrawn:
    manifest = record.manifest
    builtin = manifest.engine.name == "builtin"
    typeset = (
        same_software
        and builtin
        and manifest.engine.version == importlib.metadata.version("typst")
        and PDF in record.files
        and not manifest.own_files
    )
    render(
        replace(results, customisation=Customisation(template=_stand_in(manifest))),
        folder,
        formats=["pdf"] * typeset,
        # Quarto is only named in the text: with no format to render, it is not run.
        engine=Engine(manifest.engine.name, manifest.engine.version, None if builtin else "quarto"),
        date=manifest.date,
        versions=manifest.versions,
        report_id=manifest.report_id,
        attachments=(),
    )
    source = folder / "source"
    front, _, body = (source / "report.qmd").read_text("utf-8").partition("\n---\n")
    values = dict(re.findall(r'^([\w-]+): (".*")$', front, re.M))
    title, footer, report_id = (
        re.sub(r"\\(.)", r"\1", json.loads(values[key]))
        for key in ("report-title", "page-footer", "report-id")
    )
    pdf = (folder / PDF).read_bytes() if typeset else None
    return Redrawn(list(passages(body, source)), title, f"{footer} {report_id}", source, pdf)


def _drawn_alike(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    # Matplotlib names a clipping path by a hash of its coordinates.
    ones, others = (_COORDINATE.split(re.sub(rb"\b[pm][0-9a-f]{10}\b", b"", each)) for each in (one, other))
    return ones[::2] == others[::2] and all(
        abs(float(a) - float(b)) <= _UNSEEN for a, b in zip(ones[1::2], others[1::2], strict=True)
    )


def _rules(style: str) -> str:
    """Pandoc drops a style sheet's comments and last semicolons."""
    return letters(re.sub(r"/\*[^*]*\*/|;", "", style))


def changed_source(record: Record, redrawn: Redrawn) -> Iterator[str]:
    """`source/` renders the report again, so it must not say anything else."""
    outputs = record.manifest.outputs
    if record.folder and not record.manifest.own_files and "source/report.qmd" in outputs:
        ours = (redrawn.source / "report.qmd").read_bytes()
        listed = "".join(
            f"  {name}: default\n" for suffix, name in QUARTO_FORMATS.items() if f"report.{suffix}" in outputs
        )
        ours = re.sub(rb"\nformat:\n(?:  .*\n)*", b"\nformat:\n" + listed.encode(), ours, count=1)
        if digest(ours) != outputs["source/report.qmd"]:
            yield "source/report.qmd is not the text that the results give."


class Reading:
    """One document, opened once for both kinds of check."""

    def __init__(self, name: str, record: Record) -> None:
        self.name, self.manifest = name, record.manifest
        content = record.files[name]
        self.pages: list[Page] = read_pages(content) if name == PDF else []
        self.html = Html(content) if name == HTML else None
        if name == PDF:
            runs = (
                run for page in self.pages for at, run in enumerate(page.runs) if at not in page.in_figures
            )
            self.text = " ".join(runs).replace(f" {JOINER}", "")
        else:
            self.text = "".join(self.html.runs) if self.html else docx_text(content)

    def oddities(self) -> Iterator[str]:
        """What no release writes."""
        for number, page in enumerate(self.pages, 1):
            margins = " ".join(" ".join(page.margins).split())
            if self.manifest.report_id not in letters(margins):
                yield f"page {number} does not bear the report ID {self.manifest.report_id}"
            if page.annotations - {"/Link", "/Widget"} or re.search(MARK, margins):
                yield f"something has been laid over page {number}"
        if self.html and self.html.oddities:
            yield f"it has markup that mcreport does not write, {self.html.oddities[0]}"
        if self.html and self.manifest.report_id not in self.text:
            yield f"it does not bear the report ID {self.manifest.report_id}"

    def misstatements(self, results: Results) -> Iterator[str]:
        return misstated(self.text, results, own_prose=bool(self.manifest.own_blocks))

    def rewording(self, redrawn: Redrawn, *, with_figures: bool) -> str | None:
        """The first place where the words or numbers are not those composed again."""
        figures = with_figures and self.name == PDF
        expected = [each for each in redrawn.passages if figures or each.kind != "figure"]
        expected += [Passage("text", redrawn.footer)] if self.html else []
        pages = [
            " ".join(run for at, run in enumerate(page.runs) if figures or at not in page.in_figures)
            for page in self.pages
        ]
        own = bool(self.manifest.own_blocks)
        return Text(pages or [self.text], renumbered=own).first_difference(expected) or self._margins(redrawn)

    def _margins(self, redrawn: Redrawn) -> str | None:
        known = letters(" ".join([redrawn.title, redrawn.footer, *(each.text for each in redrawn.passages)]))
        for number, page in enumerate(self.pages, 1):
            place = letters(f"Page {number} of {len(self.pages)}")
            strange = [run for run in map(letters, page.margins) if run not in known and run not in place]
            if strange and not self.manifest.own_blocks and strange[0].isascii():
                return f"the margins of page {number} have “{strange[0][:80]}”"
        return None

    def repainting(self, redrawn: Redrawn) -> Iterator[str]:
        """Changes to what is seen that leave the text as it was."""
        if self.html:
            if _rules(self.html.style) != _rules((STYLE / "report.css").read_text("utf-8")):
                yield "its style sheet has been changed"
            found = iter(self.html.figures)
            for number, figure in enumerate((each for each in redrawn.passages if each.svg), 1):
                if not any(_drawn_alike(figure.svg, each) for each in found):
                    yield f"figure {number} is not the one that the results give"
                    break
        if self.pages and redrawn.pdf:
            again = read_pages(redrawn.pdf)
            # Letters that our fonts lack are set in one of the computer's, which moves everything after them.
            if all(font.startswith("DejaVu") for page in again for font in page.fonts):
                for number, (page, ours) in enumerate(zip(self.pages, again, strict=False), 1):
                    if not _drawn_alike(page.drawing, ours.drawing):
                        yield f"page {number} is not drawn as the results give it"
