"""Linearity, on made-up and simulated results and on the public reference files."""

import csv
import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.linearity.analysis import analyse
from mcreport.kinds.linearity.figure import draw
from mcreport.kinds.linearity.scatter import reporting_steps
from mcreport.kinds.linearity.scenarios import scenario
from mcreport.study.settings import Analyte
from tests.studies import PUBLIC_REFERENCE

X = np.repeat([10, 50, 100, 150, 200], 2)
Y = np.array([10.1, 9.9, 50.6, 49.8, 101.2, 99.4, 151.9, 149.3, 198.1, 201.7])
REFERENCE = PUBLIC_REFERENCE / "verification"


def run(values=Y, labels=None, side=None, **settings):
    entries = Entries.of(values, **({"assigned": X} if labels is None else labels))
    if side is not None:
        entries = replace(entries, side=np.array(side, np.int8))
    return analyse(entries, Context(Analyte(**{"allowable": "5%", **settings})))


def codes(section):
    return {each.code: each.severity for each in section.concerns}


def twice(*names):
    return np.repeat(names, 2)


@pytest.mark.public_data
@pytest.mark.parametrize("name", ["dilution", "nist-pontius", "polynomial"])
def test_matches_r_and_nist(name):
    """R 4.5.3 lm, and NIST's certified quadratic for Pontius."""
    expected = json.loads((REFERENCE / "expected.json").read_text())["linearity"][f"linearity-{name}.csv"]
    rows = list(csv.DictReader((REFERENCE / f"linearity-{name}.csv").read_text().splitlines()))
    found = run(
        [float(row["result"]) for row in rows], {"assigned": [row["expected"] for row in rows]}
    ).detail
    for key, field in {"levels": "x", "n": "n", "means": "mean", "sds": "sd"}.items():
        np.testing.assert_allclose([getattr(each, field) for each in found.levels], expected[key], rtol=1e-9)
    lines = {each.weights: each for each in found.lines}
    pairs = [(lines[key], values) for key, values in expected["line"].items()]
    pairs += [(fit, expected["polynomial"][f"degree_{fit.degree}"]) for fit in found.polynomials]
    pairs += [(found.polynomials[1], expected.get("nist_certified_degree_2", {}))]
    assert len(pairs) == 8
    for ours, theirs in pairs:
        for key, value in theirs.items():
            np.testing.assert_allclose(asdict(ours)[key], value, rtol=1e-8, err_msg=key)
    assert found.chosen_degree == expected["polynomial"]["chosen_degree"]
    assert found.slope == pytest.approx(expected["line"]["n_over_expected_squared"]["slope"], rel=1e-9)


def test_deviations_and_intervals():
    """R 4.5.3: lm weighted by 1/x², and (I − H) V (I − H)' with the pooled CV and rounding to 0.1."""
    found = run()
    highs = [0.02652489555697, 1.11042821824851, 2.03899137842142, 3.15674059271550, 3.25901205321239]
    assert [each.deviation.high for each in found.detail.levels] == pytest.approx(highs)
    assert found.verdict == "accepted"
    assert found.statement.startswith("Linear from 10 to 200")


def test_a_failing_top_names_the_narrower_range():
    found = run(np.r_[Y[:8], 168.1, 171.1], limits=[180])
    assert (found.verdict, found.detail.verified_range) == ("not-accepted", None)
    assert "10 to 150 would pass, but has only 4 levels" in found.statement
    assert codes(found)["limit-outside-range"] == "particular"


def test_a_failing_bottom_names_the_narrower_range():
    found = run(np.r_[8.1, 8.0, Y], {"assigned": np.r_[5, 5, X]})
    assert found.verdict == "not-accepted"
    assert asdict(found.detail.narrower_range) == {"low": 10, "high": 200, "levels": 5}


def test_a_censored_or_missing_top_is_not_accepted():
    labels = {"assigned": np.r_[X, 250, 250]}
    censored = run(np.r_[Y, 249.5, 250], labels, side=[0] * 11 + [1])
    for found in (censored, run(np.r_[Y, np.nan, np.nan], labels)):
        assert (found.verdict, found.detail.narrower_range.high) == ("inconclusive", 200)
        assert 13 in found.concerns[0].values["rows"]


@pytest.mark.parametrize(
    ("values", "assigned", "allowable", "reason"),
    [
        (Y[:8], X[:8], "5%", "4 usable levels"),
        (Y[::2], X[::2], "5%", "only one result"),
        (np.repeat(Y[::2], 2), X, "5%", "identical"),
        (100 + Y / 1000, X, "5%", "do not rise"),
        (Y, 210 - X, "5%", "do not rise"),
        (Y, X, 6, 'write "6%"'),
        (Y, X, "60%", "over half"),
        (Y - 70, X - 70, "20%", "zero or less"),
        (np.r_[Y, 7], [*X, ""], "5%", "row 12"),
    ],
)
def test_what_cannot_be_accepted(values, assigned, allowable, reason):
    found = run(values, {"assigned": assigned}, allowable=allowable)
    assert found.verdict != "accepted"
    assert reason in " ".join([found.statement, *found.to_settle])


def test_which_allowance_serves():
    assert run(allowable=None).verdict == "not-assessed"
    assert run(allowable_nonlinearity="0.5%").verdict == "inconclusive"
    assert run(allowable=6, allowance_reason="Only high results matter").verdict == "accepted"
    by_limit = run(limits=[20, 160], allowable=[2, "10%"]).detail.levels
    assert [each.allowable for each in by_limit] == pytest.approx([2, 2, 10, 15, 20], rel=0.01)


def test_recovery_and_the_measuring_interval_reach_page_one():
    found = run(Y * 0.8, candidate={"measuring_interval": [5, 400]})
    assert codes(found) == {"recovery": "particular", "range-short": "particular"}
    assert found.detail.verified_range.high == pytest.approx(0.8 * 199.9)
    assert not codes(run(limits=[10, 200], candidate={"measuring_interval": [5, 210]}))


def test_a_percentage_does_not_judge_a_blank():
    values, labels = np.r_[0.1, -0.2, Y[2:]], {"assigned": np.r_[0, 0, X[2:]]}
    assert run(values, labels).detail.verified_range.low == 50
    assert run(values, labels, allowable="5% or 1").detail.verified_range.low == 0


def test_every_way_of_giving_mixtures_agrees():
    values = np.array([20.1, 19.8, 70.9, 69.6, 121.0, 119.2, 171.3, 168.9, 218.0, 221.1])
    first = run(values, {"fraction": twice(0, 0.25, 0.5, 0.75, 1)})
    for found in (
        run(values, {"fraction": twice(100, 75, 50, 25, 0)}),
        run(values, {"level": twice("0%", "25%", "50%", "75%", "100%")}),
        run(values, {"level": twice("0", "1/4", "1/2", "3/4", "1")}),
        run(values, {"level": twice("L5", "L4", "L3", "L2", "L1")}, linearity_levels="equally-spaced"),
    ):
        assert found.statement == first.statement
        assert found.requirements[0].found.high == pytest.approx(first.requirements[0].found.high)
    assert first.verdict == "accepted"


@pytest.mark.parametrize("labels", [{"level": twice(1, 2, 3, 4, 5)}, {"fraction": twice(20, 4, 2, 4 / 3, 1)}])
def test_uncertain_spacing_is_asked(labels):
    with pytest.raises(InputError) as raised:
        run(Y, labels)
    for answer in raised.value.questions[0].answers:
        assert len(run(Y, labels, **answer.settings["analytes"]["Test"]).detail.levels) == 5


def test_dilution_factors():
    labels = {"fraction": twice(20, 4, 2, 4 / 3, 1)}
    assert run(Y, labels, linearity_levels="dilution-factors").detail.slope == pytest.approx(
        200 * 1.0028, 1e-3
    )


def test_a_precision_study_is_named():
    with pytest.raises(InputError, match="--kind precision"):
        run(np.arange(50.0), {"level": ["low", "high"] * 25})


def test_reporting_steps():
    assert reporting_steps([np.array([15.0, 10]), np.array([205.0])]).tolist() == [5, 5]
    assert reporting_steps([np.array([9.87]), np.array([152.0])]) == pytest.approx([0.01, 1])


@pytest.mark.filterwarnings("error")
def test_odd_data_never_raise_or_pass():
    rng = np.random.default_rng(6)
    for trial in range(250):
        size = rng.integers(0, 14)
        values = rng.choice([0, 0, 1, -3, 7.5, np.nan][: rng.integers(1, 7)], size)
        labels = {rng.choice(["assigned", "fraction"]): rng.choice([-1, 0, 0.2, 0.5, 0.7, 1], size)}
        side = rng.random(size) < 0.05
        found = run(values, labels, side, allowable=[None, "5%", "5% or 0.1"][trial % 3], limits=[1])
        assert found.verdict != "accepted"
        if trial % 10 == 0:
            assert (chart := draw(found)) is None or chart.sheet.svg()


@pytest.mark.parametrize(
    ("shape", "size", "noise", "least", "most"),
    [
        ("top", 0, {"cv": 2}, 0.85, 1),
        ("top", 1.5, {"cv": 4}, 0, 0.05),
        ("second", 1.5, {"sd": 3}, 0, 0.05),
        ("middle", 1.5, {"cv": 1, "step": 5}, 0, 0.05),
    ],
)
def test_simulated_acceptance_rates(shape, size, noise, least, most):
    truth, rng = scenario(shape, size, **noise), np.random.default_rng(1)
    accepted = [analyse(truth.draw(rng), truth.context).verdict == "accepted" for _ in range(300)]
    assert least <= np.mean(accepted) <= most


def test_a_bottom_level_that_the_line_follows_is_named():
    """The other four means lie on 200 × the fraction, to within 0.7; the lowest is 4 above it."""
    found = run(np.r_[14.1, 13.9, Y[2:]], {"fraction": X / 200})
    assert found.concerns[0].code == "lowest-level-apart"
    assert found.concerns[0].values["difference"] == pytest.approx(4, abs=0.3)
