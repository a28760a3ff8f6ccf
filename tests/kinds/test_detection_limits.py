"""Detection limits, on made-up and simulated results."""

import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from mcreport.display import with_hints
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.detection_limits import statistics
from mcreport.kinds.detection_limits.analysis import analyse
from mcreport.kinds.detection_limits.figure import draw
from mcreport.kinds.detection_limits.scenarios import scenarios
from mcreport.study.settings import Analyte
from tests.studies import PUBLIC_REFERENCE

BLANKS = [n / 100 for n in range(1, 21)]
LOW = [0.3, 0.5] * 10
CLAIMS = {"claimed_lob": 0.2, "claimed_lod": 0.4}


def entries(samples, assigned=None, **labels):
    cells = [(name, str(cell)) for name, own in samples.items() for cell in own]
    if assigned:
        labels["assigned"] = [assigned.get(name, "") for name, _ in cells]
    found = Entries.of([float(c.lstrip("<>")) for _, c in cells], level=[n for n, _ in cells], **labels)
    return replace(found, side=np.array([{"<": -1, ">": 1}.get(c[0], 0) for _, c in cells], np.int8))


def judged(samples, assigned=None, **keys):
    return analyse(entries(samples, assigned), Context(Analyte.model_validate(keys)))


def test_the_counts_needed_are_those_of_r():
    # R 4.5.3: qbinom(0.05, n, 0.95)
    totals = (20, 24, 30, 40, 60, 80, 100)
    assert [statistics.fewest_passing(n) for n in totals] == [17, 21, 26, 36, 54, 73, 91]


def test_the_profile_is_that_of_r():
    # R 4.5.3: glm(sd^2 ~ I(mean^2), Gamma("identity"), weights = df)
    profile = statistics.fit_profile(*np.array([[1, 2, 4, 8], [0.3, 0.33, 0.52, 0.8], [9, 19, 9, 14]]))
    found = profile.sd, profile.cv_percent, profile.level_of(20)
    assert found == pytest.approx((0.27870115452, 9.716721669, 1.59430909685), rel=1e-6)


def test_the_rank_is_numpys_hazen_percentile():
    generator = np.random.default_rng(1)
    for n in range(10, 90):
        values = generator.normal(size=n)
        expected = np.quantile(values, 0.95, method="hazen")
        assert statistics.rank_lob(values, np.zeros(n)) == pytest.approx(expected)


@pytest.mark.public_data
def test_the_public_reference():
    folder = PUBLIC_REFERENCE / "verification"
    expected = json.loads((folder / "expected.json").read_text())["detection-limits.csv"]
    samples = {}
    for row in csv.DictReader((folder / "detection-limits.csv").read_text().splitlines()):
        samples.setdefault(row["sample"], []).append(row["result"])
    detail = judged(samples, claimed_lob=0.07).detail
    found = {
        "lob_rank": detail.blanks.lob,
        "blank_mean": detail.blanks.mean,
        "blank_sd": detail.blanks.sd,
        "pooled_sd_L1_L2": detail.detection.pooled_sd,
        "blanks_at_or_below_0.07": detail.checks[0].meeting,
        "p_lob_claim_0.07": detail.checks[0].p,
    }
    assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-9)
    assert detail.blanks.parametric_lob == pytest.approx(0.08377, abs=5e-6)
    # R 4.5.3: glm(variance ~ I(mean^2), Gamma("identity"))
    assert detail.quantitation.loq == pytest.approx(0.5867821869, rel=1e-6)


@pytest.mark.parametrize(
    ("blanks", "low", "verdict"),
    [
        (BLANKS, LOW, "accepted"),
        (BLANKS[3:] + [0.21] * 3, LOW, "accepted"),
        (BLANKS[4:] + [0.21] * 4, LOW, "not-accepted"),
        (BLANKS[1:], LOW, "inconclusive"),
        (["<0.2"] * 20, LOW, "accepted"),
        (["<0.3"] * 20, LOW, "inconclusive"),
        (BLANKS, LOW[4:] + ["<0.2"] * 4, "not-accepted"),
        (BLANKS, LOW[4:] + ["<0.4"] * 4, "inconclusive"),
        (BLANKS, LOW + ["nan"] * 6, "inconclusive"),
        (BLANKS, [0.7, 0.9] * 10, "inconclusive"),
        (BLANKS, [0.1, 1.9] * 10, "not-accepted"),
        (BLANKS, [0.25, 0.3] * 10, "accepted"),
        (BLANKS, [0.1, 0.3] * 10, "inconclusive"),
        (BLANKS, [], "inconclusive"),
    ],
)
def test_the_verdict_on_the_lob_and_lod(blanks, low, verdict):
    section = judged({"Blank": blanks, "Low": low}, **CLAIMS)
    assert section.verdict == verdict
    assert bool(section.to_settle) == (verdict == "inconclusive")


def test_an_assigned_value_does_not_excuse_a_sample_that_reads_far_higher():
    assert judged({"Blank": BLANKS, "A": [0.9, 1] * 10}, {"A": 0.4}, **CLAIMS).verdict == "inconclusive"


def test_an_undetected_sample_is_not_set_aside_unless_it_is_known_to_be_lower():
    samples = {"Blank": BLANKS, "Low 1": LOW, "Low 2": [0.05, 0.1] * 10}
    assert judged(samples, **CLAIMS).verdict == "inconclusive"
    assert judged(samples, {"Low 2": 0.1}, **CLAIMS).verdict == "accepted"
    assert judged(samples, {"Low 2": 0.4}, **CLAIMS).verdict == "not-accepted"


@pytest.mark.parametrize("lob", [0, 0.1])
def test_a_result_that_blanks_give_too_is_no_detection(lob):
    section = judged({"Blank": [lob] * 20, "Low": [lob] * 20}, {"Low": 0.2}, claimed_lob=lob, claimed_lod=0.2)
    assert section.verdict == "not-accepted"


def test_a_good_lot_does_not_hide_a_bad_one():
    found = entries({"Blank": BLANKS * 2 + BLANKS[4:] + [0.3] * 4}, method=["A"] * 40 + ["B"] * 20)
    section = analyse(found, Context(Analyte(claimed_lob=0.2)))
    assert section.verdict == "not-accepted"
    assert "with B" in section.statement


@pytest.mark.parametrize(
    ("results", "keys", "verdict"),
    [
        ([0.9, 1.1] * 10, {"loq_cv": 20}, "accepted"),
        ([0.79, 1.21] * 10, {"loq_cv": 20}, "inconclusive"),
        ([0.6, 1.4] * 10, {"loq_cv": 20}, "not-accepted"),
        ([1] * 20, {"loq_cv": 20}, "inconclusive"),
        ([0.9, 1.1] * 10 + ["<0.5"], {"loq_cv": 20}, "inconclusive"),
        ([1.9, 2.1] * 10, {"loq_cv": 20}, "inconclusive"),
        ([0.7, 1.3] * 10, {"loq_total_error": "30%"}, "accepted"),
        ([0.7, 1.31] * 10, {"total_allowable_error": "30%"}, "not-accepted"),
        ([0.7, 1.3] * 10, {"loq_total_error": 30}, "inconclusive"),
        ([0.7, 1.3] * 10, {"loq_total_error": 30, "allowance_reason": "As agreed"}, "accepted"),
        ([0.9, 1.1] * 10, {}, "not-assessed"),
    ],
)
def test_the_verdict_on_the_loq(results, keys, verdict):
    assert judged({"A": results}, {"A": 1}, claimed_loq=1, **keys).verdict == verdict


def test_total_error_needs_assigned_values():
    section = judged({"Low": [0.9, 1.1] * 10}, claimed_loq=1, loq_total_error="30%")
    assert section.verdict == "inconclusive"


def test_a_decision_limit_below_the_loq_is_particular():
    section = judged({"Low": [0.9, 1.1] * 10}, claimed_loq=1, loq_cv=20, limits=[0.5, 1])
    assert [(each.severity, each.values["limit"]) for each in section.concerns] == [("particular", 0.5)]


@pytest.mark.parametrize("name", ["Pool A", "Blank + 0.1", "Spiked blank"])
def test_doubtful_blanks_are_asked_about(name):
    samples = {name: BLANKS, "Pool B": LOW}
    with pytest.raises(InputError) as raised:
        judged(samples, **CLAIMS)
    answer = raised.value.questions[0].answers[0].settings["analytes"]["Test"]
    assert judged(samples, **CLAIMS, **answer).verdict == "accepted"
    assert judged(samples, {name: 0}, **CLAIMS).verdict == "accepted"


def test_a_blank_with_an_assigned_value_above_zero_is_asked_about():
    with pytest.raises(InputError, match="are blanks"):
        judged({"Blank": BLANKS}, {"Blank": 0.4}, **CLAIMS)


def test_without_a_claim_the_keys_are_named():
    section = judged({"Blank": BLANKS, "Low": LOW})
    assert section.verdict == "not-assessed"
    assert "claimed_lob" in section.statement


def test_odd_data_never_raise():
    generator = np.random.default_rng(2)
    cells = np.array(["nan", "0", "-1", "<0.2", ">5", "0.4", "0.41", "1", "3"])
    for turn in range(150):
        samples = {
            name: generator.choice(generator.choice(cells, 2), generator.choice([0, 1, 2, 22]))
            for name in ("Blank", "Low 1", "Low 2", "Low 3")
        }
        section = judged(samples, {"Low 1": 0.4}, **CLAIMS, claimed_loq=1, loq_cv=20, loq_total_error="30%")
        assert section.statement
        if turn < 15:
            draw(section)


def test_losing_a_result_never_earns_an_acceptance():
    generator = np.random.default_rng(3)
    for _ in range(200):
        samples = {"Blank": generator.normal(0, 0.15, 24), "Low": generator.normal(0.4, 0.15, 24)}
        before = judged(samples, {"Low": 0.4}, **CLAIMS).verdict
        samples["Blank"][samples["Blank"].argmax()] = samples["Low"][samples["Low"].argmin()] = math.nan
        assert before == "accepted" or judged(samples, {"Low": 0.4}, **CLAIMS).verdict != "accepted"


def test_every_scenario_runs():
    for scenario in scenarios():
        assert analyse(scenario.draw(np.random.default_rng(4)), scenario.context).requirements


@pytest.mark.parametrize(
    "labels",
    [
        {"assigned": [0] * 20 + [0.4] * 20},
        {"set": ["Blank"] * 20 + ["Low"] * 20, "level": [f"S{n}" for n in range(40)]},
        {"level": [f"{name} {n}" for name in ("Blank", "Low") for n in range(20)]},
    ],
)
def test_results_are_grouped_by_material(labels):
    section = analyse(Entries.of(BLANKS + LOW, **labels), Context(Analyte(**CLAIMS)))
    assert section.verdict == "accepted"
    assert [(each.blank, each.n) for each in section.detail.samples] == [(True, 20), (False, 20)]


def test_a_total_error_without_a_claimed_loq_is_named():
    section = judged({"Blank": BLANKS, "Low": LOW}, **CLAIMS, loq_total_error="20%")
    assert any("(loq_total_error) was not judged" in with_hints(each.text) for each in section.concerns)
