"""A pair of axes on a sheet."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mcreport.display import as_given
from mcreport.figures import lettering
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import GREY, INK, WIDTH, Key, Sheet, Style
from mcreport.stats.pairs import Floats

AXIS = {"color": GREY, "linewidth": 0.6, "zorder": 3}
ZERO = {"color": INK, "linewidth": 0.6, "zorder": 2}
DECISION_LIMIT = Key(
    "Decision limit", {"color": GREY, "linewidth": 0.8, "linestyle": (0, (1, 2)), "zorder": 2}
)
# The room beneath a panel for its tick labels and title.
FOOT = 29
# The same for a row of columns' names.
_NAMES = 17
_TICK = 3


def titled(name: str, unit: str) -> str:
    """An axis title: the name, with any unit in brackets."""
    return f"{name} ({lettering.shortened(unit, 80)})" if unit else name


def strokes(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> tuple[Floats, Floats]:
    """Separate straight lines as one broken line, which is far quicker to draw."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    return np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()


class Box(NamedTuple):
    """Where a plot goes. `left` and `bottom` are outer edges: the ticks and titles go inside them."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def full_width(cls, bottom: float, top: float = 14) -> "Box":
        """A box across the whole sheet."""
        return cls(0, top, WIDTH - 8, bottom)


class Panel:
    """A plotting area, which turns data values into points on the sheet and clips what it draws."""

    def __init__(
        self, sheet: Sheet, x: Scale, y: Scale, left: float, top: float, right: float, bottom: float
    ) -> None:
        self.sheet, self.x, self.y = sheet, x, y
        self.left, self.top, self.right, self.bottom = left, top, right, bottom
        self._lines: list[tuple[Floats, Floats]] = []
        self._clip = left, top, right, bottom

    @classmethod
    def with_axes(cls, sheet: Sheet, x: Scale, y: Scale, titles: tuple[str, str], box: Box) -> "Panel":
        """A panel inside `box`, with both axes, their ticks and their titles drawn."""
        panel = cls.with_y_axis(sheet, x, y, titles[1], box._replace(bottom=box.bottom - FOOT))
        panel.draw_x_axis(titles[0])
        return panel

    @classmethod
    def with_columns(cls, sheet: Sheet, names: list[str], y: Scale, title: str, box: Box) -> "Panel":
        """A panel with a y axis and a named column for each group. Column i runs from x = i to i + 1."""
        panel = cls.with_y_axis(
            sheet, Scale(0, len(names)), y, title, box._replace(bottom=box.bottom - _NAMES)
        )
        sheet.line([panel.left, panel.right], [panel.bottom, panel.bottom], AXIS)
        room = (panel.right - panel.left) / len(names) - 4
        for middle, name in zip(panel.across(np.arange(len(names)) + 0.5), names, strict=True):
            sheet.text(middle, panel.bottom + 9, lettering.shortened(name, room), align="center")
        return panel

    @classmethod
    def with_y_axis(cls, sheet: Sheet, x: Scale, y: Scale, title: str, box: Box) -> "Panel":
        """A panel that reaches the bottom of `box`, with its y axis drawn."""
        left, top, right, bottom = box
        ticks = y.ticks(bottom - top, upright=True)
        labels = [lettering.shortened(text, 80) for text in ticks.values()]
        edge = left + 20 + round(max([16, *map(lettering.width, labels)]))
        panel = cls(sheet, x, y, edge, top, right, bottom)
        heights = panel.down(list(ticks))
        sheet.line(*strokes(edge - _TICK, heights, edge, heights), AXIS)
        sheet.line([edge, edge], [top, bottom], AXIS)
        for height, label in zip(heights, labels, strict=True):
            sheet.text(edge - _TICK - 2, height, label, align="right")
        title = lettering.shortened(title, bottom - top + 2 * min(top, 10) - 4)
        sheet.text(left + 6, (top + bottom) / 2, title, align="center", upright=True)
        return panel

    def draw_x_axis(self, title: str) -> None:
        """Draw the lower axis, with its ticks and title."""
        ticks = self.x.ticks(self.right - self.left, upright=False)
        places = self.across(list(ticks))
        self.sheet.line(*strokes(places, self.bottom, places, self.bottom + _TICK), AXIS)
        self.sheet.line([self.left, self.right], [self.bottom, self.bottom], AXIS)
        for place, label in zip(places, ticks.values(), strict=True):
            self.sheet.text(place, self.bottom + 9, label, align="center")
        self.centred(self.bottom + 21, title)

    def centred(self, y: float, text: str) -> None:
        """Write a line of text centred on the panel, `y` points from the sheet's top."""
        text = lettering.shortened(text, self.right - self.left + 14)
        self.sheet.text((self.left + self.right) / 2, y, text, align="center")

    def across(self, values: ArrayLike) -> Floats:
        """The horizontal positions of x values, in points."""
        return self.left + self.x.share(values) * (self.right - self.left)

    def down(self, values: ArrayLike) -> Floats:
        """The vertical positions of y values, in points from the top."""
        return self.bottom - self.y.share(values) * (self.bottom - self.top)

    def line(self, x: ArrayLike, y: ArrayLike, style: Style) -> None:
        """Draw a line or markers through data values."""
        self.line_in_points(self.across(x), self.down(y), style)

    def name_points(self, x: ArrayLike, y: ArrayLike, results: Iterable[tuple[str, float]]) -> None:
        """Records each point's name and result, for the page to show under the pointer."""
        places = zip(self.across(x).tolist(), self.down(y).tolist(), results, strict=True)
        self.sheet.named_spots += [(across, down, *result) for across, down, result in places]

    def line_in_points(self, across: ArrayLike, down: ArrayLike, style: Style) -> None:
        """Draw a line or markers through positions on the sheet."""
        self._lines.append((np.asarray(across), np.asarray(down)))
        self.sheet.line(across, down, style, self._clip)

    def lines_through(self, x: Floats, y: Floats, half_width: float, half_height: float) -> Floats:
        """How many of the lines drawn so far cross each box centred on (x, y), in points."""
        crossed = np.zeros(len(x))
        for across, down in self._lines:
            x0, y0 = across[:-1] - x[:, None], down[:-1] - y[:, None]
            dx, dy = np.diff(across), np.diff(down)
            # A segment meets a box unless one of their three directions separates them.
            meets = np.abs(x0 + dx / 2) < half_width + np.abs(dx) / 2
            meets &= np.abs(y0 + dy / 2) < half_height + np.abs(dy) / 2
            meets &= np.abs(x0 * dy - y0 * dx) < half_width * np.abs(dy) + half_height * np.abs(dx)
            crossed += meets.any(axis=1)
        return crossed

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, style: Style) -> None:
        """The area between two curves, where both are known. An infinite end reaches the edge."""
        across, lower, upper = np.broadcast_arrays(self.across(x), self.down(low), self.down(high))
        known = ~np.isnan(across + lower + upper)
        if known.any():
            outline = np.r_[across[known], across[known][::-1]], np.r_[lower[known], upper[known][::-1]]
            self.sheet.area(*outline, style, self._clip)

    def horizontals(self, heights: ArrayLike, style: Style) -> None:
        """Draw a line across the panel at each y value."""
        self.line(*strokes(-np.inf, heights, np.inf, heights), style)

    def verticals(self, places: ArrayLike, style: Style) -> None:
        """Draw a line up the panel at each x value."""
        self.line(*strokes(places, -np.inf, places, np.inf), style)

    def mark_limits(self, levels: Iterable[float]) -> None:
        """A line at each decision limit on the axis, with its value above. Close ones share a label."""
        shown = sorted(level for level in levels if self.x.holds(level))
        self.verticals(shown, DECISION_LIMIT.style)
        groups: list[list[float]] = []
        for level in shown:
            groups.append([level])
            while len(groups) > 1 and self._label(groups[-2])[2] + 4 > self._label(groups[-1])[1]:
                groups[-2:] = [groups[-2] + groups[-1]]
        for text, left, right in map(self._label, groups):
            if left >= self.left - 8:
                self.sheet.text((left + right) / 2, self.top - 6, text, align="center", color=GREY)

    def _label(self, levels: list[float]) -> tuple[str, float, float]:
        """The text above these limits' lines, and its left and right ends."""
        names = [as_given(level) for level in levels]
        text = ", ".join(names) if len(names) <= 4 else f"{names[0]} to {names[-1]}"
        width, middle = lettering.width(text), float(self.across(levels[0]) + self.across(levels[-1])) / 2
        right = min(max(middle + width / 2, self.left - 7 + width), self.right + 8)
        return text, right - width, right
