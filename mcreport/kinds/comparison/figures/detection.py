"""A qualitative test against levels: the curve with its hit rates and claims, and the quantile residuals."""

from dataclasses import astuple

import numpy as np

from mcreport.display import with_unit
from mcreport.figures.panel import Box, Panel, strokes, titled
from mcreport.figures.scales import Scale, finite
from mcreport.figures.sheet import GREY, INK, Chart, Key, Sheet, sentences
from mcreport.kinds.comparison.figures.biases import ALLOWED, DECIDING, DOT, draw_intervals, off_scale_note
from mcreport.kinds.comparison.figures.marks import MOST_DOTS
from mcreport.kinds.comparison.figures.regression import BAND, FIT, IDENTITY
from mcreport.kinds.comparison.figures.subject import Subject
from mcreport.kinds.comparison.qualitative.tables import deciding_levels, shown_figure

_CURVE = Key("Fitted curve", FIT)
_HIT_RATE = Key("Hit rate, with 95% CI", {**DOT, "color": INK, "markerfacecolor": "white"})
_LEVEL = {**DECIDING.style, "markersize": 4}
_CLAIM = Key("Claim", {**ALLOWED.style, "facecolor": "#fbe9d6", "zorder": 0.9})
_ENVELOPE = Key("95% envelope", BAND.style)
_RESIDUAL = Key("Residual", {**DOT, "markersize": 3, "color": INK})
_WHISKER = {"color": GREY, "linewidth": 0.7, "zorder": 4}
_PERCENT = {"c50": 50, "c95": 95}
_CLAIM_HALF_HEIGHT = 4
_BESIDE = 345


def curve(subject: Subject) -> Chart | None:
    """The plot of hit rates against level, with the deciding curve and the claims."""
    analyte, found = subject.analyte, subject.analyte.qualitative
    detection = found.detection if found else None
    rates = [r for r in detection.hit_rates if r.modelled and r.positives.total] if detection else []
    if not (found and detection and rates):
        return None
    model, band = detection.models.get(analyte.primary or ""), detection.band
    every = deciding_levels(analyte, model) if model else {}
    levels = {key: level for key, level in every.items() if key in _PERCENT and np.isfinite(level.estimate)}
    claims = [claim for claim in found.claims if claim.highest is not None]
    tested = [rate.level for rate in rates]
    bounds = [bound for claim in claims for bound in (claim.lowest, claim.highest) if bound is not None]
    ends = finite(bounds, [astuple(level) for level in levels.values()])
    x = (
        Scale.logarithmic(tested, if_near=ends[ends > 0])
        if detection.log_scale
        else Scale.linear(tested, if_near=ends)
    )

    sheet, titles = Sheet(180), (titled(subject.comparative, analyte.unit), "Results positive (%)")
    panel = Panel.with_axes(sheet, x, Scale(-4, 104), titles, Box(0, 4, _BESIDE - 12, 180))
    for claim in claims:
        reach, height = (
            [-np.inf if claim.lowest is None else claim.lowest, claim.highest],
            _PERCENT[claim.key],
        )
        panel.band(np.array(reach), height - _CLAIM_HALF_HEIGHT, height + _CLAIM_HALF_HEIGHT, _CLAIM.style)
    if band:
        panel.band(band.level, 100 * band.low, 100 * band.high, {**BAND.style, "zorder": 0.8})
        panel.line(band.level, 100 * band.probability, FIT)
    share, low, high = np.array([astuple(rate.positives.percent) for rate in rates]).T
    panel.line(*strokes(tested, low, tested, high), _WHISKER)
    panel.line(tested, share, _HIT_RATE.style)
    if levels:
        draw_intervals(panel, [_PERCENT[key] for key in levels], list(levels.values()), _LEVEL, weight=1.4)
    level_key = Key(" and ".join(map(str.upper, levels)) + ", with 95% CI", _LEVEL)
    keys = [(_HIT_RATE, True), (_CURVE, band), (BAND, band), (level_key, levels), (_CLAIM, claims)]
    sheet.add_key([key for key, drawn in keys if drawn], beneath=180, beside=_BESIDE)

    caption = sentences(
        "The share of positive results at each level"
        + (
            f", with the curve that decides ({model.label})."
            if model and band
            else ". There is no curve to draw."
        ),
        "A claim can be met only where the bar of its interval lies wholly inside the orange box."
        if claims and levels
        else "",
        "Neighbouring levels are pooled for the hit rates." if any(r.low < r.high for r in rates) else "",
        "Blanks and censored levels are not shown."
        if any(not r.modelled for r in detection.hit_rates)
        else "",
        x.note,
        off_scale_note(x, list(levels.values())) if levels else "",
    )
    said = (
        f"{key.upper()} is {with_unit(shown_figure(analyte, key, level).estimate, analyte.unit)}."
        for key, level in levels.items()
    )
    return Chart(sheet, caption, sentences("Plot of the share of positive results against the level.", *said))


def residuals(subject: Subject) -> Chart | None:
    """The normal plot of the curve's quantile residuals, with their envelope."""
    found = subject.analyte.qualitative
    drawn = found.detection.residuals if found and found.detection else None
    if drawn is None or not len(drawn.observed):
        return None
    sheet, titles = Sheet(160), ("Normal quantile", "Quantile residual")
    x, y = Scale.linear(drawn.expected), Scale.linear(drawn.observed, drawn.low, drawn.high)
    panel = Panel.with_axes(sheet, x, y, titles, Box(0, 4, _BESIDE - 12, 160))
    # One point to each step of the axis, which thins a crowded middle and keeps the tails.
    _, kept = np.unique(np.round(MOST_DOTS * x.share(drawn.expected)), return_index=True)
    panel.band(drawn.expected[kept], drawn.low[kept], drawn.high[kept], _ENVELOPE.style)
    panel.line(x.spread(2), x.spread(2), IDENTITY.style)
    panel.line(drawn.expected[kept], drawn.observed[kept], _RESIDUAL.style)
    sheet.add_key([_RESIDUAL, _ENVELOPE, Key("Expected", IDENTITY.style)], beneath=160, beside=_BESIDE)
    outside = int(((drawn.observed < drawn.low) | (drawn.observed > drawn.high)).sum())
    count = f"Outside the envelope: {outside:,} of {len(drawn.observed):,}."
    caption = sentences(
        "Randomised quantile residuals of the curve that decides, in order, with the envelope from data",
        "simulated from that curve.",
        count,
        "The envelope holds point by point, so a good curve may leave it somewhere; the table of checks",
        "has the test of the whole.",
    )
    return Chart(sheet, caption, sentences("Plot of the residuals against normal quantiles.", count))
