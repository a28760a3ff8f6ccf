"""One interval decides, whatever the shape of the bias. Data are simulated, so the truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcreport
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.imprecision import imprecision_of
from mcreport.kinds.comparison.verdict import decide
from mcreport.stats.pairs import Pairs
from mcreport.study.settings import Analyte, Assay
from tests.studies import analysed, simulated

VERDICTS = {"A": "accepted", "B": "accepted", "C": "inconclusive", "D": "inconclusive", "E": "not-accepted"}


def decided(x, y, **settings):
    pairs, settings = Pairs.quantified(x, y), Analyte(**settings)
    pairs = pairs.take(pairs.canonical_order())
    return decide(Evidence.gather(pairs, [""] * len(x), settings, imprecision_of(pairs, settings), None))


def awkward(seed):
    rng = np.random.default_rng(seed)
    x, y = simulated(
        rng.choice([15, 40, 80]), a=rng.normal(0, 0.4), sd=0.2, cv=rng.choice([0, 0.02]), seed=seed
    )
    y += rng.choice([0, 0.6]) * (x > rng.uniform(1, 20))
    y[: rng.integers(3)] += 4
    return x.round(rng.choice([1, 3])), y.round(2)


@given(st.integers(0, 10**6))
def test_a_letter_never_contradicts_its_verdict_and_the_interval_spans_its_parts(seed):
    for limit in decided(*awkward(seed), limits=(3, 10, 19, 25), allowable=0.6).limits:
        assert limit.verdict == VERDICTS.get(limit.outcome, "inconclusive")
        assert bool(limit.guards) == (limit.verdict == "inconclusive")
        for key, part in limit.cross_checks.items():
            assert key == "line" or limit.bias.low <= part.bias.low <= part.bias.high <= limit.bias.high


@given(st.integers(0, 10**6), st.sampled_from([0.02, 0.2, 0.6]), st.sampled_from([0.02, 0.2, 5]))
def test_leaving_out_the_imprecision_never_earns_an_acceptance(seed, x_sd, y_sd):
    x, y = awkward(seed)
    bias = decided(x, y, limits=(8,)).limits[0].bias
    # An allowance that the study without CVs only just meets.
    rules = {"limits": (8,), "allowable": float(max(-bias.low, bias.high) * 1.001)}
    stated = decided(x, y, comparative=Assay(sd=x_sd), candidate=Assay(sd=y_sd), **rules)
    assert decided(x, y, **rules).verdict != "accepted" or stated.verdict == "accepted"


@given(st.integers(0, 10**6), st.sampled_from([1e-6, 18.02, 1e5]))
def test_the_interval_follows_a_change_of_unit(seed, factor):
    x, y = awkward(seed)
    one, other = (decided(f * x, f * y, limits=(f * 8,)).limits[0].bias.scaled(1 / f) for f in (1, factor))
    assert vars(other) == pytest.approx(vars(one), abs=1e-6)


@pytest.mark.parametrize(("level", "truth"), [(8, 0), (12, 0.6)])
@pytest.mark.parametrize("censored", [False, True])
def test_a_step_is_followed(tmp_path, level, truth, censored):
    true = np.linspace(1, 20, 120)
    x, y = simulated(sd=0.08, true=true)
    y = ["<3" if censored and value < 3 else value for value in y + 0.6 * (true > 10)]
    result = analysed(tmp_path, x, y, f"limits = [{level}]\nallowable = 0.3")
    assert result.limits[0].bias.low < truth < result.limits[0].bias.high
    assert result.verdict == ("not-accepted" if truth else "accepted")


def test_a_fixed_model_must_pass_as_well(tmp_path):
    x, y = simulated(40, sd=0.2)
    result = analysed(tmp_path, x, y, 'limits = [10]\nallowable = 0.5\nregression = "passing-bablok"')
    own, deciding = result.fits["passing-bablok"].limits[0].bias, result.limits[0].bias
    assert result.primary == "passing-bablok" and deciding.low <= own.low < own.high <= deciding.high


def test_censored_results_with_outliers_get_the_robust_fit(tmp_path):
    x, y = simulated(80, sd=0.1)
    y[np.argsort(x)[[30, 50, 70]]] += 5
    result = analysed(tmp_path, x, ["<3" if v < 3 else v for v in y], "limits = [15]\nallowable = 0.25")
    assert (result.primary, result.verdict) == ("robust-censored-deming", "accepted")
    assert result.fits["censored-deming"].verdict != "accepted"


def test_a_large_study_finds_a_small_wave():
    x, y = simulated(20_000, sd=0.3)
    frame = pd.DataFrame({"x": x, "y": y + 0.1 * np.sin(x)})
    bias = mcreport.analyse(frame, limits=[7.85]).analytes[0].limits[0].bias
    assert bias.low < 0.1 < bias.high < 0.17 and bias.low > 0.03
