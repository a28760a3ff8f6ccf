"""Typst code as a PDF. A long report is set in parts, as Typst holds some 4 MB for each page.

Blank pages with hidden headings stand in for the other parts, so that page numbers, running heads,
links and bookmarks come out as in one document.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from mcreport.errors import McreportError
from mcreport.report.builtin.typst_process import run_typst

# In characters of code, which is about fifty pages.
PART_LENGTH = 280_000
# A judgement: one round is usually enough.
_MOST_ROUNDS = 5
# A part takes up to 400 MB, and a large panel should fit in 1 GB.
_MOST_AT_ONCE = 2
# A part that is only measured does without page furniture and has blank figures, which halves the time.
_DRAFT = """#set page(header: none, footer: none)
#show image: it => if type(it.source) == str and it.source.match(regex("^/figures/.*svg$")) != none {
  image(bytes(read(it.source).find(regex("<svg[^>]*>")) + "</svg>"), format: "svg", width: it.width)
} else { it }
"""
_MEASURE = """(
  query(<last-page>).first().location().page(),
  query(heading).map(each => each.location().position()).map(at => (at.page, at.x.pt(), at.y.pt())),
)"""


class TypstHeading(NamedTuple):
    """A heading's code. It is `referred_to` if it may be a link's target or a running head."""

    code: str
    referred_to: bool


class TypstBlock(NamedTuple):
    """A top-level block's code and headings, and whether a part may begin with it."""

    code: str
    headings: list[TypstHeading]
    may_start_page: bool


@dataclass
class _Part:
    """A run of blocks that is typeset by itself.

    `places` are those of the headings: the page from 0 within the part, then x and y in points.
    """

    code: list[str] = field(default_factory=list)
    headings: list[TypstHeading] = field(default_factory=list)
    pages: int = 1
    places: list[tuple[int, float, float]] = field(default_factory=list)
    pdf: bytes = field(default=b"", compare=False)

    def stand_in(self, *, bookmarked: bool) -> str:
        """The code of as many blank pages as this part has, with its headings hidden on them."""
        pages = [""] * self.pages
        for heading, (page, x, y) in zip(self.headings, self.places, strict=True):
            if bookmarked or heading.referred_to:
                pages[page] += f"#place(dx: {x}pt, dy: {y}pt, pdf.artifact(hide[{heading.code}]))"
        return "".join(f"#page(margin: 0pt, header: none, footer: none)[{page}]\n" for page in pages)


def _divided(blocks: Sequence[TypstBlock]) -> list[_Part]:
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
    """Typesets blocks as one PDF. `document` puts a body into the page template."""

    def __init__(
        self, document: Callable[[str], str], root: Path, timestamp: int, *, system_fonts: bool
    ) -> None:
        self._document, self._root, self._timestamp = document, root, timestamp
        self._run = partial(run_typst, system_fonts=system_fonts)

    def pdf(self, blocks: Sequence[TypstBlock]) -> bytes:
        """The PDF/A file. Raises `McreportError` if Typst refuses the code."""
        parts = _divided(blocks)
        if len(parts) > 1:
            return self._in_parts(parts)
        code = self._document("".join(parts[0].code))
        return self._run(code, self._root / "report.typ", timestamp=self._timestamp).pdf

    def _in_parts(self, parts: list[_Part]) -> bytes:
        # Imported here, so that Typst need not wait for pypdf in a short report.
        from mcreport.report.pdf.parts import joined

        with ThreadPoolExecutor(min(_MOST_AT_ONCE, os.cpu_count() or 1)) as pool:
            parts[1:] = pool.map(partial(self._laid_out, list(parts), None), range(1, len(parts)))
            # Last, because the summary's length can depend on the page numbers in it.
            parts[0] = self._laid_out(parts, None, 0)
            for _ in range(_MOST_ROUNDS):
                assumed = parts
                parts = list(pool.map(partial(self._laid_out, assumed, self._timestamp), range(len(parts))))
                if parts == assumed:
                    pdfs, ends = [part.pdf for part in parts], list(accumulate(part.pages for part in parts))
                    return joined(pdfs[0], zip(pdfs[1:], map(range, ends, ends[1:]), strict=True))
        raise McreportError("The PDF could not be typeset: its page numbers do not settle.")

    def _laid_out(self, parts: Sequence[_Part], timestamp: int | None, at: int) -> _Part:
        """One part with its pages and places measured and, given a `timestamp`, with its PDF."""
        before, after = (
            "".join(other.stand_in(bookmarked=at == 0) for other in others)
            for others in (parts[:at], parts[at + 1 :])
        )
        body = f"{before}{''.join(parts[at].code)}#metadata(none) <last-page>\n{after}"
        code = self._document(_DRAFT + body if timestamp is None else body)
        (last, places), pdf = self._run(
            code, self._root / f"part-{at}.typ", query=_MEASURE, timestamp=timestamp
        )
        first = 1 + sum(other.pages for other in parts[:at])
        own = [(page - first, x, y) for page, x, y in places if first <= page <= last]
        return replace(parts[at], pages=last - first + 1, places=own, pdf=pdf)
