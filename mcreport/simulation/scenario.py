"""A scenario: a known truth to draw studies from, and the analyses to try on each."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import special

from mcreport.display import as_given
from mcreport.simulation.departure import ResponseDeparture
from mcreport.stats.methods import valid_interval
from mcreport.stats.pairs import ABOVE, BELOW, Floats, Pairs, Precision, Sides
from mcreport.stats.wald import Z
from mcreport.study.allowance_fields import AllowanceSpec
from mcreport.study.model import Number, Positive, SettingsModel
from mcreport.study.settings import Analyte, Assay

DEFAULT = "default"

NotNegative = Annotated[Number, Field(ge=0)]


class Values(SettingsModel):
    """The distribution of true values, or one `share` of a mixture.

    For a (log-)normal, `low` to `high` holds 95% of them.
    """

    distribution: Literal["uniform", "log-uniform", "normal", "log-normal"] = "uniform"
    low: Number
    high: Number
    share: Positive = 1.0

    @model_validator(mode="after")
    def _ends_are_usable(self) -> Self:
        if self.low > self.high or (self.distribution.startswith("log") and self.low <= 0):
            raise ValueError("low must not exceed high, and must be above zero on a log scale")
        return self

    @classmethod
    def log_normal(cls, median: float, log_sd: float, share: float = 1.0) -> Self:
        """The log-normal with this median and this SD of the natural logarithm."""
        factor = math.exp(Z * log_sd)
        return cls(distribution="log-normal", low=median / factor, high=median * factor, share=share)

    def quantile(self, p: Floats) -> Floats:
        """The values at the cumulative probabilities `p`."""
        if self.distribution.endswith("normal"):
            p = 0.5 + special.ndtri(p) / (2 * special.ndtri(0.975))
        if self.distribution.startswith("log"):
            return self.low * (self.high / self.low) ** p
        return self.low + (self.high - self.low) * p


class ExtraSamples(SettingsModel):
    """Samples beyond a scenario's `n`, with true values uniform within `reach` of `level`."""

    count: Annotated[int, Field(ge=1, le=200_000)]
    level: Number
    reach: NotNegative

    def draw(self, rng: np.random.Generator) -> Floats:
        """Draw their true values."""
        return self.level + self.reach * rng.uniform(-1, 1, self.count)


class Errors(SettingsModel):
    """One method's imprecision and reporting limits.

    Each result is censored at one of `lower_limits`, drawn at random, and at `upper_limit`.
    """

    sd: NotNegative = 0.0
    cv_percent: NotNegative = 0.0
    lower_limits: tuple[Number, ...] = ()
    upper_limit: Number | None = None

    @property
    def precision(self) -> Precision:
        """The SD and the CV, as the statistics take them."""
        return Precision(self.sd, self.cv_percent / 100)

    def reported(self, results: Floats, rng: np.random.Generator) -> tuple[Floats, Sides]:
        """The results after censoring, and the side on which each is censored."""
        low = rng.choice(self.lower_limits or [-np.inf], len(results))
        high = np.inf if self.upper_limit is None else self.upper_limit
        return np.clip(results, low, high), (BELOW * (results < low) + ABOVE * (results > high)).astype(
            np.int8
        )


class Analysis(SettingsModel):
    """A regression method, or `default` for the whole pipeline with its checks and verdict.

    `censored` results can be deleted, or have half the lower limit (or the upper limit) substituted.
    """

    method: str = DEFAULT
    interval: str | None = None
    censored: Literal["keep", "delete", "substitute"] = "keep"
    x_to_y_variance: Positive | None = None

    @model_validator(mode="after")
    def _pairing_is_valid(self) -> Self:
        if self.method != DEFAULT:
            valid_interval(self.method, self.interval)
        elif self.interval or self.x_to_y_variance:
            raise ValueError("the default pipeline chooses its own interval and error ratio")
        return self

    @property
    def label(self) -> str:
        """Its name in tables."""
        ratio = f"error ratio {self.x_to_y_variance:g}" if self.x_to_y_variance else None
        treatment = None if self.censored == "keep" else self.censored
        return ", ".join(filter(None, [self.method, self.interval, treatment, ratio]))


class Scenario(SettingsModel):
    """A true relation between two quantitative methods, to draw studies from.

    The candidate's true result is intercept + slope·t − curvature·t² + departure(t) at the true value t. With
    `bend` = (level, share), only that share of any rise in t above the level reaches the candidate.
    """

    name: str
    n: Annotated[int, Field(ge=3, le=200_000)]
    values: Annotated[tuple[Values, ...], Field(min_length=1)]
    extra_samples: tuple[ExtraSamples, ...] = ()
    intercept: Number = 0.0
    slope: Number = 1.0
    curvature: Number = 0.0
    bend: tuple[Number, Number] | None = None
    departure: ResponseDeparture = ResponseDeparture()
    comparative: Errors = Errors()
    candidate: Errors = Errors()
    imprecision_stated: bool = True
    imprecision_understated: Positive = 1.0
    rounding_step: NotNegative = 0.0
    error_df: Annotated[Number, Field(gt=2)] | None = None
    outlier_share: Annotated[Number, Field(ge=0, lt=0.5)] = 0.0
    outlier_sds: tuple[Number, Number] = (6.0, 15.0)
    outliers_both_ways: bool = True
    drift_sds: Number = 0.0
    limits: tuple[Number, ...] = ()
    allowable: AllowanceSpec | tuple[AllowanceSpec, ...] | None = None
    analyses: Annotated[tuple[Analysis, ...], Field(min_length=1)] = (Analysis(),)

    @model_validator(mode="after")
    def _settings_are_valid(self) -> Self:
        self.settings()
        return self

    def settings(self) -> Analyte:
        """What the laboratory's study file would say."""
        x, y = (
            Assay(sd=errors.sd or None, cv_percent=errors.cv_percent or None)
            if self.imprecision_stated
            else Assay()
            for errors in (self.comparative, self.candidate)
        )
        # With a reason, no wide allowance is held back, which would flatter the false accepts.
        return Analyte(
            limits=self.limits,
            allowable=self.allowable,
            allowance_reason="simulated",
            comparative=x,
            candidate=y,
        )

    def true_result(self, level: Floats) -> Floats:
        """The candidate's result at each true value, without random error."""
        departure = self.departure.at(level)
        if self.bend:
            level = level - (1 - self.bend[1]) * np.maximum(level - self.bend[0], 0)
        return self.intercept + self.slope * level - self.curvature * level**2 + departure

    def true_biases(self) -> Floats:
        """The true bias at each limit."""
        limits = np.array(self.limits)
        return self.true_result(limits) - limits

    def truths(self) -> Iterator[tuple[str, float]]:
        """The name and true value of each estimate. A curved relation has no true slope or intercept."""
        straight = not (self.curvature or self.bend or self.departure.terms)
        yield "slope", self.slope if straight else np.nan
        yield "intercept", self.intercept if straight else np.nan
        for limit, bias in zip(self.limits, self.true_biases(), strict=True):
            yield f"bias at {as_given(limit)}", bias

    def draw_values(self, rng: np.random.Generator, n: int) -> Floats:
        """Draw n true values from the mixture."""
        shares = np.array([part.share for part in self.values])
        parts, p = rng.choice(len(shares), n, p=shares / shares.sum()), rng.random(n)
        return np.array([part.quantile(p) for part in self.values])[parts, np.arange(n)]

    def draw(self, rng: np.random.Generator) -> Pairs:
        """One study, in run order. Outliers and drift are in the candidate, in SDs of the difference."""
        true = np.concatenate(
            [self.draw_values(rng, self.n), *(more.draw(rng) for more in self.extra_samples)]
        )
        n = len(true)
        means = np.array([true, self.true_result(true)])
        sds = np.sqrt(
            [self.comparative.precision.variance(means[0]), self.candidate.precision.variance(means[1])]
        )
        df = self.error_df
        noise = (
            rng.standard_t(df, means.shape) * np.sqrt((df - 2) / df) if df else rng.normal(size=means.shape)
        )
        results = means + self.imprecision_understated * sds * noise
        shift = self.drift_sds * np.linspace(-0.5, 0.5, n)
        outliers = rng.choice(n, round(self.outlier_share * n), replace=False)
        shift[outliers] += rng.choice(
            [-1, 1] if self.outliers_both_ways else [1], len(outliers)
        ) * rng.uniform(*self.outlier_sds, len(outliers))
        results[1] += shift * np.hypot(*sds)
        if self.rounding_step:
            results = np.round(np.round(results / self.rounding_step) * self.rounding_step, 12)
        x, x_side = self.comparative.reported(results[0], rng)
        y, y_side = self.candidate.reported(results[1], rng)
        return Pairs(x, y, x_side, y_side)
