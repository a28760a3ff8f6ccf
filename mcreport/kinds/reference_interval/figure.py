"""Each partition's results as stacked dots, against its interval."""

import numpy as np

from mcreport.figures import lettering
from mcreport.figures.panel import FOOT, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import BLUE, GREY, ORANGE, PALE_BLUE, WIDTH, Chart, Key, Sheet, sentences
from mcreport.kinds.reference_interval.detail import Detail, Sample
from mcreport.kinds.section import Section
from mcreport.stats.pairs import Floats

_DOT = {"linestyle": "none", "markersize": 4, "markeredgewidth": 0.8, "zorder": 4}
INTERVAL = Key("Reference interval", {"facecolor": PALE_BLUE, "zorder": 0.5})
RESULT = Key("Result", {**_DOT, "marker": "o", "color": BLUE})
OUTSIDE = Key("Outside", {**_DOT, "marker": "D", "color": ORANGE})
CENSORED = Key("Censored, at its limit", {**_DOT, "marker": "s", "color": GREY, "markerfacecolor": "none"})
_PITCH = 5.5


def _key(sample: Sample) -> Key:
    return OUTSIDE if sample.outside else CENSORED if sample.side else RESULT


def _stacked(across: Floats, room: float) -> Floats:
    """How far to move each dot, in points, so that neighbours stand in a column."""
    columns = np.round(across / _PITCH)
    places = np.zeros(len(across))
    for column in np.unique(columns):
        members = np.flatnonzero(columns == column)
        places[members] = np.arange(len(members)) - (len(members) - 1) / 2
    return places * min(_PITCH, room / max(1.0, 2 * places.max(initial=0)))


def draw(section: Section) -> Chart | None:
    """The dot plot, or None if there are no results."""
    detail: Detail = section.detail
    partitions = detail.partitions
    samples = [sample for each in partitions for sample in each.samples]
    if not samples:
        return None
    limits = [limit for each in partitions for limit in (each.lower, each.upper) if limit is not None]
    used = {_key(each).label for each in samples}
    keys = [key for key in (RESULT, OUTSIDE, CENSORED) if key.label in used]
    lane = max(20, min(30, 110 // len(partitions)))
    bottom = 4 + lane * len(partitions)
    sheet = Sheet(bottom + FOOT, keys + [INTERVAL] * bool(limits))
    names = [lettering.shortened(each.name, 100) for each in partitions]
    left = 10 + max(map(lettering.width, names))
    x = Scale.of_results([each.value for each in samples], limits)
    panel = Panel(sheet, x, Scale(len(partitions), 0), left, 4, WIDTH - 8, bottom)
    panel.draw_x_axis(titled("Result", section.unit))
    for position, (partition, name) in enumerate(zip(partitions, names, strict=True)):
        middle = float(panel.down(position + 0.5))
        if name:
            sheet.text(left - 6, middle, name, align="right")
        if limits:
            lower = -np.inf if partition.lower is None else partition.lower
            upper = np.inf if partition.upper is None else partition.upper
            panel.band([lower, upper], position + 0.06, position + 0.94, INTERVAL.style)
        across = panel.across([each.value for each in partition.samples])
        down = middle + _stacked(across, 0.88 * lane - 6)
        sheet.named_spots += [
            (left_to_right, height, each.name or f"Row {each.row}", each.value)
            for left_to_right, height, each in zip(across, down, partition.samples, strict=True)
        ]
        for key in keys:
            chosen = np.array([_key(each) is key for each in partition.samples], bool)
            panel.line_in_points(across[chosen], down[chosen], key.style)
    caption = "Each person's result" + (", against the stated interval." if limits else ".")
    outside = sum(each.outside for each in samples)
    alt = f"Dot plot of {len(samples)} results" + (f", {outside} of them outside." if limits else ".")
    return Chart(sheet, sentences(caption, x.note), alt)
