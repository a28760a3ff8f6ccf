"""The PDF, HTML and DOCX against the recomputed results."""

import importlib.metadata
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mcreport.analysis.results import Results
from mcreport.record.manifest import digest
from mcreport.record.verification.markup_text import TONE, Html, docx_text
from mcreport.record.verification.opening import HTML, PDF, Manifest, Record
from mcreport.record.verification.overlays import foreign_layers, overpainted
from mcreport.record.verification.pdf_text import JOINER, Page, read_pages
from mcreport.record.verification.statements import MARK, misstated
from mcreport.record.verification.wording import Passage, Text, letters, passages
from mcreport.report.document import template_environment
from mcreport.report.locations import STYLE
from mcreport.report.rendering import Engine, render
from mcreport.study.customisation import Customisation

_COORDINATE = re.compile(rb"(-?\d+\.?\d*(?:e-?\d+)?)")
# In points: far below what shows, and far above what another processor's rounding moves.
_UNSEEN = 0.02
_LOGOS = ("logo.png", "logo.jpg")
_BANNER_SIGNS = {"good": "✓", "doubt": "▲", "bad": "✗⊘", "neutral": "○"}


@dataclass(frozen=True)
class Redrawn:
    """The report, made again from the recomputed results and the installed templates.

    `pages` are there only where they should match the record's, stroke for stroke.
    """

    passages: Sequence[Passage]
    tones: Sequence[str]
    title: str
    footer: str
    source: Path
    pages: Sequence[Page]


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
    logo = next((name for name in _LOGOS if name in manifest.own_files), "")
    render(
        replace(results, customisation=Customisation(logo.encode(), logo, _stand_in(manifest))),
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
    pdf = (folder / PDF).read_bytes() if typeset else b""
    # Letters that our fonts lack are set in one of the computer's, which moves everything after them.
    pages = read_pages(pdf) if pdf else []
    comparable = all(font.startswith("DejaVu") for page in pages for font in page.fonts)
    tones = re.findall(rf"(?<!\\)\{{\.({TONE.pattern})\}}", body)
    return Redrawn(
        list(passages(body, source)),
        tones,
        title,
        f"{footer} {report_id}",
        source,
        pages if comparable else [],
    )


def drawn_alike(one: bytes, other: bytes) -> bool:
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


class Reading:
    """One document, opened once for both kinds of check."""

    def __init__(self, name: str, record: Record) -> None:
        self.name, self.manifest = name, record.manifest
        self.content = content = record.files[name]
        self.pages: list[Page] = read_pages(content) if name == PDF else []
        self.html = Html(content) if name == HTML else None
        if name == PDF:
            runs = (
                run for page in self.pages for at, run in enumerate(page.runs) if at not in page.in_figures
            )
            self.text = " ".join(runs).replace(f" {JOINER}", "")
        else:
            self.text = "".join(self.html.runs) if self.html else docx_text(content)

    def oddities(self, paper: str) -> Iterator[str]:
        """What no release writes."""
        for number, page in enumerate(self.pages, 1):
            margins = " ".join(" ".join(page.margins).split())
            if self.manifest.report_id not in letters(margins):
                yield f"page {number} does not bear the report ID {self.manifest.report_id}"
            if re.search(MARK, margins):
                yield f"something has been laid over page {number}"
        if self.pages:
            yield from foreign_layers(self.content, paper)
        if self.html:
            yield from self._odd_looks(self.html)
        if self.html and self.html.oddities:
            yield f"it has markup that mcreport does not write, {self.html.oddities[0]}"
        if self.html and self.manifest.report_id not in self.text:
            yield f"it does not bear the report ID {self.manifest.report_id}"

    def _odd_looks(self, html: Html) -> Iterator[str]:
        logo = [self.manifest.own_files[name] for name in _LOGOS if name in self.manifest.own_files]
        if list(map(digest, html.pictures)) not in ([], logo):
            yield "it has a picture that is neither a figure nor the recorded logo"
        for tone, at in () if self.manifest.own_blocks else html.tones:
            sign = "".join(html.runs[at : at + 20]).lstrip()[:1]
            if sign not in _BANNER_SIGNS.get(tone.removeprefix("mc-verdict-"), sign):
                yield "a verdict has the colour of another"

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

    def restyling(self, redrawn: Redrawn, *, with_figures: bool) -> Iterator[str]:
        """Changes to the HTML's looks that leave the text as it was. It needs the record's own templates."""
        if not self.html:
            return
        own = bool(self.manifest.own_blocks)
        if _rules(self.html.style) != _rules((STYLE / "report.css").read_text("utf-8")):
            yield "its style sheet has been changed"
        tones = [tone for tone, _ in self.html.tones]
        remaining = iter(tones)
        if not (all(tone in remaining for tone in redrawn.tones) if own else tones == redrawn.tones):
            yield "its verdicts and checks are not coloured as the results give them"
        figures = [each.svg for each in redrawn.passages if each.svg]
        if not own and len(self.html.figures) != len(figures):
            yield f"it has {len(self.html.figures)} figures, where the results give {len(figures)}"
        elif with_figures:
            found = iter(self.html.figures)
            for number, figure in enumerate(figures, 1):
                if not any(drawn_alike(figure, each) for each in found):
                    yield f"figure {number} is not the one that the results give"
                    return
            # A laboratory's block may show any of our figures, but no other.
            drawn = [path.read_bytes() for path in redrawn.source.glob("figures/*.svg")]
            for shown in set(self.html.figures).difference(drawn) if own else ():
                if not any(drawn_alike(shown, each) for each in drawn):
                    yield "it has a figure that the results do not give"

    def repainting(self, redrawn: Redrawn) -> Iterator[str]:
        """Changes to the PDF's looks that leave the text as it was."""
        if self.pages and not redrawn.pages:
            yield from overpainted(self.content)
        for number, (page, ours) in enumerate(zip(self.pages, redrawn.pages, strict=False), 1):
            if not drawn_alike(page.drawing, ours.drawing):
                yield f"page {number} is not drawn as the results give it"
