"""The line plus a departure, against a brute force on dense covariances. Data are simulated."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.stats.departure import KNOTS, SIZES, Axis, Departure, Sums
from mcreport.stats.pairs import Precision

LEVELS = np.array([2.0, 7.0, 15.0])


def study(seed, n=30):
    rng = np.random.default_rng(seed)
    level = rng.uniform(1, 20, n) if seed % 2 else rng.lognormal(1.5, 1, n)
    axis = Axis.of(level, Precision(0.1, rng.choice([0, 0.03])))
    return axis, level, rng.normal(size=n) + rng.uniform(0, 3) * (level > 6)


def kriged(axis, level, z):
    """Universal kriging for each size (Rasmussen and Williams, 2.7), weighted by restricted likelihood."""
    terms, n = axis.terms(np.r_[level, LEVELS]), len(level)
    knots = np.exp(-np.abs(np.subtract.outer(*[np.linspace(0, 1, KNOTS)] * 2)) / axis.length)
    line, weights, means, variances = terms[:, :2], [], [], []
    for size in SIZES:
        full = np.outer(terms[:, 2], terms[:, 2]) + size**2 * terms[:, 3:] @ knots @ terms[:, 3:].T
        inverse = np.linalg.inv(full[:n, :n] + np.eye(n))
        information = line[:n].T @ inverse @ line[:n]
        beta = np.linalg.solve(information, line[:n].T @ inverse @ z)
        residual, lever = z - line[:n] @ beta, line[n:] - full[n:, :n] @ inverse @ line[:n]
        squares = residual @ inverse @ residual
        means.append(line[n:] @ beta + full[n:, :n] @ inverse @ residual)
        left = (
            full[n:, n:]
            - full[n:, :n] @ inverse @ full[:n, n:]
            + lever @ np.linalg.solve(information, lever.T)
        )
        variances.append(np.diag(left) * squares / (n - 2))
        likelihood = (np.linalg.det(inverse) / np.linalg.det(information)) ** 0.5 * squares ** (1 - n / 2)
        weights.append(likelihood * size**0.5 / (1 + (size / 3) ** 3))
    mean = np.average(means, axis=0, weights=weights)
    return np.array(
        [mean, np.average(variances + (means - mean) ** 2, axis=0, weights=weights) ** 0.5]
    ) * axis.sd(LEVELS)


@given(st.integers(0, 10**6))
def test_it_equals_kriging(seed):
    axis, level, z = study(seed)
    found = Departure(axis, Sums.of(axis.terms(level), z))
    assert np.array(found.moments(LEVELS)) == pytest.approx(kriged(axis, level, z), rel=1e-6, abs=1e-9)
    assert found.estimate(LEVELS) == pytest.approx(found.moments(LEVELS)[0])


def test_many_studies_at_once_equal_each_alone():
    axis, level, _ = study(1)
    terms, z = axis.terms(level), np.random.default_rng(0).normal(size=(4, 30))
    together = Departure(axis, Sums.of(terms[:10], z[:, :10]).plus(Sums.of(terms[10:], z[:, 10:]))).band(
        LEVELS
    )
    assert together[:, 2] == pytest.approx(Departure(axis, Sums.of(terms, z[2])).band(LEVELS))


def test_draws_have_the_moments_of_the_interval():
    axis, level, z = study(3, n=200)
    found = Departure(axis, Sums.of(axis.terms(level), z))
    drawn = found.draw(np.random.default_rng(0), 20_000)[0] @ axis.terms(LEVELS).T * axis.sd(LEVELS)
    mean, se = found.moments(LEVELS)
    assert (drawn.mean(axis=0) - mean) / se == pytest.approx(0, abs=0.03)
    assert drawn.std(axis=0) == pytest.approx(se, rel=0.03)
