"""The figure on an analyte's page: the results beside their differences, with a shared key."""

import numpy as np
from numpy.typing import ArrayLike

from mcreport.figures import lettering
from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale, finite
from mcreport.figures.sheet import GREY, INK, WIDTH, Chart, Key, Plotted, Sheet, sentences
from mcreport.kinds.comparison.figures import biases, marks, regression
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.kinds.comparison.line_facts import line_facts
from mcreport.stats.pairs import Floats
from mcreport.study.allowance import Allowance

TOTAL_ERROR = Key(
    "Total allowable error", {"color": INK, "linewidth": 0.9, "linestyle": (0, (6, 2, 1, 2)), "zorder": 2}
)
BIAS_AT_LIMIT = Key("Deciding bias", {**biases.DECIDING.style, "color": INK})


def two_plots(subject: Subject, height: int = 205) -> Chart | None:
    """The scatter plot beside the differences, under the line's equation."""
    if not len(subject.points.x):
        return None
    sheet, half = Sheet(height), WIDTH // 2
    plots = [regression.plot_results(subject, sheet, Box(0, 27, half - 10, height))]
    if not subject.points.beyond_both.all():
        plots.append(_plot_differences(subject, sheet, Box(half + 2, 27, WIDTH - 8, height)))
    keys = {key.label: key for plot in plots for key in plot.keys}
    sheet.add_key(list(keys.values()), beneath=height)
    facts = line_facts(subject.analyte)
    stated = [facts.equation, f"r = {facts.r}", f"n = {subject.analyte.n:,}"]
    heading = "; ".join(filter(None, [*stated, facts.range and f"range of x {facts.range}"]))
    # Shortened numbers would be wrong numbers, so a long heading goes in the caption.
    if fits := lettering.width(heading) <= WIDTH - 16:
        sheet.text(8, 6, heading)
    caption = sentences(
        "" if fits else f"{heading}.",
        "Left: each sample's two results.",
        "The range and r are of the complete pairs." if subject.points.censored.any() else "",
        "Right: the differences. The allowable bias is for their average, not for each." * (len(plots) > 1),
        *dict.fromkeys(note for plot in plots for note in plot.notes),
    )
    return Chart(sheet, caption, sentences(f"{heading}.", *(plot.alt for plot in plots)))


def _plot_differences(subject: Subject, sheet: Sheet, box: Box) -> Plotted:
    """Against the comparative result, of which every percentage allowance is taken."""
    analyte, points = subject.analyte, subject.points
    shown = ~points.beyond_both
    used = shown & ~points.excluded
    x = Scale.of_results(points.x[used], if_near=finite(points.x, subject.levels))
    in_percent = x.kind == "log" and bool((points.x > 0).all())

    def scaled(values: ArrayLike, levels: Floats) -> Floats:
        return np.asarray(values, dtype=float) * (100 / levels if in_percent else 1)

    limits = [limit for limit in analyte.limits if x.holds(limit.level)]
    levels, grid = np.array([limit.level for limit in limits], dtype=float), x.spread(120)
    bias = scaled([limit.bias.estimate for limit in limits], levels)
    allowed = scaled([limit.allowable or np.nan for limit in limits], levels)
    values = np.where(shown, scaled(points.y - points.x, points.x), np.nan)
    up = np.sign(points.y_side - points.x_side)
    zone, total = (
        # An allowance given for each limit says nothing of the levels between them.
        None
        if rule is None or isinstance(rule, tuple)
        else scaled([*map(Allowance.parse(rule).at, grid)], grid)
        for rule in (analyte.settings.allowable, analyte.settings.total_allowable_error)
    )
    reach = 1.1 * finite(allowed, *(np.median(edge) for edge in (zone, total) if edge is not None))
    y = Scale.linear(finite(0, values[used & (up * values >= 0)], bias, reach, -reach), if_near=values)
    title = titled("Difference, y − x", "% of x" if in_percent else analyte.unit)
    panel = Panel.with_axes(sheet, x, y, (titled(subject.comparative, analyte.unit), title), box)
    panel.horizontals(0, {**ZERO, "color": GREY})
    panel.mark_limits(levels)
    keys = [BIAS_AT_LIMIT] * bool(len(finite(bias)))
    if zone is not None:
        panel.band(grid, -zone, zone, biases.ZONE)
        panel.line(np.r_[grid, np.nan, grid], np.r_[zone, np.nan, -zone], biases.EDGE)
        keys.append(biases.ALLOWED)
    elif len(finite(allowed)):
        panel.line(np.r_[levels, levels], np.r_[allowed, -allowed], biases.CARET)
        keys.append(Key(biases.ALLOWED.label, biases.CARET))
    if total is not None:
        panel.line(np.r_[grid, np.nan, grid], np.r_[total, np.nan, -total], TOTAL_ERROR.style)
        keys.append(TOTAL_ERROR)
    panel.line(levels, bias, BIAS_AT_LIMIT.style)
    notes = marks.draw(panel, points, points.x, values, points.x_side, up)
    return Plotted(keys, [x.note, *notes, points.beyond_both_note], "The differences against the allowance.")
