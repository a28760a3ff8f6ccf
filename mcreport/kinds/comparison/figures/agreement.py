"""Plots of the differences y − x: Bland and Altman's (1986), and Krouwer and Monti's mountain (1995)."""

import numpy as np

from mcreport.display import counted, decimals_for, fixed, significant, with_unit
from mcreport.figures import lettering
from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE_GREY,
    WIDTH,
    Chart,
    Key,
    Plotted,
    Sheet,
    sentences,
)
from mcreport.kinds.comparison.figures import marks
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.stats.differences import Agreement, percent_differences

MEAN = Key("Mean", {"color": INK, "linewidth": 1.3, "zorder": 4.5})
AGREEMENT = Key(
    "Limits of agreement", {"color": ORANGE, "linewidth": 1, "linestyle": (0, (5, 3)), "zorder": 4.5}
)
INTERVALS = Key("95% CI", {"facecolor": PALE_GREY, "zorder": 0.5})
MOUNTAIN = Key("Differences", {"color": BLUE, "linewidth": 1.3, "zorder": 4})
MEDIAN = Key("Median", {"color": ORANGE, "linewidth": 1, "linestyle": (0, (5, 3)), "zorder": 3})
TAILS = Key(
    "2.5th and 97.5th percentiles", {"color": GREY, "linewidth": 0.8, "linestyle": (0, (1, 2)), "zorder": 3}
)
MOST_MOUNTAIN_POINTS = 400


def _plot_differences(subject: Subject, sheet: Sheet, box: Box, kind: str) -> Plotted:
    analyte, points = subject.analyte, subject.points
    shown = ~points.beyond_both
    used = shown & ~points.excluded
    mean = np.where(shown, (points.x + points.y) / 2, np.nan)
    values, title = points.y - points.x, titled("Difference", analyte.unit)
    if kind == "percent":
        values, title = percent_differences(points.x, points.y), "Difference (% of the mean)"
    right, up = np.sign(points.x_side + points.y_side), np.sign(points.y_side - points.x_side)
    summary = analyte.differences.get(kind)
    lines = [summary.mean, summary.lower_limit, summary.upper_limit] if summary else []
    ends = [end for line in lines for end in (line.low, line.high)]
    # A bound that leaves room for no difference says little, and must not flatten the rest.
    telling = values[used & (up * values >= 0)]
    x = Scale.of_results(mean[used], if_near=mean)
    y = Scale.linear(0, telling, [line.estimate for line in lines], if_near=np.r_[values[shown], ends])
    panel = Panel.with_axes(sheet, x, y, (titled("Mean of the two methods", analyte.unit), title), box)
    panel.horizontals(0, {**ZERO, "color": GREY})
    for line, key in zip(lines, (MEAN, AGREEMENT, AGREEMENT), strict=False):
        panel.band(x.spread(2), line.low, line.high, INTERVALS.style)
        panel.horizontals(line.estimate, key.style)
    heading = _summarised(summary, analyte.unit, kind == "percent") if summary else ""
    # Shortened numbers would be wrong numbers, and the tables have them in full.
    if heading and lettering.width(heading) <= panel.right - panel.left + 14:
        panel.centred(box.top - 7, heading)
    return Plotted(
        marks.keys(points, shown) + [MEAN, AGREEMENT, INTERVALS] * bool(summary),
        [x.note, *marks.draw(panel, points, mean, values, right, up), points.beyond_both_note],
        sentences("Difference plot.", heading and f"{heading}."),
    )


def differences(subject: Subject) -> Chart | None:
    """The Bland-Altman plots, absolute and in percent."""
    analyte, points = subject.analyte, subject.points
    shown = ~points.beyond_both
    if not shown.any():
        return None
    percent = percent_differences(points.x, points.y)
    kinds = ["absolute"] + ["percent"] * bool(np.isfinite(percent[shown]).any())
    sheet, width = Sheet(200), WIDTH // len(kinds) - 10
    plots = [
        _plot_differences(subject, sheet, Box(left, 27, left + width, 200), kind)
        for left, kind in zip((0, WIDTH // 2 + 2), kinds, strict=False)
    ]
    sheet.add_key(plots[0].keys, beneath=200)
    Panel(sheet, Scale(), Scale(), 8, 0, WIDTH - 8, 0).centred(
        6, f"{subject.candidate} minus {subject.comparative}"
    )
    absolute = analyte.differences.get("absolute")
    no_percent = int(np.isnan(percent[shown]).sum())
    caption = sentences(
        "Bland-Altman plots: the candidate result minus the comparative result, against the mean of the two.",
        "About 95% of differences lie between the limits of agreement, if the spread is even across the plot."
        if analyte.differences
        else "",
        "The mean and the limits of agreement allow for the censored results shown."
        if absolute and absolute.bounded
        else "The mean and the limits of agreement leave out censored results."
        if absolute and absolute.censored_left_out
        else "",
        f"There is no percentage for {counted(no_percent, 'sample')} with a mean of zero or less."
        if no_percent
        else "",
        *dict.fromkeys(note for plot in plots for note in plot.notes),
    )
    alt = sentences("Difference plots.", f"{_summarised(absolute, analyte.unit)}." if absolute else "")
    return Chart(sheet, caption, alt)


def _summarised(summary: Agreement, unit: str, in_percent: bool = False) -> str:
    decimals = decimals_for(summary.sd, 2)
    mean, low, high = (
        fixed(line.estimate, decimals, signed=True)
        for line in (summary.mean, summary.lower_limit, summary.upper_limit)
    )
    if in_percent:
        return f"Mean {mean}%; limits {low}% to {high}%"
    return with_unit(f"Mean {mean}; limits {low} to {high}", unit)


def mountain(subject: Subject) -> Chart | None:
    """The mountain plot of the complete pairs, or None with fewer than three."""
    points = subject.points
    complete = ~(points.excluded | points.censored)
    x, y = points.x[complete], points.y[complete]
    if len(x) < 3:
        return None
    # Over a wide range the highest samples alone would shape a mountain of absolute differences.
    in_percent = Scale.of_results(x, y).kind == "log"
    values = np.sort(percent_differences(x, y) if in_percent else y - x)
    unit = "% of the mean" if in_percent else subject.analyte.unit
    ranks = np.unique(np.linspace(0, len(values) - 1, MOST_MOUNTAIN_POINTS + 1).round().astype(int))
    percentile = 100 * (ranks + 1) / (len(values) + 1)
    median, *tails = np.quantile(values, [0.5, 0.025, 0.975], method="weibull")
    # With fewer samples these percentiles lie beyond the data.
    has_tails = len(values) >= 39
    sheet = Sheet(150, [MOUNTAIN, MEDIAN] + [TAILS] * has_tails)
    titles = titled(f"{subject.candidate} minus {subject.comparative}", unit), "Folded percentile"
    panel = Panel.with_axes(sheet, Scale.linear(0, values), Scale(0, 52), titles, Box.full_width(150, top=6))
    panel.verticals(0, ZERO)
    panel.verticals(median, MEDIAN.style)
    panel.verticals(tails * has_tails, TAILS.style)
    panel.line(values[ranks], np.minimum(percentile, 100 - percentile), MOUNTAIN.style)
    caption = sentences(
        "Mountain plot: the percentile of each difference, folded over at the median.",
        "A peak away from zero shows a bias, a broad base poor agreement, a long foot discordant samples.",
        "Censored results are left out." if points.censored.any() else "",
    )
    peak = significant(median, signed=True)
    alt = f"Mountain plot with its peak at {peak + '%' if in_percent else with_unit(peak, unit)}."
    return Chart(sheet, caption, alt)
