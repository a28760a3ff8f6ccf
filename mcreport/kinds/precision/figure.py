"""Each result's distance from its material's mean, day by day."""

import numpy as np

from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, ORANGE, PALE_GREY, Chart, Key, Sheet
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


def draw(section: Section) -> Chart | None:
    """The plot of deviations by level and day, or None if no level has two results."""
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
    y, names = Scale.linear(distances, np.negative(distances)), [each.label for each in levels]
    title = titled("Deviation", "%" if percent else section.unit)
    panel = Panel.with_columns(sheet, names, y, title, Box.full_width(HEIGHT, top=6))
    panel.horizontals(0, {**ZERO, "color": GREY})
    for position, (level, factor) in enumerate(zip(levels, factors, strict=True)):
        _draw_level(panel, position, level, factor)
    caption = "Each result's deviation from its level's mean, with the days from left to right."
    if len(every) > len(levels):
        caption += f" The first {MOST_LEVELS} levels are shown."
    return Chart(sheet, caption, "Results of the precision study by level and day.")
