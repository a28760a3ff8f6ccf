"""Typst code as a PDF. A long report is set in parts, as Typst holds some 4 MB for each page.

Blank pages with hidden headings stand in for the other parts, so that page numbers, running heads,
links and bookmarks come out as in one document.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import typst

from mcreport.errors import McreportError
from mcreport.figures.fonts import font_folders

# In characters of code, which is about fifty pages.
PART_LENGTH = 280_000
_MOST_ROUNDS = 5
# Typst forgets a layout once this many documents have not used it.
_REMEMBERED_FOR = 11
_MEASURE = """(
  query(<last-page>).first().location().page(),
  query(heading).map(each => each.location().position()).map(at => (at.page, at.x.pt(), at.y.pt())),
)"""


class Heading(NamedTuple):
    """One that is `referred_to` may be the target of a link, or a running head."""

    code: str
    referred_to: bool


class Block(NamedTuple):
    code: str
    headings: list[Heading]
    may_start_page: bool


@dataclass
class _Part:
    """`places` are those of the headings: the page from 0 within the part, then x and y in points."""

    code: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    pages: int = 1
    places: list[tuple[int, float, float]] = field(default_factory=list)

    def stand_in(self, *, bookmarked: bool) -> str:
        pages = [""] * self.pages
        for heading, (page, x, y) in zip(self.headings, self.places, strict=True):
            if bookmarked or heading.referred_to:
                pages[page] += f"#place(dx: {x}pt, dy: {y}pt, pdf.artifact(hide[{heading.code}]))"
        return "".join(f"#page(margin: 0pt, header: none, footer: none)[{page}]\n" for page in pages)


def _divided(blocks: Sequence[Block]) -> list[_Part]:
    parts, length = [_Part()], 0
    # Parts are laid out twice, which a report of moderate length is spared.
    long = sum(len(block.code) for block in blocks) > 3 * PART_LENGTH
    for block in blocks:
        if long and length > PART_LENGTH and block.may_start_page:
            parts.append(_Part())
            length = 0
        parts[-1].code.append(block.code)
        parts[-1].headings += block.headings
        parts[-1].places += [(0, 0.0, 0.0)] * len(block.headings)
        length += len(block.code)
    return parts


class Typesetter:
    """`document` puts a body into the page template."""

    def __init__(self, document: Callable[[str], str], root: Path, timestamp: int) -> None:
        self._document, self._timestamp = document, timestamp
        # The typst package can answer questions only about a document that is a file.
        self._file = root / "report.typ"
        self._fonts = typst.Fonts(font_paths=list(font_folders()))

    def pdf(self, blocks: Sequence[Block]) -> bytes:
        parts = _divided(blocks)
        try:
            if len(parts) == 1:
                return self._export(self._compiler("".join(parts[0].code)))
            return self._in_parts(parts)
        except typst.TypstError as error:
            raise McreportError(f"The PDF could not be typeset: {error.message}") from error
        finally:
            self._file.unlink(missing_ok=True)

    def _in_parts(self, parts: Sequence[_Part]) -> bytes:
        # Imported here, so that Typst need not wait for pypdf in a short report.
        from mcreport.report.pdf.parts import joined

        # From the back, because the summary's length can depend on the page numbers in it.
        for _ in self._measured(parts, range(len(parts))[::-1]):
            pass
        for _ in range(_MOST_ROUNDS):
            assumed = [(part.pages, part.places) for part in parts]
            pdfs = [self._export(compiler) for compiler in self._measured(parts, range(len(parts)))]
            if assumed == [(part.pages, part.places) for part in parts]:
                ends = list(accumulate(part.pages for part in parts))
                return joined(pdfs[0], zip(pdfs[1:], map(range, ends, ends[1:]), strict=True))
        raise McreportError("The PDF could not be typeset: its page numbers do not settle.")

    def _measured(self, parts: Sequence[_Part], order: range) -> Iterator[typst.Compiler]:
        """Lays out each part in turn, and notes its pages and places."""
        for at in order:
            part = parts[at]
            before, after = (
                "".join(other.stand_in(bookmarked=at == 0) for other in others)
                for others in (parts[:at], parts[at + 1 :])
            )
            compiler = self._compiler(f"{before}{''.join(part.code)}#metadata(none) <last-page>\n{after}")
            last, places = json.loads(compiler.eval(_MEASURE))
            first = 1 + sum(other.pages for other in parts[:at])
            part.pages = last - first + 1
            part.places = [(page - first, x, y) for page, x, y in places if first <= page <= last]
            yield compiler
            for _ in range(_REMEMBERED_FOR):
                typst.Compiler(b"", font_paths=self._fonts).compile(format="svg")

    def _compiler(self, body: str) -> typst.Compiler:
        self._file.write_bytes(self._document(body).encode())
        return typst.Compiler(self._file, root=self._file.parent, font_paths=self._fonts)

    def _export(self, compiler: typst.Compiler) -> bytes:
        pdf = compiler.compile(pdf_standards="a-3b", timestamp=self._timestamp)
        assert isinstance(pdf, bytes)
        return pdf
