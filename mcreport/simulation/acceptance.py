"""The chance that a planned study is accepted: the deciding rule, applied to seeded studies."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import special

from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.forecast import stretch
from mcreport.kinds.comparison.rule import inside, spanning, yielding
from mcreport.simulation.power import PlannedStudy
from mcreport.stats.departure import Axis, Departure, Sums
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Mask, Precision

# Draws of the levels, and studies on each.
_LAYOUTS, _STUDIES = 40, 160
# Beyond this, each sample drawn stands for several.
_MOST_DRAWN = 400
# Ten more samples near each of the ten limits that a plan may have.
_MOST_NEAR = 100


@cache
def _random_numbers() -> tuple[Floats, Floats, Floats, Floats]:
    """Fixed draws, shared by every size and design so that power rises smoothly with the size."""
    rng, shape = np.random.default_rng(0), (_LAYOUTS, _MOST_DRAWN + _MOST_NEAR)
    # Each sample's quantiles are spread evenly over the layouts, and independent within a layout.
    ranks = rng.permuted(np.broadcast_to(np.arange(_LAYOUTS)[:, None], shape), axis=0)
    # Each study has a mirror image, so that the noise favours neither sign of bias.
    noise = rng.normal(size=(_LAYOUTS, _STUDIES // 2, shape[1]))
    return (
        (ranks + rng.random(shape)) / _LAYOUTS,
        rng.normal(size=shape),
        np.concatenate([noise, -noise], axis=1),
        rng.normal(size=(_LAYOUTS, _STUDIES)),
    )


def _quantiles(uniform: Floats, n: int) -> tuple[Floats, Floats]:
    """The quantiles of n samples, and how many samples each stands for.

    The lowest and the highest are always drawn as such, because they must reach the limits.
    """
    lowest = 1 - uniform[0] ** (1 / n)
    highest = lowest + (1 - lowest) * uniform[1] ** (1 / (n - 1))
    drawn = min(n, _MOST_DRAWN) - 2
    between = uniform[2:n] if n <= _MOST_DRAWN else (np.arange(drawn) + uniform[2]) / drawn
    counts = np.r_[1, 1, np.full(drawn, (n - 2) / drawn)]
    return np.r_[lowest, highest, lowest + (highest - lowest) * between], counts


def _deming(terms: Floats, exact: Floats, at: Floats, z: Floats) -> tuple[Floats, Floats]:
    """The error of the Deming line at each limit and the half-width of its jackknife interval, linearised.

    The arguments hold a line's two terms at the estimated levels, the true levels and the limits.
    """
    influence = terms @ np.linalg.solve(exact.T @ terms, at.T)
    basis, pulls = np.linalg.qr(terms)[0], influence**2
    left_out = (z - z @ basis @ basis.T) / (1 - np.sum(basis**2, axis=1))
    df = np.minimum(pulls.sum(axis=0) ** 2 / np.sum(pulls**2, axis=0), len(terms) - 2)
    return z @ influence, special.stdtrit(df, 1 - TAIL) * np.sqrt(left_out**2 @ pulls * (1 - 1 / len(terms)))


def _passes(design: PlannedStudy, n: int, limits: Floats, allowable: Floats, near: int) -> Iterator[Mask]:
    """Which studies pass at which limits: for each layout, a row per study and a column per limit.

    The fits use the true weights.
    """
    x, y, slope = design.comparative, design.candidate, design.slope
    scatter = Precision(float(np.hypot(slope * x.sd, y.sd)), slope * float(np.hypot(x.cv, y.cv)))
    for uniform, level_noise, noise, rest in zip(*_random_numbers(), strict=True):
        quantiles, counts = _quantiles(uniform, n)
        true = design.values.quantile(quantiles)
        more = [np.linspace(*stretch(true, limit), near) for limit in limits if near]
        true, root = np.concatenate([true, *more]), np.sqrt(np.r_[counts, np.ones(near * len(limits))])
        variance, blur = design.variances(true)
        level, z = true + np.sqrt(blur) * level_noise[: len(true)], noise[:, : len(true)]
        axis = Axis.of(level, scatter)
        terms = axis.terms(level) * root[:, None]
        sums = Sums.of(terms, z)
        # The samples not drawn add a χ², by Wilson and Hilferty's approximation.
        if (undrawn := n - len(quantiles)) > 0:
            squares = undrawn * (1 - 2 / (9 * undrawn) + rest * np.sqrt(2 / (9 * undrawn))) ** 3
            sums = sums._replace(squares=sums.squares + squares, n=sums.n + undrawn)
        departure = Departure(axis, sums)
        at = axis.terms(limits)[:, :2] * axis.sd(limits)[:, None]
        exact = terms[:, :1] * np.c_[np.ones(len(true)), (true - axis.low) / (axis.high - axis.low)]
        error, half = _deming(terms[:, :2], exact, at, z)
        bias = design.bias(limits) + error
        # The curve departs from the Deming line, so the noise's own line is taken out of it.
        curve = bias + departure.band(limits) - departure.line(limits)[0]
        line = yielding(np.array([bias, bias - half, bias + half]), curve, departure.straightness)
        _, low, high = spanning(curve[0], [curve, line])
        measured = level - slope * x.variance(true) / np.sqrt(variance) * z
        covered = (measured.min(axis=1)[:, None] <= limits) & (limits <= measured.max(axis=1)[:, None])
        yield inside(low, high, allowable) & covered


def acceptance_power(
    design: PlannedStudy, n: int, limits: Floats, allowable: Floats, near: int = 0
) -> tuple[float, Floats]:
    """The chance of passing at all the limits, and at each, with `near` more samples near each limit."""
    if n < FEWEST_TO_ACCEPT:
        return 0.0, np.zeros(len(limits))
    passed = np.concatenate(list(_passes(design, n, limits, allowable, near)))
    return float(passed.all(axis=1).mean()), passed.mean(axis=0)
