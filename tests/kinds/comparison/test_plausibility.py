"""Nonsense is held back, and honest studies are not. The truth is that of each simulation."""

import re

import numpy as np
import pytest

from mcreport.stats.degeneracy import is_copy, is_flat
from mcreport.stats.pairs import Pairs
from tests.studies import analysed, simulated

RULES = 'limits = [10]\nallowable = "10%"\n'


def rounded(step):
    return lambda values: np.round(values / step) * step


def two_figures(values):
    return np.array([float(f"{value:.2g}") for value in values])


# The true values, the SD and CV of each method, and how the results are reported.
HONEST = {
    "sodium": (lambda rng, n: rng.normal(140, 3, n), 1, 0, rounded(1)),
    "precise sodium": (lambda rng, n: rng.uniform(120, 160, n), 0.3, 0, rounded(1)),
    "pH": (lambda rng, n: rng.uniform(7, 7.6, n), 0.004, 0, rounded(0.01)),
    "coarse creatinine": (lambda rng, n: rng.lognormal(0, 0.5, n), 0, 0.015, rounded(0.1)),
    "converted": (lambda rng, n: rng.lognormal(0, 0.5, n), 0.02, 0, lambda v: (88.4 * v.round(1)).round()),
    "troponin": (lambda rng, n: rng.lognormal(-3.5, 2, n), 0.001, 0.04, rounded(0.01)),
    "two figures": (lambda rng, n: rng.lognormal(3, 1.5, n), 0, 0.01, two_figures),
    "held at a floor": (
        lambda rng, n: rng.lognormal(1, 1.5, n),
        0,
        0.05,
        lambda v: np.maximum(v, 5).round(1),
    ),
    "two levels": (lambda rng, n: np.resize([80.0, 300.0], n), 0, 0.02, rounded(1)),
    "base excess": (lambda rng, n: rng.normal(0, 5, n), 0.3, 0, rounded(1)),
}


def honest(kind, n, seed):
    rng = np.random.default_rng(seed)
    draw, sd, cv, reported = HONEST[kind]
    true = draw(rng, n)
    return tuple(reported(rng.normal(true, np.hypot(sd, cv * true))) for _ in range(2))


@pytest.mark.parametrize("kind", HONEST)
def test_honest_studies_raise_no_alarm(kind):
    studies = [Pairs.quantified(*honest(kind, n, seed)) for n in (40, 400) for seed in range(100)]
    assert sum(is_flat(pairs) or is_copy(pairs) for pairs in studies) <= 2


def test_censoring_and_mistyped_results_are_not_flatness():
    for seed in range(50):
        x, y = honest("sodium", 60, seed)
        below = np.where(y < 138, -1, 0).astype(np.int8)
        assert not is_flat(Pairs(x, np.maximum(y, 138), 0 * below, below))
        x[:2] *= 10
        assert not is_flat(Pairs.quantified(x, y))


@pytest.mark.parametrize(("slope", "sd"), [(0, 0), (0.03, 0.4), (0.3, 0.5), (-1, 0.5)])
def test_a_flat_or_falling_candidate_is_found(slope, sd):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.uniform(120, 132, 40)
        assert is_flat(Pairs.quantified(x, rng.normal(126 + slope * (x - 126), sd)))


def test_pure_noise_escapes_only_by_a_chance_correlation():
    """Two looks at 0.5% each allow 1%. The binomial 99% point for 1,000 studies is 18."""
    noise = np.random.default_rng(0).normal(126, 4, (1000, 2, 40))
    assert sum(not is_flat(Pairs.quantified(x, y)) for x, y in noise) <= 18


def test_one_far_sample_does_not_vouch_for_a_flat_candidate():
    x, y = np.linspace(120, 132, 40), np.random.default_rng(0).normal(126, 0.4, 40)
    assert is_flat(Pairs.quantified([*x, 400], [*y, 401]))


@pytest.mark.parametrize(("copied", "step"), [(40, 1), (39, 1), (34, 1), (26, 0.1), (20, 1e-9)])
def test_a_copy_is_found(copied, step):
    for seed in range(10):
        true = np.random.default_rng(seed + 100).uniform(40, 400, 40)
        x, y = map(rounded(step), simulated(cv=0.03, true=true, seed=seed))
        y[:copied] = x[:copied]
        assert is_copy(Pairs.quantified(x, y))


def test_flat_and_copied_candidates_are_not_accepted(tmp_path):
    x, y = simulated(sd=0.05, true=np.linspace(9.7, 10.3, 60))
    for candidate, words in ((10 + (y - x) / 5, "do not rise"), (np.where(x > 9.8, x, y), "a copy")):
        found = analysed(tmp_path, x, candidate, RULES)
        assert found.verdict == "inconclusive" and words in found.statement


@pytest.mark.parametrize(("beyond", "held"), [(9, False), (10, True)])
def test_the_total_error_must_be_clearly_exceeded(tmp_path, beyond, held):
    """Binomial, 100 at 5%: 9 or more has a chance of 0.063, and 10 or more of 0.028."""
    x, y = simulated(100, sd=0.2)
    allowed = np.sort(abs(y - x))[-beyond - 1 : -beyond + 1].mean()
    found = analysed(tmp_path, x, y, f"{RULES}total_allowable_error = {allowed}")
    assert found.verdict == ("inconclusive" if held else "accepted")


@pytest.mark.parametrize(
    ("allowable", "advice"),
    [
        ("6", 'write "6%"'),
        ('"60%"', "Check that the allowance 60%"),
        ('{ clia = "ALT", fraction = 1 }', 'floor meant for other levels.*"15%"'),
    ],
)
def test_a_wide_allowance_needs_a_reason(tmp_path, allowable, advice):
    data, rules = simulated(sd=0.2), f'unit = "U/L"\nlimits = [10]\nallowable = {allowable}\n'
    found = analysed(tmp_path, *data, rules)
    assert found.verdict == "inconclusive" and re.search(advice, " ".join(found.to_settle))
    found = analysed(tmp_path, *data, rules + 'allowance_reason = "Only a doubling matters"')
    assert found.verdict == "accepted" and "Only a doubling matters." in found.limits[0].allowable_source


def test_only_a_truly_negative_scale_needs_no_reason(tmp_path):
    x, y = simulated(sd=0.2, true=np.linspace(0.5, 20, 60))
    rules = "limits = [3]\nallowable = 2"
    assert analysed(tmp_path, x - 10, y - 10, rules).verdict == "accepted"
    y[0] = -0.01
    assert analysed(tmp_path, x, y, rules).verdict == "inconclusive"
