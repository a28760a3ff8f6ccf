"""A figure and its key, laid out in points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from mcreport.figures import lettering
from mcreport.figures.svg import Drawing, Edges, Paint

INK, BLUE, ORANGE, GREY = "#1d2733", "#1f5f99", "#c4600a", "#66707a"
PALE_BLUE, PALE_GREY = "#c5d8ea", "#eceef0"
# In points: 17 cm.
WIDTH = 482
_KEY_ROW, _KEY_SYMBOL = 12, 22

# The fields of a `Paint`.
Style = Mapping[str, Any]


@dataclass(frozen=True)
class Key:
    """One entry of a key. A style with a `facecolor` is an area's, any other a line's or a marker's."""

    label: str
    style: Style


class Sheet:
    """The surface that one figure is drawn on. `height` is for the panels, and the key goes beneath them."""

    def __init__(self, height: int, keys: Sequence[Key] = ()) -> None:
        self._drawing = Drawing()
        # Where samples were drawn: their positions among the points, and each one's x and y.
        self.spots: list[tuple[ArrayLike, ArrayLike, ArrayLike]] = []
        # Points that are no pair of the comparison: each one's x, y, name and result.
        self.named_spots: list[tuple[float, float, str, float]] = []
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

    def line(self, x: ArrayLike, y: ArrayLike, style: Style, clip: Edges | None = None) -> None:
        """Draw a line or markers, in points from the top left."""
        self._drawing.line(x, y, Paint(**style), clip)

    def area(self, x: ArrayLike, y: ArrayLike, style: Style, clip: Edges | None = None) -> None:
        """Fill a polygon, in points from the top left."""
        self._drawing.area(x, y, Paint(**{"linewidth": 0, "zorder": 1, **style}), clip)

    def text(
        self, x: float, y: float, text: str, *, align: str = "left", upright: bool = False, color: str = INK
    ) -> None:
        """Write one line of text, centred across its direction on the position given."""
        drop = 0.36 * lettering.SIZE
        x, y = (x + drop, y) if upright else (x, y + drop)
        self._drawing.text(x, y, text, align, upright, color)

    @property
    def inches(self) -> tuple[float, float]:
        return round(WIDTH / 72, 3), round(self.height / 72, 3)

    def svg(self) -> bytes:
        return self._drawing.svg(WIDTH, self.height)


@dataclass(frozen=True)
class Chart:
    """A finished figure, with its caption and alternative text."""

    sheet: Sheet
    caption: str
    alt: str


@dataclass(frozen=True)
class Plotted:
    """The key entries, caption notes and alternative text that one plot adds to its figure."""

    keys: list[Key]
    notes: list[str]
    alt: str


def sentences(*parts: str) -> str:
    """Join the parts that are not empty, with spaces."""
    return " ".join(filter(None, parts))
