"""A signed report names no setting, contradicts no verdict, and prints no arithmetic noise."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from mcreport.display import as_measured, hint, p_value, with_hints, without_hints
from tests.commands import run
from tests.report.documents import text_of
from tests.studies import analysed, simulated, write_study

ROOT = Path(__file__).parents[2]
MARKS = hint("")
SCHEMA = (ROOT / "docs/schemas/study.schema.json").read_text("utf-8")
KEYS = set(re.findall(r'"([a-z]+(?:_[a-z0-9]+)+)": \{', SCHEMA))


def built(folder, *arguments):
    """The terminal's text, once the record is found to be in plain words."""
    out = folder / "report"
    ran = run("build", *(arguments or [folder]), "--engine", "builtin", "--format", "html", "--out", out)
    assert ran.status == 0, ran.err
    text = text_of(out / "report.html")
    assert {key for key in KEYS if key in text} == set()
    assert re.findall(r"--[a-z]+|\[(?:data|analytes|candidate|compara)[^]]*\]|\d\.\d{9,}", text) == []
    files = [(out / name).read_text("utf-8") for name in ("results.json", "summary.csv", "data.csv")]
    assert not any(mark in each for mark in MARKS for each in (text, ran.out, *files))
    return ran.out


def test_a_hint_is_for_the_terminal_alone():
    sentence = "Record why" + hint(" as allowance_reason") + "."
    assert (without_hints(sentence), with_hints(sentence)) == (
        "Record why.",
        "Record why as allowance_reason.",
    )


def test_a_troubled_comparison_names_its_keys_in_the_terminal_and_verifies(tmp_path):
    imprecision = "comparative.sd = 0.1\ncandidate.sd = 0.1"
    x, y = simulated(40, sd=1)
    write_study(tmp_path, x / 3, y / 3, f"limits = [3]\nallowable = 5\n{imprecision}")
    with (tmp_path / "pairs.csv").open("a", encoding="utf-8") as file:
        file.write("QC1,5,5\nQC2,9,9\n")
    said = built(tmp_path)
    for key in ("keep_controls", "scatter_reason", "measuring_interval", "allowance_reason"):
        assert key in KEYS and key in said
    assert "scatter_reason" in json.dumps(json.loads((tmp_path / "report/results.json").read_bytes()))
    assert run("verify", tmp_path / "report").status == 0


def test_a_small_comparison_names_no_option(tmp_path):
    said = built(write_study(tmp_path, *simulated(8, sd=0.2), 'limits = [10]\nallowable = "5%"'))
    assert "--kind comparability" in said
    assert "cv_percent" in said


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("precision", "claimed_repeatability_cv"),
        ("linearity", "allowable_nonlinearity"),
        ("reference-interval", "reference_interval"),
        ("detection-limits", "claimed_lob"),
        ("carry-over", "allowable_carry_over"),
    ],
)
def test_an_experiment_with_nothing_stated_names_no_key(tmp_path, kind, key):
    assert key in built(tmp_path, ROOT / f"data/verification/{kind}.csv", "--kind", kind)


def test_perfect_linearity_prints_no_noise(tmp_path):
    levels = (10.1, 110.3, 210.7, 310.9, 410.3)
    for name, offsets in (("exact", (0,)), ("replicated", (-30, 0, 30))):
        rows = "".join(f"{level},{1.1 * level + 50 + off:.3f}\n" for level in levels for off in offsets)
        (tmp_path / name).mkdir()
        (file := tmp_path / name / "series.csv").write_text("Assigned,Result\n" + rows, encoding="utf-8")
        built(file.parent, file, "--kind", "linearity", "--allowable", "5%")


def test_dissent_is_from_the_verdict_given_and_the_primary_line_is_explained(tmp_path):
    result = analysed(tmp_path, *simulated(12, sd=0.02), 'limits = [10]\nallowable = "10%"')
    assert (result.verdict, result.fits[result.primary].verdict) == ("inconclusive", "accepted")
    assert {each.values["verdict"] for each in result.concerns if each.code == "other-models"} == {"accepted"}
    assert "This line alone does not decide. The verdict is “inconclusive”: " in result.primary_reason
    (dissent,) = (each.text for each in result.concerns if each.code == "other-models")
    others, _, deciding = dissent.partition(" The verdict rests on the deciding model, ")
    label = result.fits[result.primary].label
    assert deciding == f"{label}." and label not in re.split(r"under |, | and |\.$", others)


def test_linearity_prints_the_p_that_is_judged(tmp_path):
    x, y = simulated(40, sd=0.2)
    for bend in np.linspace(0, 0.006, 7):
        check = analysed(tmp_path, x, y + bend * x**2).checks["linearity"]
        (p,) = re.findall(r"p [=<] ([\d.]+\d)", check.figure)
        assert (float(p) >= 0.05) == (check.status == "pass")


def test_numbers_are_short_and_on_their_own_side():
    assert [as_measured(each) for each in (79.4 / 3, 0.1 + 0.2, 1234.56)] == ["26.47", "0.3", "1234.56"]
    assert [p_value(p) for p in (0.0499, 0.0501)] == ["p < 0.05", "p = 0.050"]


def test_a_users_words_are_never_taken_for_a_hint(tmp_path):
    x, y = simulated(40, sd=1)
    write_study(tmp_path, x, y, f'assessment = "Fit{hint(" only if diluted")} for use."')
    results = tmp_path / "pairs.csv"
    results.write_text(results.read_text("utf-8").replace("S1,", f"S{hint('7')}01,"), "utf-8")
    built(tmp_path)
    text = text_of(tmp_path / "report" / "report.html")
    assert "Fit only if diluted for use." in text
    assert "S701" in text
