"""A small seeded part of benchmarks/error-rates.md. Each target is allowed three Monte Carlo errors."""

import re

import numpy as np
import pandas as pd
import pytest

from mcreport.simulation.grid import best_se
from mcreport.simulation.presets import PRESETS
from mcreport.simulation.runner import run_scenarios
from mcreport.simulation.scenario import Analysis
from mcreport.simulation.selection import choose_scenarios
from tests.commands import run
from tests.studies import ROOT

REPLICATES = 200
GRID = {scenario.name: scenario for scenario in PRESETS["laboratory-grid"]()}


def simulate(scenarios, replicates=REPLICATES, workers=1):
    return pd.DataFrame(run_scenarios(scenarios, replicates, 7, workers, lambda step: None))


def margin(rate):
    return 3 * (rate * (1 - rate) / REPLICATES) ** 0.5


def values(figures, measure, quantity):
    chosen = figures[(figures.measure == measure) & figures.quantity.str.match(quantity)].value
    assert len(chosen)
    return chosen


@pytest.mark.parametrize(
    ("design", "at_least"),
    [("1–20, allowance 1 SD, bias 0", 0.80), ("1–20, allowance 2 SD, bias 1/2", 0.88)],
)
def test_a_tight_allowance_is_usually_met(design, at_least):
    figures = simulate(choose_scenarios("tight-allowances", f"{design}; n = 40; three limits"))
    assert values(figures, "rate", "accepted at 7$").min() >= at_least - margin(at_least)


@pytest.mark.parametrize(
    "design", ["constant CV, log-normal", "one-decimal potassium", "outliers, constant CV"]
)
def test_agreeing_methods_are_covered_and_raise_few_alarms(design):
    figures = simulate([GRID[f"{design}; n = 40; no bias"]])
    assert values(figures, "coverage", "bias at").min() >= 0.93 - margin(0.93)
    alarms = "linearity|drift" if "outliers" in design else "linearity|drift|outliers"
    assert values(figures, "rate", alarms).max() <= 0.07 + margin(0.07)


def test_least_squares_loses_a_third_of_the_slope():
    """Source: attenuation by var(t)/(var(t) + 20²), with var(t) = 100²/12."""
    figures = simulate(choose_scenarios("ols-vs-deming"))
    ols, deming = figures[(figures.quantity == "slope") & (figures.measure == "bias")].itertuples()
    assert ols.value == pytest.approx(0.5 * (833.3 / 1233.3 - 1), abs=3 * ols.mc_error)
    assert deming.value == pytest.approx(0, abs=3 * deming.mc_error)


def test_the_grids_allowance_is_six_real_standard_errors():
    scenario = GRID["constant SD, uniform; n = 40; no bias"]
    figures = simulate(
        [scenario.model_copy(update={"analyses": (Analysis(method="deming", interval="none"),)})], 1000
    )
    assert np.array(values(figures, "sd", "bias at")) == pytest.approx(best_se(scenario), rel=0.07)


def test_workers_change_nothing():
    scenarios = choose_scenarios("detection-limit")
    assert simulate(scenarios, 60).equals(simulate(scenarios, 60, workers=2))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_runs(preset):
    assert not simulate(choose_scenarios(preset)[-1:], 2).empty


def test_the_documented_scenarios_run(tmp_path):
    page = (ROOT / "docs" / "simulation.md").read_text("utf-8")
    (tmp_path / "s.toml").write_text("".join(re.findall("```toml scenarios\n(.*?)```", page, re.DOTALL)))
    ran = run("simulate", tmp_path / "s.toml", "--replicates", 4, "--workers", 1, "--out", tmp_path)
    assert ran.status == 0 and "bias at 0.4" in ran.out and "bias at 600" in ran.out
    assert set(pd.read_csv(tmp_path / "simulation.csv").measure) == {
        "truth",
        "bias",
        "sd",
        "rmse",
        "coverage",
        "rate",
    }
    assert (tmp_path / "simulation.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("departure.table.points = [[2, 0], [1, 0]]", "levels must rise"),
        ("departure.waves = [{amplitude = 1, period = 1, crest = 1, scale = 'log'}]", "a ratio, above 1"),
        ("slop = 1", "Did you mean 'slope'"),
        ("limits = [1]\nallowable = ['1', '2']", "2 entries for 1 limits"),
    ],
)
def test_a_mistake_in_a_scenario_file_is_named(tmp_path, scenario, message):
    (tmp_path / "s.toml").write_text(
        f"[[scenarios]]\nname = 'a'\nn = 9\nvalues = [{{low = 1, high = 2}}]\n{scenario}"
    )
    ran = run("simulate", tmp_path / "s.toml", "--out", tmp_path)
    assert ran.status == 2 and message in ran.err
