import csv
import json
import re

import pandas as pd
import pytest

import mcreport
from tests.commands import run
from tests.report.documents import text_of
from tests.studies import EXAMPLES, simulated

QUICK = ("--engine", "builtin", "--format", "html")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_build_writes_the_whole_folder(tmp_path):
    ran = run("build", EXAMPLES / "failing", "--engine", "builtin", "--out", tmp_path)
    assert ran.status == 0 and "not-accepted" in ran.out and "builtin" in ran.out
    names = "data.csv manifest.json report.html report.pdf results.json settings.json source summary.csv"
    assert sorted(path.name for path in tmp_path.iterdir()) == names.split()
    assert (tmp_path / "results.json").read_text("utf-8") == run("check", EXAMPLES / "failing", "--json").out
    statuses = pd.read_csv(tmp_path / "data.csv").status.value_counts().to_dict()
    assert statuses == {"analysed": 47, "outlier": 1, "excluded": 1, "no-result": 1}
    summary = pd.read_csv(tmp_path / "summary.csv")
    (found,) = json.loads((tmp_path / "results.json").read_text("utf-8"))["analytes"]
    for column, source in (("bias", found), ("regression_bias", found["fits"][found["primary"]])):
        for suffix, part in (("", "estimate"), ("_low", "low"), ("_high", "high")):
            expected = [limit["bias"][part] for limit in source["limits"]]
            assert summary[column + suffix].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("example", "status"), [("clean", 0), ("failing", 1)])
def test_strict(example, status):
    assert run("check", EXAMPLES / example, "--strict").status == status


def test_a_frame_gives_what_its_file_gives():
    path, options = EXAMPLES / "censored" / "results.csv", {"limits": [3], "allowable": "10%"}
    by_frame, by_file = (mcreport.analyse(data, **options).analytes[0] for data in (pd.read_csv(path), path))
    assert by_frame.limits == by_file.limits
    assert (
        json.loads(run("check", path, "--limit", 3, "--allowable", "10%", "--json").out)["analytes"][0]["n"]
        == 90
    )


def test_bad_input_exits_2_and_leaves_the_earlier_report(tmp_path):
    run("build", EXAMPLES / "clean", *QUICK, "--out", tmp_path / "report")
    before = contents(tmp_path / "report")
    (tmp_path / "bad.csv").write_text("sample,x,y\nA,1,1.1\nB,2,2.1.3\nC,3,3.2\n")
    ran = run("build", tmp_path / "bad.csv", *QUICK, "--out", tmp_path / "report")
    assert ran.status == 2
    assert all(part in ran.err for part in ("bad.csv", "ow 3", "'y'", "2.1.3"))
    assert contents(tmp_path / "report") == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.csv"],
        [EXAMPLES],
        [EXAMPLES / "clean", "--format", "odt"],
        [EXAMPLES / "clean", "--limit", "nan"],
    ],
)
def test_bad_usage_exits_2(tmp_path, arguments):
    ran = run("build", *arguments, "--out", tmp_path / "report")
    assert ran.status == 2 and ran.err.startswith("Error: ")
    assert not list(tmp_path.iterdir())


def test_files_that_the_build_did_not_make_survive(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for _ in range(2):
        assert run("build", EXAMPLES / "clean", *QUICK, "--out", tmp_path).status == 0
    (tmp_path / "data.csv").write_text("also mine")
    before = contents(tmp_path)
    ran = run("build", EXAMPLES / "clean", *QUICK, "--out", tmp_path)
    assert ran.status == 2 and "data.csv" in ran.err
    assert contents(tmp_path) == before and before[tmp_path / "notes.txt"] == b"mine"


def test_sample_ids_stay_text_in_the_csv(tmp_path):
    ids = ["=1+1", "+A1", "-B2", "@SUM(A1)", "{{< env HOME >}}", "a|b", '#read("x")', "钠", "[bold]"]
    x, y = simulated(len(ids), sd=0.2)
    frame, printed = pd.DataFrame({"sample": ids, "x": x, "y": y}), {"data": {"sample_ids": "print"}}
    mcreport.build(frame, tmp_path, settings=printed, formats="html", engine="builtin")
    with (tmp_path / "data.csv").open(encoding="utf-8-sig") as file:
        assert [row["sample"] for row in csv.DictReader(file)] == [f"'{i}" for i in ids[:4]] + ids[4:]


def test_names_and_birth_dates_in_the_exports_reach_no_output(tmp_path):
    export = (EXAMPLES / "changeover" / "old.csv").read_text("cp1252")
    private = {cell for line in export.splitlines()[20:] for cell in line.split(";")[1:3]}
    assert len(private) > 150
    ran = run("build", EXAMPLES / "changeover", "--engine", "builtin", "--out", tmp_path)
    written = b"".join(contents(tmp_path).values()).decode(errors="ignore") + text_of(tmp_path / "report.pdf")
    assert "004102" in written
    assert re.findall("|".join(map(re.escape, private)), written + ran.out) == []


def test_naming_a_column_in_each_export_pairs_them(tmp_path):
    for name, results in zip(("Glu", "Glucose"), simulated(sd=0.1), strict=True):
        pd.DataFrame({"Sample": [f"S{i}" for i in range(60)], name: results}).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    ran = run(
        "check", tmp_path / "Glu.csv", tmp_path / "Glucose.csv", "--x", "Glu", "--y", "Glucose", "--json"
    )
    assert [analyte["n"] for analyte in json.loads(ran.out)["analytes"]] == [60]


def test_a_frames_columns_may_be_named_by_numbers():
    frame = pd.DataFrame(dict(enumerate(simulated(b=2, sd=0.01))))
    fit = mcreport.analyse(frame, x=1, y=0).analytes[0].fits["deming"]
    assert fit.slope.estimate == pytest.approx(0.5, abs=0.001)


def test_a_limit_with_a_comma_is_explained():
    ran = run("check", EXAMPLES / "clean", "--limit", "1,5")
    assert ran.status == 2 and "'1,5' is not one number" in ran.err
