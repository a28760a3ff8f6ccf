"""Two more views of the differences: the ratio plot, and the differences in the order of their level."""

import numpy as np

from mcreport.display import counted, significant
from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import Chart, Sheet, sentences
from mcreport.report.figures import marks
from mcreport.report.figures.agreement import MEDIAN
from mcreport.report.figures.subject import Points, Subject
from mcreport.stats.differences import percent_differences
from mcreport.stats.pairs import Floats, Mask

_HEIGHT = 150


def _plot(
    points: Points, shown: Mask, x: Scale, at: Floats, values: Floats, equal: float, titles: tuple[str, str]
) -> tuple[Sheet, float, list[str]]:
    """The sheet, the median and the caption's notes. `equal` is the value at which the methods agree."""
    plain = shown & ~(points.excluded | points.censored)
    median = float(np.median(values[plain]))
    sheet = Sheet(_HEIGHT, [*marks.keys(points, shown), MEDIAN])
    y = Scale.linear(equal, values[plain], if_near=values[shown])
    panel = Panel.with_axes(sheet, x, y, titles, Box.full_width(_HEIGHT, top=6))
    panel.horizontals(equal, ZERO)
    panel.horizontals(median, MEDIAN.style)
    right, up = np.sign(points.x_side + points.y_side), np.sign(points.y_side - points.x_side)
    notes = marks.draw(panel, points, at, np.where(shown, values, np.nan), right, up)
    censored = "The median leaves out censored results." if (shown & points.censored).any() else ""
    return sheet, median, [*notes, censored, points.beyond_both_note]


def ratios(subject: Subject) -> Chart | None:
    points = subject.points
    positive = (points.x > 0) & (points.y > 0)
    shown = positive & ~points.beyond_both
    if (shown & ~(points.excluded | points.censored)).sum() < 3:
        return None
    mean = np.where(shown, (points.x + points.y) / 2, np.nan)
    x = Scale.of_results(mean[shown & ~points.excluded], if_near=mean)
    titles = titled("Mean of the two methods", subject.analyte.unit), "Ratio (y / x)"
    sheet, median, notes = _plot(points, shown, x, mean, points.y / np.where(shown, points.x, 1), 1, titles)
    no_ratio = int((~positive & ~points.beyond_both).sum())
    caption = sentences(
        "Ratio plot: the candidate result divided by the comparative result, against the mean of the two.",
        "The methods agree on the solid line, and a level band away from it shows a proportional bias.",
        f"Not shown: {counted(no_ratio, 'sample')} with a result of zero or less." if no_ratio else "",
        x.note,
        *notes,
    )
    return Chart(sheet, caption, f"Ratio plot with a median of {significant(median)}.")


def ranked_differences(subject: Subject) -> Chart | None:
    points = subject.points
    shown = ~points.beyond_both
    if (shown & ~(points.excluded | points.censored)).sum() < 3:
        return None
    rank = np.full(len(shown), np.nan)
    order = np.flatnonzero(shown)[np.argsort((points.x + points.y)[shown], kind="stable")]
    rank[order] = np.arange(1, len(order) + 1)
    values, title = points.y - points.x, titled("Difference", subject.analyte.unit)
    percent = percent_differences(points.x, points.y)
    # Over a wide range the highest samples would flatten the other absolute differences.
    if Scale.of_results(points.x[shown], points.y[shown]).kind == "log" and np.isfinite(percent[shown]).all():
        values, title = percent, "Difference (% of the mean)"
    titles = "Rank of the mean of the two methods, lowest first", title
    sheet, _, notes = _plot(points, shown, Scale.linear(0, rank[shown]), rank, values, 0, titles)
    caption = sentences(
        "Rank-ordered difference plot: the candidate result minus the comparative result,",
        "with the samples evenly spaced from the lowest to the highest, so that crowded levels can be seen.",
        *notes,
    )
    return Chart(sheet, caption, f"The differences of {counted(len(order), 'sample')}, in order of level.")
