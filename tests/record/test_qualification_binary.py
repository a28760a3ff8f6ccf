"""The reference cases notice when a part of the analysis of qualitative tests is broken."""

from dataclasses import replace

import pytest

from mcreport.kinds.comparison.qualitative import claims, concordance, detection
from mcreport.kinds.comparison.qualitative.curves import models_for
from mcreport.stats import two_by_two
from mcreport.stats.binary import profile
from mcreport.stats.fits import Estimate
from mcreport.study.qualitative import CurveSettings
from tests.record.test_qualification_cases import CASES, fails, section


@pytest.mark.parametrize("key", models_for(CurveSettings(berkson_cv_percent=10)))
def test_every_model_has_a_case_that_notices_levels_wrong_by_one_in_a_thousand(key, monkeypatch):
    fit = detection.fit_curve
    monkeypatch.setattr(
        detection, "fit_curve", lambda counts, model: fit(replace(counts, level=counts.level * 1.001), model)
    )
    assert fails(case for case in section("Binary regression") if case.title.startswith(key))


@pytest.mark.parametrize(
    ("module", "name", "broken", "noticed_by"),
    [
        (profile, "Z", 1.95, "Binary regression"),
        (two_by_two, "_kappa", lambda table: Estimate(1, 1, 1), "Qualitative agreement"),
        (claims.StatedClaim, "verdict", lambda *given: "accepted", "Qualitative verdicts"),
    ],
)
def test_other_faults_are_noticed(module, name, broken, noticed_by, monkeypatch):
    monkeypatch.setattr(module, name, broken)
    assert fails(section(noticed_by))


@pytest.mark.parametrize("case", section("Qualitative guards"), ids=lambda case: case.title)
def test_each_guard_case_fails_without_the_guards(case, monkeypatch):
    for module in (detection, concordance):
        monkeypatch.setattr(
            module, "judge", lambda wanted, found, _, remedy: claims.judge(wanted, found, (), remedy)
        )
    assert fails([replace(case, expected={"verdict": case.expected["verdict"]})])


@pytest.mark.parametrize("key", ["overlap", "fit", "blanks", "mcnemar"])
def test_every_check_has_a_sound_case_and_a_troubled_one(key):
    statuses = {case.expected.get(f"checks.{key}.status") for case in CASES}
    assert "pass" in statuses and statuses & {"warn", "fail"}
