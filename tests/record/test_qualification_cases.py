"""The reference cases cover what mcreport does, and notice when any part of it is broken."""

import base64
import hashlib
import math
import shutil
from dataclasses import replace
from importlib.metadata import PathDistribution

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.api.qualify import runners
from mcreport.kinds.comparison import checks, deciding_interval, guards, outcomes, rule, verdict
from mcreport.record.qualification import reference
from mcreport.record.qualification.case_results import run_case
from mcreport.record.qualification.installation import inspect_package
from mcreport.record.qualification.reference import Case, load_cases
from mcreport.stats import departure, differences
from mcreport.stats.methods import METHODS

CASES = load_cases()


def fails(cases):
    """Whether a comparison fails: a case that merely stopped would prove nothing here."""
    results = (run_case(case, runners("builtin")) for case in cases)
    return any(not result.passed and result.error is None for result in results)


def section(name):
    return [case for case in CASES if case.section == name]


def fits(method, interval):
    return [
        case
        for case in section("Estimators")
        if (case.inputs["method"], case.inputs["interval"]) == (method, interval)
    ]


class Narrowed:
    def __init__(self, inner):
        self.inner, self.height_bounds = inner, inner.height_bounds

    def slope_bounds(self):
        low, high = self.inner.slope_bounds()
        return low + (high - low) / 8, high


def break_method(monkeypatch, name, change):
    method = METHODS[name]
    monkeypatch.setitem(METHODS, name, replace(method, line=lambda *given: change(method.line(*given))))


@pytest.mark.parametrize("name", METHODS)
def test_every_method_has_a_case_that_notices_a_slope_wrong_by_one_in_a_thousand(name, monkeypatch):
    break_method(monkeypatch, name, lambda line: replace(line, b=line.b * 1.001))
    assert fails(fits(name, METHODS[name].intervals[0]))


@pytest.mark.parametrize(
    ("name", "interval"), [(name, interval) for name in METHODS for interval in METHODS[name].intervals]
)
def test_every_interval_has_a_case_that_notices_it_too_narrow(name, interval, monkeypatch):
    break_method(monkeypatch, name, lambda line: replace(line, uncertainty=Narrowed(line.uncertainty)))
    assert fails(fits(name, interval))


@pytest.mark.parametrize("stuck_at", ["pass", "warn"])
@pytest.mark.parametrize("key", checks._CHECKS)
def test_every_check_has_a_case_that_notices_it_stuck(key, stuck_at, monkeypatch):
    check = checks._CHECKS[key]
    # The spread check always passes, and its finding is the kind of spread.
    stuck = {"values": {"kind": "mixed"}} if (key, stuck_at) == ("spread", "pass") else {"status": stuck_at}
    monkeypatch.setitem(checks._CHECKS, key, lambda evidence: replace(check(evidence), **stuck))
    assert fails(case for case in CASES if f"checks.{key}.status" in case.expected)


@pytest.mark.parametrize(
    ("module", "name", "broken", "noticed_by"),
    [
        (differences, "MULTIPLIER", 2.0, "Differences"),
        (outcomes, "outcome_of", lambda bias, allowable: "A", "Outcomes"),
        (departure, "LENGTH", 0.21, "Outcomes"),
        (rule, "BENT", 21, "Outcomes"),
        (deciding_interval, "FARTHEST", 2.6, "Outcomes"),
        (deciding_interval, "_tilts", lambda *given: (), "Outcomes"),
        (verdict, "data_guards", lambda *given: (), "Guards"),
        (verdict, "limit_guards", lambda *given: (), "Guards"),
    ],
)
def test_other_faults_are_noticed(module, name, broken, noticed_by, monkeypatch):
    monkeypatch.setattr(module, name, broken)
    assert fails(section(noticed_by))


@pytest.mark.parametrize(
    "code", [code for code, each in guards.GUARDS.items() if each.in_data or each.at_limit]
)
def test_a_guard_that_never_holds_is_noticed(code, monkeypatch):
    monkeypatch.setitem(guards.GUARDS, code, replace(guards.GUARDS[code], in_data=None, at_limit=None))
    assert fails(case for case in section("Guards") if code in case.expected.values())


def test_every_outcome_has_a_case():
    assert {case.expected["limits.0.outcome"] for case in section("Outcomes")} == set("ABCDE")


def test_every_guard_has_a_case():
    assert {code for case in section("Guards") for code in case.expected.values()} >= set(guards.GUARDS)


def compared(expected, answer):
    case = Case("", "", "", "given", {}, {"value": expected}, tolerance=1e-6)
    return run_case(case, {"given": lambda inputs: answer}).passed


@given(st.floats(1e-9, 1e9), st.sampled_from([-1, 1]))
def test_the_tolerance_is_relative(value, side):
    assert compared(value, {"value": value * (1 + side * 0.9e-6)})
    assert not compared(value, {"value": value * (1 + side * 1.1e-6)})


@pytest.mark.parametrize("obtained", [math.nan, math.inf, None, "1.0", True, [], [1.0, 1.0]])
def test_only_the_number_agrees_with_a_number(obtained):
    assert not compared(1.0, {"value": obtained})
    assert not compared([1.0], {"value": obtained})
    assert not compared(1.0, {})


@pytest.mark.parametrize("path", ["/home/a person/x.csv", r"C:\Users\a person\x.csv", r"\\person\x.csv"])
def test_an_error_gives_away_no_path(path):
    def runner(inputs):
        raise OSError(f"Cannot open '{path}'")

    result = run_case(Case("", "", "", "raises", {}, {"value": 1}), {"raises": runner})
    assert not result.passed and "Cannot open" in result.error and "person" not in result.error


def test_changed_and_missing_files_are_found(tmp_path):
    info = tmp_path / "example-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: example\nVersion: 1\n")
    assert inspect_package(PathDistribution(info)).why_unchecked
    digest = base64.urlsafe_b64encode(hashlib.sha256(b"sound").digest()).decode().rstrip("=")
    (info / "RECORD").write_text("".join(f"{name}.py,sha256={digest},5\n" for name in "abc") + "RECORD,,\n")
    (tmp_path / "a.py").write_bytes(b"sound")
    (tmp_path / "b.py").write_bytes(b"wrong")
    found = inspect_package(PathDistribution(info))
    assert (found.checked, found.changed, found.why_unchecked) == (3, ("b.py", "c.py"), None)


def test_a_file_browser_s_litter_is_no_case(tmp_path, monkeypatch):
    count = len(load_cases())
    monkeypatch.setattr(reference, "FOLDER", shutil.copytree(reference.FOLDER, tmp_path / "cases"))
    (reference.FOLDER / "._mcr.json").write_bytes(b"\x00\xff")
    assert len(load_cases()) == count
