"""Lines, areas and text as SVG, in points from the top left. Styles use matplotlib's names."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from mcreport.figures import lettering, markers
from mcreport.figures.fonts import FAMILIES

# Left, top, right and bottom.
Edges = tuple[float, float, float, float]

_ANCHORS = {"left": ("start", 0.0), "center": ("middle", 0.5), "right": ("end", 1.0)}
# Browsers may lack DejaVu Sans; Verdana has much the same widths.
_FONTS = ", ".join([*(f"'{family}'" for family in FAMILIES), "Verdana", "sans-serif"])
_TEXT_LAYER = 9


@dataclass(frozen=True)
class Paint:
    """The style of a line, a marker or an area.

    Colours may end in two digits of opacity. A `linestyle` is solid, none, or (offset, dashes).

    Dashes are in line widths. Higher `zorder`s lie on top.
    """

    color: str = "none"
    facecolor: str = "none"
    edgecolor: str = "none"
    linewidth: float = 1.5
    linestyle: Literal["solid", "none"] | tuple[float, tuple[float, ...]] = "solid"
    solid_capstyle: Literal["butt", "round"] = "butt"
    marker: str | markers.Strokes = ""
    markersize: float = 6
    markerfacecolor: str = ""
    markeredgecolor: str = ""
    markeredgewidth: float = 1
    zorder: float = 2


class Drawing:
    """Collects SVG elements, and writes them in the order of their layers."""

    def __init__(self) -> None:
        self._elements: list[tuple[float, str]] = []
        # Each definition's number, by its element's name and what follows the identifier.
        self._defined: dict[tuple[str, str], int] = {}

    def line(self, x: ArrayLike, y: ArrayLike, paint: Paint, clip: Edges | None) -> None:
        """Add a line, with any markers. A point that is not finite breaks it."""
        points, starts = _points(x, y)
        if paint.linestyle != "none" and not all(starts):
            pen = _stroke(paint.color, paint.linewidth) + _dashes(paint)
            if paint.solid_capstyle != "butt":
                pen += f' stroke-linecap="{paint.solid_capstyle}"'
            self._add(f'<path d="{_path(points, starts)}"{pen} stroke-linejoin="round"/>', paint, clip)
        if paint.marker and points:
            self._add(self._marks(points, paint), paint, clip)

    def area(self, x: ArrayLike, y: ArrayLike, paint: Paint, clip: Edges | None) -> None:
        """Add a filled polygon."""
        points, starts = _points(x, y)
        if points:
            pen = _stroke(paint.edgecolor, paint.linewidth) + _dashes(paint)
            self._add(
                f'<path d="{_path(points, starts)}Z"{_colour("fill", paint.facecolor)}{pen}/>', paint, clip
            )

    def text(self, x: float, y: float, text: str, align: str, upright: bool, colour: str) -> None:
        """Add a line of text, with (x, y) on its baseline."""
        if not text or not np.isfinite(x + y):
            return
        anchor, share = _ANCHORS[align]
        attributes = f'x="{x:.2f}" y="{y:.2f}" style="text-anchor: {anchor}"{_colour("fill", colour)}'
        if upright:
            attributes += f' transform="rotate(-90 {x:.2f} {y:.2f})"'
        content = html.escape(text, quote=False)
        # Typst sets a whole text in the fallback font that one of its characters needs. Where that font
        # is Last Resort, "钠 (mmol/L)" would be ten boxes, unless each run has a position of its own.
        if runs := lettering.scripts_apart(text):
            start = x - share * lettering.width(text)
            attributes += ' xml:space="preserve"'
            content = "".join(
                f'<tspan x="{start + offset:.2f}" text-anchor="start">{html.escape(run)}</tspan>'
                for offset, run in runs
            )
        self._elements.append((_TEXT_LAYER, f"<text {attributes}>{content}</text>"))

    def svg(self, width: int, height: int) -> bytes:
        """The SVG file, of this size in points."""
        lines = [
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
            f'fill="none" font-family="{_FONTS}" font-size="{lettering.SIZE}">',
            "<defs>",
            *(f'<{name} id="d{number}"{rest}' for (name, rest), number in self._defined.items()),
            "</defs>",
            f'<rect width="{width}" height="{height}" fill="#ffffff"/>',
            *(element for _, element in sorted(self._elements, key=lambda layered: layered[0])),
            "</svg>\n",
        ]
        return "\n".join(lines).encode()

    def _marks(self, points: Sequence[tuple[float, float]], paint: Paint) -> str:
        closed = markers.is_closed(paint.marker)
        look = _colour("fill", paint.markerfacecolor or paint.color) if closed else ""
        look += _stroke(paint.markeredgecolor or paint.color, paint.markeredgewidth)
        look += "" if closed else ' stroke-linejoin="round"'
        shape = self._define("path", f' d="{markers.outline(paint.marker, paint.markersize)}"{look}/>')
        return "".join(f'<use xlink:href="#{shape}" x="{x:g}" y="{y:g}"/>' for x, y in points)

    def _add(self, element: str, paint: Paint, clip: Edges | None) -> None:
        if clip:
            left, top, right, bottom = clip
            box = f'x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" height="{bottom - top:.2f}"'
            name = self._define("clipPath", f"><rect {box}/></clipPath>")
            element = f'<g clip-path="url(#{name})">{element}</g>'
        self._elements.append((paint.zorder, element))

    def _define(self, name: str, rest: str) -> str:
        return f"d{self._defined.setdefault((name, rest), len(self._defined))}"


def _points(x: ArrayLike, y: ArrayLike) -> tuple[list[tuple[float, float]], list[bool]]:
    """The finite points, and whether each starts a new piece."""
    across, down = (np.ravel(each).round(2) + 0.0 for each in np.broadcast_arrays(x, y))
    known = np.isfinite(across + down)
    starts = np.concatenate([[True], ~known])[:-1]
    return list(zip(across[known].tolist(), down[known].tolist(), strict=True)), starts[known].tolist()


def _path(points: Sequence[tuple[float, float]], starts: Sequence[bool]) -> str:
    return "".join(f"{'M' if new else 'L'}{x:g} {y:g}" for (x, y), new in zip(points, starts, strict=True))


def _colour(part: str, colour: str) -> str:
    if colour.startswith("#") and len(colour) == len("#rrggbbaa"):
        return f' {part}="{colour[:7]}" {part}-opacity="{int(colour[7:], 16) / 255:.3f}"'
    return f' {part}="{colour}"'


def _stroke(colour: str, width: float) -> str:
    return f'{_colour("stroke", colour)} stroke-width="{width:g}"' if width and colour != "none" else ""


def _dashes(paint: Paint) -> str:
    if isinstance(paint.linestyle, str):
        return ""
    offset, dashes = paint.linestyle
    lengths = " ".join(f"{dash * paint.linewidth:g}" for dash in dashes)
    return f' stroke-dasharray="{lengths}" stroke-dashoffset="{offset * paint.linewidth:g}"'
