"""The advice that ends an inconclusive report."""

import re

import numpy as np
import pytest

from benchmarks.settling_chance import DESIGNS, decided, follow_advice, settings_of
from mcreport.display import with_hints, without_hints
from mcreport.kinds.comparison.additional_samples import more_samples, to_settle, undecided
from mcreport.kinds.comparison.forecast import stretch
from mcreport.simulation.scenario import Errors
from mcreport.stats.pairs import Pairs

PLAIN = DESIGNS[0][0]


def decision_for(n=40, bias=lambda x: 0 * x, sd=lambda x: 0.3, model=None, **changes):
    """Errors alternate in sign, so the estimate is the bias given, and a difference has an SD of 2·sd."""
    true = np.linspace(1, 20, n)
    error = sd(true) * np.resize([1, -1, -1, 1], n)
    settings = settings_of(PLAIN.model_copy(update=changes), model).model_copy(update={"unit": "mmol/L"})
    return decided(Pairs.quantified(true - error, true + error + bias(true)), settings)


def test_following_the_advice_settles_the_verdict():
    kept = follow_advice(*DESIGNS[2], studies=100)
    # Each promise in docs/planning.md, less two Monte Carlo errors.
    for advice, promise in (("even", 0.5), ("probably", 0.8)):
        error = (promise * (1 - promise) / len(kept[advice])) ** 0.5
        assert np.mean(kept[advice]) > promise - 2 * error


def test_it_names_a_number_and_a_stretch_with_its_unit():
    decision = decision_for(limits=(4.0,), allowable=0.29)
    [advice] = to_settle(decision)
    assert f"About {more_samples(decision).even} more samples near 4 mmol/L" in advice
    # By hand: 4 ± 20%.
    assert advice.endswith("Take them from 3.20 to 4.80 mmol/L.")


def test_a_bias_at_the_allowance_gets_the_real_choices():
    [advice] = to_settle(decision_for(400, lambda x: 0.3 + 0 * x, limits=(10.0,), allowable=0.3))
    # By hand: 10 + 0.3.
    assert re.search("sits at about the allowance. Recalibrate, apply a factor.* to 10.3 mmol/L", advice)


def test_mere_scatter_is_no_reason_to_recalibrate():
    [advice] = to_settle(decision_for(bias=lambda x: 0.02 + 0 * x, limits=(10.0,), allowable=0.02))
    assert "replicate" in advice and "ecalibrate" not in advice


def test_a_hopeless_limit_does_not_hide_a_hopeful_one_nor_is_a_verdict_promised():
    decision = decision_for(60, lambda x: 0.03 * (x - 4), limits=(4.0, 17.0), allowable=(0.26, 0.39))
    choices, samples = to_settle(decision)
    assert choices.startswith("At 17 mmol/L, the bias sits")
    assert "near 4 mmol/L" in samples and "that limit" in samples


def test_no_verdict_is_promised_while_a_guard_holds_another_limit():
    remedy, samples = to_settle(decision_for(limits=(4.0, 30.0), allowable=0.29))
    assert remedy == "Measure samples on both sides of 30 mmol/L."
    assert "that limit" in samples


def test_a_fixed_model_is_named_when_only_its_interval_crosses():
    asked = {"n": 400, "sd": lambda x: 0.04 * x, "limits": (1.5,), "allowable": 0.045}
    asked |= {"comparative": Errors(cv_percent=4), "candidate": Errors(cv_percent=4)}
    assert decision_for(**asked).verdict == "accepted"
    [advice] = to_settle(decision_for(model="deming", **asked))
    assert "model fixed in the study file" in with_hints(advice)
    assert "model fixed in advance" in without_hints(advice)


def test_flagged_samples_are_investigated_before_anything_is_recalibrated():
    decision = decision_for(400, lambda x: 0.3 + 9.0 * (x == x[50]), limits=(10.0,), allowable=0.3)
    first, second = to_settle(decision)
    assert first.startswith("Investigate the flagged") and "Recalibrate" in second


@pytest.mark.parametrize("count", [1, 3, 8, 15])
@pytest.mark.parametrize("allowable", [0.1, 0.25, 0.35])
def test_the_total_is_modest(count, allowable):
    decision = decision_for(limits=tuple(np.linspace(3, 18, count)), allowable=allowable)
    assert bool(to_settle(decision)) == bool(undecided(decision))
    if needed := more_samples(decision):
        # The promise in docs/planning.md.
        assert (needed.probably or needed.even) * len(needed.limits) <= 60


@pytest.mark.parametrize("level", [0.0, 0.1, 1000.0])
def test_a_stretch_stays_within_the_levels_seen(level):
    low, high = stretch(np.array([0.0, 1000.0]), level)
    assert 0 <= low <= level <= high <= 1000 and low < high


def test_a_verdict_needs_no_advice():
    assert to_settle(decision_for(allowable=1.0)) == ()
