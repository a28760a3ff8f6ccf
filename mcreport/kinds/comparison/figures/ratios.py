"""The ratio plot, the rank-ordered differences, and a strip of both with the residuals."""

from collections.abc import Callable

import numpy as np

from mcreport.display import counted, listed, significant
from mcreport.figures.panel import ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale
from mcreport.figures.sheet import WIDTH, Chart, Plotted, Sheet, sentences
from mcreport.kinds.comparison.figures import marks
from mcreport.kinds.comparison.figures.agreement import MEDIAN
from mcreport.kinds.comparison.figures.regression import plot_residuals
from mcreport.kinds.comparison.figures.subject import Points, Subject
from mcreport.stats.differences import percent_differences
from mcreport.stats.pairs import Floats, Mask

_HEIGHT, _STRIP_HEIGHT = 130, 92


def _plain(points: Points, shown: Mask) -> Mask:
    return shown & ~(points.excluded | points.censored)


def _draw(panel: Panel, points: Points, shown: Mask, at: Floats, values: Floats, equal: float) -> list[str]:
    """Returns the caption's notes. `equal` is the value at which the methods agree."""
    panel.horizontals(equal, ZERO)
    panel.horizontals(np.median(values[_plain(points, shown)]), MEDIAN.style)
    right, up = np.sign(points.x_side + points.y_side), np.sign(points.y_side - points.x_side)
    notes = marks.draw(panel, points, at, np.where(shown, values, np.nan), right, up)
    censored = "The median leaves out censored results." if (shown & points.censored).any() else ""
    return [*notes, censored, points.beyond_both_note]


def _plot_ratios(subject: Subject, sheet: Sheet, box: Box) -> Plotted | None:
    points = subject.points
    positive = (points.x > 0) & (points.y > 0)
    shown = positive & ~points.beyond_both
    if (plain := _plain(points, shown)).sum() < 3:
        return None
    mean, values = np.where(shown, (points.x + points.y) / 2, np.nan), points.y / np.where(shown, points.x, 1)
    x = Scale.of_results(mean[shown & ~points.excluded], if_near=mean)
    y = Scale.linear(1, values[plain], if_near=values[shown])
    titles = titled("Mean of x and y", subject.analyte.unit), "Ratio (y / x)"
    notes = _draw(Panel.with_axes(sheet, x, y, titles, box), points, shown, mean, values, 1)
    no_ratio = int((~positive & ~points.beyond_both).sum())
    missing = f"No ratio is shown for {counted(no_ratio, 'sample')} with a result of zero or less."
    return Plotted(
        [*marks.keys(points, shown), MEDIAN],
        [missing if no_ratio else "", x.note, *notes],
        f"Ratio plot with a median of {significant(float(np.median(values[plain])))}.",
    )


def _plot_ranked(subject: Subject, sheet: Sheet, box: Box) -> Plotted | None:
    points = subject.points
    shown = ~points.beyond_both
    if (plain := _plain(points, shown)).sum() < 3:
        return None
    rank = np.full(len(shown), np.nan)
    order = np.flatnonzero(shown)[np.argsort((points.x + points.y)[shown], kind="stable")]
    rank[order] = np.arange(1, len(order) + 1)
    values, title = points.y - points.x, titled("y − x", subject.analyte.unit)
    percent = percent_differences(points.x, points.y)
    # Over a wide range the highest samples would flatten the other absolute differences.
    if Scale.of_results(points.x[shown], points.y[shown]).kind == "log" and np.isfinite(percent[shown]).all():
        values, title = percent, "y − x (% of mean)"
    x, y = Scale.linear(0, rank[shown]), Scale.linear(0, values[plain], if_near=values[shown])
    panel = Panel.with_axes(sheet, x, y, ("Rank of the mean", title), box)
    return Plotted(
        [*marks.keys(points, shown), MEDIAN],
        _draw(panel, points, shown, rank, values, 0),
        f"The differences of {counted(len(order), 'sample')}, in order of level.",
    )


def _alone(
    plot: Callable[[Subject, Sheet, Box], Plotted | None], subject: Subject, *caption: str
) -> Chart | None:
    sheet = Sheet(_HEIGHT)
    if not (plotted := plot(subject, sheet, Box.full_width(_HEIGHT, top=6))):
        return None
    sheet.add_key(plotted.keys, beneath=_HEIGHT)
    return Chart(sheet, sentences(*caption, *plotted.notes), plotted.alt)


def ratios(subject: Subject) -> Chart | None:
    """The plot of y / x against the mean of the two."""
    return _alone(
        _plot_ratios,
        subject,
        "Ratio plot: the candidate result divided by the comparative result, against the mean of the two.",
        "The methods agree on the solid line, and a level band away from it shows a proportional bias.",
    )


def ranked_differences(subject: Subject) -> Chart | None:
    """The plot of y − x against the rank of the mean."""
    return _alone(
        _plot_ranked,
        subject,
        "Rank-ordered difference plot: the candidate result minus the comparative result,",
        "with the samples evenly spaced from the lowest to the highest, so that crowded levels can be seen.",
        "The methods agree on the solid line.",
    )


def strip(subject: Subject) -> Chart | None:
    """The residuals, ratios and rank-ordered differences side by side, for a panel's appendix."""
    sheet, third = Sheet(_STRIP_HEIGHT), WIDTH // 3
    views = {"residuals": plot_residuals, "ratios": _plot_ratios, "rank-ordered differences": _plot_ranked}
    drawn: dict[str, Plotted] = {}
    for name, plot in views.items():
        left = third * len(drawn)
        if plotted := plot(subject, sheet, Box(left, 10, left + third - 10, _STRIP_HEIGHT)):
            drawn[name] = plotted
    if not drawn:
        return None
    keys = {key.label: key for each in drawn.values() for key in each.keys}
    sheet.add_key(list(keys.values()), beneath=_STRIP_HEIGHT)
    caption = sentences(
        f"{listed(list(drawn)).capitalize()}. Solid lines mark no difference.",
        *dict.fromkeys(note for each in drawn.values() for note in each.notes),
    )
    return Chart(sheet, caption, sentences(*(each.alt for each in drawn.values())))
