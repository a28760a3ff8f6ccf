"""Against R's survreg, on the project's own simulated data. survreg_values.R made the expected values."""

import json
from pathlib import Path

import pytest

import mcreport

SETS = json.loads(Path(__file__).with_name("survreg_values.json").read_text())["sets"]


@pytest.mark.parametrize("expected", SETS.values(), ids=SETS)
def test_tobit_matches_survreg(expected):
    line = mcreport.fit(expected["x"], expected["y"], "tobit").line
    assert [line.a, line.b] == pytest.approx(expected["line"], rel=1e-8)
    assert line.details == pytest.approx(expected["details"], rel=1e-8)
