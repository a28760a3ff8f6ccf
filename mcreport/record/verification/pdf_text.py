"""The text and attachments of a PDF.

pypdf's own extraction is slow on figures, and does not tell a page's content from its margins.
"""

import codecs
import io
import logging
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pypdf import PdfReader
from pypdf.generic import create_string_object

from mcreport.ingest.limits import MAX_BYTES

MOST_PAGES = 5000
# A long word is set letter by letter. This begins each run that continues one.
JOINER = "\u2060"
_WIDEST_LETTER = 9

# pypdf logs what it repairs. Verification reports for itself.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

STRING = rb"\((?:[^()\\]++|\\.)*+\)"
for _ in range(8):
    STRING = rb"\((?:[^()\\]++|\\.|" + STRING + rb")*+\)"
_TOKEN = re.compile(
    STRING + rb"""|<<|<[0-9A-Fa-f\s]*+>|/[^\s/<>()\[\]%]*+|%[^\r\n]*+|T[jJf]|B[DM]C|EMC|Do|BI|['"(]""", re.S
)
_MOVE = re.compile(rb" (-?\d+(?:\.\d+)?) (-?\d+(?:\.\d+)?) cm")
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.S)
_ESCAPED = {
    b"n": b"\n",
    b"r": b"\r",
    b"t": b"\t",
    b"b": b"\b",
    b"f": b"\f",
    b"\n": b"",
    b"\r": b"",
    b"\r\n": b"",
}


@dataclass
class Page:
    """Runs of text in the order drawn. `margins` has the header, the footer and repeated table headings."""

    runs: list[str] = field(default_factory=list)
    in_figures: set[int] = field(default_factory=set)
    margins: list[str] = field(default_factory=list)
    fonts: set[str] = field(default_factory=set)
    drawing: bytes = b""


def attachments(pdf: bytes) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for file in PdfReader(io.BytesIO(pdf)).attachment_list:
        if file.name in found:
            raise ValueError(f"it carries {file.name} twice")
        found[file.name] = file.content
        if sum(map(len, found.values())) > MAX_BYTES:
            raise ValueError("its attachments are too large")
    return found


def string_bytes(token: bytes) -> bytes:
    if token.startswith(b"<"):
        return bytes.fromhex(token[1:-1].decode())

    def plain(found: re.Match[bytes]) -> bytes:
        code = found[1]
        return bytes([int(code, 8) % 256]) if code[:1] in b"01234567" else _ESCAPED.get(code, code)

    return _ESCAPE.sub(plain, token[1:-1])


def _origin(data: bytes, at: int) -> tuple[float, float]:
    """Where the text drawn at this point of a page starts. Typst moves there just before."""
    moves = _MOVE.findall(data, max(0, at - 250), at)
    return (float(moves[-1][0]), float(moves[-1][1])) if moves else (math.nan, math.nan)


class _Reader:
    def __init__(self) -> None:
        self.budget = MAX_BYTES
        self.letters: dict[int, Mapping[bytes, str]] = {}

    def _data(self, stream: Any) -> bytes:
        data = stream.get_data()
        self.budget -= len(data) + 1000
        if self.budget < 0:
            raise ValueError("its pages are too large")
        return data

    def _shown(self, font: Any, glyphs: bytes) -> str:
        if font["/Subtype"] != "/Type0" or "/ToUnicode" not in font:
            return glyphs.decode("latin-1")
        if id(font) not in self.letters:
            pairs = re.findall(
                rb"<(\w{4})>\s*<(\w+)>", self._data(font["/ToUnicode"]).partition(b"beginbfchar")[2]
            )
            self.letters[id(font)] = {
                codecs.decode(glyph, "hex"): codecs.decode(text, "hex").decode("utf-16-be")
                for glyph, text in pairs
            }
        letters = self.letters[id(font)]
        return "".join(letters.get(glyphs[at : at + 2], "\ufffd") for at in range(0, len(glyphs), 2))

    def _events(self, page: Page, stream: Any, resources: Any) -> Iterator[tuple[list[bytes] | None, str]]:
        """The properties of a marked stretch as it opens, None as it closes, or a piece of text."""
        data, font = self._data(stream), None
        page.drawing += data
        operands: list[bytes] = []
        last = (math.nan, math.nan)
        for found in _TOKEN.finditer(data):
            token = found[0]
            if token in (b"(", b"BI"):
                raise ValueError("a page holds content that mcreport does not write")
            if token[0] in b"(</%":
                operands += [token] if token[:1] != b"%" else []
                continue
            if token == b"Tf":
                font = resources["/Font"][operands[-1].decode()]
                page.fonts.add(str(font.get("/BaseFont")).rpartition("+")[2])
            elif token in (b"BDC", b"BMC"):
                yield operands, ""
            elif token == b"EMC":
                yield None, ""
            elif token == b"Do":
                drawn = resources["/XObject"][operands[-1].decode()]
                if drawn["/Subtype"] == "/Form":
                    yield from self._events(page, drawn, drawn.get("/Resources", resources).get_object())
            else:
                glyphs = b"".join(
                    string_bytes(part) for part in operands if part[0] in b"(<" and part != b"<<"
                )
                text = self._shown(font, glyphs) or " "
                place = _origin(data, found.start()) if len(text) == 1 else (math.nan, math.nan)
                adjoins, last = place[1] == last[1] and 0 < place[0] - last[0] < _WIDEST_LETTER, place
                yield [], JOINER * adjoins + text
            operands = []

    def page(self, source: Any) -> Page:
        page = Page()
        marks: list[list[bytes]] = []
        starts: list[tuple[list[str], int]] = []
        for properties, text in self._events(page, source.get_contents(), source["/Resources"]):
            target = page.margins if any(b"/Pagination" in mark for mark in marks) else page.runs
            if text:
                if target is page.runs and any(b"/Alt" in mark for mark in marks):
                    page.in_figures.add(len(target))
                target.append(text)
            elif properties is not None:
                marks.append(properties)
                starts.append((target, len(target)))
                if len(marks) > 100:
                    raise ValueError("a page is nested too deeply")
            elif marks:
                _respell(marks.pop(), *starts.pop())
        return page


def _respell(properties: list[bytes], runs: list[str], start: int) -> None:
    """Glyphs that do not map one to one on letters, as in Indic scripts, come with their own spelling."""
    if b"/ActualText" in properties and len(runs) > start:
        spelling = str(create_string_object(string_bytes(properties[properties.index(b"/ActualText") + 1])))
        # It must not be a way to pass off one number or verdict as another.
        if not re.search(r"\d|[A-Za-z]{4}", spelling + "".join(runs[start:])):
            runs[start:] = [spelling] + [""] * (len(runs) - start - 1)


def read_pages(pdf: bytes) -> list[Page]:
    pages, reader = PdfReader(io.BytesIO(pdf)).pages, _Reader()
    if len(pages) > MOST_PAGES:
        raise ValueError(f"it has more than {MOST_PAGES:,} pages")
    return [reader.page(page) for page in pages]
