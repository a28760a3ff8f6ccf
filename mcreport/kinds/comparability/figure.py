"""Each sample's difference against its target, inside the allowance."""

import numpy as np

from mcreport.display import listed
from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, INK, ORANGE, PALE_GREY, Chart, Key, Sheet, sentences
from mcreport.kinds.comparability.results import Comparability
from mcreport.kinds.section import Section

HEIGHT = 110
ALLOWANCE = Key("Allowance", {"facecolor": PALE_GREY, "zorder": 0.5})
_MARKERS, _COLOURS = "os^Dv", (BLUE, ORANGE, INK, GREY)


def draw(section: Section) -> Chart | None:
    """The difference plot, or None if no instrument has paired samples."""
    detail: Comparability = section.detail
    shown = [each for each in detail.instruments if each.samples]
    if not shown:
        return None
    samples = sorted((sample for each in shown for sample in each.samples), key=lambda sample: sample.target)
    targets, differences, allowed = np.array(
        [(each.target, each.difference, each.allowable) for each in samples], dtype=float
    ).T
    in_percent = targets[0] > 0 and np.ptp(allowed) != 0
    factor = 100 / targets if in_percent else 1.0
    allowed, has_band = allowed * factor, bool(detail.allowance)
    keys = [Key(each.name, _style(at)) for at, each in enumerate(shown)]
    sheet = Sheet(HEIGHT, keys + [ALLOWANCE] * has_band)
    x = Scale.of_results(targets)
    y = Scale.linear(0, differences * factor, allowed.min(), -allowed.min(), if_near=np.r_[allowed, -allowed])
    against = "Median of the others" if detail.reference not in detail.names else detail.reference
    titles = titled(against, section.unit), titled("Difference", "%" if in_percent else section.unit)
    panel = Panel.with_axes(sheet, x, y, titles, Box.full_width(HEIGHT, top=6))
    if has_band:
        edge = np.r_[allowed[0], allowed, allowed[-1]]
        panel.band(np.r_[x.spread(2)[0], targets, x.spread(2)[1]], -edge, edge, ALLOWANCE.style)
    panel.horizontals(0, ZERO)
    for each, key in zip(shown, keys, strict=True):
        heights = [(sample.percent if in_percent else sample.difference) or 0.0 for sample in each.samples]
        panel.line([sample.target for sample in each.samples], heights, key.style)
        named = [(f"{sample.sample}, {each.name}", sample.result) for sample in each.samples]
        panel.name_points([sample.target for sample in each.samples], heights, named)
    caption = sentences(
        "Each sample's difference from its target.",
        "The allowance is for the bias, so single samples may lie outside it." * has_band,
        x.note,
    )
    return Chart(sheet, caption, f"Difference plot for {listed([each.name for each in shown])}.")


def _style(at: int) -> dict[str, object]:
    return {
        "marker": _MARKERS[at % len(_MARKERS)],
        "color": _COLOURS[at % len(_COLOURS)],
        "markerfacecolor": "none",
        "markersize": 4,
        "markeredgewidth": 0.9,
        "linestyle": "none",
        "zorder": 4,
    }
