"""A small seeded part of the qualitative error rates. Targets are allowed three Monte Carlo errors."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mcreport.simulation.binary_scenario import DetectionScenario
from mcreport.simulation.runner import run_scenarios
from mcreport.simulation.selection import choose_scenarios
from tests.commands import run
from tests.studies import ROOT


def simulate(scenarios, replicates):
    figures = pd.DataFrame(run_scenarios(scenarios, replicates, 7, 1, lambda step: None))
    return figures.set_index(["quantity", "measure"]).sort_index(kind="stable").value


def margin(rate, replicates):
    return 3 * (rate * (1 - rate) / replicates) ** 0.5


def test_the_default_interval_covers_c95_in_the_dilution_designs():
    designs = [
        s.model_copy(update={"analyses": s.analyses[:1]}) for s in choose_scenarios("dilution-designs")
    ]
    coverage = simulate(designs, 100)["C95", "coverage"]
    assert len(coverage) == 4 and coverage.min() >= 0.93 - margin(0.93, 100)
    assert abs(coverage.mean() - 0.955) <= margin(0.955, 400)


def test_the_full_model_recovers_the_slope_that_the_plain_probit_halves():
    plain, full = 1 + simulate(choose_scenarios("binary-models", "both t"), 16)["slope", "bias"]
    # One study's slope has an SD of 0.06.
    assert plain == pytest.approx(0.5, abs=0.03) and full == pytest.approx(1, abs=3 * 0.06 / 4)


def test_a_c95_at_the_claim_is_seldom_accepted_and_one_well_inside_it_often():
    scenarios = choose_scenarios("detection-verdicts", "slope 5, 40")
    at_claim, inside = simulate(scenarios, 30)["accepted", "rate"]
    assert at_claim <= 0.05 + margin(0.05, 30) and inside > 0.4


@pytest.mark.parametrize("design", ["4% false negatives; at", "5% false negatives; never"])
def test_misclassification_seldom_gives_a_wrong_verdict(design):
    # The target is 5% with no allowance: the probit's own interval gives 35% and 8.8% in these designs.
    found = simulate(choose_scenarios("detection-verdicts", design), 300)
    assert found["accepted", "rate"].max() <= 0.05
    assert "never" in design or found["not-accepted", "rate"].max() <= 0.05


def test_agreement_is_accepted_as_often_as_the_binomial_says():
    # By prop.test in R, 96 of 100 is the fewest whose lower limit reaches 90%.
    found = simulate(choose_scenarios("agreement-verdicts", "90%; n = 100"), 500)["accepted", "rate"]
    for rate, exact in zip(found, stats.binom.sf(95, 100, [0.9, 0.98]), strict=True):
        assert rate == pytest.approx(exact, abs=margin(exact, 500))


@pytest.mark.parametrize("df", [None, 4])
@pytest.mark.parametrize("scale", ["log", "linear"])
@pytest.mark.parametrize("q", [0.2, 0.9])
def test_the_mechanisms_give_the_hit_rate_that_the_true_level_promises(df, scale, q):
    truth = {"name": "a", "n": 100_000, "scale": scale, "df": df, "intercept": -1, "slope": 2}
    truth |= {"berkson_sd": 0.6, "false_positive_percent": 8, "false_negative_percent": 3}
    level = DetectionScenario(**truth, levels=[1]).true_level(q)
    drawn = DetectionScenario(**truth, levels=[level]).draw(np.random.default_rng(7))
    assert drawn.y.value.mean() == pytest.approx(q, abs=margin(q, 100_000))


def test_the_documented_scenarios_run(tmp_path):
    page = (ROOT / "docs" / "simulation.md").read_text("utf-8")
    blocks = re.findall("```toml scenarios\n(.*?)```", page, re.DOTALL)
    (tmp_path / "s.toml").write_text(next(block for block in blocks if "[[detection]]" in block))
    ran = run("simulate", tmp_path / "s.toml", "--replicates", 3, "--workers", 1, "--out", tmp_path)
    assert ran.status == 0 and (tmp_path / "simulation.png").is_file()
    assert {"C95", "positive agreement", "accepted"} <= set(pd.read_csv(tmp_path / "simulation.csv").quantity)


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ("", [], "either levels or values"),
        ("levels = [0, 1]", [], "above zero"),
        ("levels = [1, 2, 3]", [], "multiple of the number of levels"),
        ("levels = [1, 2]\nanalyses = [{ modle = 'plain' }]", [], "Did you mean 'model'"),
        ("levels = [1, 2]\nanalyses = [{ scale = 'linear' }]", [], "scale of its scenario"),
        ("levels = [1, 2]", ["--method", "ols"], "quantitative scenarios"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, options, message):
    (tmp_path / "s.toml").write_text(f"[[detection]]\nname = 'a'\nn = 20\n{keys}")
    ran = run("simulate", tmp_path / "s.toml", "--out", tmp_path, *options)
    assert ran.status == 2 and message in ran.err
