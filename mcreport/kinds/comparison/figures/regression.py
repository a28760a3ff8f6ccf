"""The scatter plot, and the residuals from the primary fit."""

import numpy as np

from mcreport.display import counted, significant
from mcreport.figures.panel import DECISION_LIMIT, ZERO, Box, Panel, titled
from mcreport.figures.scales import Scale, finite
from mcreport.figures.sheet import GREY, INK, ORANGE, PALE_BLUE, Chart, Key, Plotted, Sheet, sentences
from mcreport.kinds.comparison.figures import marks
from mcreport.kinds.comparison.figures.subject import Points, Subject
from mcreport.stats.pairs import Floats, Mask

FIT = {"color": INK, "linewidth": 1.1, "zorder": 4.5}
BAND = Key("95% confidence band", {"facecolor": PALE_BLUE, "zorder": 1})
_DASHED = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (5, 3)), "zorder": 2}
DECIDING_BAND = Key("Deciding 95% interval", BAND.style)
CURVE = Key("Deciding curve", FIT)
_SET_ASIDE = {"color": ORANGE, "linewidth": 0.9, "linestyle": (0, (4, 1.5, 1, 1.5)), "zorder": 4.4}
IDENTITY = Key("Identity (y = x)", _DASHED)
TWO_SD = Key("±2 SD", _DASHED)


def plot_results(subject: Subject, sheet: Sheet, box: Box) -> Plotted:
    """Draws y against x into `box`, with the primary line and the deciding band."""
    analyte, points, fit, band = subject.analyte, subject.points, subject.primary, subject.analyte.band
    used, everything = ~points.excluded, np.ones(len(points.x), dtype=bool)
    scale = Scale.of_results(
        points.x[used], points.y[used], if_near=finite(points.x, points.y, subject.levels)
    )
    has_band = band is not None and not np.isnan(band.low).all()
    keys = marks.keys(points, everything)
    line_style = _SET_ASIDE if subject.curved else FIT
    keys += [Key(fit.label, line_style)] if fit else []
    keys += [CURVE] * subject.curved
    keys += (
        [DECIDING_BAND] * has_band + [IDENTITY] + [DECISION_LIMIT] * bool(scale.holds(subject.levels).any())
    )
    titles = titled(subject.comparative, analyte.unit), titled(subject.candidate, analyte.unit)
    panel = Panel.with_axes(sheet, scale, scale, titles, box)
    panel.line(scale.spread(2), scale.spread(2), IDENTITY.style)
    panel.mark_limits(subject.levels)
    if band is not None:
        panel.band(band.level, band.level + band.low, band.level + band.high, BAND.style)
        if subject.curved:
            panel.line(band.level, band.level + band.bias, CURVE.style)
    if fit and used.any():
        levels = np.clip(scale.spread(200), points.x[used].min(), points.x[used].max())
        panel.line(levels, fit.intercept.estimate + fit.slope.estimate * levels, line_style)
    notes = marks.draw(panel, points, points.x, points.y, points.x_side, points.y_side)
    alt = sentences(
        f"Scatter plot of {counted(analyte.n, 'pair')} of results.",
        f"The fitted slope is {significant(fit.slope.estimate)}." if fit else "",
    )
    return Plotted(keys, [scale.note, *notes], alt)


def scatter(subject: Subject) -> Chart | None:
    """`plot_results` as a figure of its own."""
    if not len(subject.points.x):
        return None
    sheet, fit = Sheet(280), subject.primary
    plotted = plot_results(subject, sheet, Box(0, 14, 284, 280))
    sheet.add_key(plotted.keys, beneath=280, beside=300)
    fitted = f"The solid line is the primary regression ({fit.label})." if fit else "No line could be fitted."
    if subject.curved:
        fitted = (
            "The relation is not straight: the solid curve gives the deciding bias, and the dash-dotted "
            "line is the primary regression."
        )
    caption = sentences(
        "Each sample's candidate result against its comparative result.",
        "Methods that agree put the samples along the dashed line of identity.",
        fitted,
        "The band is the deciding interval." if DECIDING_BAND in plotted.keys else "",
        *plotted.notes,
    )
    return Chart(sheet, caption, plotted.alt)


def _draw_residuals(
    sheet: Sheet, box: Box, points: Points, shown: Mask, across: Floats, x: Scale, title: str
) -> list[str]:
    up = np.sign(points.y_side - points.x_side)
    # A bound that leaves room for a residual of zero says little, and must not flatten the rest.
    telling = shown & (up * points.residual >= 0)
    reach = 1.08 * np.abs(points.residual[telling]).max(initial=3.0)
    titles = title, "Residual (SD)"
    panel = Panel.with_axes(sheet, x, Scale.linear([-reach, reach]), titles, box)
    panel.horizontals(0, ZERO)
    panel.horizontals([-2, 2], TWO_SD.style)
    return marks.draw(panel, points, across, np.where(shown, points.residual, np.nan), 0 * up, up)


def residuals_over_time(subject: Subject) -> Chart | None:
    """The plot of residuals against run order or date, or None with fewer than two times."""
    points = subject.points
    shown = np.isfinite(points.residual) & np.isfinite(points.time) & ~points.beyond_both
    if len(np.unique(points.time[shown])) < 2:
        return None
    in_days = subject.analyte.samples.data.time_scale == "days"
    title = "Days since the first measurement" if in_days else "Run order"
    sheet, x = Sheet(160, [*marks.keys(points, shown), TWO_SD]), Scale.linear(points.time[shown])
    notes = _draw_residuals(sheet, Box.full_width(160, top=6), points, shown, points.time, x, title)
    caption = sentences(
        "The residuals from the straight line, in the order of measurement.",
        "A slope or a step suggests that one of the methods drifted during the study.",
        *notes,
        points.beyond_both_note,
    )
    return Chart(sheet, caption, f"Standardised residuals against {title.lower()}.")


def plot_residuals(subject: Subject, sheet: Sheet, box: Box) -> Plotted | None:
    """Draws the standardised residuals against level into `box`. None if there are none."""
    points = subject.points
    shown = np.isfinite(points.residual) & np.isfinite(points.level) & ~points.beyond_both
    if not shown.any():
        return None
    x = Scale.of_results(points.level[shown])
    title = titled("Estimated level", subject.analyte.unit)
    notes = _draw_residuals(sheet, box, points, shown, points.level, x, title)
    outliers = counted(int(points.outlier.sum()), "flagged outlier")
    return Plotted(
        [*marks.keys(points, shown), TWO_SD],
        [x.note, *notes, points.beyond_both_note],
        f"Standardised residuals against level, with {outliers}.",
    )


def residuals(subject: Subject) -> Chart | None:
    """`plot_residuals` as a figure of its own."""
    sheet = Sheet(160)
    if not (plotted := plot_residuals(subject, sheet, Box.full_width(160, top=6))):
        return None
    sheet.add_key(plotted.keys, beneath=160)
    caption = sentences(
        "Each sample's distance from the fitted line, in standard deviations of the scatter at its level.",
        "Expect an even band with about 19 samples in 20 between the dashed lines:",
        "a bend suggests non-linearity, and a funnel a spread that the model does not describe.",
        *plotted.notes,
    )
    return Chart(sheet, caption, plotted.alt)
