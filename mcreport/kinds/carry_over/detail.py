"""What a carry-over study adds to `results.json`."""

import math
from dataclasses import dataclass
from typing import Literal

from mcreport.display import decimals_for
from mcreport.kinds.carry_over.sequence import Result
from mcreport.stats.fits import Estimate


@dataclass(frozen=True)
class Group:
    """The count, mean and SD of one group of results."""

    n: int
    mean: float
    sd: float


@dataclass(frozen=True)
class Detail:
    """The estimates of a carry-over study.

    Percentages are of the high sample's excess over the low one.

    `haematology_percent` is the mean of 100 (L1 − L3)/(H3 − L3) wherever three lows follow three highs.
    """

    rule: Literal["allowance", "three-sd"]
    limit: float
    carry_over: Estimate
    carry_over_percent: Estimate
    haematology_percent: float
    high: Group
    low_after_high: Group
    low_after_low: Group
    reporting_step: float
    levels_from: Literal["labels", "results"]
    results: tuple[Result, ...]

    @property
    def decimals(self) -> int:
        """For means and SDs: one more than the results have."""
        return min(decimals_for(self.reporting_step, 2), decimals_for(self.low_after_low.sd or 1e-6, 3))

    @property
    def has_haematology_percent(self) -> bool:
        return math.isfinite(self.haematology_percent)
