"""The laboratory grid: the designs on which the verdict's error rates are measured."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from mcreport.simulation.scenario import Errors, Scenario, Values
from mcreport.stats.pairs import Floats

USUAL_SIZES = (40, 100)
SIZES = (20, *USUAL_SIZES)
# A judgement: an allowance, in best possible SEs, that an unbiased method should nearly always meet.
ALLOWANCE_IN_SES = 6

_SD, _CV, _MIXED = Errors(sd=0.3), Errors(cv_percent=4), Errors(sd=0.2, cv_percent=4)
EVEN = Values(low=1, high=20)
_SKEWED = Values(distribution="log-normal", low=0.7, high=35)
_WIDE = Values(distribution="log-uniform", low=1, high=1000)
SODIUM = Values(low=128, high=154)


def _design(name: str, values: Values, x: Errors, y: Errors | None = None, **more: Any) -> Scenario:
    # Far enough in for 40 samples to surround them nearly always: a limit outside the data never passes.
    limits = tuple(float(f"{level:.3g}") for level in values.quantile(np.array([0.15, 0.5, 0.85])))
    more = {"limits": limits, **more}
    return Scenario(name=name, n=SIZES[0], values=(values,), comparative=x, candidate=y or x, **more)


def _censored(errors: Errors, limit: float) -> Errors:
    return errors.model_copy(update={"lower_limits": (limit,)})


def _censored_designs() -> list[Scenario]:
    return [
        _design("10% censored", _SKEWED, _censored(_MIXED, 1.3), rounding_step=0.01, limits=(2.5, 5, 14)),
        _design("40% censored", _SKEWED, _censored(_MIXED, 3.6), rounding_step=0.01, limits=(5.5, 8, 14)),
    ]


def _straight_designs() -> list[Scenario]:
    sodium, unstated = Errors(sd=0.5), {"imprecision_stated": False}
    return [
        _design("constant SD, uniform", EVEN, _SD),
        _design("constant SD, log-normal", _SKEWED, Errors(sd=0.15)),
        _design("constant CV, uniform", EVEN, _CV),
        _design("constant CV, log-normal", _SKEWED, _CV),
        _design("mixed, uniform", EVEN, _MIXED),
        _design("mixed, log-normal", _SKEWED, _MIXED),
        _design("range ratio 1.2", SODIUM, Errors(cv_percent=1.5)),
        _design("range ratio 2", Values(low=10, high=20), Errors(cv_percent=3)),
        _design("range ratio 1000, constant CV", _WIDE, _CV),
        _design("range ratio 1000, mixed", _WIDE, _MIXED),
        _design("whole-number sodium", SODIUM, sodium, rounding_step=1),
        _design("one-decimal potassium", Values(low=2.8, high=6.5), Errors(sd=0.05), rounding_step=0.1),
        _design("heavy tails, constant SD", EVEN, _SD, error_df=4),
        _design("heavy tails, constant CV", _SKEWED, _CV, error_df=4),
        _design("outliers, constant SD", EVEN, _SD, outlier_share=0.05),
        _design("outliers, constant CV", _SKEWED, _CV, outlier_share=0.05),
        _design("outliers, range ratio 1000", _WIDE, _MIXED, outlier_share=0.05),
        _design("outliers, sodium", SODIUM, sodium, rounding_step=1, outlier_share=0.05),
        _design("ratio 4 unstated", EVEN, Errors(sd=0.6), _SD, **unstated),
        _design("ratio 1/4 unstated", _SKEWED, _CV, Errors(cv_percent=8), **unstated),
        _design("ratio 4 unstated, narrow", SODIUM, Errors(sd=3), Errors(sd=1.5), **unstated),
        _design("ratio 1/4 unstated, narrow", SODIUM, Errors(sd=1.5), Errors(sd=3), **unstated),
        *_censored_designs(),
    ]


def _gain_from_knowing_tails(
    lever: Floats, weights: Floats, at: Floats, df: float, rng: np.random.Generator
) -> Floats:
    """The variance of the Student-t likelihood's estimate over that of least squares, at this sample size."""
    z = rng.standard_t(df, lever.shape)
    rows = np.stack([np.ones_like(lever), lever], axis=-1) * np.sqrt(weights)[..., None]
    contrasts = np.stack([np.ones_like(at), at], axis=-1)
    least_squares = np.sum(contrasts @ np.linalg.inv(rows.mT @ rows) * contrasts, axis=-1) * df / (df - 2)
    line = np.zeros((len(z), 2, 1))
    for _ in range(30):
        weighted = rows / (df + (z[..., None] - rows @ line) ** 2)
        line = np.linalg.solve(weighted.mT @ rows, weighted.mT @ z[..., None])
    return np.mean((contrasts @ line)[..., 0] ** 2, axis=0) / least_squares.mean(axis=0)


def best_se(scenario: Scenario) -> Floats:
    """The standard error of the bias at each limit, for an estimator that is told the true weights.

    It also knows which samples are outliers, and how heavy the tails are. Censored pairs count for nothing.
    """
    rng = np.random.default_rng(0)
    true = scenario.draw_values(rng, 2000 * scenario.n).reshape(2000, -1)
    rounding = scenario.rounding_step**2 / 12
    vx = scenario.comparative.precision.variance(true) + rounding
    vy = scenario.candidate.precision.variance(true) + rounding
    weights = (true >= max(scenario.comparative.lower_limits, default=-np.inf)) / (vx + vy)
    total = weights.sum(axis=1, keepdims=True)
    centre = (weights * true).sum(axis=1, keepdims=True) / total
    spread = (weights * (true - centre) ** 2).sum(axis=1, keepdims=True)
    slope_variance = (spread + (weights**2 * vx * vy).sum(axis=1, keepdims=True)) / spread**2
    variance = np.mean(1 / total + (np.array(scenario.limits) - centre) ** 2 * slope_variance, axis=0)
    if df := scenario.error_df:
        variance *= _gain_from_knowing_tails(
            true - centre, weights, np.array(scenario.limits) - centre, df, rng
        )
    return np.sqrt(variance / (1 - scenario.outlier_share))


def variant(design: Scenario, n: int, truth: str, **changes: Any) -> Scenario:
    """A copy of the design at size n, named after its `truth`."""
    return design.model_copy(update={"name": f"{design.name}; n = {n}; {truth}", "n": n, **changes})


def at_allowance(scenario: Scenario) -> Scenario:
    """The scenario with its true bias as the allowance, so that any acceptance is a false one."""
    return scenario.model_copy(update={"allowable": tuple(np.abs(scenario.true_biases()).tolist())})


def _both_truths(design: Scenario, n: int, sign: int, *, stated_without_bias: bool) -> Iterator[Scenario]:
    allowable = ALLOWANCE_IN_SES * best_se(design.model_copy(update={"n": n}))
    yield variant(
        design, n, "no bias", allowable=tuple(allowable.tolist()), imprecision_stated=stated_without_bias
    )
    low, _, high = design.limits
    gain = sign * (allowable[2] - allowable[0]) / (high - low)
    line = {"slope": 1 + gain, "intercept": sign * allowable[0] - gain * low}
    yield at_allowance(variant(design, n, "at the allowance", **line))


def straight_cells() -> Iterator[Scenario]:
    """Each design with no bias, and with the bias at the allowance (negative at one of the sizes).

    Stating the imprecision narrows the interval. So it is stated where an acceptance is wrong and, unless
    the range is too narrow to do without it, left out where an acceptance is right.
    """
    for design, n in product(_straight_designs(), SIZES):
        sign = -1 if n == SIZES[1] else 1
        yield from _both_truths(design, n, sign, stated_without_bias=design.name == "range ratio 1.2")


def censored_outlier_cells() -> Iterator[Scenario]:
    """Censored designs with 5% outliers.

    The bias is negative, so that one-sided outliers, which are high, hide it.
    """
    for design, both_ways, n in product(_censored_designs(), (True, False), USUAL_SIZES):
        changes = {
            "name": f"{design.name}, outliers {'both ways' if both_ways else 'one-sided'}",
            "outlier_share": 0.05,
            "outliers_both_ways": both_ways,
            "imprecision_stated": False,
        }
        yield from _both_truths(design.model_copy(update=changes), n, -1, stated_without_bias=False)


def curved_cells() -> Iterator[Scenario]:
    """Designs with a parabolic bias that is at the allowance."""
    for name, errors in (("constant SD", _SD), ("constant CV", _CV)):
        for k in (0.002, 0.004, 0.006):
            design = _design(f"curved {k}, {name}", EVEN, errors, curvature=k, limits=(3, 10, 18, 19))
            yield from (at_allowance(variant(design, n, "at the allowance")) for n in USUAL_SIZES)


def departure_cells() -> Iterator[Scenario]:
    """Designs with drift, excess scatter or one-sided outliers, which the checks should find."""
    designs = [
        _design("drift of 2 SD", EVEN, _SD, drift_sds=2, slope=1.05),
        _design("scatter 1.5 times that stated", EVEN, _SD, slope=1.05, imprecision_understated=1.5),
        _design("one-sided outliers", EVEN, _CV, slope=0.93, outlier_share=0.05, outliers_both_ways=False),
    ]
    return (at_allowance(variant(design, n, "at the allowance")) for design in designs for n in USUAL_SIZES)
