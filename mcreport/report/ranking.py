"""The order of a panel: worst first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mcreport.kinds.comparison.qualitative.results import ClaimResult
from mcreport.kinds.comparison.results import AnalyteResult, LimitResult
from mcreport.kinds.verdicts import verdict_rank


@dataclass(frozen=True, eq=False)
class Chapter:
    """One analyte's comparison in the report. `position` is its index in the results."""

    analyte: AnalyteResult
    position: int

    @property
    def anchor(self) -> str:
        return f"analyte-{self.position + 1}"

    @property
    def standing(self) -> str:
        """Its verdict, or "unusable"."""
        return "unusable" if self.analyte.unusable else self.analyte.verdict

    @property
    def claims(self) -> tuple[ClaimResult, ...]:
        found = self.analyte.qualitative
        return found.claims if found and not self.analyte.unusable else ()

    @property
    def worst_limit(self) -> LimitResult | None:
        """The decision limit with the worst verdict and, among those, the furthest reach."""
        return min(
            self.analyte.limits,
            key=lambda limit: (verdict_rank(limit.verdict), -reach(limit)),
            default=None,
        )


def reach(limit: LimitResult) -> float:
    """The far end of the bias's interval, in multiples of the allowance. Infinite if there is no interval."""
    if not limit.allowable:
        return 0.0
    if math.isnan(limit.bias.low) or math.isnan(limit.bias.high):
        return math.inf
    return max(abs(limit.bias.low), abs(limit.bias.high)) / limit.allowable


def claim_reach(claim: ClaimResult) -> float:
    """As `reach`, for a claim: 1 where the interval just touches the requirement, and more beyond it."""
    low, high, lowest, highest = claim.found.low, claim.found.high, claim.lowest, claim.highest
    if lowest is not None and highest is not None:
        beyond = max(lowest - low, high - highest) / ((highest - lowest) / 2)
    elif lowest is not None:
        beyond = (lowest - low) / (100 - lowest)
    elif highest is not None:
        beyond = (high - highest) / (abs(highest) or 1)
    else:
        return 0.0
    return math.inf if math.isnan(beyond) else 1 + beyond


def worst_first(analytes: Sequence[AnalyteResult]) -> list[Chapter]:
    """The chapters by verdict, then by the reach of the worst limit or claim, then in the data's order."""

    def rank(chapter: Chapter) -> tuple[int, float]:
        limit = chapter.worst_limit
        furthest = reach(limit) if limit else max(map(claim_reach, chapter.claims), default=0.0)
        return verdict_rank(chapter.standing), -furthest

    return sorted((Chapter(analyte, position) for position, analyte in enumerate(analytes)), key=rank)
