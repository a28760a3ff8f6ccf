"""Verdicts for tests that report positive or negative, on simulated results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mcreport
from mcreport.stats.two_by_two import two_by_two
from tests.studies import EXAMPLES, analysed

LEVELS = (0.25, 0.5, 1, 2, 4, 8)
GRADUAL, SEPARATED = (1, 4, 10, 16, 19, 20), (0, 0, 9, 20, 20, 20)
REACHES_100 = "curve.false_negative_percent = 0"
AT_LEAST_90 = "minimum_agreement = { positive = 90, negative = 90 }"


def series(positives, levels=LEVELS, more=()):
    rows = [
        (at, "POS" if i < hits else "NEG")
        for at, hits in zip(levels, positives, strict=True)
        for i in range(20)
    ]
    return zip(*rows, *more, strict=True)


def table(both, x_only, y_only, neither, equivocal=0):
    kinds = [("POS", "POS"), ("POS", "NEG"), ("NEG", "POS"), ("NEG", "NEG"), ("POS", "Equivocal")]
    return np.repeat(kinds, [both, x_only, y_only, neither, equivocal], axis=0).T


@given(st.tuples(*[st.integers(1, 60)] * 4))
def test_the_table_equals_scipy_and_the_delta_method(cells):
    found, n = two_by_two(*cells), sum(cells)
    score = stats.binomtest(cells[0], cells[0] + cells[1]).proportion_ci(method="wilson")
    assert (found.positive.percent.low, found.positive.percent.high) == pytest.approx(100 * np.array(score))
    assert found.mcnemar_p == pytest.approx(stats.binomtest(cells[1], cells[1] + cells[2]).pvalue)

    def kappa(p):
        chance = (p[0] + p[1]) * (p[0] + p[2]) + (p[2] + p[3]) * (p[1] + p[3])
        return (p[0] + p[3] - chance) / (1 - chance)

    p = np.array(cells) / n
    gradient = np.array([kappa(p + step) - kappa(p - step) for step in 1e-6 * np.eye(4)]) / 2e-6
    half = 1.959964 * np.sqrt(gradient @ (np.diag(p) - np.outer(p, p)) @ gradient / n)
    assert (found.kappa.estimate, found.kappa.high) == pytest.approx(
        (kappa(p), min(kappa(p) + half, 1)), abs=1e-6
    )


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ((60, 0, 1, 80), "accepted"),
        ((20, 0, 0, 80), "inconclusive"),
        ((40, 20, 0, 80), "not-accepted"),
        ((60, 0, 0, 80, 8), "inconclusive"),
        ((0, 0, 0, 80), "inconclusive"),
    ],
)
def test_minimum_agreement(tmp_path, cells, verdict):
    result = analysed(tmp_path, *table(*cells), AT_LEAST_90)
    assert (result.verdict, result.n, bool(result.to_settle)) == (
        verdict,
        sum(cells),
        verdict == "inconclusive",
    )
    assert len(result.qualitative.concordance.candidate_negative_only) == cells[1]


def test_overall_agreement_on_negatives_alone_is_not_accepted(tmp_path):
    assert (
        analysed(tmp_path, *table(0, 1, 0, 200), "minimum_agreement.overall = 90").verdict == "inconclusive"
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("c95 = 8", "accepted"),
        ("c95 = 5", "inconclusive"),
        ("c95 = 2", "not-accepted"),
        ("c50 = [0.7, 1.4]", "accepted"),
        ("c50 = [1.4, 2]", "not-accepted"),
    ],
)
def test_claims(tmp_path, claim, verdict):
    """The penalised limits are 2.66 to 7.10 for C95 and 0.77 to 1.29 for C50: see test_binary.py."""
    assert analysed(tmp_path, *series(GRADUAL), f"claim.{claim}\n{REACHES_100}").verdict == verdict


@pytest.mark.parametrize(("high_levels", "verdict"), [((8, 16), "inconclusive"), ((8, 16, 32), "accepted")])
def test_a_c95_needs_enough_positives_to_rule_out_a_ceiling(tmp_path, high_levels, verdict):
    """At a hit rate of 95%, 40 results are all positive with a chance of 0.129, and 60 with 0.046."""
    data = series((1, 6, 14, *[20] * len(high_levels)), (0.5, 0.8, 1.25, *high_levels))
    result = analysed(tmp_path, *data, "claim.c95 = 16")
    (claim,) = result.qualitative.claims
    assert result.qualitative.detection.models[result.primary].verdict == "accepted"
    assert result.verdict == verdict
    assert np.isinf(claim.found.high) == ("level off" in "".join(result.to_settle)) == (verdict != "accepted")


def test_stray_negatives_at_high_levels_reject_only_under_a_model_fixed_in_advance(tmp_path):
    data = list(series((0, 1, 10, 19, 18, 19)))
    assert analysed(tmp_path, *data, "claim.c95 = 2.5").verdict == "inconclusive"
    assert analysed(tmp_path, *data, "claim.c95 = 2.5\ncurve.model = 'plain'").verdict == "not-accepted"


def test_a_hit_rate_that_levels_off_far_below_95_percent_is_rejected(tmp_path):
    assert analysed(tmp_path, *series((0, 1, 8, 14, 15, 15)), "claim.c95 = 4").verdict == "not-accepted"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (series(SEPARATED), "too few levels have both"),
        (series([20] * 6), "could not be fitted"),
        (series((*GRADUAL, 8), (*LEVELS, 0)), "blanks are often positive"),
        (series((*GRADUAL, 5), (*LEVELS, ">8")), "at or above the claimed level"),
        (series(GRADUAL, more=[(8, "Equivocal")] * 6), "equivocal"),
    ],
)
def test_guards_hold_a_claim_back(tmp_path, data, words):
    result = analysed(tmp_path, *data, f"claim.c95 = 8\n{REACHES_100}")
    assert result.verdict == "inconclusive" and words in result.statement


def test_a_curve_that_falls_is_not_accepted(tmp_path):
    assert analysed(tmp_path, *series(GRADUAL[::-1]), "claim.c95 = 8").verdict != "accepted"


def test_an_acceptance_that_depends_on_exclusions_says_so(tmp_path):
    excluded = ", ".join(f'{{ sample = "S{i}", reason = "Clot" }}' for i in range(61, 66))
    result = analysed(tmp_path, *table(60, 5, 0, 80), f"{AT_LEAST_90}\nexclusions = [{excluded}]")
    assert result.verdict == "accepted" and "depends on exclusions" in result.findings[0]


def test_a_requirement_of_the_wrong_kind_is_refused(tmp_path):
    with pytest.raises(mcreport.InputError, match=r"claim does not apply\. Give minimum_agreement"):
        analysed(tmp_path, *table(60, 0, 0, 80), f"{AT_LEAST_90}\nclaim.c95 = 8")


def test_the_example():
    assert {each.name: each.verdict for each in mcreport.analyse(EXAMPLES / "qualitative").analytes} == {
        "HbA1c": "accepted",
        "Influenza A": "accepted",
        "Urine hCG": "accepted",
        "HBsAg": "accepted",
        "Syphilis": "not-accepted",
    }
