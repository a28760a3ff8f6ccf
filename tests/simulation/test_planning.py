"""Planned sizes against Linnet's table, and predicted power against the whole pipeline."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plan_power import CASES, predicted, simulated
from mcreport.simulation.power import PlannedStudy
from mcreport.simulation.sample_size import plan_acceptance, plan_detection
from mcreport.simulation.scenario import ExtraSamples, Values
from mcreport.stats.pairs import Precision
from mcreport.study.allowance import Allowance


def design(low, high, sd=0.0, cv=0.0):
    return PlannedStudy(Values(low=low, high=high), Precision(sd, cv), Precision(sd, cv))


# Linnet, Clin Chem 1999;45:882: proportional errors, one standardised slope deviation.
@pytest.mark.parametrize("cv", [0.01, 0.02, 0.03, 0.05])
@pytest.mark.parametrize(("ratio", "published"), [(2, 544), (10, 64)])
def test_linnets_sizes(cv, ratio, published):
    plan = plan_detection(design(1, ratio, cv=cv), cv, of_slope=True, alpha=0.05, power=0.9)
    assert plan.samples == pytest.approx(published, rel=0.05)


@pytest.mark.parametrize("case", [("slope", "SD"), ("accepted", "SD, biased"), ("accepted", "CV")], ids=str)
def test_power_agrees_with_the_pipeline(case):
    [(aim, power, scenario)] = [found for found in CASES if (found[0], found[2].name) == case]
    n, expected = predicted(aim, power, scenario)
    replicates = 500
    # The promised 3 points, and two Monte Carlo errors.
    tolerance = 0.03 + 2 * (expected * (1 - expected) / replicates) ** 0.5
    assert simulated(aim, scenario, n, replicates) == pytest.approx(expected, abs=tolerance)


def test_the_size_is_the_smallest_with_that_power():
    asked = (design(1, 20, sd=0.3), [4, 17], Allowance(absolute=0.35))
    plan = plan_acceptance(*asked, power=0.9)
    assert plan_acceptance(*asked, power=0.9, n=plan.samples - 1).power < 0.9 <= plan.power


@pytest.mark.parametrize("n", [20, 200, 2000])
def test_with_no_scatter_to_speak_of_the_samples_must_still_surround_the_limit(n):
    # By hand: a share 1/n of the values lies below the limit.
    plan = plan_acceptance(design(0, n, sd=1e-6), [1], Allowance(absolute=1), power=0.9, n=n)
    assert plan.power == pytest.approx(1 - (1 - 1 / n) ** n, abs=0.05)


@settings(max_examples=8, deadline=None)
@given(st.floats(1e-6, 1e6), st.integers(20, 400))
def test_the_unit_does_not_matter(unit, n):
    def powers(u):
        planned = design(u, 20 * u, 0.2 * u, 0.04)
        return (
            plan_acceptance(planned, [4 * u], Allowance(absolute=0.25 * u), power=0.9, n=n).power,
            plan_detection(planned, 0.2 * u, of_slope=False, alpha=0.05, power=0.9, n=n).power,
        )

    assert powers(unit) == pytest.approx(powers(1.0))


def test_samples_near_the_limit_agree_with_the_pipeline():
    [(_, _, scenario)] = [found for found in CASES if found[2].name == "SD, biased"]
    planned = PlannedStudy(scenario.values[0], Precision(0.3, 0), Precision(0.3, 0), scenario.intercept)
    expected = plan_acceptance(planned, [10], Allowance(absolute=0.4), power=0.9).targeted.power
    # 5% of the range to either side.
    more = scenario.model_copy(update={"extra_samples": (ExtraSamples(count=10, level=10, reach=0.95),)})
    # The promised 3 points, and two Monte Carlo errors.
    tolerance = 0.03 + 2 * (expected * (1 - expected) / 500) ** 0.5
    assert simulated("accepted", more, 40, 500) == pytest.approx(expected, abs=tolerance)
