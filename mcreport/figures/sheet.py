"""A figure and its key. Layout is worked out here, in points: matplotlib's own is slow."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from mcreport.figures import lettering
from mcreport.figures.fonts import FAMILIES

INK, BLUE, ORANGE, GREY = "#1d2733", "#1f5f99", "#c4600a", "#66707a"
PALE_BLUE, PALE_GREY = "#c5d8ea", "#eceef0"
WIDTH = 482
PNG_DPI = 200
_KEY_ROW, _KEY_SYMBOL = 12, 22

Style = Mapping[str, Any]

_SETTINGS = {
    "font.family": list(FAMILIES),
    "font.size": lettering.SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "svg.fonttype": "none",
    "svg.hashsalt": "mcreport",
    "path.snap": False,
    "lines.solid_capstyle": "butt",
}


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings in place of the user's, which come back afterwards."""
    with matplotlib.style.context(_SETTINGS, after_reset=True), warnings.catch_warnings():
        # The SVG holds the character itself, and whatever shows it finds the font.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@dataclass(frozen=True)
class Key:
    """One entry of a key. A style with a `facecolor` is an area's, any other a line's or a marker's."""

    label: str
    style: Style


class Sheet:
    """`height` is for the panels, measured from the top. The key goes beneath them."""

    def __init__(self, height: int, keys: Sequence[Key] = ()) -> None:
        self.figure = Figure(dpi=72)
        self._to_inches = Affine2D()
        self.transform = self._to_inches + self.figure.dpi_scale_trans
        self.add_key(keys, beneath=height)

    def add_key(self, keys: Sequence[Key], *, beneath: int, beside: int | None = None) -> None:
        """Sets the key `beside` the panels if that is given, and cuts the sheet to hold both."""
        x, y = left, _ = (beside, 24.0) if beside else (8, beneath + _KEY_ROW / 2 + 1)
        placed = []
        for key in keys:
            label = lettering.shortened(key.label, WIDTH - left - _KEY_SYMBOL - 2)
            reach = _KEY_SYMBOL + lettering.width(label)
            if x > left and (beside or x + reach > WIDTH):
                x, y = left, y + _KEY_ROW + (3 if beside else 0)
            placed.append((x, y, label, key.style))
            x += math.ceil(reach) + 12
        self.height = max(beneath, math.ceil(y + _KEY_ROW / 2)) if keys else beneath
        self.figure.set_size_inches(WIDTH / 72, self.height / 72)
        self._to_inches.clear().scale(1 / 72, -1 / 72).translate(0, self.height / 72)
        for entry in placed:
            self._key_entry(*entry)

    def _key_entry(self, x: float, y: float, label: str, style: Style) -> None:
        if "facecolor" in style:
            self.area([x, x + 17, x + 17, x], [y - 3.5, y - 3.5, y + 3.5, y + 3.5], style)
        elif "marker" in style:
            self.line([x + 9], [y], style)
        else:
            self.line([x, x + 17], [y, y], style)
        self.text(x + _KEY_SYMBOL, y, label)

    def line(self, x: ArrayLike, y: ArrayLike, style: Style) -> Line2D:
        line = Line2D(np.asarray(x), np.asarray(y), transform=self.transform, **style)
        self.figure.add_artist(line)
        return line

    def area(self, x: ArrayLike, y: ArrayLike, style: Style) -> Polygon:
        area = Polygon(np.column_stack([x, y]), transform=self.transform, **{"linewidth": 0, **style})
        self.figure.add_artist(area)
        return area

    def text(
        self, x: float, y: float, text: str, *, align: str = "left", upright: bool = False, **style: Any
    ) -> None:
        """One line, centred across its direction on the position given."""
        drop = 0.36 * lettering.SIZE
        x, y = (x + drop, y) if upright else (x, y + drop)
        self.figure.text(
            x,
            y,
            text,
            transform=self.transform,
            ha=align,
            rotation=90 * upright,
            rotation_mode="anchor",
            zorder=9,
            **style,
        )

    @property
    def inches(self) -> tuple[float, float]:
        return round(WIDTH / 72, 3), round(self.height / 72, 3)

    def svg(self) -> bytes:
        buffer = io.StringIO()
        FigureCanvasSVG(self.figure).print_svg(  # type: ignore[no-untyped-call]
            buffer, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
        svg = buffer.getvalue()
        # Browsers may lack DejaVu Sans; Verdana has much the same widths.
        svg = svg[svg.index("<svg") :].replace(
            "font-family: 'DejaVu Sans'", "font-family: 'DejaVu Sans', Verdana, sans-serif"
        )
        return lettering.with_scripts_apart(svg).encode()

    def png(self) -> bytes:
        buffer = io.BytesIO()
        FigureCanvasAgg(self.figure).print_figure(
            buffer, format="png", dpi=PNG_DPI, metadata={"Software": None}
        )
        return buffer.getvalue()


@dataclass(frozen=True)
class Chart:
    sheet: Sheet
    caption: str
    alt: str


@dataclass(frozen=True)
class Plotted:
    """What a plot on a sheet needs in the key, in the caption and in the alternative text."""

    keys: list[Key]
    notes: list[str]
    alt: str


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
