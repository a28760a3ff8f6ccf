"""The means with their line, and beside them each deviation against the allowance."""

import numpy as np

from mcreport.figures.panel import ZERO, Box, Panel, strokes, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, INK, ORANGE, WIDTH, Chart, Key, Sheet, sentences
from mcreport.kinds.linearity.results import Linearity
from mcreport.kinds.section import Section

HEIGHT = 96
MEAN = Key("Mean", {"color": BLUE, "marker": "o", "markersize": 3.5, "linestyle": "none", "zorder": 5})
LINE = Key("Weighted line", {"color": INK, "linewidth": 0.8, "zorder": 3})
INTERVAL = Key("95% CI", {"color": BLUE, "linewidth": 1, "zorder": 4})
ALLOWANCE = Key("Allowance", {"color": ORANGE, "linewidth": 1, "linestyle": (0, (5, 3)), "zorder": 3})
_ACROSS = {"assigned": "Assigned value", "equally-spaced": "Level"}


def draw(section: Section) -> Chart | None:
    """The two linearity plots, or None if no line was fitted."""
    detail: Linearity = section.detail
    levels = [each for each in detail.levels if np.isfinite(each.fitted)]
    if not levels:
        return None
    x, means, fitted = np.array([(each.x, each.mean, each.fitted) for each in levels]).T
    allowed = np.array([each.allowable or np.nan for each in levels])
    # A blank has no percentage, and is left off the right-hand plot only if it was not judged.
    has_percent = np.isfinite([each.deviation_percent.estimate for each in levels])
    in_percent = has_percent[1:].all() and (has_percent[0] or np.isnan(allowed[0]))
    found = [each.deviation_percent if in_percent else each.deviation for each in levels]
    deviation, low, high = np.array([(each.estimate, each.low, each.high) for each in found]).T
    if in_percent:
        allowed = 100 * allowed / np.where(has_percent, fitted, np.nan)
    keys = [MEAN, LINE] + [INTERVAL] * bool(detail.df) + [ALLOWANCE] * bool(np.isfinite(allowed).any())
    sheet, title = Sheet(HEIGHT, keys), _ACROSS.get(detail.basis, "Relative concentration")
    titles = title, titled("Result", section.unit)
    left = Panel.with_axes(
        sheet, Scale.linear(x), Scale.linear(means, fitted), titles, Box(0, 6, WIDTH // 2 - 10, HEIGHT)
    )
    left.line(x, fitted, LINE.style)
    left.line(x, means, MEAN.style)
    across, narrowest = Scale.of_results(x), np.fmin.reduce(allowed)
    up = Scale.linear(0, deviation, low, high, narrowest, -narrowest, if_near=np.r_[allowed, -allowed])
    titles = title, titled("Deviation", "%" if in_percent else section.unit)
    right = Panel.with_axes(sheet, across, up, titles, Box(WIDTH // 2 + 2, 6, WIDTH - 8, HEIGHT))
    right.horizontals(0, ZERO)
    right.line(np.r_[x, np.nan, x], np.r_[allowed, np.nan, -allowed], ALLOWANCE.style)
    right.line(*strokes(x, low, x, high), INTERVAL.style)
    right.line(x, deviation, MEAN.style)
    for panel, heights in ((left, means), (right, deviation)):
        panel.name_points(x, heights, ((f"{each.name}, mean", each.mean) for each in levels))
    caption = sentences(
        "The mean of each level with the weighted line (left), and its deviation from that line (right).",
        across.note.replace("The concentration", "The right-hand concentration"),
    )
    return Chart(sheet, caption, f"Linearity plots of {len(levels)} levels. {section.statement}")
