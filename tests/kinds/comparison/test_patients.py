"""Differences with censored results, and what changes for single samples. The data are simulated."""

import numpy as np
import pytest

from mcreport.errors import InputError
from mcreport.stats.differences import agreement
from mcreport.stats.fits import Line
from mcreport.stats.imputation import imputations
from mcreport.stats.pairs import Pairs
from mcreport.stats.wald import Wald
from tests.studies import analysed, simulated


def written(values, low=-np.inf, high=np.inf):
    return [f"<{low}" if value < low else f">{high}" if value > high else value for value in values]


@pytest.mark.parametrize(("x_side", "y_side"), [(-1, 0), (1, 0), (0, -1), (0, 1)])
def test_imputed_values_match_rejection_sampling(x_side, y_side):
    rng, a, b, x, y = np.random.default_rng(1), 0.3, 1.2, 5.0, 6.1
    true = rng.uniform(0, 10, 2_000_000)
    xs, ys = rng.normal(true, 0.3), rng.normal(a + b * true, 0.4)
    kept = np.ones(len(true), bool)
    for values, at, side in ((xs, x, x_side), (ys, y, y_side)):
        kept &= side * (values - at) > 0 if side else np.abs(values - at) < 0.05
    pairs = Pairs(np.r_[x, 9 / 7], np.r_[y, np.e], np.int8([x_side, 0]), np.int8([y_side, 0]))
    line, sd = Line(a, b, Wald(a, b, 0, 0, 0, 99)), np.full(2, np.hypot(0.4, b * 0.3))
    drawn = [one[0] - other[0] for other, one, _ in imputations(pairs, line, sd, 1)]
    expected = (ys - xs)[kept]
    assert (np.mean(drawn), np.std(drawn)) == pytest.approx((expected.mean(), expected.std()), abs=0.015)


@pytest.mark.parametrize("x_limit", [-np.inf, 4])
def test_censored_differences_recover_those_of_the_hidden_values(x_limit, tmp_path):
    x, y = simulated(3000, a=-0.5, sd=1, true=np.random.default_rng(3).uniform(0, 10, 3000))
    found = analysed(tmp_path, written(x, x_limit), written(y, 4)).differences["absolute"]
    hidden, complete = y - x, (x >= x_limit) & (y >= 4)
    assert found.mean.low < hidden.mean() < found.mean.high
    # Pairs beyond both limits are out of sight, and their own noise is as large as the bias of deleting.
    in_view = hidden[x + y >= x_limit + 4].mean()
    assert abs(found.mean.estimate - in_view) < abs(hidden[complete].mean() - in_view)
    assert found.sd_interval[0] < hidden.std() < found.sd_interval[1]
    both = int(np.sum((x < x_limit) & (y < 4)))
    assert (found.n, found.bounded, found.censored_left_out) == (3000 - both, np.sum(~complete) - both, both)


def test_without_censoring_the_statistics_are_the_ordinary_ones(tmp_path):
    x, y = simulated(40, sd=0.3)
    x[0], y[0] = -0.2, 0.1
    found = analysed(tmp_path, x, y).differences
    assert vars(found["absolute"].lower_limit) == pytest.approx(vars(agreement(y - x).lower_limit))
    # The chi-squared points for 39 degrees of freedom, from R's qchisq.
    expected = np.std(y - x, ddof=1) * np.sqrt(39 / np.array([58.12006, 23.65432]))
    assert found["absolute"].sd_interval == pytest.approx(expected)
    assert (found["percent"].n, found["percent"].not_positive) == (39, 1)
    assert found["percent"].mean.estimate == pytest.approx(np.mean((200 * (y - x) / (x + y))[1:]))


def test_bounds_are_counted_as_left_out_where_there_is_no_line(tmp_path):
    found = analysed(tmp_path, [1, 2, 3, 4, "<1"], [1.1, 2, 3.2, 4, 1.5]).differences["absolute"]
    assert (found.n, found.bounded, found.censored_left_out) == (4, 0, 1)


def test_limits_and_total_error(tmp_path):
    x, y = simulated(80, b=1.08, sd=0.2)
    settings = 'limits = [10, 50]\nallowable = "15%"\n'
    found = analysed(tmp_path, x, y, settings + 'total_allowable_error = "10% or 0.3"')
    inside, beyond = found.limits
    assert inside.side_changes.up.count == np.sum((x < 10) & (y >= 10)) > 0
    assert inside.equivalent_limit.low == 10 + inside.bias.low
    assert np.isnan(beyond.equivalent_limit.estimate)
    outside = np.flatnonzero(np.abs(y - x) > np.maximum(0.3, x / 10))
    assert found.total_error.outside == tuple(f"S{row + 1}" for row in outside) != ()
    assert (found.total_error.within.count, found.total_error.within.total) == (80 - len(outside), 80)
    assert (inside.verdict, analysed(tmp_path, x, y, settings).limits[0].verdict) == (
        "inconclusive",
        "accepted",
    )


def test_total_error_is_one_value(tmp_path):
    with pytest.raises(InputError, match="one value for the whole range"):
        analysed(tmp_path, *simulated(), 'total_allowable_error = ["10%", "5%"]')
