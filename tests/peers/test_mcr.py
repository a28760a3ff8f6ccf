"""Against R's mcr, on the project's own simulated data. mcr_values.R made the expected values."""

import json
from dataclasses import astuple
from pathlib import Path

import pytest

import mcreport

SETS = json.loads(Path(__file__).with_name("mcr_values.json").read_text())["sets"]
CASES = {
    f"{name}-{fit['method']}-{fit['interval']}-{fit['error_ratio']}": (data, fit)
    for name, data in SETS.items()
    for fit in data["fits"]
}


@pytest.mark.parametrize(("data", "expected"), CASES.values(), ids=CASES)
def test_fit_matches_mcr(data, expected):
    fit = mcreport.fit(
        data["x"],
        data["y"],
        expected["method"],
        interval=expected["interval"],
        error_ratio=expected["error_ratio"],
    )
    for name in ("intercept", "slope"):
        assert astuple(getattr(fit, name))[: len(expected[name])] == pytest.approx(expected[name], rel=1e-9)
    for level, *bias in expected["bias"]:
        assert astuple(fit.bias_at(level)) == pytest.approx(bias, rel=1e-9)
