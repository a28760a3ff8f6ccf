"""Judges one material against its claims, its allowable imprecision and its target."""

import math
from dataclasses import dataclass, replace

from mcreport.display import hint
from mcreport.kinds.precision.components import Design, combined_error, half_width, verification_factor
from mcreport.kinds.precision.goals import Goals
from mcreport.kinds.precision.materials import Fitted, Material
from mcreport.kinds.precision.results import Claim, Summary, Trueness
from mcreport.kinds.precision.settings import COMPONENTS, Target
from mcreport.kinds.section import Requirement
from mcreport.kinds.thresholds import (
    WIDEST_ALLOWANCE,
)
from mcreport.kinds.verdicts import Verdict
from mcreport.stats.fits import Estimate

# A verification limit widens as a study shrinks, so a small study would pass anything.
FEWEST_DAYS = 5
FEWEST_DF = 10
# As good as no repeatability beside the days' variation.
_ENDLESS_RATIO = 1e3


@dataclass(frozen=True)
class Judged:
    """A requirement with its verdict.

    `remedy` says what would settle an inconclusive requirement.
    """

    requirement: Requirement
    remedy: str = ""

    @property
    def verdict(self) -> Verdict:
        return self.requirement.verdict

    def undecided(self, remedy: str) -> "Judged":
        return Judged(replace(self.requirement, verdict="inconclusive"), remedy)

    def held_back(self, condition: bool, remedy: str) -> "Judged":
        return self.undecided(remedy) if condition and self.verdict == "accepted" else self


@dataclass(frozen=True)
class Judge:
    """Judges one material against its goals.

    `claimed` and `targeted` count the materials that share the 5% risk of a false rejection.
    """

    material: Material
    goals: Goals
    claimed: int
    targeted: int
    unit: str
    wide_is_meant: bool

    def _df(self, component: str, design: Design, fitted: Fitted, unclaimed_ratio: float = 1.0) -> float:
        if component == "repeatability":
            return float(design.df[2])
        claims, mean = self.goals.claims, fitted.summary.mean
        ratio = math.nan
        if "repeatability" in claims:
            ratio = claims["within_lab"].sd(mean) / claims["repeatability"].sd(mean)
        return design.claimed_df(max(ratio, 1) if ratio > 0 else unclaimed_ratio, fitted.day_share)

    def claim(self, component: str, fitted: Fitted) -> Claim:
        claimed, design, df, limit = self.goals.claims[component], fitted.design, math.nan, math.nan
        if design and design.df[2 if component == "repeatability" else 0]:
            df = self._df(component, design, fitted)
            limit = claimed.size * verification_factor(df, self.claimed)
        return Claim(component, claimed.is_cv, claimed.size, df, limit)

    def _unjudgeable(self, summary: Summary, component: str, is_cv: bool) -> str:
        label, sd = self.material.label, getattr(summary, f"{component}_sd").estimate
        if math.isnan(sd):
            return f"Measure {label} five times on each of five days, and give each result's day."
        if sd == 0:
            return (
                f"The imprecision of {label} is below the reporting resolution. Check that its results are "
                "separate measurements, and export them with more digits."
            )
        if is_cv and math.isnan(getattr(summary, f"{component}_cv").estimate):
            return f"The mean of {label} is too near zero, or below it, for a CV. State an SD for it."
        return ""

    def _enough_days(self, judged: Judged, summary: Summary) -> Judged:
        remedy = f"Measure {self.material.label} on at least {FEWEST_DAYS} days: it has {summary.days}."
        return judged.held_back(summary.days < FEWEST_DAYS, remedy)

    def _credible(self, judged: Judged, amount: float, level: float, key: str) -> Judged:
        return judged.held_back(
            0 < WIDEST_ALLOWANCE * level < amount and not self.wide_is_meant,
            (
                f"For {self.material.label}, the figure required"
                + hint(f" ({key})")
                + " is over half the level. If a percentage was meant, state it as one. If it is meant "
                "as it stands, record why" + hint(" as allowance_reason") + "."
            ),
        )

    def _against_claim(self, component: str, fitted: Fitted) -> Judged:
        claim, summary, label = self.claim(component, fitted), fitted.summary, self.material.label
        measure = "cv" if claim.is_cv else "sd"
        found: Estimate = getattr(summary, f"{component}_{measure}")
        judged = Judged(
            Requirement(
                f"{label}: {COMPONENTS[component]} {measure.upper()}, to verify the claim",
                Estimate(found.estimate),
                None,
                None if math.isnan(claim.limit) else claim.limit,
                "accepted" if found.estimate <= claim.limit else "not-accepted",
                "%" if claim.is_cv else self.unit,
                claimed=claim.claimed,
            )
        )
        if (remedy := self._unjudgeable(summary, component, claim.is_cv)) or fitted.design is None:
            return judged.undecided(remedy)
        loosest, planned = (
            claim.claimed * verification_factor(df, self.claimed)
            for df in (
                self._df(component, fitted.design, fitted, _ENDLESS_RATIO),
                self._df(component, self.material.planned, fitted),
            )
        )
        if claim.limit < found.estimate <= loosest:
            return judged.undecided(
                f"State the claimed repeatability of {label} too: the verification limit depends on it."
            )
        if component == "within_lab":
            judged = self._enough_days(judged, summary)
        elif claim.df < FEWEST_DF:
            judged = judged.held_back(True, f"Measure more replicates of {label}, such as five on five days.")
        judged = judged.held_back(
            found.estimate > planned,
            f"Replace the results that {label} lacks: it passes only because fewer results widen the limit.",
        )
        amount = self.goals.claims[component].sd(summary.mean)
        return self._credible(judged, amount, summary.mean, f"claimed_{component}_{measure}")

    def _against_allowance(self, summary: Summary) -> list[Judged]:
        if (allowance := self.goals.imprecision) is None:
            return []
        label, amount = self.material.label, allowance.at(summary.mean)
        is_cv = not allowance.absolute or amount > allowance.absolute
        found = (
            replace(summary.within_lab_cv, high=summary.largest_cv)
            if is_cv
            else replace(summary.within_lab_sd, high=summary.largest_sd)
        )
        requirement = Requirement.by_interval(
            f"{label}: within-laboratory {'CV' if is_cv else 'SD'}, against the allowable",
            found,
            None,
            allowance.percent if is_cv else amount,
            "%" if is_cv else self.unit,
        )
        judged = Judged(
            requirement, f"Measure {label} on more days, to narrow the interval of its imprecision."
        )
        if remedy := self._unjudgeable(summary, "within_lab", is_cv):
            return [judged.undecided(remedy)]
        return [
            self._credible(self._enough_days(judged, summary), amount, summary.mean, "allowable_imprecision")
        ]

    def trueness(self, summary: Summary) -> Trueness | None:
        return trueness(summary, self.goals.target, self.targeted) if self.goals.target else None

    def _against_target(self, summary: Summary) -> list[Judged]:
        found, label = self.trueness(summary), self.material.label
        if found is None or not (self.goals.bias or self.goals.target_stated):
            return []
        if self.goals.bias:
            amount = self.goals.bias.at(found.target)
            requirement = Requirement.by_interval(
                f"{label}: bias, against the allowable", found.bias, -amount, amount, self.unit
            )
            remedy = (
                f"Measure {label} on more days, or use a surer target, to narrow the interval of its bias."
            )
            judged = self._credible(Judged(requirement, remedy), amount, found.target, "allowable")
            if not amount:
                return [judged.undecided(f'The target of {label} is 0. Allow an amount, as in "5% or 0.2".')]
        else:
            reach, bias = found.verification_high - found.target, found.bias.estimate
            low, high = (-reach, reach) if reach > 0 else (None, None)
            verdict: Verdict = "accepted" if abs(bias) <= reach else "not-accepted"
            judged = Judged(
                Requirement(
                    f"{label}: bias, to verify the target", Estimate(bias), low, high, verdict, self.unit
                )
            ).held_back(
                abs(bias) > reach * math.sqrt(self.material.whole.summary.n / len(self.material.results)),
                f"Replace the results that {label} lacks: fewer results widen the verification interval.",
            )
        if remedy := self._unjudgeable(summary, "within_lab", False):
            return [judged.undecided(remedy)]
        if self.material.with_status("censored"):
            return [judged.undecided(self._incomplete)]
        return [self._enough_days(judged, summary)]

    @property
    def _incomplete(self) -> str:
        if self.material.with_status("censored"):
            return f"Replace the < or > results of {self.material.label} by numbers, or use another material."
        return f"Give the day of every result of {self.material.label}." * bool(
            self.material.with_status("no-day")
        )

    def requirements(self, fitted: Fitted) -> list[Judged]:
        judged = [
            *(self._against_claim(component, fitted) for component in self.goals.claims),
            *self._against_allowance(fitted.summary),
            *self._against_target(fitted.summary),
        ]
        return [each.held_back(bool(self._incomplete), self._incomplete) for each in judged]


def trueness(summary: Summary, target: Target, materials: int) -> Trueness:
    """The bias from the target, and the verification interval. `materials` share its 5% risk."""
    target_se, target_df = (target.uncertainty or 0) / target.coverage_factor, math.inf
    if target.sd and target.laboratories:
        target_se, target_df = target.sd / math.sqrt(target.laboratories), target.laboratories - 1
    se, df = combined_error(summary.mean_se, summary.days, target_se, target_df)
    bias, arm, reach = summary.mean - target.value, half_width(se, df), half_width(se, df, materials)
    return Trueness(
        target.value, Estimate(bias, bias - arm, bias + arm), df, target.value - reach, target.value + reach
    )
