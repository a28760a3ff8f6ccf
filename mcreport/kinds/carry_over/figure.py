"""The low results in the order of measurement, marked by what each followed."""

import math

from mcreport.figures.panel import Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, INK, ORANGE, PALE_GREY, Chart, Key, Sheet, sentences
from mcreport.kinds.carry_over.detail import Detail
from mcreport.kinds.section import Section

_DOT = {"linestyle": "none", "markersize": 4.5, "zorder": 4}
LOWS = {
    "low": Key("After a low", {**_DOT, "marker": "o", "color": BLUE}),
    "high": Key("After a high", {**_DOT, "marker": "D", "color": ORANGE}),
    "unknown": Key("Not used", {**_DOT, "marker": "o", "color": GREY, "markerfacecolor": "none"}),
}
HIGH = Key("High sample", {"facecolor": PALE_GREY, "zorder": 0.5})
BASELINE = Key("Mean after a low", {"color": BLUE, "linewidth": 0.8, "zorder": 2})
LIMIT = Key("Limit", {"color": INK, "linewidth": 0.8, "linestyle": (0, (5, 3))})
HEIGHT = 120


def draw(section: Section) -> Chart | None:
    """The run chart, or None if there are no low results."""
    detail: Detail | None = section.detail
    results = list(enumerate(detail.results, 1)) if detail else []
    lows = [(place, r) for place, r in results if r.level == "low" and math.isfinite(r.value)]
    if detail is None or not lows:
        return None
    baseline = detail.low_after_low.mean
    lines = [(BASELINE, baseline), (LIMIT, baseline + detail.limit)]
    y = Scale.linear([r.value for _, r in lows], [height for _, height in lines])
    lines = [(key, height) for key, height in lines if math.isfinite(height)]
    marks = {follows: key for follows, key in LOWS.items() if any(r.follows == follows for _, r in lows)}
    sheet = Sheet(HEIGHT, [*marks.values(), HIGH, *(key for key, _ in lines)])
    titles = "Order of measurement", titled("Low", section.unit)
    panel = Panel.with_axes(sheet, Scale(0.4, len(results) + 0.6), y, titles, Box.full_width(HEIGHT, top=6))
    if edges := [
        place + side for place, r in results if r.level == "high" for side in (-0.5, -0.5, 0.5, 0.5)
    ]:
        tops = [-math.inf, math.inf, math.inf, -math.inf] * (len(edges) // 4)
        panel.band(edges, -math.inf, tops, HIGH.style)
    for key, height in lines:
        panel.horizontals(height, key.style)
    for follows, key in marks.items():
        chosen = [(place, r.value) for place, r in lows if r.follows == follows]
        panel.line([place for place, _ in chosen], [value for _, value in chosen], key.style)
    named = [(f"Measurement {place}", r.value) for place, r in lows]
    panel.name_points([place for place, _ in lows], [r.value for _, r in lows], named)
    caption = sentences(
        "The low sample's results. Carry-over raises those after a high sample.",
        "The limit is for their mean." if any(key is LIMIT for key, _ in lines) else "",
        "Censored results are drawn at their limits." if any(r.side for _, r in lows) else "",
    )
    return Chart(sheet, caption, f"Run chart of {len(lows)} low results.")
