"""The scatter plot, and the residuals from the primary fit."""

import numpy as np

from mcreport.display import counted, significant
from mcreport.report.figures import marks
from mcreport.report.figures.panel import DECISION_LIMIT, ZERO, Panel, titled
from mcreport.report.figures.scales import Scale, finite
from mcreport.report.figures.sheet import GREY, INK, ORANGE, PALE_BLUE, Chart, Key, Sheet, sentences
from mcreport.report.figures.subject import Points, Subject
from mcreport.stats.pairs import Floats, Mask

FIT = {"color": INK, "linewidth": 1.1, "zorder": 4.5}
BAND = Key("95% confidence band", {"facecolor": PALE_BLUE, "zorder": 1})
_DASHED = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (5, 3)), "zorder": 2}
LOCAL = Key("Local estimate (decides)", FIT)
_SET_ASIDE = {"color": ORANGE, "linewidth": 0.9, "linestyle": (0, (4, 1.5, 1, 1.5)), "zorder": 4.4}
IDENTITY = Key("Identity (y = x)", _DASHED)
TWO_SD = Key("±2 SD", _DASHED)


def scatter(subject: Subject) -> Chart | None:
    analyte, points, fit, band = subject.analyte, subject.points, subject.primary, subject.analyte.band
    if not len(points.x):
        return None
    used, everything = ~points.excluded, np.ones(len(points.x), dtype=bool)
    scale = Scale.of_results(
        points.x[used], points.y[used], if_near=finite(points.x, points.y, subject.levels)
    )
    has_band = band is not None and not np.isnan(band.low).all()
    keys = marks.keys(points, everything)
    line_style = _SET_ASIDE if subject.local else FIT
    keys += [Key(fit.label, line_style)] if fit else []
    keys += [LOCAL] * subject.local
    keys += [BAND] * has_band + [IDENTITY] + [DECISION_LIMIT] * bool(scale.holds(subject.levels).any())
    sheet = Sheet(280, keys, beside=300)
    titles = titled(subject.comparative, analyte.unit), titled(subject.candidate, analyte.unit)
    panel = Panel.with_axes(sheet, scale, scale, titles, bottom=280, right=284)
    panel.line(scale.spread(2), scale.spread(2), IDENTITY.style)
    panel.mark_limits(subject.levels)
    if band is not None:
        panel.band(band.level, band.level + band.low, band.level + band.high, BAND.style)
        if subject.local:
            panel.line(band.level, band.level + band.bias, LOCAL.style)
    if fit and used.any():
        levels = np.clip(scale.spread(200), points.x[used].min(), points.x[used].max())
        panel.line(levels, fit.intercept.estimate + fit.slope.estimate * levels, line_style)
    notes = marks.draw(panel, points, points.x, points.y, points.x_side, points.y_side)
    fitted = f"The solid line is the primary fit ({fit.label})." if fit else "No line could be fitted."
    if subject.local:
        fitted = (
            "The relation is not straight: the solid curve and its band are the local estimate, which "
            "decides. The dash-dotted straight line does not."
        )
    caption = sentences(
        "Each sample's candidate result against its comparative result.",
        "Methods that agree put the samples along the dashed line of identity.",
        fitted,
        scale.note,
        *notes,
    )
    alt = sentences(
        f"Scatter plot of {counted(analyte.n, 'pair')} of results.",
        f"The fitted slope is {significant(fit.slope.estimate)}." if fit else "",
    )
    return Chart(sheet, caption, alt)


def _residual_sheet(
    points: Points, shown: Mask, across: Floats, x: Scale, title: str
) -> tuple[Sheet, list[str]]:
    up = np.sign(points.y_side - points.x_side)
    # A bound that leaves room for a residual of zero says little, and must not flatten the rest.
    telling = shown & (up * points.residual >= 0)
    reach = 1.08 * np.abs(points.residual[telling]).max(initial=3.0)
    sheet = Sheet(160, [*marks.keys(points, shown), TWO_SD])
    titles = title, "Standardised residual"
    panel = Panel.with_axes(sheet, x, Scale.linear([-reach, reach]), titles, top=6, bottom=160)
    panel.horizontals(0, ZERO)
    panel.horizontals([-2, 2], TWO_SD.style)
    return sheet, marks.draw(panel, points, across, np.where(shown, points.residual, np.nan), 0 * up, up)


def residuals_over_time(subject: Subject) -> Chart | None:
    points = subject.points
    shown = np.isfinite(points.residual) & np.isfinite(points.time) & ~points.beyond_both
    if len(np.unique(points.time[shown])) < 2:
        return None
    in_days = subject.analyte.samples.data.time_scale == "days"
    title = "Days since the first measurement" if in_days else "Run order"
    sheet, notes = _residual_sheet(points, shown, points.time, Scale.linear(points.time[shown]), title)
    caption = sentences(
        "The residuals from the straight line, in the order of measurement.",
        "A slope or a step suggests that one of the methods drifted during the study.",
        *notes,
        points.beyond_both_note,
    )
    return Chart(sheet, caption, f"Standardised residuals against {title.lower()}.")


def residuals(subject: Subject) -> Chart | None:
    points = subject.points
    shown = np.isfinite(points.residual) & np.isfinite(points.level) & ~points.beyond_both
    if not shown.any():
        return None
    x = Scale.of_results(points.level[shown])
    title = titled("Estimated true value", subject.analyte.unit)
    sheet, notes = _residual_sheet(points, shown, points.level, x, title)
    caption = sentences(
        "Each sample's distance from the fitted line, in standard deviations of the scatter at its level.",
        "Expect an even band with about 19 samples in 20 between the dashed lines:",
        "a bend suggests non-linearity, and a funnel a spread that the model does not describe.",
        x.note,
        *notes,
        points.beyond_both_note,
    )
    alt = (
        f"Standardised residuals against level, with {counted(int(points.outlier.sum()), 'flagged outlier')}."
    )
    return Chart(sheet, caption, alt)
