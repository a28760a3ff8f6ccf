"""From a bias interval and an allowance to the outcomes A to E, and from those to a verdict."""

import math
from dataclasses import dataclass

from mcreport.errors import InputError
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import BiasAtLimit, Outcome
from mcreport.kinds.comparison.rule import inside, outside
from mcreport.kinds.verdicts import Verdict
from mcreport.stats.fits import Estimate


def outcome_of(bias: Estimate, allowable: float) -> Outcome:
    """The outcome for a bias and its interval.

    A and B are inside the allowance, with and without zero in the interval. C and D cross it, with the
    estimate inside and outside. E is wholly outside.
    """
    if outside(bias.low, bias.high, allowable):
        return "E"
    if inside(bias.low, bias.high, allowable):
        return "A" if bias.low <= 1e-12 * allowable and bias.high >= -1e-12 * allowable else "B"
    return "C" if inside(bias.estimate, bias.estimate, allowable) else "D"


@dataclass(frozen=True)
class AllowanceAtLimit:
    """What the bias at one decision limit must meet."""

    level: float
    allowable: float | None
    rule: str | None
    covered: bool
    accept_c: bool
    source: str | None = None

    def read(self, bias: Estimate) -> BiasAtLimit:
        """The bias with its outcome, which is None without an allowance, an interval or data at the limit."""
        if self.allowable is None or not self.covered or math.isnan(bias.low) or math.isnan(bias.high):
            return BiasAtLimit(self.level, bias, None)
        return BiasAtLimit(self.level, bias, outcome_of(bias, self.allowable))

    def verdict(self, at_limit: BiasAtLimit) -> Verdict:
        if self.allowable is None:
            return "not-assessed"
        if at_limit.outcome in ("A", "B") or (at_limit.outcome == "C" and self.accept_c):
            return "accepted"
        return "not-accepted" if at_limit.outcome == "E" else "inconclusive"


def criteria_for(evidence: Evidence, accept_c: bool) -> list[AllowanceAtLimit]:
    """The criterion at each decision limit. Raises an InputError if one allows no bias at all."""
    settings = evidence.settings
    if any(
        rule and not rule.at(level)
        for level, rule in zip(settings.limits, settings.allowances(), strict=True)
    ):
        raise InputError(
            "A percentage of the limit 0 allows no bias at all. Add an amount, as in '10% or 0.5'."
        )
    return [
        AllowanceAtLimit(
            level,
            allowance.at(level) if allowance else None,
            allowance.describe(settings.unit) if allowance else None,
            evidence.covers(level),
            accept_c,
            allowance.source if allowance else None,
        )
        for level, allowance in zip(settings.limits, settings.allowances(), strict=True)
    ]
