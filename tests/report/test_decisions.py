"""The director's decision stands beside the verdict."""

import json
import shutil

import pytest

import mcreport
from mcreport.errors import InputError
from mcreport.kinds.decisions import Decided, decided, require_reasons
from mcreport.record.files import read_csv
from mcreport.record.recipe import recompute
from mcreport.report.sign_off import decision_rows
from tests.report.documents import text_of
from tests.studies import simulated, write_study

ACCEPTED = 'limits = [10]\nallowable = "5%"\n'


def build(folder, keys, top=""):
    write_study(folder, *simulated(sd=0.1), ACCEPTED + keys, top)
    return mcreport.build(folder, folder / "report", engine="builtin", formats="html").folder


def test_a_decision_is_in_every_part_of_the_record_with_its_samples_coded(tmp_path):
    keys = 'decision = { outcome = "rejected", reason = "See *S14*", effective = 2027-02-01 }'
    folder = build(tmp_path, keys, "code_samples = true")
    (found,) = json.loads((folder / "results.json").read_bytes())["decisions"]
    assert (found["verdict"], found["outcome"], found["effective"]) == ("accepted", "rejected", "2027-02-01")
    assert found["reason"].startswith("See *code-")
    (row,) = read_csv((folder / "summary.csv").read_bytes())
    assert [row[key] for key in ("verdict", "decision", "decision_reason")] == [
        "accepted",
        "rejected",
        found["reason"],
    ]
    text = text_of(folder / "report.html")
    assert f"Accepted Rejected {found['reason']} 2027-02-01" in text
    assert "Director’s decision: rejected, effective 2027-02-01." in text
    assert "☐" not in text and "S14" not in text
    assert mcreport.verify(folder).differences == ()


def test_a_decision_awaits_the_approvers_signature(tmp_path):
    folder = build(tmp_path, 'decision = { outcome = "approved" }', 'people = { approved_by = "*Director*" }')
    assert text_of(folder / "report.html").count("holds once *Director* has signed under “Approved by”") == 2


def test_an_accepted_analyte_with_a_failed_check_is_named():
    rows = decision_rows([Decided(name, "accepted") for name in "ABCDEFGHIJ"], ["C"])
    assert [row.analyte for row in rows] == ["C (a check fails)", "The other 9 with this verdict"]


def test_with_no_decision_there_are_boxes(tmp_path):
    assert "☐ Approved ☐ Rejected ☐ Approved with conditions" in text_of(build(tmp_path, "") / "report.html")


@pytest.mark.parametrize("outcome", ["rejected", "approved-with-conditions"])
def test_a_new_report_needs_the_reason(tmp_path, outcome):
    with pytest.raises(InputError, match=f'outcome = "{outcome}", reason ='):
        build(tmp_path, f'decision = {{ outcome = "{outcome}", reason = " " }}')


def test_a_decision_from_before_the_last_day_of_testing_is_refused(tmp_path):
    keys = 'decision = { outcome = "approved", effective = 2026-06-01 }'
    with pytest.raises(InputError, match="Test takes effect before the last day of testing, 2026-06-02"):
        build(tmp_path, keys, "tested = { last_day = 2026-06-02 }")
    build(tmp_path, keys, "tested = { last_day = 2026-06-01 }")


def test_a_decision_is_not_carried_over_to_other_files(tmp_path):
    write_study(tmp_path, *simulated(sd=0.1), ACCEPTED + 'decision = { outcome = "approved" }')
    (own,) = tmp_path.glob("*.csv")
    (tmp_path / "june").mkdir()
    other = shutil.copy(own, tmp_path / "june")
    assert mcreport.analyse([tmp_path, own]).decisions[0].outcome == "approved"
    folder = mcreport.build([tmp_path, other], tmp_path / "report", engine="builtin", formats="html").folder
    text = text_of(folder / "report.html")
    assert "☐ Approved" in text and "decisions are left out, as they are not recorded for these data" in text
    assert mcreport.verify(folder).differences == ()


def test_a_bare_outcome_is_shown_its_braces(tmp_path):
    with pytest.raises(InputError, match='outcome = "approved"'):
        build(tmp_path, 'decision = "approved"')


def test_a_record_is_recomputed_though_its_decision_now_differs(tmp_path):
    folder = build(tmp_path, 'decision = { outcome = "approved" }')
    settings = json.loads((folder / "settings.json").read_bytes())
    settings["study"]["analytes"]["Test"]["allowable"] = "0.001%"
    (found,) = recompute(settings, read_csv((folder / "data.csv").read_bytes())).decisions
    assert found.outcome == "approved" and found.verdict != "accepted"
    with pytest.raises(InputError, match="Test is approved, but its worst verdict"):
        require_reasons([found])


def test_the_verdict_is_the_worst_of_all_experiments():
    assert decided([("Na", "accepted", None), ("NA", "inconclusive", None)]) == (
        Decided("Na", "inconclusive"),
    )


def test_only_the_accepted_share_a_row_of_boxes():
    analytes = [Decided(name, "accepted") for name in "ABCDE"] + [Decided(n, "inconclusive") for n in "FG"]
    assert [row.analyte for row in decision_rows(analytes)] == ["F", "G", "All 5 with this verdict"]
    rows = decision_rows([*analytes, Decided("H", "accepted", "rejected", "Cost")])
    assert [row.analyte for row in rows[2:]] == ["A, B, C, D, E", "H"]


def test_a_long_row_follows_the_exceptions_and_names_none():
    analytes = [Decided(name, "accepted") for name in "ABCDEFGHI"] + [Decided("J", "accepted", "approved")]
    assert [row.analyte for row in decision_rows(analytes)] == ["J", "The other 9 with this verdict"]
