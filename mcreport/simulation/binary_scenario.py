"""Scenarios for a test that reports positive or negative: against levels, or against another such test."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import special

from mcreport.ingest.dataset import AnalyteData, MethodResults
from mcreport.kinds.comparison.qualitative.curves import LEVELS
from mcreport.simulation.scenario import Analysis, NotNegative, Values
from mcreport.stats.pairs import Floats
from mcreport.study.model import Number, Positive, SettingsModel
from mcreport.study.qualitative import Claim, CurveSettings, MinimumAgreement, Rate

ESTIMATED_LEVELS = ("c50", "c95")

Count = Annotated[int, Field(ge=1, le=100_000)]
Agreement = Annotated[Number, Field(ge=0, le=100)]


def _study(x: Floats, y: Floats, *, x_calls: bool) -> AnalyteData:
    n = len(x)
    sides = np.zeros(n, np.int8)
    readings = MethodResults(x, sides, calls=x_calls), MethodResults(y, sides, calls=True)
    return AnalyteData("Simulated", "", list(map(str, range(n))), *readings, ["paired"] * n, [""] * n)


class CurveAnalysis(CurveSettings):
    """A detection-curve model to fit to each simulated study."""

    @property
    def label(self) -> str:
        """Its name in tables."""
        stated = self.model_dump(exclude_defaults=True, exclude={"model", "link", "scale"})
        return ", ".join([f"{self.model} {self.link}", *(f"{key} {value}" for key, value in stated.items())])


class DetectionScenario(SettingsModel):
    """A true detection curve to draw studies from.

    A sample is truly positive if intercept + slope·x exceeds a normal or Student-t threshold. x is its stated
    level, or the log₁₀ of that, plus its own Berkson error. With `df`, that error and the threshold share one
    χ² divisor. The result is then misreported at the two rates.
    """

    name: str
    n: Count
    levels: tuple[Number, ...] = ()
    values: Values | None = None
    scale: Literal["log", "linear"] = "log"
    intercept: Number = 0.0
    slope: Positive = 1.0
    df: Annotated[Number, Field(gt=2)] | None = None
    false_positive_percent: Rate = 0.0
    false_negative_percent: Rate = 0.0
    berkson_sd: NotNegative = 0.0
    claim: Claim | None = None
    analyses: Annotated[tuple[CurveAnalysis, ...], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _analyses_take_the_scale(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(given := values.get("analyses", [{}]), list):
            return values
        scale = {"scale": values.get("scale", "log")}
        return values | {"analyses": [scale | each if isinstance(each, dict) else each for each in given]}

    @model_validator(mode="after")
    def _truth_is_usable(self) -> Self:
        if bool(self.levels) == bool(self.values):
            raise ValueError("give either levels or values")
        if self.levels and self.n % len(self.levels):
            raise ValueError("n counts all results, so it must be a multiple of the number of levels")
        if self.scale == "log" and (self.values.low if self.values else min(self.levels)) <= 0:
            raise ValueError('levels must be above zero, unless scale = "linear"')
        if self.false_positive_percent + self.false_negative_percent >= 100:
            raise ValueError("the two misclassification rates must add up to less than 100")
        if any(analysis.scale != self.scale for analysis in self.analyses):
            raise ValueError("each analysis must have the scale of its scenario")
        return self

    @property
    def _berkson_scale(self) -> float:
        return self.berkson_sd * float(np.sqrt(1 - 2 / self.df) if self.df else 1)

    def true_level(self, q: float) -> float:
        """The stated level at which a share q is reported positive, or NaN if there is none."""
        floor, ceiling = self.false_positive_percent / 100, 1 - self.false_negative_percent / 100
        if not floor < q < ceiling:
            return np.nan
        share = (q - floor) / (ceiling - floor)
        quantile = special.stdtrit(self.df, share) if self.df else special.ndtri(share)
        x = (quantile * np.hypot(1, self.slope * self._berkson_scale) - self.intercept) / self.slope
        return float(10**x if self.scale == "log" else x)

    def truths(self) -> Iterator[tuple[str, float]]:
        """The name and true value of each quantity that a trial estimates."""
        yield "slope", self.slope
        yield from ((key.upper(), self.true_level(LEVELS[key])) for key in ESTIMATED_LEVELS)

    def draw(self, rng: np.random.Generator) -> AnalyteData:
        """Simulate one study."""
        n = self.n
        stated = self.values.quantile(rng.random(n)) if self.values else np.resize(self.levels, n)
        divisor = np.sqrt(rng.chisquare(self.df, n) / self.df) if self.df else 1.0
        error, threshold = rng.normal(size=(2, n)) / divisor
        with np.errstate(invalid="ignore"):  # A normal's tail can pass zero, and is left off a log curve.
            x = (np.log10(stated) if self.scale == "log" else stated) + self._berkson_scale * error
        positive = self.intercept + self.slope * x > threshold
        misread = 100 * rng.random(n) < np.where(
            positive, self.false_negative_percent, self.false_positive_percent
        )
        return _study(stated, (positive ^ misread).astype(float), x_calls=False)


class AgreementScenario(SettingsModel):
    """Two qualitative tests with known agreement.

    The comparative method calls `positives` and `negatives`, and the candidate agrees at the two rates.
    """

    name: str
    positives: Count
    negatives: Count
    positive_percent: Agreement
    negative_percent: Agreement
    minimum_agreement: MinimumAgreement = MinimumAgreement()
    analyses: ClassVar[tuple[Analysis, ...]] = (Analysis(),)

    def truths(self) -> Iterator[tuple[str, float]]:
        """The name and true value of each quantity that a trial estimates."""
        rates = [self.positive_percent, self.negative_percent]
        overall = float(np.average(rates, weights=[self.positives, self.negatives]))
        names = (f"{kind} agreement" for kind in ("positive", "negative", "overall"))
        return zip(names, [*rates, overall], strict=True)

    def draw(self, rng: np.random.Generator) -> AnalyteData:
        """Simulate one study."""
        x = np.repeat([1.0, 0.0], [self.positives, self.negatives])
        agrees = 100 * rng.random(len(x)) < np.where(x, self.positive_percent, self.negative_percent)
        return _study(x, np.where(agrees, x, 1 - x), x_calls=True)
