"""The bootstrap of the rank regressions, on simulated results whose true bias is known."""

import numpy as np
import pytest

from mcreport.stats.fits import Fit
from mcreport.stats.pairs import Options, Pairs
from mcreport.stats.rank import bootstrap, passing_bablok, passing_bablok_equivariant, theil_sen

each_method = pytest.mark.parametrize("method", [passing_bablok, passing_bablok_equivariant, theil_sen])


def sodium(n, seed, bias=0.3):
    rng = np.random.default_rng(seed)
    return rng.normal(140, 4, n) + rng.normal([[0], [bias]], 0.5, (2, n))


def fit(method, x, y, interval="bootstrap", **options):
    return Fit("", interval, len(x), method(Pairs.quantified(x, y), interval, Options(**options)))


def test_whole_number_sodium_is_covered():
    biases = [
        fit(passing_bablok, *sodium(40, seed).round(), resamples=199).bias_at(150) for seed in range(150)
    ]
    # 90% is three Monte Carlo errors below 95%.
    assert np.mean([bias.low <= 0.3 <= bias.high for bias in biases]) >= 0.9
    assert all(bias.low <= bias.estimate <= bias.high and bias.high - bias.low > 0.3 for bias in biases)


@each_method
@pytest.mark.parametrize("interval", ["bootstrap", "bca"])
@pytest.mark.parametrize("n", [40, 1500])
def test_dithering_keeps_the_estimate_and_ignores_unit_and_row_order(method, interval, n):
    x, y = sodium(n, 1).round()
    plain, converted = fit(method, x, y, interval), fit(method, x[::-1] * 88.4, y[::-1] * 88.4, interval)
    exact = fit(method, x, y, "none").line
    assert bootstrap.DITHERED in plain.notes
    assert (plain.line.a, plain.line.b) == (exact.a, exact.b)
    assert vars(converted.bias_at(150 * 88.4)) == pytest.approx(vars(plain.bias_at(150).scaled(88.4)))
    assert fit(method, x, y, interval, seed=2).slope != plain.slope


def test_a_few_results_with_a_further_digit_do_not_hide_the_rounding():
    x, y = sodium(60, 2).round()
    x[0] += 0.137
    y[1:6] += 0.5
    assert fit(passing_bablok, x, y).notes == (bootstrap.DITHERED,)


def test_finely_rounded_results_and_exact_levels_of_x_are_not_dithered():
    x, y = sodium(40, 3).round(2)
    assert fit(passing_bablok, x, y).notes == ()
    levels = np.repeat([10.0, 20, 30, 40], 10)
    assert fit(theil_sen, levels, levels + y - x).notes == ()


def test_a_copied_column_keeps_an_interval_of_zero_width():
    x = sodium(40, 4)[0].round()
    assert vars(fit(passing_bablok, x, x).bias_at(150)) == {"estimate": 0, "low": 0, "high": 0}


@each_method
def test_subsampling_gives_the_width_of_the_full_bootstrap(method, monkeypatch):
    x, y = sodium(1300, 5)
    subsampled = fit(method, x, y)
    monkeypatch.setattr(bootstrap, "MOST_RESAMPLED", 1300)
    full = fit(method, x, y)
    assert (subsampled.notes, full.notes) == ((bootstrap.SUBSAMPLED,), ())
    ours, theirs = subsampled.bias_at(150), full.bias_at(150)
    # The bootstrap error of a median is itself uncertain by some 10% at this size.
    assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.25)


@each_method
def test_three_pairs_give_an_unbounded_interval(method):
    slope = fit(method, [1.0, 2.1, 3.3], [1.2, 2.0, 3.6]).slope
    assert (slope.low, slope.high) == (-np.inf, np.inf)
