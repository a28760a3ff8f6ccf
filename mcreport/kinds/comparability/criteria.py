"""The allowances, and the run-to-run error, at each sample's level."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from mcreport.display import as_given, hint, significant
from mcreport.kinds.comparability.statistics import Error
from mcreport.kinds.findings import Guard
from mcreport.kinds.section import Measured
from mcreport.kinds.thresholds import (
    NEGATIVE_FROM,
    WIDEST_ALLOWANCE,
)
from mcreport.stats.pairs import Floats
from mcreport.study.allowance import Allowance
from mcreport.study.settings import Analyte

# Five days, the usual least for a precision study.
_LEAST_RUN_DF = 4


@dataclass(frozen=True)
class Criteria:
    """The allowances that a comparability study is judged against.

    `bias` has one allowance, or one for each limit. The total error stands in where none is stated.
    """

    settings: Analyte
    bias: tuple[Allowance, ...]
    total: Allowance | None

    @classmethod
    def of(cls, settings: Analyte) -> Self:
        stated, spec = settings.total_allowable_error, settings.allowable
        total = None if stated is None else Allowance.parse(stated)
        specs = spec if isinstance(spec, tuple) else () if spec is None else (spec,)
        return cls(settings, tuple(map(Allowance.parse, specs)) or ((total,) if total else ()), total)

    def nearest(self, level: float) -> Allowance:
        if len(self.bias) == 1:
            return self.bias[0]
        return self.bias[int(np.argmin(np.abs(np.array(self.settings.limits) - level)))]

    def at(self, levels: Floats) -> Floats:
        """NaN where there is no allowance."""
        if not self.bias:
            return np.full(len(levels), np.nan)
        return np.array([self.nearest(level).at(level) for level in levels.tolist()])

    def describe(self, unit: str) -> str:
        if len(self.bias) == 1:
            return self.bias[0].describe(unit)
        at_limits = zip(self.bias, self.settings.limits, strict=False)
        return ", ".join(f"{each.describe(unit)} near {as_given(limit)}" for each, limit in at_limits)

    def source(self) -> str:
        reason = self.settings.allowance_reason
        said = [f"The laboratory's reason for this allowance: {reason.rstrip('.')}."] if reason else []
        return " ".join([*dict.fromkeys(each.source for each in self.bias if each.source), *said])

    def too_wide(self, levels: Floats) -> Guard | None:
        """Judged at the middle sample, and at each decision limit."""
        if self.settings.allowance_reason or levels.min() < -NEGATIVE_FROM * levels.max():
            return None
        middle = float(np.sort(levels)[(len(levels) - 1) // 2])
        for level in (middle, *(limit for limit in self.settings.limits if limit > 0)):
            allowance = self.nearest(level)
            if allowance.at(level) > WIDEST_ALLOWANCE * level * (1 + 1e-12):
                fix = f'If you meant a percentage, write "{as_given(allowance.absolute)}%". '
                fix = "" if allowance.percent else fix
                return Guard(
                    "wide-allowance",
                    f"the allowance is over half the level of {significant(level)}",
                    (
                        f"{fix}If the allowance is meant as it stands, record why"
                        + hint(" as allowance_reason in the study file")
                        + "."
                    ),
                )
        return None


def run_error(measured: Mapping[str, Measured], levels: Floats, scale: Floats, peers: int) -> Error:
    """The run-to-run error of a mean difference, in units of `scale`, with one run on each side.

    All samples share it.

    The less precise of the measured methods stands for every instrument.
    """
    errors = [Error()]
    for each in measured.values():
        whole = each.within_lab.variance(levels)
        between = np.maximum(whole - each.repeatability.variance(levels), 0)
        if between.sum() > 0:
            df = max(each.df * (between.sum() / whole.sum()) ** 2, min(_LEAST_RUN_DF, each.df))
            size = np.mean(np.sqrt(between) / scale) * np.sqrt(1 + 1 / min(peers, 2))
            errors.append(Error(float(size), df if df >= 1 else 1.0))
    return max(errors, key=lambda error: error.size)
