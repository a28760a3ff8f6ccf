"""The results of a test that reports positive or negative."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mcreport.kinds.verdicts import NOT_IN_JSON, Verdict
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats
from mcreport.stats.proportions import Proportion
from mcreport.stats.two_by_two import TwoByTwo


@dataclass(frozen=True)
class ClaimResult:
    """One figure against what the laboratory stated: it must be at least `lowest` and at most `highest`.

    `key` is c50, c95, positive, negative or overall, and `unit` the analyte's or "%". `verdict` follows
    the interval unless a guard holds it back, and then `reasons` say why. A withheld figure is NaN.
    With the default curve, the interval of C50 or C95 is widened to allow for misclassification.
    """

    key: str
    label: str
    unit: str
    found: Estimate
    lowest: float | None
    highest: float | None
    verdict: Verdict
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class HitRate:
    """The share of positives at one level or, where there are many levels, in a bin from `low` to `high`.

    `modelled` is False for blanks and censored levels, which are counted but have no place on the curve.
    `side` is −1 or +1 where the level is only a limit. Equivocal results are not in `positives.total`.
    """

    level: float
    low: float
    high: float
    side: int
    modelled: bool
    positives: Proportion
    equivocal: int


@dataclass(frozen=True)
class Parameter:
    """One parameter of a curve.

    `se` is NaN where the parameter was `given`, or lies at a bound; the interval is then a profile's.
    """

    label: str
    value: Estimate
    se: float
    given: bool


@dataclass(frozen=True)
class CurveResult:
    """One binary regression. `levels` holds c5, c50 and c95 on the curve as observed, NaN where withheld.

    `corrected` holds the same without misclassification and Berkson error, in the models that have them.
    `notes` state separation, a parameter at its bound, or that these data cannot identify the model.
    """

    label: str
    parameters: Mapping[str, Parameter]
    log_likelihood: float
    aic: float
    bic: float
    levels: Mapping[str, Estimate]
    corrected: Mapping[str, Estimate]
    verdict: Verdict
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class CurveBand:
    """The deciding model's probability of a positive result, from 0 to 1, with its interval."""

    level: Floats
    probability: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Residuals:
    """Sorted randomised quantile residuals against normal quantiles, with their pointwise 95% envelope."""

    expected: Floats
    observed: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Detection:
    """The hit rates and curves of a test against levels.

    The analyte's `primary` is a key of `models`, or of its own `not_fitted`.
    """

    log_scale: bool
    hit_rates: tuple[HitRate, ...]
    models: Mapping[str, CurveResult]
    band: CurveBand | None = field(metadata=NOT_IN_JSON, repr=False)
    residuals: Residuals | None = field(metadata=NOT_IN_JSON, repr=False)


@dataclass(frozen=True)
class Concordance:
    """The agreement with another qualitative method.

    `counts[comparative][candidate]` includes `equivocal` results.

    The discordant samples are listed by what the candidate said.
    """

    counts: Mapping[str, Mapping[str, int]]
    table: TwoByTwo
    candidate_positive_only: tuple[str, ...]
    candidate_negative_only: tuple[str, ...]


@dataclass(frozen=True)
class QualitativeSubgroup:
    """The samples of one site, lot or matrix, judged on their own. `claims` follow the analyte's.

    `positives` is the candidate's share of positive results, without the `equivocal` samples.
    Against another qualitative method it has a `table`, and against levels the `levels` c5, c50 and c95.
    """

    factor: str
    name: str
    n: int
    verdict: Verdict
    claims: tuple[ClaimResult, ...]
    positives: Proportion
    equivocal: int
    table: TwoByTwo | None
    levels: Mapping[str, Estimate]


@dataclass(frozen=True)
class Qualitative:
    """The part of an analyte's result that is particular to a qualitative test.

    One of `detection` and `concordance` is given. `equivocal` and `invalid` count samples.
    """

    claims: tuple[ClaimResult, ...]
    equivocal: int
    invalid: int
    detection: Detection | None = None
    concordance: Concordance | None = None
    subgroups: tuple[QualitativeSubgroup, ...] = ()
