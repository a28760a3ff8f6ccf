"""Plots of the bias against the allowance: at the decision limits, across the range, and by model."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike

from mcreport.display import as_given, significant, with_unit
from mcreport.figures import lettering
from mcreport.figures.panel import FOOT, ZERO, Box, Panel, strokes, titled
from mcreport.figures.scales import Scale, finite
from mcreport.figures.sheet import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE_BLUE,
    PALE_GREY,
    WIDTH,
    Chart,
    Key,
    Plotted,
    Sheet,
    Style,
    sentences,
)
from mcreport.kinds.comparison.figures.regression import DECIDING_BAND, FIT
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.kinds.comparison.results import LimitResult
from mcreport.kinds.verdicts import in_words
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.study.allowance import Allowance

ALLOWED = Key(
    "Allowable bias",
    {"facecolor": PALE_GREY, "edgecolor": ORANGE, "linewidth": 0.8, "linestyle": (0, (5, 3)), "zorder": 0.5},
)
ZONE = {"facecolor": PALE_GREY, "zorder": 0.5}
EDGE = {"color": ORANGE, "linewidth": 0.9, "linestyle": (0, (5, 3)), "zorder": 2}
DOT = {"linestyle": "none", "marker": "o", "markersize": 4, "markeredgewidth": 0.8, "zorder": 6}
DECIDING = Key("Deciding interval", {**DOT, "marker": "s", "markersize": 5, "color": BLUE})
PRIMARY = Key("Primary regression", {**DOT, "marker": "D", "color": INK, "markerfacecolor": PALE_BLUE})
OTHER = Key("Other regression", {**DOT, "color": INK})
COMPLETE_ONLY = Key("Complete pairs only", {**DOT, "color": GREY, "markerfacecolor": "white"})
CARET = {**DOT, "marker": "_", "markersize": 12, "markeredgewidth": 1.6, "color": ORANGE}
BIAS = Key("Bias", FIT)
MOST_MODEL_PANELS = 12


def at_limits(subject: Subject) -> Chart | None:
    """The plot of the deciding interval against the allowance, with a row for each decision limit."""
    limits, unit = subject.analyte.limits, subject.analyte.unit
    if not len(finite([limit.bias.estimate for limit in limits])):
        return None
    # A common scale, so that a limit at 5 is as easy to read as one at 500.
    if all(limit.allowable for limit in limits):
        factors, title = (
            [1 / (limit.allowable or 1) for limit in limits],
            "Bias, in multiples of the allowable bias",
        )
    elif len(limits) > 1 and all(limit.level > 0 for limit in limits):
        factors, title = [100 / limit.level for limit in limits], "Bias (% of the decision limit)"
    else:
        factors, title = [1.0] * len(limits), titled("Bias", unit)
    biases = [limit.bias.scaled(factor) for limit, factor in zip(limits, factors, strict=True)]
    allowed = np.array([limit.allowable or np.nan for limit in limits]) * factors
    judged = bool(len(finite(allowed)))
    mirrored = [bias.scaled(-1) for bias in biases if judged]
    short_unit = lettering.shortened(unit, 50)
    names = [
        lettering.shortened(f"At {with_unit(as_given(limit.level), short_unit)}", 110) for limit in limits
    ]
    remarks = [_judgement(limit) if judged else "" for limit in limits]
    bottom = 3 + len(limits) * max(11, min(26, 60 // len(limits)))
    sheet = Sheet(bottom + FOOT, [Key("Deciding bias and 95% interval", DECIDING.style)] + [ALLOWED] * judged)
    left, right = 14 + max(map(lettering.width, names)), WIDTH - 14 - max(map(lettering.width, remarks))
    panel = Panel(
        sheet,
        _bias_scale([*biases, *mirrored], [], allowed),
        Scale(len(limits) - 0.5, -0.5),
        left,
        3,
        right,
        bottom,
    )
    panel.draw_x_axis(title)
    panel.verticals(0, ZERO)
    rows = np.arange(len(limits))
    draw_allowance(panel, allowed)
    draw_intervals(panel, rows, biases, DECIDING.style, weight=1.4)
    for y, name, remark in zip(panel.down(rows), names, remarks, strict=True):
        sheet.text(left - 10, y, name, align="right")
        sheet.text(right + 10, y, remark)
    caption = sentences(
        "The deciding bias at each decision limit, with its 95% confidence interval.",
        "An interval wholly inside the shaded zone is within the allowable bias."
        if judged
        else "No allowable bias applies.",
        off_scale_note(panel.x, biases),
    )
    alt = " ".join(
        f"At {with_unit(as_given(limit.level), unit)} the bias is "
        f"{with_unit(significant(limit.bias.estimate, signed=True), unit)} ({_judgement(limit)})."
        for limit in limits
    )
    return Chart(sheet, caption, alt)


def _judgement(limit: LimitResult) -> str:
    verdict = in_words(limit.verdict)
    return f"{limit.outcome}: {verdict}" if limit.outcome else verdict


def by_model(subject: Subject) -> Chart | None:
    """The plot of each regression's bias, with a panel for each decision limit."""
    analyte = subject.analyte
    limits = analyte.limits[:MOST_MODEL_PANELS]
    fits = sorted(
        analyte.fits.values(), key=lambda fit: (fit is not subject.primary, fit.complete_pairs_only)
    )
    if not limits or not fits:
        return None
    kinds = [DECIDING] + [
        PRIMARY if fit is subject.primary else COMPLETE_ONLY if fit.complete_pairs_only else OTHER
        for fit in fits
    ]
    judged = any(limit.allowable for limit in limits)
    tiers = math.ceil(len(limits) / 4)
    columns = math.ceil(len(limits) / tiers)
    tier_height = 16 + len(kinds) * (12 if tiers == 1 else 10) + FOOT
    used = [key for key in (DECIDING, PRIMARY, OTHER, COMPLETE_ONLY) if key in kinds]
    sheet = Sheet(tiers * tier_height, used + [ALLOWED] * judged)
    names = [DECIDING.label] + [lettering.shortened(fit.label, 190) for fit in fits]
    margin = 12 + max(map(lettering.width, names))
    pitch, rows = (WIDTH + 8 - margin) / columns, Scale(len(kinds) - 0.5, -0.5)
    off_scale = ""
    for index, limit in enumerate(limits):
        tier, column = divmod(index, columns)
        biases = [limit.bias] + [fit.limits[index].bias for fit in fits]
        allowed = np.full(len(kinds), limit.allowable or np.nan)
        left, top = margin + column * pitch, tier * tier_height + 16
        panel = Panel(
            sheet,
            _bias_scale(biases[:2], biases[2:], allowed),
            rows,
            left,
            top,
            left + pitch - 16,
            (tier + 1) * tier_height - FOOT,
        )
        panel.draw_x_axis(titled("Bias", analyte.unit))
        panel.centred(top - 8, f"At {with_unit(as_given(limit.level), analyte.unit)}")
        panel.verticals(0, ZERO)
        draw_allowance(panel, allowed)
        for key in used:
            members = [row for row, kind in enumerate(kinds) if kind is key]
            draw_intervals(
                panel,
                members,
                [biases[row] for row in members],
                key.style,
                weight=1.4 if key is DECIDING else 0.8,
            )
        off_scale = off_scale or off_scale_note(panel.x, biases)
        for row, name in enumerate(names if column == 0 else []):
            sheet.text(
                margin - 8, float(panel.down(row)), name, align="right", color=kinds[row].style["color"]
            )
    caption = sentences(
        "The deciding bias at each decision limit, above each regression's own, with 95% intervals.",
        "The relation is not straight, so none of the regressions describes the bias."
        if subject.curved
        else "Where the regressions agree, the choice of the primary one matters little.",
        off_scale,
        f"The first {len(limits)} limits are shown." if len(limits) < len(analyte.limits) else "",
    )
    return Chart(sheet, caption, "The deciding interval and that of each regression, at each decision limit.")


def _bias_scale(kept: Sequence[Estimate], others: Sequence[Estimate], allowed: Floats) -> Scale:
    """Holds the allowance and the `kept` estimates. Wild intervals and other estimates may run off it."""
    core = finite(0, [bias.estimate for bias in kept], 1.15 * allowed, -1.15 * allowed)
    if not len(finite(allowed)):
        core = finite(core, [astuple(bias) for bias in kept])
    return Scale.linear(core, if_near=[astuple(bias) for bias in (*kept, *others)])


def draw_allowance(panel: Panel, allowed: Floats) -> None:
    """Shades the allowance: as one zone if all rows share it, and otherwise row by row."""
    zones = [(row - 0.5, row + 0.5, half) for row, half in enumerate(allowed)]
    if np.allclose(allowed, allowed[0], atol=0):
        zones = [(-0.5, len(allowed) - 0.5, allowed[0])]
    for first, last, half in zones:
        panel.band([-half, half], first, last, ZONE)
        panel.line(*strokes([-half, half], first, [-half, half], last), EDGE)


def draw_intervals(
    panel: Panel, rows: ArrayLike, biases: Sequence[Estimate], style: Style, *, weight: float
) -> None:
    """Draws each bias with its interval, ending in an arrowhead where it runs off the scale."""
    estimate, low, high = np.array([(bias.estimate, bias.low, bias.high) for bias in biases]).T
    y, colour = panel.down(rows), style["color"]
    start, end = (np.clip(panel.across(values), panel.left, panel.right) for values in (low, high))
    pieces = [strokes(start, y, end, y)]
    inside = panel.x.holds(estimate)
    for values in (low, high, np.where(inside, np.nan, estimate)):
        place = np.clip(panel.across(values), panel.left, panel.right)
        barb = place + 4 * np.sign(place - panel.across(values))
        pieces += [strokes(place, y, barb, y + side) for side in (-2.5, 2.5)]
    across, down = np.concatenate(pieces, axis=1)
    panel.sheet.line(across, down, {"color": colour, "linewidth": weight, "zorder": 5})
    panel.sheet.line(panel.across(estimate[inside]), y[inside], style)


def off_scale_note(scale: Scale, biases: Sequence[Estimate]) -> str:
    """The caption's note on arrowheads, or "" if there are none."""
    values = np.array([astuple(bias) for bias in biases])
    runs_off = (~scale.holds(values) & ~np.isnan(values)).any()
    return "An arrowhead marks an estimate or interval that runs off the scale." if runs_off else ""


def plot_bias(subject: Subject, sheet: Sheet, box: Box) -> Plotted | None:
    """Draws the deciding band across the range into `box`. None if there is no band."""
    analyte, band, points = subject.analyte, subject.analyte.band, subject.points
    if band is None or not len(finite(band.bias)) or np.ptp(band.level) == 0:
        return None
    x = Scale.of_results(points.x[~points.excluded], band.level[[0, -1]], if_near=subject.levels)
    limits = [limit for limit in analyte.limits if x.holds(limit.level)]
    in_percent = x.kind == "log"

    def shown(values: Sequence[float] | Floats, levels: Floats) -> Floats:
        return np.asarray(values) * (100 / levels if in_percent else 1)

    levels = np.array([limit.level for limit in limits], dtype=float)
    estimate, low, high = (
        shown([getattr(limit.bias, part) for limit in limits], levels) for part in ("estimate", "low", "high")
    )
    allowed = shown([limit.allowable or np.nan for limit in limits], levels)
    curves = [shown(values, band.level) for values in (band.bias, band.low, band.high)]
    stated = analyte.settings.allowable
    # An allowance given for each limit says nothing of the levels between them.
    rule = None if stated is None or isinstance(stated, tuple) else Allowance.parse(stated)
    grid = x.spread(120)
    zone = shown([rule.at(level) if rule else np.nan for level in grid], grid)
    # A constant bias or allowance grows without bound in percent, so there the low end may run off the scale.
    upper = band.level >= np.median(points.x[~points.excluded]) if in_percent else slice(None)
    core = finite(0, estimate, low, high, 1.1 * allowed, -1.1 * allowed, *(curve[upper] for curve in curves))
    y = Scale.linear(core, if_near=finite(*curves, *([] if in_percent else [zone, -zone])))

    keys = [BIAS] + [DECIDING_BAND] * (not np.isnan(band.low).all())
    keys += [ALLOWED] if rule else [Key("Allowable bias", CARET)] * bool(len(finite(allowed)))
    keys += [Key("At a decision limit", DECIDING.style)] * bool(limits)
    titles = titled(subject.comparative, analyte.unit), titled("Bias", "%" if in_percent else analyte.unit)
    panel = Panel.with_axes(sheet, x, y, titles, box)
    panel.horizontals(0, ZERO)
    panel.mark_limits(levels)
    if rule:
        panel.band(grid, -zone, zone, ZONE)
        panel.line(np.r_[grid, np.nan, grid], np.r_[zone, np.nan, -zone], EDGE)
    else:
        panel.line(np.r_[levels, levels], np.r_[allowed, -allowed], CARET)
    panel.band(band.level, curves[1], curves[2], DECIDING_BAND.style)
    panel.line(band.level, curves[0], FIT)
    panel.line(*strokes(levels, low, levels, high), {"color": BLUE, "linewidth": 1.4, "zorder": 5})
    panel.line(levels, estimate, DECIDING.style)
    notes = [
        "Short bars mark the allowable bias at each decision limit."
        if not rule and len(finite(allowed))
        else "",
        "Decision limits far outside the samples' range are not shown."
        if len(limits) < len(analyte.limits)
        else "",
        "The band runs off the scale in places." if (~y.holds(curves) & ~np.isnan(curves)).any() else "",
        x.note,
    ]
    ends = (with_unit(significant(band.bias[end], signed=True), analyte.unit) for end in (0, -1))
    return Plotted(
        keys, notes, "The bias runs from {} at the lowest level to {} at the highest.".format(*ends)
    )


def across_range(subject: Subject) -> Chart | None:
    """`plot_bias` as a figure of its own."""
    sheet = Sheet(190)
    if not (plotted := plot_bias(subject, sheet, Box.full_width(190))):
        return None
    sheet.add_key(plotted.keys, beneath=190)
    caption = sentences(
        "The deciding bias and its interval across the range of the samples, allowing for bends and steps.",
        "Where the band stays inside the shaded zone, the bias is within the allowance."
        if ALLOWED in plotted.keys
        else "",
        *plotted.notes,
    )
    return Chart(sheet, caption, plotted.alt)
