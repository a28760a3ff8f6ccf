"""`mcreport qualify`, on a few of its cases: tests/peers runs them all."""

import json
import math
import platform
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import mcreport.api.qualify
from mcreport.cli import app
from mcreport.errors import InputError
from mcreport.kinds.comparison import checks
from mcreport.record.qualification.installation import Package
from mcreport.record.qualification.reference import load_cases
from mcreport.stats.binary.likelihood import Likelihood
from mcreport.stats.fits import Line
from mcreport.stats.methods import METHODS


@pytest.fixture
def qualify(tmp_path, monkeypatch):
    few = [
        case
        for case in load_cases()
        if case.inputs.get("method") in ("theil-sen", "wls") or "checks.drift.status" in case.expected
    ]
    monkeypatch.setattr("mcreport.api.qualify.load_cases", lambda: few)
    monkeypatch.chdir(tmp_path)

    def run():
        ran = CliRunner().invoke(app, ["qualify", "--engine", "builtin"], catch_exceptions=False)
        record = json.loads(Path("qualification/qualification.json").read_bytes())
        page_one = PdfReader("qualification/report.pdf").pages[0].extract_text()
        return ran, record, page_one

    return run


def test_a_sound_installation_passes_and_replaces_its_earlier_report(qualify, tmp_path):
    qualify()
    ran, record, page_one = qualify()
    assert ran.exit_code == 0 and record["passed"]
    assert "Fail" not in page_one and "Approved by" in page_one
    assert {package["name"] for package in record["packages"]} >= {"mcreport", "numpy"}
    for name in ("report.html", "qualification.json", "manifest.json"):
        text = Path("qualification", name).read_text(encoding="utf-8")
        for private in (tmp_path, Path(mcreport.api.qualify.__file__).parents[1]):
            assert private.as_posix() not in text
    assert platform.node() not in record["platform"].split()


def raises(*given):
    raise ZeroDivisionError("broken on purpose")


@pytest.mark.parametrize("line", [raises, lambda *given: Line(math.nan, math.inf), lambda *given: Line(0, 1)])
def test_a_broken_estimator_fails_and_the_report_is_still_written(line, qualify, monkeypatch):
    monkeypatch.setitem(METHODS, "theil-sen", replace(METHODS["theil-sen"], line=line))
    ran, record, page_one = qualify()
    assert ran.exit_code == 1 and not record["passed"]
    assert "theil-sen" in ran.output and "Do not use" in page_one
    for case in record["cases"]:
        if case["section"] == "Estimators":
            assert case["passed"] == case["title"].startswith("wls")


def test_a_broken_binary_estimator_fails(qualify, monkeypatch):
    binary = [case for case in load_cases() if case.title.startswith("penalised-probit")]
    monkeypatch.setattr("mcreport.api.qualify.load_cases", lambda: binary)
    penalty = Likelihood.penalty
    monkeypatch.setattr(Likelihood, "penalty", lambda *given: 2 * penalty(*given))
    ran, record, page_one = qualify()
    assert ran.exit_code == 1 and "Do not use" in page_one
    assert [(case["passed"], case["error"]) for case in record["cases"]] == [(False, None)] * 2


def test_a_broken_check_fails(qualify, monkeypatch):
    drift = checks._CHECKS["drift"]
    monkeypatch.setitem(checks._CHECKS, "drift", lambda evidence: replace(drift(evidence), status="pass"))
    ran, record, _ = qualify()
    assert ran.exit_code == 1
    assert [case["section"] for case in record["cases"] if not case["passed"]] == ["Checks"]


def test_a_changed_file_fails_though_every_case_agrees(qualify, monkeypatch):
    monkeypatch.setattr(
        "mcreport.api.qualify.inspect_installation", lambda: (Package("mcreport", "1", 2, ("a.py",)),)
    )
    ran, record, page_one = qualify()
    assert ran.exit_code == 1 and all(case["passed"] for case in record["cases"])
    assert "changed or missing" in page_one


def test_a_report_is_not_replaced(record):
    before = (record / "report.pdf").read_bytes()
    with pytest.raises(InputError, match="holds a report"):
        mcreport.api.qualify.qualify(record, engine="builtin")
    assert (record / "report.pdf").read_bytes() == before
