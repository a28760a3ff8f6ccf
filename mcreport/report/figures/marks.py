"""Draws the samples: dots, arrows for censored results, and sample IDs for those that stand out."""

import numpy as np
from matplotlib.path import Path

from mcreport.report.figures import lettering
from mcreport.report.figures.panel import Panel, strokes
from mcreport.report.figures.sheet import BLUE, GREY, INK, ORANGE, Key, Style, sentences
from mcreport.report.figures.subject import Points
from mcreport.stats.pairs import Floats, Indices, Mask, Sides

# Above this many samples, one dot stands for all those in a cell, and its shade for their number.
MOST_DOTS = 1500
CELL = 3
SHADES = {1: "#9dbbd8", 3: "#6f9bc4", 10: "#3f79ae", 30: BLUE, 100: "#123a5e"}
MOST_LABELS = 12
_LABEL_WIDTH, _LABEL_HEIGHT = 84, 9

_MARK = {"linestyle": "none", "markeredgewidth": 0.8, "zorder": 6}
SAMPLE = Key(
    "Sample",
    {
        **_MARK,
        "marker": "o",
        "markersize": 3.2,
        "color": BLUE,
        "markerfacecolor": BLUE + "55",
        "markeredgewidth": 0.5,
        "zorder": 4,
    },
)
OUTLIER = Key(
    "Flagged outlier",
    {
        **_MARK,
        "marker": "D",
        "markersize": 4.2,
        "color": ORANGE,
        "markeredgecolor": INK,
        "markeredgewidth": 0.5,
    },
)
EXCLUDED = Key("Excluded", {**_MARK, "marker": "x", "markersize": 5, "color": GREY, "markeredgewidth": 1.2})


def _arrow(right: int, up: int) -> Style:
    """An arrow whose tail is at the point."""
    tip = complex(right, up) / abs(complex(right, up))
    corners = tip * np.array([0, 1, 0.62 + 0.24j, 1, 0.62 - 0.24j])
    codes = [Path.MOVETO, Path.LINETO, Path.MOVETO, Path.LINETO, Path.LINETO]
    path = Path(np.column_stack([corners.real, corners.imag]), codes)
    # Matplotlib scales a marker by its furthest coordinate, which would lengthen slanting arrows.
    size = 16 * np.abs(np.asarray(path.vertices)).max()
    return {**_MARK, "marker": path, "markersize": size, "color": INK, "fillstyle": "none", "zorder": 5}


def keys(points: Points, shown: Mask) -> list[Key]:
    kinds = [
        (SAMPLE, ~(points.censored | points.outlier | points.excluded)),
        (Key("Censored result", _arrow(-1, 0)), points.censored),
        (OUTLIER, points.outlier),
        (EXCLUDED, points.excluded),
    ]
    return [key for key, members in kinds if (members & shown).any()]


def explanation(points: Points, shown: Mask) -> str:
    """What a caption must say about the marks."""
    named = ((points.outlier | points.excluded) & shown).sum()
    return sentences(
        "An arrow starts at the reporting limit of a censored result and points towards the true value."
        if (points.censored & shown).any()
        else "",
        "Darker dots stand for more samples." if shown.sum() > MOST_DOTS else "",
        "Marked samples carry their ID where there is room, the furthest from the line first."
        if named > 3
        else "",
        "An excluded sample that is far off the scale is drawn on the edge."
        if (points.excluded & shown).any()
        else "",
    )


def draw(panel: Panel, points: Points, x: Floats, y: Floats, right: Sides, up: Sides) -> None:
    """Samples at (x, y), unless NaN. `right` and `up` are the signs of the way to a censored one's truth."""
    across = np.clip(panel.across(x), panel.left, panel.right)
    down = np.clip(panel.down(y), panel.top, panel.bottom)
    shown = ~np.isnan(across + down)
    crowded = shown.sum() > MOST_DOTS

    def mark(members: Mask, style: Style) -> None:
        rows = np.flatnonzero(members & shown)
        if crowded:
            rows = rows[_one_per_cell(across[rows], down[rows], 2 * CELL)[0]]
        if len(rows):
            panel.sheet.line(across[rows].round(2), down[rows].round(2), style)

    ordinary = shown & ~(points.censored | points.outlier | points.excluded)
    if crowded:
        _draw_density(panel, across[ordinary], down[ordinary])
    else:
        mark(ordinary, SAMPLE.style)
    for way in [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]:
        if (members := (right == way[0]) & (up == way[1])).any():
            mark(members, _arrow(*way))
    mark(points.outlier, OUTLIER.style)
    mark(points.excluded, EXCLUDED.style)
    _label(panel, points, across, down, shown)


def _one_per_cell(across: Floats, down: Floats, cell: float) -> tuple[Indices, Indices]:
    """A point from each occupied cell, and how many that cell holds."""
    cells = np.round(across / cell) * 10_000 + np.round(down / cell)
    _, first, counts = np.unique(cells, return_index=True, return_counts=True)
    return first, counts


def _draw_density(panel: Panel, across: Floats, down: Floats) -> None:
    first, counts = _one_per_cell(across, down, CELL)
    across, down = (np.round(values[first] / CELL) * CELL for values in (across, down))
    shade = np.digitize(counts, list(SHADES)) - 1
    for index, colour in enumerate(SHADES.values()):
        x, y = across[shade == index], down[shade == index]
        # A very short stroke with round ends is a dot in a fifth of a marker's bytes.
        style = {"color": colour, "linewidth": CELL, "solid_capstyle": "round", "zorder": 1.5}
        panel.sheet.line(*strokes(x, y, x + 0.1, y), style)


def _label(panel: Panel, points: Points, across: Floats, down: Floats, shown: Mask) -> None:
    """Puts each ID in the nearest clear place, and leaves out one that would cover another."""
    marked = np.flatnonzero((points.outlier | points.excluded) & shown)
    marked = marked[np.argsort(-np.nan_to_num(np.abs(points.residual[marked])), kind="stable")]
    if not len(marked):
        return
    others = np.flatnonzero(shown)[_one_per_cell(across[shown], down[shown], CELL)[0]]
    ways = np.exp(2j * np.pi * np.array([0, 6, 3, 9, 1, 5, 7, 11, 2, 4, 8, 10]) / 12)
    steps = np.concatenate([ways * distance for distance in (6, 14, 24, 36)])
    taken: list[tuple[float, float, float]] = []
    for row in marked[:MOST_LABELS]:
        text = lettering.shortened(points.sample[row], _LABEL_WIDTH)
        half = lettering.width(text) / 2
        end_x, end_y = across[row] + steps.real, down[row] + steps.imag
        x = end_x + half * np.sign(steps.real.round(6))
        y = end_y + _LABEL_HEIGHT / 2 * steps.imag / np.abs(steps)
        free = (
            (x - half > panel.left + 1)
            & (x + half < panel.right + 6)
            & (y > panel.top + 3)
            & (y < panel.bottom - 5)
        )
        for other_x, other_y, other_half in taken:
            free &= (np.abs(x - other_x) > half + other_half + 3) | (np.abs(y - other_y) > _LABEL_HEIGHT)
        if not free.any():
            continue
        cost = np.abs(steps) / 10
        for rows, weight in ((others, 2), (marked[:200], 8)):
            covered = (np.abs(x[:, None] - across[rows]) < half + 3) & (np.abs(y[:, None] - down[rows]) < 6.5)
            cost += weight * covered.sum(axis=1)
        best = int(np.argmin(np.where(free, cost.round(6), np.inf)))
        taken.append((x[best], y[best], half))
        panel.sheet.text(x[best], y[best], text, align="center", color=GREY if points.excluded[row] else INK)
        panel.sheet.line(
            [across[row], end_x[best]],
            [down[row], end_y[best]],
            {"color": GREY, "linewidth": 0.4, "zorder": 5},
        )
