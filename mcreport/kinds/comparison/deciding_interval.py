"""The deciding interval for the bias, and the intervals that it spans."""

from dataclasses import dataclass

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.kinds.comparison.diagnosis import Diagnosis
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.primary import Choice
from mcreport.kinds.comparison.rule import spanning, yielding
from mcreport.stats.deming import deming_line
from mcreport.stats.departure import Departure, Sums
from mcreport.stats.fits import Fit
from mcreport.stats.methods import fit_pairs, valid_interval
from mcreport.stats.pairs import Floats

RATIO_KEYS = ("low_ratio", "high_ratio")
# In SDs from the curve: the most that an isolated outlier counts for.
FARTHEST = 2.5


@dataclass(frozen=True, eq=False)
class Estimates:
    """The primary regression and the curves from which the deciding interval is built.

    Where the primary model has no `fit`, `refusal` says why.

    `curve` and `typical` are departures from the `start` line, with and without the flagged samples. `tilts`
    hold what each end of the error ratio's range adds to the intercept and the slope.
    """

    fit: Fit | None
    refusal: str = ""
    start: tuple[float, float] = (0.0, 1.0)
    curve: Departure | None = None
    typical: Departure | None = None
    tilts: tuple[Floats, ...] = ()

    def straight(self, levels: Floats) -> Floats:
        return self.start[0] + (self.start[1] - 1) * levels

    def tilted(self, band: Floats, levels: Floats) -> dict[str, Floats]:
        return {key: band + a + b * levels for key, (a, b) in zip(RATIO_KEYS, self.tilts, strict=False)}

    def bands(self, levels: Floats) -> tuple[Floats, dict[str, Floats]]:
        """The deciding band, and its parts by their keys in `CROSS_CHECKS`."""
        if self.fit is None:
            return np.full((3, len(levels)), np.nan), {}
        line = np.array(self.fit.bias_band(levels))
        if self.curve is None:
            return line, {}
        curve = self.straight(levels) + self.curve.band(levels)
        parts = {"line": line, "curve": curve}
        if self.typical:
            parts["without_outliers"] = self.straight(levels) + self.typical.band(levels)
        nominal = spanning(
            curve[0], (parts | {"line": yielding(line, curve, self.curve.straightness)}).values()
        )
        ratios = self.tilted(nominal, levels)
        return spanning(curve[0], [nominal, *ratios.values()]), parts | ratios


def _fit_primary(evidence: Evidence, choice: Choice) -> Fit:
    interval, found = valid_interval(choice.method, choice.interval), evidence.diagnosis
    if found and (choice.method, interval) == (found.method, "analytical"):
        return Fit(choice.method, interval, len(evidence.pairs), found.line)
    return fit_pairs(evidence.pairs, choice.method, interval, evidence.imprecision.options)


def _tilts(evidence: Evidence, found: Diagnosis) -> tuple[Floats, ...]:
    if not (plausible := evidence.imprecision.plausible):
        return ()
    pairs, weights = evidence.pairs.take(found.typical), found.sd[found.typical] ** -2.0
    nominal = deming_line(pairs, weights, evidence.imprecision.options.error_ratio)
    return tuple(deming_line(pairs, weights, ratio) - nominal for ratio in plausible)


def _with_flagged(evidence: Evidence, found: Diagnosis, typical: Departure) -> Departure:
    """A flagged sample counts in full where its neighbour lies off the line too, as at a bend or a step."""
    rows = np.flatnonzero(found.typical | found.flagged)
    z, at = found.residual[rows], np.flatnonzero(found.flagged[rows])
    padded = np.r_[0, z, 0]
    backed = np.maximum(np.sign(z[at]) * padded[at], np.sign(z[at]) * padded[at + 2]) > np.abs(z[at]) / 2
    # An outlier's own result would misplace it, so it stands at its x. A censored result stands at its limit.
    level = evidence.pairs.x[rows[at]]
    residual = evidence.pairs.y[rows[at]] - found.line.a - found.line.b * level
    sd, (mean, se) = typical.axis.sd(level), typical.moments(level)
    reach = np.where(backed, np.inf, FARTHEST * np.hypot(sd, se))
    flagged = Sums.of(typical.axis.terms(level), np.clip(residual, mean - reach, mean + reach) / sd)
    return Departure(typical.axis, typical.sums.plus(flagged))


def estimate_bias(evidence: Evidence, choice: Choice) -> Estimates:
    """Fits the chosen regression, the curve about it, and the effect of an uncertain error ratio."""
    try:
        fit = _fit_primary(evidence, choice)
    except NotApplicable as refusal:
        return Estimates(None, refusal.marked)
    if (found := evidence.diagnosis) is None:
        return Estimates(fit)
    start, tilts = (found.line.a, found.line.b), _tilts(evidence, found)
    if not found.flagged.any():
        return Estimates(fit, "", start, found.departure, None, tilts)
    return Estimates(fit, "", start, _with_flagged(evidence, found, found.departure), found.departure, tilts)
