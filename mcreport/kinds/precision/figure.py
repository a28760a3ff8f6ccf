"""Each result's distance from its material's mean, day by day."""

import numpy as np

from mcreport.figures import lettering
from mcreport.figures.panel import AXIS, ZERO, Panel, strokes, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, ORANGE, PALE_GREY, WIDTH, Chart, Key, Sheet
from mcreport.kinds.precision.results import Level
from mcreport.kinds.section import Section

RESULT = Key("Result", {"color": BLUE, "marker": "o", "markersize": 2.4, "linestyle": "none", "zorder": 4})
OUTLIER = Key("Outlier", {"color": ORANGE, "marker": "D", "markersize": 4, "linestyle": "none", "zorder": 5})
BAND = Key("Mean ± 2 within-laboratory SD", {"facecolor": PALE_GREY, "zorder": 0.5})
MOST_LEVELS = 8
HEIGHT = 85


def _draw_level(panel: Panel, position: int, level: Level, factor: float) -> None:
    results = [each for each in level.results if each.status in ("analysed", "outlier")]
    days = {day: place for place, day in enumerate(dict.fromkeys(each.day for each in results))}
    x = position + 0.08 + 0.84 * (np.array([days[each.day] for each in results]) + 0.5) / len(days)
    y = factor * (np.array([each.value for each in results]) - level.mean)
    flagged = np.array([each.status == "outlier" for each in results])
    reach = 2 * factor * level.within_lab_sd.estimate
    panel.band([position + 0.05, position + 0.95], -reach, reach, BAND.style)
    panel.line(x[~flagged], y[~flagged], RESULT.style)
    if flagged.any():
        panel.line(x[flagged], y[flagged], OUTLIER.style)
    panel.name_points(x, y, ((f"{level.label}, row {each.row}", each.value) for each in results))
    left, right = panel.across([position, position + 1])
    label = lettering.shortened(level.label, right - left - 4)
    panel.sheet.text((left + right) / 2, panel.bottom + 9, label, align="center")


def draw(section: Section) -> Chart | None:
    every: list[Level] = [each for each in section.detail.levels if each.n > 1]
    if not (levels := every[:MOST_LEVELS]):
        return None
    percent = all(
        each.within_lab_cv.estimate >= 1e-3 or each.repeatability_cv.estimate >= 1e-3 for each in levels
    )
    factors = [100 / each.mean if percent else 1.0 for each in levels]
    distances = [
        factor * abs(distance)
        for level, factor in zip(levels, factors, strict=True)
        for distance in (
            2 * level.within_lab_sd.estimate,
            *(each.value - level.mean for each in level.results if each.status in ("analysed", "outlier")),
        )
    ]
    keys = [RESULT, *[OUTLIER] * any(each.without_outlier for each in levels)]
    sheet = Sheet(HEIGHT, keys + [BAND] * any(each.days > 1 for each in levels))
    y, top, bottom = Scale.linear(distances, np.negative(distances)), 6, HEIGHT - 17
    ticks = y.ticks(bottom - top, upright=True)
    edge = 20 + round(max([16, *map(lettering.width, ticks.values())]))
    panel = Panel(sheet, Scale(0, len(levels)), y, edge, top, WIDTH - 8, bottom)
    heights = panel.down(list(ticks))
    sheet.line(*strokes(edge - 3, heights, edge, heights), AXIS)
    sheet.line([edge, edge, panel.right], [top, bottom, bottom], AXIS)
    for height, label in zip(heights, ticks.values(), strict=True):
        sheet.text(edge - 5, height, label, align="right")
    title = lettering.shortened(titled("Deviation", "%" if percent else section.unit), bottom)
    sheet.text(6, (top + bottom) / 2, title, align="center", upright=True)
    panel.horizontals(0, {**ZERO, "color": GREY})
    for position, (level, factor) in enumerate(zip(levels, factors, strict=True)):
        _draw_level(panel, position, level, factor)
    caption = "Each result's deviation from its level's mean, with the days from left to right."
    if len(every) > len(levels):
        caption += f" The first {MOST_LEVELS} levels are shown."
    return Chart(sheet, caption, "Results of the precision study by level and day.")
