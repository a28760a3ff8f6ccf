"""A panel at a glance: each analyte's bias at its worst limit, in multiples of the allowance."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple

import numpy as np

from mcreport.display import as_given, with_unit
from mcreport.figures import lettering
from mcreport.figures.panel import FOOT, ZERO, Panel
from mcreport.figures.scales import Scale, finite
from mcreport.figures.sheet import GREY, WIDTH, Chart, Key, Sheet, sentences
from mcreport.kinds.comparison.figures.biases import (
    ALLOWED,
    DOT,
    draw_allowance,
    draw_intervals,
    off_scale_note,
)
from mcreport.kinds.comparison.results import LimitResult
from mcreport.report.ranking import Chapter

# As many as fit on a page.
MOST_ROWS = 36
# Beyond this many allowances a gross error would leave no room to read the rest.
FURTHEST = 4.0
_ROW = 10.5
_GUIDE = {"color": "#dde2e7", "linewidth": 0.4, "zorder": 0.7}
_VERDICTS = {
    "not-accepted": Key("Not accepted", {**DOT, "marker": "X", "markersize": 5, "color": "#a8231b"}),
    "inconclusive": Key("Inconclusive", {**DOT, "marker": "^", "markersize": 4.5, "color": "#8a5200"}),
    "accepted": Key("Accepted", {**DOT, "color": "#0b6345"}),
}

# A qualitative test has no bias to draw. It keeps its row, lest the chart show a better panel than there is.
ChartRow = tuple[Chapter, LimitResult | None]


def charts(chapters: Sequence[Chapter]) -> Iterator[Chart]:
    """The overview, in as many charts as it takes for each to fit on a page, all on one scale."""
    rows = [
        (chapter, limit)
        for chapter, limit in ((chapter, chapter.worst_limit) for chapter in chapters)
        if chapter.standing in _VERDICTS
        and (chapter.claims or (limit and limit.allowable and math.isfinite(limit.bias.estimate)))
    ]
    limits = [limit for _, limit in rows if limit]
    if not limits:
        return
    ends = finite([np.divide(astuple(limit.bias), limit.allowable or 1) for limit in limits])
    half = min(FURTHEST, np.abs(ends).max(initial=1.2))
    size = math.ceil(len(rows) / math.ceil(len(rows) / MOST_ROWS))
    for start in range(0, len(rows), size):
        yield _chart(rows[start : start + size], Scale.linear([-half, half]), len(chapters) - len(rows))


def _chart(rows: Sequence[ChartRow], x: Scale, not_shown: int) -> Chart:
    names = [lettering.shortened(chapter.analyte.name, 130) for chapter, _ in rows]
    levels = [
        lettering.shortened(
            f"at {with_unit(as_given(limit.level), lettering.shortened(chapter.analyte.unit, 55))}", 110
        )
        if limit
        else f"{_VERDICTS[chapter.standing].label} (qualitative)"
        for chapter, limit in rows
    ]
    biases = {
        row: limit.bias.scaled(1 / (limit.allowable or 1)) for row, (_, limit) in enumerate(rows) if limit
    }
    members = {
        verdict: found
        for verdict in _VERDICTS
        if (found := [row for row in biases if rows[row][0].standing == verdict])
    }
    bottom = 3 + math.ceil(len(rows) * max(_ROW, min(20, 120 / len(rows))))
    sheet = Sheet(bottom + FOOT, [*(_VERDICTS[verdict] for verdict in members), ALLOWED])
    left, right = 12 + max(map(lettering.width, names)), WIDTH - 12 - max(map(lettering.width, levels))
    panel = Panel(sheet, x, Scale(len(rows) - 0.5, -0.5), left, 3, right, bottom)
    panel.draw_x_axis("Bias, in multiples of the allowable bias")
    panel.horizontals(list(biases), _GUIDE)
    panel.verticals(0, ZERO)
    draw_allowance(panel, np.ones(len(rows)))
    for verdict, found in members.items():
        draw_intervals(panel, found, [biases[row] for row in found], _VERDICTS[verdict].style, weight=1.1)
    for y, name, level, (chapter, limit) in zip(
        panel.down(np.arange(len(rows))), names, levels, rows, strict=True
    ):
        sheet.text(left - 8, y, name, align="right")
        sheet.text(right + 8, y, level, color=GREY if limit else _VERDICTS[chapter.standing].style["color"])
    caption = sentences(
        "Each analyte's deciding bias at its worst decision limit, with the 95% interval.",
        off_scale_note(x, list(biases.values())) if biases else "",
        "A qualitative test has no bias, so its verdict is given in words."
        if len(biases) < len(rows)
        else "",
        f"Not shown, for want of a bias or an allowance: {not_shown} of the analytes." if not_shown else "",
    )
    tally = Counter(chapter.standing for chapter, _ in rows)
    counts = ", ".join(f"{count} {_VERDICTS[verdict].label.lower()}" for verdict, count in tally.items())
    return Chart(sheet, caption, f"Chart of each analyte's bias against its allowance: {counts}.")
