"""What a precision study finds. These fields are those of `results.json`."""

import math
from dataclasses import dataclass

from mcreport.stats.fits import Estimate

NONE = Estimate(math.nan)


@dataclass(frozen=True, kw_only=True)
class Summary:
    """One material's statistics. Whatever its design cannot give is NaN, and CVs are in percent.

    `largest_sd` and `largest_cv` are the most within-laboratory imprecision that the results allow.
    """

    n: int = 0
    days: int = 0
    runs: int = 0
    mean: float = math.nan
    mean_se: float = math.nan
    repeatability_sd: Estimate = NONE
    repeatability_cv: Estimate = NONE
    repeatability_df: float = math.nan
    between_run_sd: float = math.nan
    between_day_sd: float = math.nan
    within_lab_sd: Estimate = NONE
    within_lab_cv: Estimate = NONE
    within_lab_df: float = math.nan
    largest_sd: float = math.nan
    largest_cv: float = math.nan
    ms_between: float = math.nan
    ms_run: float = math.nan
    ms_within: float = math.nan


@dataclass(frozen=True)
class Result:
    """One measurement.

    `status` is `analysed`, `outlier`, `censored`, `no-result` or `no-day`. `text` is as it is printed.
    """

    row: int
    day: str
    run: str
    value: float
    status: str
    text: str


@dataclass(frozen=True)
class Claim:
    """The maker's claim and its upper verification `limit`, as a CV in percent or else as an SD."""

    component: str
    is_cv: bool
    claimed: float
    df: float
    limit: float


@dataclass(frozen=True)
class Trueness:
    """A material's bias from its target.

    `bias` has its 95% interval. The verification interval is about the target.
    """

    target: float
    bias: Estimate
    df: float
    verification_low: float
    verification_high: float


@dataclass(frozen=True, kw_only=True)
class Level(Summary):
    """One material's results. The statistics are of all the numeric ones, any outlier included."""

    name: str
    method: str
    label: str
    grubbs_statistic: float
    grubbs_critical: float
    without_outlier: Summary | None
    claims: tuple[Claim, ...]
    trueness: Trueness | None
    results: tuple[Result, ...]


@dataclass(frozen=True)
class Detail:
    """The fields that a precision study adds to `results.json`."""

    levels: tuple[Level, ...]
