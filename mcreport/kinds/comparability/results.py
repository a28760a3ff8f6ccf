"""What a comparability study found. Differences are the instrument's result minus its target."""

from dataclasses import dataclass

from mcreport.kinds.verdicts import Verdict
from mcreport.stats.fits import Estimate


@dataclass(frozen=True)
class SampleDifference:
    """One sample's difference from its target. Results are the means of any replicates."""

    sample: str
    result: float
    target: float
    difference: float
    percent: float | None
    allowable: float | None
    beyond_total_error: bool


@dataclass(frozen=True)
class LevelBias:
    """The bias and its allowance at one level."""

    level: float
    bias: Estimate
    allowable: float


@dataclass(frozen=True)
class Instrument:
    """The result for one instrument or lot.

    `against` names those whose median is its target. `share` is the mean difference in allowances.

    `levels` has the bias at the ends of the range, or for each material measured in replicate.
    """

    name: str
    verdict: Verdict
    against: tuple[str, ...]
    n: int
    difference: Estimate | None = None
    percent: Estimate | None = None
    share: Estimate | None = None
    levels: tuple[LevelBias, ...] = ()
    reasons: tuple[str, ...] = ()
    samples: tuple[SampleDifference, ...] = ()


@dataclass(frozen=True)
class SampleResults:
    """One sample's mean, or else the words in `remarks`, on each of the study's instruments."""

    sample: str
    means: tuple[float | None, ...]
    counts: tuple[int, ...]
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class PairDifference:
    """The mean of `second` minus `first`, over the samples that both measured."""

    first: str
    second: str
    difference: float


@dataclass(frozen=True)
class RangeTest:
    """Tukey's range test, for one material measured equally often on each instrument."""

    means: tuple[float, ...]
    range: float
    pooled_sd: float
    critical_range: float


@dataclass(frozen=True)
class Step:
    """One study of a series, in percent. `drift` is from the start of the series."""

    date: str
    report: str
    instrument: str
    against: str
    percent: float
    drift: Estimate


@dataclass(frozen=True)
class Drift:
    """The change of an instrument's bias over a series of studies.

    `series` is `successive` for lot after lot, and `same` for one instrument over time.
    """

    instrument: str
    series: str
    steps: tuple[Step, ...]
    percent: Estimate
    allowable_percent: float | None
    exceeds: bool


@dataclass(frozen=True)
class Comparability:
    """The fields that a comparability study adds to `results.json`.

    `reference` is an instrument's name or `median`, and `reference_reason` a sentence on why.
    """

    reference: str = ""
    reference_reason: str = ""
    allowance: str = ""
    allowance_source: str = ""
    run_to_run_included: bool = False
    by_material: bool = False
    names: tuple[str, ...] = ()
    results: tuple[SampleResults, ...] = ()
    instruments: tuple[Instrument, ...] = ()
    pairs: tuple[PairDifference, ...] = ()
    range_test: RangeTest | None = None
    drift: tuple[Drift, ...] = ()
