"""What a linearity study adds to `results.json`."""

import math
from dataclasses import dataclass

from mcreport.display import as_given, significant, with_unit
from mcreport.kinds.linearity.lines import Polynomial, WeightedLine
from mcreport.kinds.verdicts import Verdict
from mcreport.stats.fits import Estimate

NONE = Estimate(math.nan)


@dataclass(frozen=True)
class LevelResult:
    """The result at one level.

    `x` is the assigned value, share or rank. A level left out of the line has no `fitted`.
    """

    name: str
    x: float
    n: int
    results: tuple[str, ...]
    mean: float
    sd: float
    pooled_sd: float = math.nan
    fitted: float = math.nan
    deviation: Estimate = NONE
    deviation_se: float = math.nan
    deviation_percent: Estimate = NONE
    allowable: float | None = None
    recovery_percent: Estimate = NONE
    verdict: Verdict = "not-assessed"


@dataclass(frozen=True)
class Span:
    """A range of concentrations, and the number of levels behind it."""

    low: float
    high: float
    levels: int

    def describe(self, unit: str) -> str:
        low, high = (min(as_given(end), significant(end, 4), key=len) for end in (self.low, self.high))
        return with_unit(f"{low} to {high}", unit)


@dataclass(frozen=True)
class Linearity:
    """The fields that a linearity study adds to `results.json`.

    `intercept` and `slope` are the deciding line's. `lines` and `polynomials` decide nothing.
    """

    basis: str
    levels: tuple[LevelResult, ...]
    allowance: str = ""
    allowance_source: str = ""
    intercept: float = math.nan
    slope: float = math.nan
    scatter_model: str = "unknown"
    df: int = 0
    tested_range: Span | None = None
    verified_range: Span | None = None
    narrower_range: Span | None = None
    lines: tuple[WeightedLine, ...] = ()
    polynomials: tuple[Polynomial, ...] = ()
    chosen_degree: int | None = None
