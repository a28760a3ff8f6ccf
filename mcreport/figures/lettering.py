"""Measures and shortens text, and keeps users' text legible in any script. Sizes are in points."""

import io
import re
import unicodedata
from functools import cache
from itertools import accumulate, groupby

from fontTools.ttLib import TTFont

from mcreport.figures.fonts import font_folders

SIZE = 7.5
# The width, in ems, allowed for a character that DejaVu Sans lacks: that of Last Resort's boxes.
_FOREIGN_WIDTH = 1.15


@cache
def _font() -> TTFont:
    return TTFont(io.BytesIO((font_folders()[0] / "DejaVuSans.ttf").read_bytes()))


@cache
def _is_foreign(character: str) -> bool:
    return ord(character) not in _font().getBestCmap()


def needs_other_fonts(text: str) -> bool:
    """Whether the text has a character that DejaVu Sans lacks."""
    return any(map(_is_foreign, set(re.findall(r"[^\x00-\x7f]", text))))


@cache
def _ems(character: str) -> float:
    if _is_foreign(character):
        return _FOREIGN_WIDTH
    advance, _ = _font()["hmtx"][_font().getBestCmap()[ord(character)]]
    return float(advance / _font()["head"].unitsPerEm)


def width(text: str) -> float:
    """The width of a line of text, in points."""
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


def scripts_apart(text: str) -> list[tuple[float, str]]:
    """The text in runs that DejaVu Sans has or lacks, each with its offset. Empty if it lacks nothing."""
    if not any(map(_is_foreign, text)):
        return []
    runs = ["".join(characters) for _, characters in groupby(text, _is_foreign)]
    return list(zip(accumulate(map(width, runs), initial=0.0), runs, strict=False))
