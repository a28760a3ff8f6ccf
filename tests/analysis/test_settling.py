"""The advice that ends an inconclusive report."""

import re

import numpy as np

from benchmarks.settling_chance import DESIGNS, decided, follow_advice
from mcreport.analysis.settling import more_samples, stretches, to_settle


def decision_for(scenario, unit="mmol/L"):
    settings = scenario.settings().model_copy(update={"unit": unit})
    return decided(scenario.draw(np.random.default_rng(3)), settings)


def varied(**changes):
    return DESIGNS[0][0].model_copy(update=changes)


def test_following_the_advice_settles_the_verdict():
    settled = follow_advice(*DESIGNS[2], studies=80)
    # Each promise, less two Monte Carlo errors.
    for advice, promise in (("even", 0.5), ("probably", 0.8)):
        error = (promise * (1 - promise) / len(settled[advice])) ** 0.5
        assert np.mean(settled[advice]) > promise - 2 * error
    assert np.mean(settled["even"]) < np.mean(settled["probably"])


def test_it_names_a_number_and_a_stretch_with_its_unit():
    decision = decision_for(varied(limits=(4.0,), allowable=0.2))
    [advice], [(low, high)] = to_settle(decision), stretches(decision)
    assert f"About {more_samples(decision).even:,} more samples" in advice
    assert re.search(r"half of them from [\d.]+ to [\d.]+ mmol/L", advice)
    assert low < 4 < high < 12


def test_it_does_not_promise_what_samples_cannot_do():
    large = varied(n=400, limits=(10.0,), intercept=0.2)
    on_the_edge = large.model_copy(update={"allowable": decision_for(large).limits[0].bias.estimate})
    [advice] = to_settle(decision_for(on_the_edge))
    assert "unlikely to settle" in advice


def test_a_verdict_needs_no_advice_and_a_limit_outside_the_data_gets_no_number():
    assert to_settle(decision_for(varied(allowable=5.0))) == ()
    assert to_settle(decision_for(varied(limits=(30.0,)))) == ("Measure samples on both sides of 30 mmol/L.",)
