"""The results of one analyte's method comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison.qualitative.results import Qualitative
from mcreport.kinds.findings import Finding
from mcreport.kinds.verdicts import NOT_IN_JSON, Status, Verdict
from mcreport.stats.concordance import SideChanges
from mcreport.stats.differences import Agreement
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats, Mask
from mcreport.stats.proportions import Proportion
from mcreport.study.settings import Analyte

Basis = Literal["line", "local"]
Outcome = Literal["A", "B", "C", "D", "E"]
SampleStatus = Literal["analysed", "censored", "outlier", "excluded", "no-result", "unmatched", "control"]


@dataclass(frozen=True)
class Check:
    """The result of one check.

    `figure` is what was measured and `advice` what to do; `values` has the numbers unrounded.
    """

    title: str
    status: Status
    figure: str
    threshold: str
    source: str
    advice: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class BiasAtLimit:
    """The bias at one level under one model. The outcome is None where it cannot be judged."""

    level: float
    bias: Estimate
    outcome: Outcome | None


@dataclass(frozen=True)
class FitResult:
    """One regression. `limits` follow the analyte's, and `verdict` is what they alone would give."""

    label: str
    interval: str
    interval_label: str
    n: int
    slope: Estimate
    intercept: Estimate
    limits: tuple[BiasAtLimit, ...]
    verdict: Verdict
    complete_pairs_only: bool
    notes: tuple[str, ...]
    details: Mapping[str, float]


@dataclass(frozen=True)
class LimitResult:
    """The judgement at one decision limit.

    `allowable` is the half-width of the allowance there, and `allowable_rule` how it was stated.
    `bias` has the deciding interval, which is built from the `cross_checks`: the same bias found in several
    ways, by a key of `CROSS_CHECKS`. The primary regression's own bias is in the analyte's `fits`.
    `basis` is `local` where the linearity check fails, so that no line describes the bias.
    `verdict` follows the `outcome`. If it is inconclusive, `reasons` say why, with their codes in `guards`,
    and a limit that is held back for more than the width of its interval has no outcome.
    `cross_check_verdicts` are what each cross-check alone would give. `equivalent_limit` is the level plus
    the bias: the limit on the candidate's scale, NaN outside the range of the data.
    """

    level: float
    allowable: float | None
    allowable_rule: str | None
    basis: Basis
    bias: Estimate
    bias_percent: Estimate
    outcome: Outcome | None
    verdict: Verdict
    reasons: tuple[str, ...]
    cross_checks: Mapping[str, BiasAtLimit]
    allowable_source: str | None = None
    cross_check_verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    equivalent_limit: Estimate = field(default_factory=lambda: Estimate(math.nan))
    side_changes: SideChanges | None = None
    guards: tuple[str, ...] = ()


@dataclass(frozen=True)
class TotalError:
    """The samples within the total allowable error `rule`, of those not left `undetermined` by censoring."""

    rule: str
    source: str | None
    within: Proportion
    outside: tuple[str, ...]
    undetermined: int


CROSS_CHECKS = {
    "line": "On the primary line",
    "curve": "Allowing for bends and steps",
    "low_ratio": "At the lowest plausible error ratio",
    "high_ratio": "At the highest plausible error ratio",
    "without_outliers": "Without the flagged outliers",
    "with_excluded": "With the excluded samples",
}


@dataclass(frozen=True, eq=False)
class Samples:
    """One entry for each sample in `data`. `analysed` marks the `n` pairs that the fits used.

    `residual` is the standardised residual at the estimated true value `level`: NaN where the
    sample was not analysed, and only a bound where it is censored. `remark` has the reason for
    an exclusion or a missing result. A flagged outlier has that status even if it is censored.
    """

    data: AnalyteData
    status: list[SampleStatus]
    remark: list[str]
    analysed: Mask
    level: Floats
    residual: Floats


@dataclass(frozen=True, eq=False)
class Band:
    """The bias that decides, and its interval, over the range of the data."""

    level: Floats
    bias: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Subgroup:
    """The samples of one site, lot or matrix, judged on their own as the whole analyte is.

    `low` and `high` are the range of the comparative results, and `r` is of the pairs with two numbers.
    `slope` and `intercept` are those of the subgroup's own `primary` regression.
    """

    factor: str
    name: str
    n: int
    primary: str
    verdict: Verdict
    limits: tuple[LimitResult, ...]
    low: float = math.nan
    high: float = math.nan
    slope: Estimate = field(default_factory=lambda: Estimate(math.nan))
    intercept: Estimate = field(default_factory=lambda: Estimate(math.nan))
    r: float = math.nan


@dataclass(frozen=True)
class Pooling:
    """The test of whether one factor's subgroups share a bias. They differ where `p` is below `alpha`.

    `p` allows for the number of comparisons, and is NaN where none could be made.
    `compared` names the subgroups that were large enough to take part.
    """

    factor: str
    p: float
    alpha: float
    compared: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class AnalyteResult:
    """One analyte. Where `primary` is None or not in `fits`, no line could be fitted.

    `statement` is the verdict in words, `to_settle` what would end an inconclusive one, and
    `concerns` what else needs attention; `findings` are their sentences. `counts` account for every sample
    read: `read` is the sum of `paired`, `unmatched`, `no_result`, `control` and `excluded`; `censored` and
    `outliers` are among the paired. `not_fitted` gives the reason for each method that does not apply.
    `basis` is `local` where the relation is not straight. `band` is the deciding interval at every level.
    `error_ratio_range` holds the plausible ratios that were also tried, where the ratio is uncertain.
    `differences` has the Bland-Altman statistics, `absolute` and `percent`, where they exist.
    `unusable` says why the analyte could not be compared at all; it is then also the `statement`.
    A test that reports positive or negative has `qualitative`, and no fits, limits or differences.
    """

    name: str
    unit: str
    n: int
    verdict: Verdict
    statement: str
    to_settle: tuple[str, ...]
    findings: tuple[str, ...] = field(init=False)
    concerns: tuple[Finding, ...]
    primary: str | None
    primary_reason: str
    basis: Basis = "line"
    error_ratio: float = math.nan
    error_ratio_source: str = ""
    error_ratio_range: tuple[float, float] | None = None
    counts: Mapping[str, int]
    checks: Mapping[str, Check]
    fits: Mapping[str, FitResult] = field(default_factory=dict)
    not_fitted: Mapping[str, str]
    limits: tuple[LimitResult, ...] = ()
    differences: Mapping[str, Agreement] = field(default_factory=dict)
    total_error: TotalError | None = None
    subgroups: tuple[Subgroup, ...] = ()
    pooling: tuple[Pooling, ...] = ()
    unusable: str | None = None
    settings: Analyte = field(metadata=NOT_IN_JSON, repr=False)
    samples: Samples = field(metadata=NOT_IN_JSON, repr=False)
    band: Band | None = field(default=None, metadata=NOT_IN_JSON, repr=False)
    qualitative: Qualitative | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "findings", tuple(concern.text for concern in self.concerns))
