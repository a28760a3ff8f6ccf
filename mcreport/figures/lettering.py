"""Measures and shortens text, and keeps users' text legible in any script. Sizes are in points."""

import html
import re
import unicodedata
from functools import cache
from itertools import accumulate, groupby

from matplotlib.ft2font import FT2Font, LoadFlags

from mcreport.figures.fonts import font_folders

SIZE = 7.5
# The width, in ems, allowed for a character that DejaVu Sans lacks: that of Last Resort's boxes.
_FOREIGN_WIDTH = 1.15
_TEXT_ELEMENT = re.compile(r"<text ([^>]*)>([^<]*)</text>")


@cache
def _font() -> FT2Font:
    return FT2Font(str(font_folders()[0] / "DejaVuSans.ttf"))


@cache
def _is_foreign(character: str) -> bool:
    return _font().get_char_index(ord(character)) == 0


@cache
def _ems(character: str) -> float:
    if _is_foreign(character):
        return _FOREIGN_WIDTH
    return _font().load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / _font().units_per_EM


def width(text: str) -> float:
    return SIZE * sum(map(_ems, text))


def shortened(text: str, room: float) -> str:
    """One line that XML can hold, no wider than `room`.

    The middle is what goes, because sample IDs differ at the end and axis titles end in the unit.
    """
    text = "".join(" " if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Cn") else c for c in text)
    text = " ".join(text.split())
    if width(text) <= room:
        return text
    half = (room - width("…")) / 2
    head, tail = (
        sum(SIZE * reach <= half for reach in accumulate(map(_ems, end))) for end in (text, text[::-1])
    )
    return f"{text[:head]}…{text[len(text) - tail :]}"


def with_scripts_apart(svg: str) -> str:
    """Gives each run of characters that DejaVu Sans lacks a position of its own.

    Typst sets a whole SVG text in the fallback font that one of its characters needs. Where that
    font is Last Resort, "钠 (mmol/L)" would be ten boxes instead of one.
    """
    return _TEXT_ELEMENT.sub(_set_apart, svg)


def _set_apart(element: re.Match[str]) -> str:
    attributes, text = element[1], html.unescape(element[2])
    if not any(map(_is_foreign, text)):
        return element[0]
    anchor = re.search(r'(?:^| )x="([^"]+)"', attributes)
    share = 0.5 if "anchor: middle" in attributes else 1.0 if "anchor: end" in attributes else 0.0
    x = (float(anchor[1]) if anchor else 0.0) - share * width(text)
    spans = []
    for _, characters in groupby(text, _is_foreign):
        run = "".join(characters)
        spans.append(f'<tspan x="{x:.2f}" text-anchor="start">{html.escape(run)}</tspan>')
        x += width(run)
    return f'<text {attributes} xml:space="preserve">{"".join(spans)}</text>'
