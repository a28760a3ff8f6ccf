"""Tobit regression on simulated data, against brute force and least squares."""

from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, signal, stats

import mcreport
from mcreport.errors import NotApplicable
from mcreport.stats.methods import fit_pairs
from mcreport.stats.pairs import Options, Pairs
from mcreport.stats.tobit import gibbs
from mcreport.stats.tobit.convergence import convergence
from tests.studies import analysed, simulated

INTERVALS = ("analytical", "profile", "bayesian")
RULES = 'limits = [8, 15]\nallowable = "0.5"\n'


def censor(x, y, lower=-np.inf, upper=np.inf):
    side = (y > upper).astype(np.int8) - (y < lower)
    return Pairs(x, np.clip(y, lower, upper), 0 * side, side)


def study(n=30, b=1.0, lower=4, upper=np.inf, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return censor(x, rng.normal(5 + b * (x - 5), 1.5), lower, upper)


def fit(pairs, interval=None, **options):
    return fit_pairs(pairs, "tobit", interval, Options(**options))


def log_likelihood(pairs, a, b, log_scale):
    total, scale = 0, np.exp(log_scale)
    for x, y, side in zip(pairs.x, pairs.y, pairs.y_side, strict=True):
        term = {-1: stats.norm.logcdf, 0: stats.norm.logpdf, 1: stats.norm.logsf}[side]
        total = total + term(y, a + b * x, scale)
    return total


@given(st.integers(0, 10**6), st.floats(-2, 2), st.floats(1e-6, 1e6), st.sampled_from([-1, 1]))
def test_the_line_follows_a_change_of_unit_origin_or_sign(seed, b, factor, sign):
    pairs = study(40, b, upper=9, seed=seed)
    moved = Pairs(pairs.x + 1e5, sign * factor * (pairs.y + 1e3), pairs.x_side, sign * pairs.y_side)
    plain, other = fit(pairs), fit(moved)
    assert astuple(other.slope.scaled(sign / factor)) == pytest.approx(astuple(plain.slope), abs=1e-8)
    ends = np.ravel(other.line.uncertainty.height_bounds(np.array([1e5]))) * sign / factor - 1e3
    assert sorted(ends) == pytest.approx(astuple(plain.intercept)[1:], abs=1e-7)


@pytest.mark.parametrize(("interval", "share"), [("analytical", 1e-9), ("profile", 1e-5), ("bayesian", 0.04)])
def test_nothing_censored_gives_least_squares(interval, share):
    """The Bayesian tolerance is about three Monte Carlo errors."""
    x, y = simulated(12, sd=0.5)
    ours, ols = mcreport.fit(x, y, "tobit", interval=interval), mcreport.fit(x, y, "ols")
    for found, exact in ((ours.slope, ols.slope), (ours.bias_at(15), ols.bias_at(15))):
        assert astuple(found) == pytest.approx(astuple(exact), abs=share * (exact.high - exact.low))


def test_profile_ends_lie_at_the_cut_off():
    """Source: direct maximisation with SciPy."""
    pairs = study(14, upper=9)
    found, m = fit(pairs, "profile"), pairs.complete.sum()
    for a in astuple(found.intercept)[1:]:
        best = optimize.minimize(lambda rest, a=a: -log_likelihood(pairs, a, *rest), [1, 0.5])
        assert 2 * (found.line.details["log_likelihood"] + best.fun) == pytest.approx(
            m * np.log1p(stats.t.ppf(0.975, m - 2) ** 2 / (m - 2)), abs=1e-3
        )


@pytest.mark.parametrize(
    "pairs", [study(20, upper=8), study(40, b=-0.5, lower=6.5)], ids=["both-sides", "mostly-censored"]
)
def test_credible_intervals_match_the_posterior_on_a_grid(pairs, monkeypatch):
    """Source: brute force. The tolerance is about four Monte Carlo errors."""
    monkeypatch.setattr(gibbs, "SWEEPS", (2500,))
    found = fit(pairs, "bayesian")
    line, centre = found.line, pairs.x[pairs.complete].mean()
    rng, spread = np.random.default_rng(0), np.linspace(-1, 1, 45)
    # Each node is moved at random within its cell, so that the distribution functions have no steps.
    u, v, w = np.array(np.meshgrid(spread, spread, spread)) + rng.uniform(-1, 1, (3, 45, 45, 45)) / 44
    b = line.b + 8 * line.details["slope_se"] * u
    a = line.a + (line.b - b) * centre + 3 * line.details["scale"] * v
    log_scale = np.log(line.details["scale"]) + 0.3 + 1.3 * w
    mass = np.exp(log_likelihood(pairs, a, b, log_scale))
    for values, estimate in ((b, found.slope), (a, found.intercept), (a + (b - 1) * 9, found.bias_at(9))):
        below = [mass[values < end].sum() / mass.sum() for end in (estimate.low, estimate.high)]
        assert below == pytest.approx([0.025, 0.975], abs=0.005)
    below = mass[log_scale < np.log(line.details["posterior_median_scale"])].sum() / mass.sum()
    assert below == pytest.approx(0.5, abs=0.02)


def test_the_seed_fixes_the_draws():
    first, again, other = (fit(study(), "bayesian", seed=seed) for seed in (1, 1, 2))
    assert first.slope == again.slope != other.slope


def test_chains_that_have_not_converged_are_refused(monkeypatch):
    monkeypatch.setattr(gibbs, "SWEEPS", (20, 40))
    with pytest.raises(NotApplicable, match="did not converge"):
        fit(study(), "bayesian")


@pytest.mark.parametrize("bound", [-50, 0, 3, 50])
def test_truncated_draws_hold_in_the_tails(bound):
    """Source: scipy.stats.truncnorm 1.17."""
    draws = gibbs.normal_above(np.full(2000, float(bound)), np.random.default_rng(0))
    assert stats.kstest(draws, stats.truncnorm(bound, np.inf).cdf).pvalue > 0.01


def test_convergence_of_known_chains():
    """Source: an autoregression with coefficient ρ is worth (1 − ρ)/(1 + ρ) of its draws."""
    chains = signal.lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(4000, 8)), axis=0)
    r_hat, size = convergence(chains)
    assert r_hat < 1.01 and size == pytest.approx(chains.size / 9, rel=0.15)
    first = np.arange(8) == 0
    for faulty in (chains + 2 * first, chains * (1 + 3 * first), chains + np.linspace(0, 4, 4000)[:, None]):
        assert convergence(faulty)[0] > 1.03


def test_coarse_rounding_does_not_bias_the_line():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 20_000)
    found = fit(censor(x, np.round(rng.normal(x, 2)), lower=5))
    assert found.bias_at(5).estimate == pytest.approx(0, abs=0.06)
    assert "moved each limit" in found.notes[0]


@pytest.mark.parametrize("interval", INTERVALS)
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (["<1", 2, 3, 4, 5, 6], [1.2, 2, 3.1, 4, 5.2, 6], "censored comparative"),
        ([1, 2, 3, 4, 5, 6], ["<3", "<3", 3.1, 4, 5.2, 6], "at least 5 quantified"),
        ([1, 2, 3], ["<3"] * 3, "this study has 0"),
        ([1, 5, 5, 5, 5, 5, 9], ["<3", 4.9, 5, 5.2, 5.1, 4.7, ">8"], "same level"),
        ([1, 3, 4, 5, 6, 7], ["<2", 3, 4, 5, 6, 7], "exactly on a line"),
        ([1, 2, 3, 4, 5, 6], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "exactly on a line"),
        ([1, 2, 3, 4, 5, 6], [4] * 6, "exactly on a line"),
    ],
)
def test_refusals_say_why(x, y, message, interval):
    with pytest.raises(NotApplicable, match=message):
        mcreport.fit(x, y, "tobit", interval=interval)


def below(values, limit):
    return [f"<{limit}" if value < limit else value for value in values]


def test_a_report_fits_it_only_when_y_is_censored(tmp_path):
    x, y = simulated(sd=0.1)
    assert "tobit" in analysed(tmp_path, x, y, RULES).not_fitted
    assert "tobit" in analysed(tmp_path, below(x, 3), y, RULES).not_fitted
    result = analysed(tmp_path, x, below(y, 4), RULES + 'regression = "tobit"')
    assert (result.primary, result.verdict, result.fits["tobit"].n) == ("tobit", "accepted", 60)


@pytest.mark.parametrize("bias", [0, 2])
def test_it_never_decides_when_x_is_censored(tmp_path, bias):
    x, y = simulated(a=bias, sd=0.1)
    x, y = below(x, 3), below(y, 6)
    shown = analysed(tmp_path, x, y, RULES).fits["tobit"]
    assert shown.complete_pairs_only and shown.n == 60 - x.count("<3") and "cannot decide" in shown.notes[-1]
    fixed = analysed(tmp_path, x, y, RULES + 'regression = "tobit"')
    assert fixed.verdict == "inconclusive" and "censored comparative" in fixed.not_fitted["tobit"]
