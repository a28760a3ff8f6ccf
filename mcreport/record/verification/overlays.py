"""What could hide part of a PDF's page and leave its text as it was."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pypdf import PageObject, PdfReader

from mcreport.record.verification.pdf_text import STRING, string_bytes

# Left, bottom, right and top, in points.
Box = tuple[float, float, float, float]

_PAPERS = {"a4": (0, 0, 595.28, 841.89), "letter": (0, 0, 612, 792)}
_LINK_KEYS = {"/Type", "/Subtype", "/Rect", "/F", "/P", "/StructParent"}
_FIELD_KEYS = _LINK_KEYS | {"/FT", "/T", "/TU", "/AP"}
_LINK_KEYS |= {"/Border", "/Dest", "/A", "/Contents", "/QuadPoints"}
_TOKEN = re.compile(STRING + rb"|<<|<[0-9A-Fa-f\s]*+>|%[^\r\n]*+|/?[^\s/<>()\[\]%]++", re.S)
_FILLS = {b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*"}
_STROKES = {b"S", b"s", b"B", b"B*", b"b", b"b*"}
_THICKEST_RULE = 4
# The logo ends 25 mm from the top of the first page, and may lie over a laboratory's own opening words.
_LOGO_STRIP = 72
_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)


def _as_built(note: Any) -> bool:
    """A link that draws nothing, or a signature field that is unsigned and blank."""
    if note.get("/Subtype") == "/Link":
        return set(note) <= _LINK_KEYS and note.get("/Border") == [0, 0, 0]
    return (
        (note.get("/Subtype"), note.get("/FT")) == ("/Widget", "/Sig")
        and set(note) <= _FIELD_KEYS
        and ("/AP" not in note or not any(look.get_object().get_data() for look in note["/AP"].values()))
    )


def foreign_layers(pdf: bytes, paper: str) -> Iterator[str]:
    """Of the PDF as built, before any signature was appended."""
    for number, page in enumerate(PdfReader(io.BytesIO(pdf)).pages, 1):
        boxes = np.array([page.mediabox, page.cropbox, page.trimbox, page.bleedbox, page.artbox], float)
        if not np.allclose(boxes, _PAPERS[paper], atol=0.1) or page.rotation or page.user_unit != 1:
            yield f"page {number} has been cropped, turned or resized"
        notes = [note.get_object() for note in page.annotations or ()]
        fields = [note for note in notes if note.get("/Subtype") == "/Widget"]
        if any(note.get("/FT") == "/Sig" and "/V" in note for note in fields):
            yield f"page {number} shows a signature, but the PDF was rewritten, so it no longer counts"
        elif not all(map(_as_built, notes)):
            yield f"something has been laid over page {number}"
        elif fields and _Painter(page, [field["/Rect"] for field in fields]).hides_text():
            yield f"something has been drawn over the text of page {number}"


def overpainted(pdf: bytes) -> Iterator[str]:
    for number, page in enumerate(PdfReader(io.BytesIO(pdf)).pages, 1):
        if _Painter(page).hides_text():
            yield f"something has been drawn over the text of page {number}"


@dataclass(frozen=True)
class _State:
    matrix: Sequence[float] = (1, 0, 0, 1, 0, 0)
    clip: Box = _EVERYWHERE
    line_width: float = 1
    font: Any = None
    size: float = 0

    def moved(self, by: Sequence[Any]) -> "_State":
        (a, b, c, d, e, f), (g, h, i, j, k, m) = map(float, by), self.matrix
        matrix = (
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + m,
        )
        return _State(matrix, self.clip, self.line_width, self.font, self.size)

    def box(self, path: Sequence[Any], margin: float = 0) -> Box:
        """What shows of the bounds of a path, given as x, y, x, y and so on."""
        a, b, c, d, e, f = self.matrix
        points = list(zip(map(float, path[::2]), map(float, path[1::2]), strict=True))
        xs, ys = [a * x + c * y + e for x, y in points], [b * x + d * y + f for x, y in points]
        left, bottom, right, top = self.clip
        return (
            max(min(xs) - margin, left),
            max(min(ys) - margin, bottom),
            min(max(xs) + margin, right),
            min(max(ys) + margin, top),
        )


def _corners(left: float, bottom: float, right: float, top: float) -> list[float]:
    return [left, bottom, right, bottom, right, top, left, top]


def _glyph_widths(font: Any) -> dict[int, float]:
    widths: dict[int, float] = {}
    entries = iter(
        font["/DescendantFonts"][0].get_object().get("/W", ()) if "/DescendantFonts" in font else ()
    )
    for first in entries:
        following = next(entries)
        if isinstance(following, list):
            widths.update(enumerate(following, first))
        else:
            widths.update(dict.fromkeys(range(first, min(following, first + 1000) + 1), next(entries)))
    return widths


class _Painter:
    """Follows a page's drawing. A line of text is a box of no height, through the middle of its letters.

    Each box is kept with its turn, and whether it is part of a figure. `fields` are drawn last, once signed.
    """

    def __init__(self, page: PageObject, fields: Sequence[Sequence[float]] = ()) -> None:
        self.texts: list[tuple[float, ...]] = []
        self.paint: list[tuple[float, ...]] = []
        self.marks: list[list[bytes]] = []
        self.widths: dict[int, dict[int, float]] = {}
        self.logo_strip = page.mediabox.top - _LOGO_STRIP
        self._follow(page.get_contents(), page["/Resources"], _State())
        if fields:
            self.paint = [(*_State().box(field), math.inf, False) for field in fields]

    def hides_text(self) -> bool:
        """A figure may paint over its own words, as under a legend."""
        left, bottom, right, top, turn, in_figure = np.array(self.paint).reshape(-1, 6).T
        return any(
            np.any(
                (turn > at) & (left < end) & (right > start) & (bottom < high) & (top > low)
                & (in_figure * of_figure == 0)
            )
            for at, (start, low, end, high, of_figure) in enumerate(self.texts)
        )  # fmt: skip

    def _within(self, mark: bytes) -> bool:
        return any(mark in each for each in self.marks)

    def _paints(self, box: Box) -> None:
        if box[0] < box[2] and box[1] < box[3]:
            self.paint.append((*box, len(self.texts), self._within(b"/Alt")))

    def _writes(self, state: _State, operands: Sequence[bytes], start: float) -> float:
        """Returns where the text ends."""
        if id(state.font) not in self.widths:
            self.widths[id(state.font)] = _glyph_widths(state.font)
        widths, length = self.widths[id(state.font)], 0.0
        for part in operands:
            if part[0] in b"(<":
                glyphs = string_bytes(part)
                pairs = zip(glyphs[::2], glyphs[1::2], strict=False)
                length += sum(widths.get(256 * high + low, 0) for high, low in pairs)
            else:
                length -= float(part)
        end, middle = start + length * state.size / 1000, 0.3 * state.size
        box = state.box([start, middle, end, middle])
        if box[0] <= box[2] and box[1] <= box[3] and not self._within(b"/Pagination"):
            self.texts.append((*box, self._within(b"/Alt")))
        return end

    def _places(self, drawn: Any, resources: Any, state: _State) -> None:
        if drawn["/Subtype"] == "/Form":
            state = state.moved(drawn.get("/Matrix", _State.matrix))
            state = replace(state, clip=state.box(_corners(*drawn["/BBox"])))
            self._follow(drawn, drawn.get("/Resources", resources).get_object(), state)
        elif (box := state.box(_corners(0, 0, 1, 1)))[1] < self.logo_strip:
            self._paints(box)

    def _ends(self, path: Sequence[Any], operator: bytes, state: _State) -> None:
        thickness = state.line_width * max(map(abs, state.matrix[:4])) * (operator in _STROKES)
        if operator in _FILLS or thickness > _THICKEST_RULE:
            self._paints(state.box(path, thickness / 2))

    def _follow(self, stream: Any, resources: Any, state: _State) -> None:
        saved: list[_State] = []
        operands: list[bytes] = []
        path: list[Any] = []
        line, advance = _State.matrix, 0.0
        for token in _TOKEN.findall(stream.get_data()):
            if not token[:1].isalpha():
                if token[:1] != b"%":
                    operands.append(token)
                continue
            if token in (b"c", b"l", b"m", b"v", b"y"):
                path += operands
            elif token == b"q":
                saved.append(state)
            elif token == b"Q" and saved:
                state = saved.pop()
            elif token == b"cm":
                state = state.moved(operands)
            elif token == b"re":
                x, y, width, height = map(float, operands)
                path += _corners(x, y, x + width, y + height)
            elif token == b"w":
                state = replace(state, line_width=float(operands[0]))
            elif token in (b"W", b"W*") and path:
                state = replace(state, clip=state.box(path))
            elif path and (token in _FILLS or token in _STROKES or token == b"n"):
                self._ends(path, token, state)
                path = []
            elif token == b"Tf":
                state = replace(state, font=resources["/Font"][operands[0].decode()], size=float(operands[1]))
            elif token in (b"BT", b"Tm"):
                line, advance = list(map(float, operands)) or _State.matrix, 0.0
            elif token in (b"Tj", b"TJ"):
                advance = self._writes(state.moved(line), operands, advance)
            elif token in (b"BDC", b"BMC"):
                self.marks.append(operands)
            elif token == b"EMC":
                del self.marks[-1:]
            elif token == b"Do":
                self._places(resources["/XObject"][operands[0].decode()], resources, state)
            elif token == b"sh":
                self._paints(state.clip)
            operands = []
