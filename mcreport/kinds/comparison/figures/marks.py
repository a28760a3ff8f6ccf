"""Draws the samples: dots, arrows for censored results, and sample IDs for those that stand out."""

import numpy as np

from mcreport.figures import lettering
from mcreport.figures.panel import Panel, strokes
from mcreport.figures.sheet import BLUE, GREY, INK, ORANGE, Key, Style
from mcreport.kinds.comparison.figures.subject import Points
from mcreport.stats.pairs import Floats, Indices, Mask, Sides

# Above this many samples, one dot stands for all those in a cell, and its shade for their number.
MOST_DOTS = 1500
CELL = 3
SHADES = {1: "#a9c4de", 4: "#86abcf", 20: "#6292bf", 100: "#3f79ae"}
MOST_LABELS, MOST_TALLIES = 12, 3
_LABEL_WIDTH, _LABEL_HEIGHT = 84, 9

_LEADER = {"color": GREY, "linewidth": 0.4, "zorder": 5}
_MARK = {"linestyle": "none", "markeredgewidth": 0.8, "zorder": 6}
SAMPLE = Key(
    "Sample",
    {
        **_MARK,
        "marker": "o",
        "markersize": 3.2,
        "color": BLUE,
        "markerfacecolor": BLUE + "77",
        "markeredgewidth": 0.5,
        "zorder": 4,
    },
)
# Shape and colour both differ, so that subgroups can be told apart in grey.
_GROUP_STYLES = [
    {**SAMPLE.style, "marker": marker, "markersize": size, "color": colour, "markerfacecolor": colour + fill}
    for marker, size, colour, fill in (
        ("o", 3.2, BLUE, "77"),
        ("s", 3.2, "#00795a", "33"),
        ("^", 3.9, "#a3307f", "cc"),
        ("v", 3.9, "#8a6d00", "00"),
        ("P", 4.2, INK, "77"),
        ("*", 5.0, GREY, "77"),
    )
]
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
    shaft, head = (0, tip), (tip * (0.62 + 0.24j), tip, tip * (0.62 - 0.24j))
    return {**_MARK, "marker": (shaft, head), "markersize": 8, "color": INK, "zorder": 5}


def _ordinary(points: Points) -> list[tuple[Key, Mask]]:
    """The samples with no other mark, by subgroup where there are any."""
    plain = ~(points.censored | points.outlier | points.excluded)
    groups = zip(points.groups.items(), _GROUP_STYLES, strict=False)
    return [(Key(name, style), plain & inside) for (name, inside), style in groups] or [(SAMPLE, plain)]


def keys(points: Points, shown: Mask) -> list[Key]:
    """The key's entries for the kinds of sample that are shown."""
    kinds = [
        *_ordinary(points),
        (Key("Censored result", _arrow(-1, 0)), points.censored),
        (OUTLIER, points.outlier),
        (EXCLUDED, points.excluded),
    ]
    return [key for key, members in kinds if (members & shown).any()]


def draw(panel: Panel, points: Points, x: Floats, y: Floats, right: Sides, up: Sides) -> list[str]:
    """Draws the samples at (x, y), unless NaN, and returns what the caption must say about them.

    `right` and `up` are the signs of the way from a censored result to its true value.
    """
    across = np.clip(panel.across(x), panel.left, panel.right)
    down = np.clip(panel.down(y), panel.top, panel.bottom)
    shown = ~np.isnan(across + down)
    crowded = shown.sum() > MOST_DOTS
    panel.sheet.spots.append((np.flatnonzero(shown), across[shown], down[shown]))

    marked = np.flatnonzero((points.outlier | points.excluded) & shown)
    marked = marked[np.argsort(-np.nan_to_num(np.abs(points.residual[marked])), kind="stable")]
    named = marked[: MOST_LABELS // 3 if crowded else MOST_LABELS]

    def mark(members: Mask, style: Style) -> None:
        rows = np.flatnonzero(members & shown)
        if crowded:
            rows = np.union1d(
                rows[_one_per_cell(across[rows], down[rows], 2 * CELL)[0]], named[members[named]]
            )
        if len(rows):
            panel.sheet.line(across[rows].round(2), down[rows].round(2), style)

    shaded = crowded and not points.groups
    for key, members in _ordinary(points):
        if shaded:
            _draw_density(panel, across[members & shown], down[members & shown])
        else:
            mark(members, key.style)
    stacks: list[tuple[int, int]] = []
    for way in [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]:
        if (members := (right == way[0]) & (up == way[1]) & shown).any():
            mark(members, _arrow(*way))
            first, counts = _one_per_cell(across[members], down[members], 0.1)
            stacks += zip(counts.tolist(), np.flatnonzero(members)[first].tolist(), strict=True)
    mark(points.outlier, OUTLIER.style)
    mark(points.excluded, EXCLUDED.style)

    names = [(row, points.sample[row]) for row in named]
    tallest = [] if crowded else sorted(stacks, reverse=True)[:MOST_TALLIES]
    tallies = [(row, f"×{count}") for count, row in tallest if count > 2]
    fitted = _label(panel, names + tallies, across, down, np.flatnonzero(shown), marked)
    notes = {
        "An arrow starts at a censored result's reporting limit and points towards the true value.": stacks,
        "A number after × counts a pile of arrows.": any(fitted[len(names) :]),
        "Darker dots stand for more samples.": shaded,
        "One mark may stand for several samples.": crowded and not shaded,
        "There is room for only some of the sample IDs.": sum(fitted[: len(names)]) < len(marked),
        "A mark on the edge lies beyond it.": (shown & ~(panel.x.holds(x) & panel.y.holds(y))).any(),
    }
    return [note for note, applies in notes.items() if applies]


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


def _label(
    panel: Panel, labels: list[tuple[int, str]], across: Floats, down: Floats, shown: Indices, marked: Indices
) -> list[bool]:
    """Writes each label in the clearest place near its row's point, and returns which found room.

    A label never covers another, and keeps off the `marked` points, the lines and the rest, in that order.
    """
    shown = shown[_one_per_cell(across[shown], down[shown], CELL)[0]]
    ways = np.exp(2j * np.pi * np.array([0, 6, 3, 9, 1, 5, 7, 11, 2, 4, 8, 10]) / 12)
    steps = np.concatenate([ways * distance for distance in (7, 14, 24, 36)])
    taken: list[tuple[float, float, float]] = []
    fitted = []
    for row, label in labels:
        text = lettering.shortened(label, _LABEL_WIDTH)
        half = lettering.width(text) / 2
        end_x, end_y = across[row] + steps.real, down[row] + steps.imag
        x = end_x + (half + 1) * np.sign(steps.real.round(6))
        y = end_y + _LABEL_HEIGHT / 2 * steps.imag / np.abs(steps)
        free = (x - half > panel.left + 1) & (x + half < panel.right + 6)
        free &= (y > panel.top + 3) & (y < panel.bottom - 5)
        cost = np.abs(steps) / 8 + 3 * panel.lines_through(x, y, half + 1, _LABEL_HEIGHT / 2)
        for other_x, other_y, other_half in taken:
            free &= (np.abs(x - other_x) > half + other_half + 7) | (np.abs(y - other_y) > _LABEL_HEIGHT)
            for along in (0.3, 0.6, 0.9):
                leader = complex(across[row] - other_x, down[row] - other_y) + along * steps
                cost += 4 * ((np.abs(leader.real) < other_half) & (np.abs(leader.imag) < _LABEL_HEIGHT / 2))
        for rows, weight in ((shown, 2), (marked[:200], 8)):
            covered = (np.abs(x[:, None] - across[rows]) < half + 3) & (np.abs(y[:, None] - down[rows]) < 7)
            cost += weight * covered.sum(axis=1)
        fitted.append(bool(free.any()))
        if free.any():
            best = int(np.argmin(np.where(free, cost.round(6), np.inf)))
            taken.append((x[best], y[best], half))
            _write(panel, text, x[best], y[best])
            panel.line_in_points([across[row], end_x[best]], [down[row], end_y[best]], _LEADER)
    return fitted


def _write(panel: Panel, text: str, x: float, y: float) -> None:
    """On a pale ground, for where no place is clear."""
    half_width, half_height = lettering.width(text) / 2 + 0.5, _LABEL_HEIGHT / 2 - 0.5
    corners = x + half_width * np.array([-1, 1, 1, -1]), y + half_height * np.array([-1, -1, 1, 1])
    panel.sheet.area(*corners, {"facecolor": "#ffffffb0", "zorder": 8})
    panel.sheet.text(x, y, text, align="center")
