"""The order of a panel: worst first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mcreport.analysis.results import AnalyteResult, LimitResult

WORST_FIRST = ("not-accepted", "inconclusive", "unusable", "not-assessed", "accepted")


@dataclass(frozen=True, eq=False)
class Chapter:
    """`position` is the analyte's index in the results."""

    analyte: AnalyteResult
    position: int

    @property
    def anchor(self) -> str:
        return f"analyte-{self.position + 1}"

    @property
    def standing(self) -> str:
        """One of `WORST_FIRST`."""
        return "unusable" if self.analyte.unusable else self.analyte.verdict

    @property
    def worst_limit(self) -> LimitResult | None:
        return min(
            self.analyte.limits,
            key=lambda limit: (WORST_FIRST.index(limit.verdict), -reach(limit)),
            default=None,
        )


def reach(limit: LimitResult) -> float:
    """The far end of the interval, in multiples of the allowance. Without one it could be anywhere."""
    if not limit.allowable:
        return 0.0
    if math.isnan(limit.bias.low) or math.isnan(limit.bias.high):
        return math.inf
    return max(abs(limit.bias.low), abs(limit.bias.high)) / limit.allowable


def worst_first(analytes: Sequence[AnalyteResult]) -> list[Chapter]:
    """By verdict, then by the reach of the worst limit, then in the order of the data."""

    def rank(chapter: Chapter) -> tuple[int, float]:
        limit = chapter.worst_limit
        return WORST_FIRST.index(chapter.standing), -reach(limit) if limit else 0.0

    return sorted((Chapter(analyte, position) for position, analyte in enumerate(analytes)), key=rank)
