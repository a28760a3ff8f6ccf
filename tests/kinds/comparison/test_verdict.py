"""The outcomes and every guard, on simulated studies whose truth is known."""

import numpy as np
import pytest

import mcreport
from mcreport.kinds.comparison.outcomes import outcome_of
from mcreport.stats.fits import Estimate
from tests.studies import EXAMPLES, analysed, simulated

RULES = 'limits = [5, 15]\nallowable = "0.5"\n'


@pytest.mark.parametrize(
    ("low", "estimate", "high", "outcome"),
    [
        (-0.5, 0.2, 1, "A"),
        (0.1, 0.4, 0.9, "B"),
        (0.5, 0.9, 1.3, "C"),
        (0.8, 1.2, 1.6, "D"),
        (1, 1.3, 1.6, "D"),
        (1.1, 1.4, 1.7, "E"),
        (-np.inf, 0, np.inf, "C"),
    ],
)
def test_outcomes_follow_their_definitions(low, estimate, high, outcome):
    bias = Estimate(estimate, low, high)
    assert outcome_of(bias, 1) == outcome_of(bias.scaled(-1), 1) == outcome


@pytest.mark.parametrize(
    ("example", "verdict", "primary"),
    [
        ("clean", "accepted", "weighted-deming"),
        ("censored", "accepted", "censored-deming"),
        ("failing", "not-accepted", "robust-deming"),
    ],
)
def test_examples(example, verdict, primary):
    analyte = mcreport.analyse(EXAMPLES / example).to_dict()["analytes"][0]
    assert (analyte["verdict"], analyte["primary"]) == (verdict, primary)
    counts = analyte["counts"]
    assert counts["read"] == sum(
        counts[key] for key in ("paired", "unmatched", "no_result", "control", "excluded")
    )


@pytest.mark.parametrize(
    ("sd", "cv", "primary"), [(0.2, 0, "deming"), (0, 0.02, "weighted-deming"), (0.1, 0.02, "general-deming")]
)
def test_the_spread_picks_the_primary(tmp_path, sd, cv, primary):
    true = np.random.default_rng(0).lognormal(2, 1.2, 150)
    assert analysed(tmp_path, *simulated(sd=sd, cv=cv, true=true, seed=2)).primary == primary


def test_no_limit_or_no_allowance_is_not_assessed(tmp_path):
    for settings in ("", "limits = [5]", 'allowable = "5%"'):
        assert analysed(tmp_path, *simulated(sd=0.2), settings).verdict == "not-assessed"


def test_one_failing_limit_fails_the_analyte(tmp_path):
    result = analysed(tmp_path, *simulated(b=1.06, sd=0.1), RULES)
    assert [limit.outcome for limit in result.limits] == ["B", "E"]
    assert result.verdict == "not-accepted"


def test_outcome_c_passes_only_by_the_stated_rule(tmp_path):
    data, settings = simulated(a=0.45, sd=0.3), 'limits = [10]\nallowable = "0.5"'
    strict = analysed(tmp_path, *data, settings)
    assert (strict.limits[0].outcome, strict.verdict) == ("C", "inconclusive")
    assert strict.to_settle
    assert analysed(tmp_path, *data, settings, top="accept_outcome_c = true").verdict == "accepted"


@pytest.mark.parametrize(("n", "verdict", "status"), [(19, "inconclusive", "fail"), (20, "accepted", "warn")])
def test_too_few_pairs(tmp_path, n, verdict, status):
    result = analysed(tmp_path, *simulated(n, sd=0.05), RULES)
    assert (result.verdict, result.checks["sample_count"].status) == (verdict, status)


def test_a_limit_outside_the_data_has_no_outcome(tmp_path):
    result = analysed(tmp_path, *simulated(sd=0.05), RULES, limits=[5, 25])
    assert [limit.outcome for limit in result.limits] == ["A", None]
    assert result.verdict == "inconclusive"


def test_a_copied_column_is_not_accepted(tmp_path):
    x = simulated(sd=0.1)[0].round(1)
    result = analysed(tmp_path, x, x, RULES)
    assert result.verdict == "inconclusive" and "no-width" in result.limits[0].guards


def test_a_refused_primary_is_inconclusive_and_the_rest_go_on(tmp_path):
    x, y = simulated(sd=0.05)
    result = analysed(tmp_path, [0, *x], [0.02, *y], RULES + 'regression = "weighted-deming"')
    assert result.verdict == "inconclusive"
    assert "above zero" in result.not_fitted["weighted-deming"] and "deming" in result.fits


def test_curvature_that_the_line_hides_is_not_accepted(tmp_path):
    x, y = simulated(sd=0.1)
    # The true bias is −0.65 at 10.5; a line through it is near zero everywhere.
    result = analysed(tmp_path, x, y + 0.022 * (x - 10.5) ** 2 - 0.65, 'limits = [10.5]\nallowable = "0.5"')
    assert result.fits[result.primary].verdict == "accepted"
    assert result.verdict != "accepted" and result.checks["linearity"].status == "fail"


def test_excess_scatter_reaches_page_one_but_stating_the_imprecision_costs_no_verdict(tmp_path):
    def with_sd(sd):
        result = analysed(tmp_path, *simulated(sd=0.3), RULES + f"comparative.sd = {sd}\ncandidate.sd = {sd}")
        return [each.severity for each in result.concerns if each.code == "scatter"], result.verdict

    assert [with_sd(sd) for sd in (0.3, 0.2, 0.1)] == [
        ([], "accepted"),
        (["warned"], "accepted"),
        (["failed"], "accepted"),
    ]


def test_an_outlier_is_flagged_and_kept(tmp_path):
    x, y = simulated(cv=0.01)
    y[7] *= 1.5
    result = analysed(tmp_path, x, y, RULES)
    assert (result.n, result.primary, result.verdict) == (60, "robust-deming", "accepted")
    assert result.checks["outliers"].values["samples"] == ["S8"]


@pytest.mark.parametrize(("a", "jump"), [(0, 25), (0.5, -4)])
def test_a_limit_that_hangs_on_outliers_is_inconclusive(tmp_path, a, jump):
    x, y = simulated(200, a=a, sd=0.02)
    y[np.argsort(x)[95:105]] += jump
    result = analysed(tmp_path, x, y, 'limits = [10]\nallowable = "0.48"\nregression = "ols"')
    assert result.verdict == "inconclusive" and result.limits[0].guards == ("outliers",)


def test_page_one_says_when_acceptance_depends_on_exclusions(tmp_path):
    x, y = simulated(sd=0.1)
    y[2] += 30
    settings = RULES + 'regression = "deming"\nexclusions = [{sample = "S3", reason = "Clotted"}]'
    result = analysed(tmp_path, x, y, settings)
    assert (result.n, result.verdict) == (59, "accepted")
    assert "depends on exclusions" in result.findings[0]
    assert result.limits[0].cross_checks["with_excluded"].outcome in "CD"


def test_complete_pairs_never_decide(tmp_path):
    x, y = simulated(sd=0.1)
    result = analysed(tmp_path, ["<3" if v < 3 else v for v in x], y, RULES + 'regression = "deming"')
    assert (result.n, result.primary) == (60, "censored-deming")
    assert (
        result.fits["deming"].complete_pairs_only and not result.fits["censored-deming"].complete_pairs_only
    )


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2], [1, 2]),
        ([5] * 30, range(30)),
        (range(30), [5] * 30),
        ([5] * 30, [5] * 30),
        ([0] * 29 + [15], [0] * 29 + [15]),
        (["<1"] * 30, ["<1"] * 30),
        (["<1"] * 25 + [4, 6, 9, 14, 16], ["<1"] * 25 + [4, 6.1, 9, 14.1, 16]),
        (range(30), range(30, 0, -1)),
    ],
)
def test_degenerate_data_are_never_accepted(tmp_path, x, y):
    assert analysed(tmp_path, x, y, RULES).verdict != "accepted"


def test_a_limit_in_a_wide_gap_is_inconclusive(tmp_path):
    data = simulated(cv=0.02, true=np.append(np.linspace(0.5, 5, 39), 100))
    result = analysed(tmp_path, *data, 'limits = [3, 40]\nallowable = "10%"')
    assert [limit.verdict for limit in result.limits] == ["accepted", "inconclusive"]
    assert "wide gap" in result.statement


def test_pairs_that_both_methods_censor_do_not_make_up_the_count(tmp_path):
    x, y = ([*values, *["<1"] * 28] for values in simulated(sd=0.05, true=np.linspace(2, 20, 12)))
    result = analysed(tmp_path, x, y, RULES)
    assert (result.n, result.verdict, result.checks["sample_count"].status) == (40, "inconclusive", "fail")


def test_censored_results_that_contradict_a_curve_are_heard(tmp_path):
    x, y = simulated(cv=0.01, true=np.linspace(10, 100, 60))
    y = ["<5" if i in (28, 30, 32, 34) else v for i, v in enumerate(y - 0.0015 * (x - 58) ** 2)]
    result = analysed(tmp_path, x, y, 'limits = [58]\nallowable = "5%"')
    assert result.verdict == "inconclusive" and "S29, S31, S33 and S35" in " ".join(result.to_settle)


def test_a_gross_error_that_defeats_the_censored_fit_is_named(tmp_path):
    x, y = simulated(cv=0.02, true=np.linspace(1, 20, 60))
    y[30] *= 1000
    result = analysed(tmp_path, x, ["<1.2", *y[1:]], RULES)
    assert result.verdict == "inconclusive" and "S31" in " ".join(result.to_settle + result.findings)


def test_curvature_is_not_taken_for_scatter(tmp_path):
    x, y = simulated(cv=0.01, true=np.linspace(10, 100, 60))
    stated = "comparative.cv_percent = 1\ncandidate.cv_percent = 1"
    assert analysed(tmp_path, x, y - 0.002 * x**2, stated).checks["scatter"].status != "fail"


def test_a_percentage_of_zero_is_refused(tmp_path):
    with pytest.raises(mcreport.InputError, match="Add an amount"):
        analysed(tmp_path, *simulated(sd=0.1), limits=[0], allowable="10%")
