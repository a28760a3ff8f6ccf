"""Scenarios have the response curves that the docs say they have."""

import numpy as np
import pytest

from mcreport.simulation.departure import ResponseDeparture
from mcreport.simulation.pool import Pool
from mcreport.simulation.runner import run_scenarios
from mcreport.simulation.scenario import Analysis, Errors
from mcreport.simulation.selection import choose_scenarios

T = np.linspace(1, 20, 39)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("wave of 0.4", T + 0.4 * np.sin(T / 3)),
        ("wave of 8%", T * (1 + 0.08 * np.cos(1.5 * np.log(T / 5)))),
        ("step of 0.6", np.where(T > 10, T + 0.6, T)),
        ("step of 10%", np.where(T > 10, 1.1 * T, T)),
        ("saturation above 16", np.minimum(T, 8 + T / 2)),
    ],
)
def test_each_shape_follows_its_formula(shape, expected):
    """Source: the table of shapes in benchmarks/error-rates.md."""
    scenario = choose_scenarios("shapes", f"{shape};")[0]
    assert scenario.true_result(T) == pytest.approx(expected)
    assert np.isnan(dict(scenario.truths())["slope"])


def test_a_kink_and_a_table_add_up():
    """Source: arithmetic. The table gives 1, 2 and 3, and the kink 0, 0 and −2."""
    departure = ResponseDeparture(
        kinks=[{"level": 5, "slope_change": -0.5}], table={"points": [[2, 1], [6, 3]]}
    )
    assert departure.at(np.array([0.0, 4, 9])) == pytest.approx([1, 2, 1])


def test_extra_samples_come_last_and_near_the_limit():
    """Source: benchmarks/error-rates.md, ten samples within ±1 of the limit."""
    (scenario,) = choose_scenarios("shapes", "step of 0.6; n = 40; ten more near 11")
    x = scenario.model_copy(update={"comparative": Errors()}).draw(np.random.default_rng(0)).x
    assert len(x) == 50 and np.abs(x[40:] - 11).max() <= 1 < np.ptp(x[40:])


def test_random_curves_are_as_described():
    """Source: "Random shapes" in benchmarks/error-rates.md."""
    for pool in choose_scenarios("random-shapes", "n = 40; at the allowance"):
        for curve in pool.members:
            (limit,), (allowance,), (values,) = curve.limits, curve.allowable, curve.values
            t = np.append(values.quantile(np.linspace(0.025, 0.975, 191)), limit)
            sds, bias = np.sqrt(2 * curve.candidate.precision.variance(t)), curve.true_result(t) - t
            strays = (bias - np.polyval(np.polyfit(t, bias, 1, w=1 / sds), t)) / sds
            assert allowance == pytest.approx(abs(bias[-1])) and sds[-1] <= allowance < limit / 2
            assert 0.5 <= np.abs(strays).max() <= 3 and strays[-1] * bias[-1] > 0


def test_the_reported_curves_are_seeded_and_not_those_tuned_on():
    first, again, tuning = (
        {curve.departure for pool in choose_scenarios(preset) for curve in pool.members}
        for preset in ("random-shapes", "random-shapes", "random-shapes-tuning")
    )
    assert first == again and not first & tuning


def test_a_pool_scores_each_member_against_its_own_truth():
    """Source: Deming's interval covers 95% on a straight line; 0.89 is four standard errors below."""
    line = choose_scenarios("shapes", "straight")[0]
    members = (line, line.model_copy(update={"slope": 0.9, "limits": (15.0,)}))
    pool = Pool(name="lines", members=members, analyses=(Analysis(method="deming"),))
    figures = {each.measure: each for each in run_scenarios([pool], 200, 7, 1, lambda step: None)}
    assert abs(figures["bias"].value) < 4 * figures["bias"].mc_error and figures["coverage"].value > 0.89
