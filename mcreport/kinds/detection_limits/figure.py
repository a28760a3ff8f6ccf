"""The lowest results against the claims, and the precision profile beside them."""

from typing import TYPE_CHECKING

import numpy as np

from mcreport.display import as_given
from mcreport.figures.panel import AXIS, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, INK, ORANGE, WIDTH, Chart, Key, Sheet, sentences
from mcreport.kinds.section import Section

if TYPE_CHECKING:
    from mcreport.kinds.detection_limits.analysis import Detail
    from mcreport.kinds.detection_limits.estimates import Quantitation
    from mcreport.kinds.detection_limits.samples import Sample

HEIGHT = 92
MOST_SAMPLES = 8
_DOT = {"linestyle": "none", "marker": "o", "markersize": 2.8, "markeredgewidth": 0, "zorder": 4}
BLANK = Key("Blank", {**_DOT, "color": GREY})
LOW = Key("Low sample", {**_DOT, "color": BLUE})
CENSORED = Key("Censored", {**_DOT, "marker": "x", "markeredgewidth": 0.7, "color": ORANGE})
LOB = Key("Claimed LoB", {"color": ORANGE, "linewidth": 1, "linestyle": (0, (5, 3))})
LOD = Key("Claimed LoD", {"color": INK, "linewidth": 0.8, "linestyle": (0, (1, 2))})
LOQ = Key("Claimed LoQ", {"color": BLUE, "linewidth": 0.8, "linestyle": (0, (6, 2, 1, 2))})
CURVE = {"color": INK, "linewidth": 1}


def draw(section: Section) -> Chart | None:
    """The plot of results and the precision profile, or None if there are no results."""
    detail: Detail = section.detail
    samples = [each for each in detail.samples if each.n]
    if not samples:
        return None
    lows = [each for each in samples if not each.blank]
    # Higher samples would squeeze the blanks into a line.
    reach = 2.5 * max(detail.claimed_lod or 0, detail.claimed_loq or 0, lows[0].mean if lows else 0)
    shown = [each for each in samples if each.blank or each in lows[:1] or each.mean <= reach][:MOST_SAMPLES]
    stated = (LOB, detail.claimed_lob), (LOD, detail.claimed_lod), (LOQ, detail.claimed_loq)
    claims = [(key, level) for key, level in stated if level is not None]
    keys = [BLANK, LOW] + [CENSORED] * any(each.censored for each in shown) + [key for key, _ in claims]
    sheet, found = Sheet(HEIGHT, keys), detail.quantitation
    right = 290 if found else WIDTH - 8
    _results(sheet, shown, claims, section.unit, right)
    if found:
        _profile(sheet, lows, found, detail.claimed_loq, section.unit, Box(right + 10, 6, WIDTH - 8, HEIGHT))
    caption = sentences(
        "Each result, by sample." if len(shown) == len(samples) else "Each result of the lowest samples.",
        f"Beside it, the precision profile, with a level line at a CV of {as_given(found.cv_percent)}%."
        if found
        else "",
    )
    return Chart(sheet, caption, "Results of blanks and low samples, against the claimed limits.")


def _results(
    sheet: Sheet, samples: "list[Sample]", claims: list[tuple[Key, float]], unit: str, right: float
) -> None:
    y = Scale.linear(0, *(each.value for each in samples), [level for _, level in claims])
    names = [each.title for each in samples]
    panel = Panel.with_columns(sheet, names, y, titled("Result", unit), Box(0, 6, right, HEIGHT))
    for key, level in claims:
        panel.horizontals(level, key.style)
    for place, sample in enumerate(samples):
        across = place + np.linspace(0.2, 0.8, len(sample.value) + 2)[1:-1]
        for key, mask in ((BLANK if sample.blank else LOW, sample.side == 0), (CENSORED, sample.side != 0)):
            if mask.any():
                panel.line(across[mask], sample.value[mask], key.style)
        panel.name_points(across, sample.value, ((sample.title, value) for value in sample.value))


def _profile(
    sheet: Sheet, lows: "list[Sample]", found: "Quantitation", claim: float | None, unit: str, box: Box
) -> None:
    means, cvs = np.array([(each.mean, each.cv_percent) for each in lows if each.cv_percent > 0]).T
    x, y = Scale.logarithmic(means, if_near=claim or ()), Scale.linear(0, cvs, found.cv_percent)
    panel = Panel.with_axes(sheet, x, y, (titled("Mean", unit), "CV (%)"), box)
    panel.horizontals(found.cv_percent, AXIS)
    if claim:
        panel.verticals(claim, LOQ.style)
    levels = np.geomspace(found.lowest, found.highest, 40)
    panel.line(levels, found.profile.cv_at(levels), CURVE)
    panel.line(means, cvs, {**LOW.style, "markersize": 4})
