"""Precision, on made-up and simulated results and on the public reference files."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import mcreport
from mcreport.errors import InputError
from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.precision.analysis import analyse
from mcreport.kinds.precision.components import Design, verification_factor
from mcreport.kinds.precision.figure import draw
from mcreport.study.settings import Analyte
from tests.studies import PUBLIC_REFERENCE

REFERENCE = PUBLIC_REFERENCE / "verification"
DAYS = np.repeat(range(5), 5)
STEPS = np.arange(-2, 3) / 2.5**0.5
CLAIMS = {"claimed_repeatability_cv": 2, "claimed_within_lab_cv": 3}


def exact(mean=100.0, repeatability=2.0, within_lab=3.0):
    """Five days of five whose estimates are exactly these."""
    of_means = (within_lab**2 - 0.8 * repeatability**2) ** 0.5
    return (mean + of_means * STEPS[:, None] + repeatability * STEPS).ravel()


def run(values, labels=None, side=None, **settings):
    entries = Entries.of(values, **({"day": DAYS[: len(values)]} if labels is None else labels))
    if side is not None:
        entries = replace(entries, side=np.array(side, np.int8))
    return analyse(entries, Context(Analyte(**settings)))


def codes(section):
    return {each.code: each.severity for each in section.concerns}


def reference(key):
    return json.loads((REFERENCE / "expected.json").read_text())[key]


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


@pytest.mark.public_data
def test_matches_vca_and_nist():
    """VCA 1.5.2, ivdtools 0.1.2 for Grubbs' test, and NIST's certified values."""
    for name, levels in reference("precision").items():
        rows = list(csv.DictReader((REFERENCE / name).read_text().splitlines()))
        labels = {key: [row[key] for row in rows] for key in ("level", "day", "run") if key in rows[0]}
        (level,) = run([float(row["result"]) for row in rows], labels).detail.levels
        found = vars(level) | {
            "grubbs_critical_1pct": level.grubbs_critical,
            "F": level.ms_between / level.ms_within,
        }
        for key in ("repeatability_sd", "within_lab_sd"):
            found |= {key: found[key].estimate, f"{key}_ci95": [found[key].low, found[key].high]}
        expected = levels["1"]
        for key, value in expected.pop("nist_certified", {}).items():
            assert found[key] == close(value, 1e-12), (name, key)
        assert expected.pop("negative_component_set_to_zero", False) == (level.between_day_sd == 0)
        for key in expected.keys() - {"note", "df_under_other_conventions"}:
            assert found[key] == close(expected[key]), (name, key)


@pytest.mark.public_data
def test_verification_limits_match_clsiep15():
    """CLSIEP15 0.1.0."""
    for row in reference("upper_verification_limit_5_replicates"):
        day = np.repeat(range(row["days"]), 5)
        design = Design.of(day, 0 * day)
        dfs = {"within_lab": design.claimed_df(row["ratio"]), "repeatability": design.df[2]}
        assert dfs["within_lab"] == close(row["df_within_lab_unrounded"])
        for key, df in dfs.items():
            assert round(df) == row[f"df_{key}"]
            assert verification_factor(df, row["materials"]) == close(row[f"factor_{key}"])


@pytest.mark.public_data
@pytest.mark.parametrize(
    "name, target",
    [
        ("exact_target", {}),
        ("certified_u6", {"uncertainty": 6, "coverage_factor": 1}),
        ("peer_sd40_labs50", {"sd": 40, "laboratories": 50}),
    ],
)
def test_trueness_matches_clsiep15(name, target):
    """CLSIEP15 0.1.0, which rounds the standard error and t to two decimals."""
    expected, labels = reference("trueness")[name], {"day": np.tile(DAYS, 2), "level": np.repeat([1, 2], 25)}
    targets = {level: {"value": 1000, **target} for level in "12"}
    found = run(np.tile(exact(1000, 20, 25), 2), labels, trueness_target=targets).detail.levels[0].trueness
    interval = [found.verification_low, found.verification_high]
    assert interval == close(expected["unrounded"]) and found.df == close(expected["df"])
    assert interval == pytest.approx(expected["CLSIEP15"], abs=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_unbalanced_nested_designs_match_a_brute_force(seed):
    """Sums of squares by projection matrices, and their expectations by traces."""
    rng = np.random.default_rng(seed)
    cell = np.repeat(range(12), 3)[rng.random(36) > 0.2]
    day, n = cell // 2, len(cell)
    y = 50 + rng.normal(size=6)[day] + rng.normal(size=12)[cell] + rng.normal(size=n)
    same = [(by[:, None] == by).astype(float) for by in (0 * day, day, cell, np.arange(n))]
    forms = [each / np.trace(each) for each in np.diff([z @ np.linalg.pinv(z) for z in same], axis=0)]
    squares = [y @ form @ y for form in forms]
    parts = np.linalg.solve([[np.trace(form @ z) for z in same[1:]] for form in forms], squares).clip(0)
    (level,) = run(y, {"day": day, "run": cell % 2}).detail.levels
    assert [level.ms_between, level.ms_run, level.ms_within] == close(squares)
    assert [level.between_day_sd, level.between_run_sd, level.repeatability_sd.estimate] == close(parts**0.5)
    assert level.within_lab_sd.estimate == close(parts.sum() ** 0.5)


@pytest.mark.parametrize(
    "values, settings, verdict",
    [
        (exact(), {}, "not-assessed"),
        # R 4.5.3: the limits are 2·sqrt(qchisq(.95, 20)/20) = 2.506 and 3·sqrt(qchisq(.95, 9)/9) = 4.113.
        (exact(100, 2.5, 4.11), CLAIMS, "accepted"),
        (exact(100, 2.51, 3), CLAIMS, "not-accepted"),
        (exact(100, 2, 4.12), CLAIMS, "not-accepted"),
        (exact(100, 2, 4), {"claimed_within_lab_cv": 3}, "inconclusive"),
        (exact()[:15], CLAIMS, "inconclusive"),
        (exact(), {"allowable_imprecision": "8%"}, "accepted"),
        (exact(), {"allowable_imprecision": "3.5%"}, "inconclusive"),
        (exact(), {"allowable_imprecision": "1.5%"}, "not-accepted"),
        (exact(5, 0.2, 0.3), {"allowable_imprecision": 4}, "inconclusive"),
        (exact(5, 0.2, 0.3), {"allowable_imprecision": 4, "allowance_reason": "Meant"}, "accepted"),
        # By hand: the bias has a half-width of 2.776·sqrt(5.8/5) = 2.99.
        (exact(), {"trueness_target": 102.9}, "accepted"),
        (exact(), {"trueness_target": 103.1}, "not-accepted"),
        (exact(), {"trueness_target": 102, "allowable": 5}, "accepted"),
        (exact(), {"trueness_target": 102.1, "allowable": 5}, "inconclusive"),
        (exact(), {"trueness_target": 108.1, "allowable": 5}, "not-accepted"),
    ],
)
def test_verdicts(values, settings, verdict):
    section = run(values, **settings)
    assert section.verdict == verdict and bool(section.to_settle) == (verdict == "inconclusive")


def test_an_outlier_is_judged_both_ways():
    values = exact()
    values[12] = 125
    section = run(values, **CLAIMS)
    assert section.verdict == "inconclusive" and codes(section)["outlier"] == "particular"
    assert (section.detail.levels[0].n, section.detail.levels[0].without_outlier.n) == (25, 24)
    assert run(values, **CLAIMS, precision_outlier_reason="Short sample").verdict == "accepted"
    assert run(values, claimed_repeatability_cv=9).verdict == "accepted"
    assert run(values, claimed_repeatability_cv=1).verdict == "not-accepted"
    labels = {"day": np.tile(DAYS, 3), "level": np.repeat([1, 2, 3], 25)}
    assert run(np.tile(values, 3), labels, **CLAIMS, precision_outlier_reason="Air").verdict == "not-accepted"


@pytest.mark.parametrize("labels", [None, {}])
@pytest.mark.parametrize("values", [[5.0], [5, 6], [5.1] * 25, [0] * 25, [np.nan] * 25, exact(0), exact(-9)])
@pytest.mark.parametrize("settings", [CLAIMS, {"allowable_imprecision": "9%"}, {"trueness_target": 5.1}])
def test_odd_data_earn_no_acceptance(values, labels, settings):
    section = run(values, labels, **settings)
    assert section.verdict != "accepted" and section.statement
    draw(section)


def test_censored_and_missing_results_are_named_and_do_not_help():
    section = run(exact(), side=[-1] + [0] * 24, **CLAIMS)
    assert section.verdict == "inconclusive" and codes(section)["censored"] == "particular"
    values = exact(100, 2.55, 3)
    # The SD is now 2.94: within the limit for 15 df (2.97), but not for the planned 20 (2.88).
    values[2::5] = np.nan
    section = run(values, claimed_repeatability_cv=2.3)
    assert section.verdict == "inconclusive" and "no-result" in codes(section)


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"claimed_repeatability_cv": 3, "claimed_within_lab_cv": 2}, "swapped"),
        ({"claimed_within_lab_cv": {"Mid": 2}}, "not in the data"),
        ({"claimed_within_lab_cv": 2, "claimed_within_lab_sd": 2}, "Keep one"),
    ],
)
def test_contradictory_settings_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        run(exact(), **settings)


def compared(folder, measured, true=(1, 2), settings="", slope=1.0, n=60, seed=0):
    """A simulated comparison with `true` error SDs, and a precision study that finds the `measured` ones."""
    rng = np.random.default_rng(seed)
    level = np.linspace(80, 120, n)
    pairs = zip(rng.normal(level, true[0]), rng.normal(100 + slope * (level - 100), true[1]), strict=True)
    rows = [f"A,S{at},{x:.3f},{y:.3f}" for at, (x, y) in enumerate(pairs)]
    (folder / "pairs.csv").write_text("\n".join(["Analyte,Sample,Comparative,Candidate", *rows]))
    rows = [
        f"A,{method},L{mean},{day + 1},{value:.5f}"
        for method, sd in measured.items()
        for mean in (80, 120)
        for day, value in zip(DAYS, exact(mean, 0.9 * sd, sd), strict=True)
    ]
    (folder / "days.csv").write_text("\n".join(["Analyte,Method,Level,Day,Result", *rows]))
    (folder / "study.toml").write_text(
        '[data]\nfiles = ["pairs.csv"]\n'
        + '[precision]\nfiles = ["days.csv"]\n' * bool(measured)
        + f"[analytes.A]\nlimits = [118]\nallowable = 3\n{settings}"
    )
    return mcreport.analyse(folder).analytes[0]


BOTH = {"Comparative": 1, "Candidate": 2}


def test_measured_precision_gives_the_error_ratio(tmp_path):
    found = compared(tmp_path, BOTH)
    assert found.error_ratio == close(0.25, 1e-3) and "precision study" in found.error_ratio_source
    assert 0.01 < found.error_ratio_range[0] < 0.25 < found.error_ratio_range[1] < 1
    assert found.verdict == "accepted" and found.checks["scatter"].status == "pass"


def test_a_stated_imprecision_comes_first(tmp_path):
    found = compared(tmp_path, BOTH, settings="comparative.sd = 1.5\ncandidate.sd = 1.5")
    assert found.error_ratio == close(1) and "study file" in found.error_ratio_source
    found = compared(tmp_path, BOTH, settings="comparative.sd = 1.5")
    assert found.error_ratio == close(1.5**2 / 4, 1e-3) and "stated" in found.error_ratio_source


def test_the_candidate_alone_caps_the_ratio(tmp_path):
    found = compared(tmp_path, {"Candidate": 2})
    assert "scatter that is left" in found.error_ratio_source
    assert found.error_ratio_range[0] == 0.01 and 0.25 < found.error_ratio_range[1] < 10
    assert found.checks["scatter"].status == "pass"


@pytest.mark.parametrize("measured", [{"Comparative": 0.1, "Candidate": 0.5}, {"Candidate": 0.3}])
def test_scatter_beyond_the_measured_precision_allows_any_ratio(tmp_path, measured):
    found = compared(tmp_path, measured)
    assert found.checks["scatter"].status == "fail" and found.error_ratio_range == (0.01, 100)


@pytest.mark.parametrize(
    "measured",
    [{"Comparative": 0.2, "Candidate": 1}, {"Comparative": 0.5, "Candidate": 2.5}, {"Candidate": 1}],
)
@pytest.mark.parametrize("seed", range(3))
def test_an_unsound_ratio_earns_no_acceptance(tmp_path, measured, seed):
    """The true bias is 3.2 of an allowed 3.

    Putting the comparative's error in the candidate would hide it.
    """
    assert compared(tmp_path, measured, (4, 1), slope=1.18, n=200, seed=seed).verdict != "accepted"
