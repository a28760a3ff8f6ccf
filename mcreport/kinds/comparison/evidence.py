"""Everything about one analyte that the checks and the verdict rest on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcreport.display import as_given, listed, significant, with_unit
from mcreport.errors import NotApplicable
from mcreport.kinds.comparison.diagnosis import Diagnosis, diagnose, gross_errors
from mcreport.kinds.comparison.imprecision import Imprecision, imprecision_of
from mcreport.kinds.comparison.scatter import ALPHA, excess_scatter, with_remainder, without_overstated
from mcreport.stats.pairs import QUANTIFIED, Floats, Mask, Pairs
from mcreport.study.settings import Analyte

# As a share of the range, the widest stretch without samples that a limit may lie in. A judgement.
WIDEST_GAP = 1 / 3
# In SDs: how far a censored result must be from what the other method implies. A judgement.
CONTRADICTS_AT = 4
# A limit is deep in a gap beyond this share of the gap, or of its own size, from both ends. A judgement.
DEEP_IN_GAP = 0.2
# In SDs: how far off the line the two samples at one end must both be to count as a bend. A judgement.
BENDS_AT = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """One analyte's pairs, settings, imprecision and residuals.

    `pairs` are in canonical order. Where there is no `diagnosis`, `undiagnosed` says why.
    """

    pairs: Pairs
    samples: list[str]
    settings: Analyte
    imprecision: Imprecision
    time: Floats | None
    diagnosis: Diagnosis | None
    undiagnosed: str = ""

    @classmethod
    def gather(
        cls,
        pairs: Pairs,
        samples: list[str],
        settings: Analyte,
        imprecision: Imprecision,
        time: Floats | None,
    ) -> "Evidence":
        """Examines the residuals, and revises the imprecision where the scatter contradicts it."""
        try:
            found = diagnose(pairs, imprecision.options)
        except NotApplicable as refusal:
            suspects = [samples[position] for position in gross_errors(pairs, imprecision.options)]
            named = f" These stand out: {listed(suspects)}." if suspects else ""
            return cls(pairs, samples, settings, imprecision, time, None, f"{refusal.marked}{named}")
        if believable := without_overstated(pairs, settings, found, imprecision):
            return cls.gather(believable[0], samples, settings, believable[1], time)
        if completed := with_remainder(found, imprecision):
            return cls.gather(pairs, samples, settings, completed, time)
        excess = excess_scatter(pairs, found, imprecision)
        # Control materials lack the interferences of patients' samples, so any excess puts their ratio in
        # doubt.
        from_controls = imprecision.measured and imprecision.profiles
        if excess and (excess.fails or (from_controls and excess.p < ALPHA)):
            imprecision = imprecision.widened()
        return cls(pairs, samples, settings, imprecision, time, found)

    def without_stated_imprecision(self) -> "Evidence | None":
        """The evidence without any stated SD or CV or precision study; None if there was none."""
        assays = {"comparative": self.settings.comparative, "candidate": self.settings.candidate}
        if not (self.imprecision.studied or any(each.sd or each.cv_percent for each in assays.values())):
            return None
        blank = {
            key: assay.model_copy(update={"sd": None, "cv_percent": None}) for key, assay in assays.items()
        }
        settings = self.settings.model_copy(update=blank)
        return self.gather(
            self.pairs,
            self.samples,
            settings,
            imprecision_of(self.pairs, settings, self.imprecision.replicates),
            self.time,
        )

    @property
    def censored(self) -> bool:
        return not self.pairs.complete.all()

    @cached_property
    def flagged(self) -> Mask:
        return self.diagnosis.flagged if self.diagnosis else np.zeros(len(self.pairs), dtype=bool)

    @cached_property
    def quantified_x(self) -> Floats:
        return self.pairs.x[self.pairs.x_side == QUANTIFIED]

    @property
    def bends_at_an_end(self) -> bool:
        """Whether the two highest, or two lowest, samples lie off the line together, as at saturation."""
        if self.diagnosis is None:
            return False
        rows = np.flatnonzero(self.pairs.complete)
        ends = rows[[0, 1]], rows[[-1, -2]]
        z = self.diagnosis.residual
        return any(
            self.flagged[end].any() and (z[end].min() > BENDS_AT or z[end].max() < -BENDS_AT) for end in ends
        )

    def covers(self, level: float, *, with_flagged: bool = True) -> bool:
        """Whether the level is within the x values at which both methods gave a number."""
        x = self.pairs.x[self.pairs.complete & (with_flagged | ~self.flagged)]
        return bool(len(x) and x.min() <= level <= x.max())

    def gap_around(self, level: float) -> tuple[float, float] | None:
        """The ends of a wide gap in x that the level lies deep inside, if it is wide on a log scale too."""
        if not self.covers(level, with_flagged=False):
            return None
        x = self.pairs.x[self.pairs.complete & ~self.flagged]
        below, above = x[x <= level].max(), x[x >= level].min()
        share = (above - below) / (np.ptp(x) or 1)
        if x.min() > 0 and share:
            share = min(share, np.log(above / below) / np.log(x.max() / x.min()))
        deep = min(level - below, above - level) > DEEP_IN_GAP * min(abs(level) or np.inf, above - below)
        return (float(below), float(above)) if share > WIDEST_GAP and deep else None

    @cached_property
    def contradicting(self) -> Mask:
        """Censored results that are far from what the other method's number and the complete pairs imply."""
        pairs, found = self.pairs, self.diagnosis
        if found is None or not self.censored:
            return np.zeros(len(pairs), dtype=bool)
        rows = np.flatnonzero(~pairs.complete)
        pairs, far = pairs.take(rows), np.zeros(len(pairs), dtype=bool)
        levels, place = np.unique(pairs.x, return_inverse=True)
        departure, _, high = found.departure.band(levels)[:, place]
        bias = found.line.a + (found.line.b - 1) * pairs.x + departure
        margin = CONTRADICTS_AT * np.sqrt(found.spread.profile.variance(pairs.x)) + high - departure
        # +1 where y − x can only be larger than it reads, −1 where smaller, and 0 where it could be either.
        far[rows] = np.sign(pairs.y_side - pairs.x_side) * (pairs.y - pairs.x - bias) > margin
        return far

    @cached_property
    def x_error_share(self) -> float:
        """The error SD of x over the SD of the x values; NaN where either is unknown."""
        pairs = self.pairs.take((self.pairs.x_side == QUANTIFIED) & ~self.flagged)
        if len(x := pairs.x) < 2 or np.ptp(x) == 0:
            return np.nan
        if pairs.x_sd is not None:
            variance = pairs.x_sd**2
        elif self.imprecision.profiles:
            variance = self.imprecision.profiles[0].variance(x)
        elif found := self.diagnosis:
            k = self.imprecision.options.error_ratio
            variance = found.spread.profile.variance(x) * k / (1 + k * found.line.b**2)
        else:
            return np.nan
        return float(np.sqrt(variance.mean()) / x.std(ddof=1))

    def named(self, chosen: Mask) -> list[str]:
        """The sorted IDs of the chosen samples."""
        return sorted(self.samples[position] for position in np.flatnonzero(chosen))

    def with_unit(self, value: float) -> str:
        """A stated value, with the unit."""
        return with_unit(as_given(value), self.settings.unit)

    def amount(self, value: float) -> str:
        """A computed value, rounded, with the unit."""
        return with_unit(significant(value), self.settings.unit)
