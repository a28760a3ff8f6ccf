"""`mcreport init` on simulated exports. Factors are from molar masses: creatinine is 113.12 g/mol."""

import tomllib

import numpy as np
import pytest

import mcreport
from mcreport.api.init.comparison import initialise
from mcreport.ingest import reader
from mcreport.ingest.values.factors import unit_factor
from mcreport.study.data_settings import DataSettings
from mcreport.study.settings import Study
from tests.commands import run

OLD = {"ALB": "g/dL", "GLU": "mg/dL", "CREA": "mg/dL", "BILI": "mg/dL", "ALT": "U/L", "Zinc": "mg/L"}
NEW = {"ALB": "g/dL", "Glucose": "mg/dL", "CREA": "µmol/L", "BILID": "mg/dL", "AST": "U/L", "417": "mg/L"}
SCALES = {"CREA": 88.4, "BILID": 0.3}


def write_exports(folder, old=OLD, new=NEW, seed=0, extra=""):
    """The codes in the same position follow one another closely."""
    rng = np.random.default_rng(seed)
    true = rng.uniform(10, 90, (len(old), 30))
    folder.mkdir(exist_ok=True)
    for name, tests, pad in (("old.csv", old, "00"), ("new.csv", new, "")):
        rows = [
            f'{pad}{77100 + i},Secretname,"{code}",{value * SCALES.get(code, 1) ** (not pad):.2f},{unit}\n'
            for (code, unit), values in zip(tests.items(), rng.normal(true, 0.5), strict=True)
            for i, value in enumerate(values)
        ]
        text = "Sample ID,Patient name,Test,Result,Unit\n" + "".join(rows) + (extra if pad else "")
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "old.csv", folder / "new.csv"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_exports(tmp_path)
    return tmp_path / "study.toml"


def fill(study, *changes):
    text = study.read_text("utf-8")
    for before, after in changes:
        assert before in text
        text = text.replace(before, after)
    study.write_text(text, "utf-8")


def test_only_strong_evidence_maps_a_code(study):
    ran = run("init", "old.csv", "new.csv")
    text = study.read_text("utf-8")
    analytes = tomllib.loads(text)["analytes"]
    assert {name: each["candidate"] for name, each in analytes.items() if "candidate" in each} == {
        "GLU": {"code": "Glucose"}
    }
    assert '# candidate.code = "BILID"  # PERHAPS' in text and '# candidate.code = "417"  # PERHAPS' in text
    assert 'code = "AST"' not in text and "AST" in analytes
    assert "# candidate.factor = 0.011312  # NEEDED" in text
    assert not any("allowable" in each for each in analytes.values())
    assert "Secretname" not in text and "771" not in text
    assert "GLU = Glucose" in ran.out and ran.out.endswith("Then run: mcreport build\n")
    assert [each.name for each in mcreport.analyse().analytes if not each.unusable] == ["ALB", "GLU"]


def test_filled_in_it_serves_the_same_files_and_the_next_ones(study, tmp_path):
    run("init", "old.csv", "new.csv", "--clia-fraction", "0.5")
    fill(study, ("# limits = []", "limits = [50]"), ("# candidate.factor", "candidate.factor"))
    fill(study, ('# candidate.code = "417"', 'candidate.code = "417"'))
    later = write_exports(tmp_path / "later", seed=1)
    for inputs in (["old.csv", "new.csv"], [study, *later]):
        results = {each.name: each for each in mcreport.analyse(inputs).analytes}
        # Half of 8%, of 6 mg/dL and of 10%, at 50.
        assert [results[name].limits[0].allowable for name in ("ALB", "GLU", "CREA")] == [2, 3, 2.5]
        assert abs(results["CREA"].limits[0].bias.estimate) < 0.5
        assert results["Zinc"].n == 30
    assert "settings are those of study.toml" in run("check", "old.csv", "new.csv").out
    assert "study.toml was not used" in run("check", *later).out
    assert "other order" in run("check", "new.csv", "old.csv").err


def test_a_broken_study_file_stops_only_its_own_data(study, tmp_path):
    run("init", "old.csv", "new.csv")
    fill(study, ("# limits = []", "limts = [1]"))
    assert "Did you mean 'limits'" in run("check", "old.csv", "new.csv").err
    (tmp_path / "other.csv").write_text("x,y\n1,1.1\n2,2.1\n3,2.9\n4,4.2\n")
    assert run("check", "other.csv").status == 0


def test_a_needed_setting_is_asked_for_and_the_rest_surveyed(study, tmp_path):
    write_exports(tmp_path, extra="0077100,Secretname,ALB,3.1,g/dL\n")
    assert "Choose an answer (CHOOSE)" in run("init", "old.csv", "new.csv").out
    text = study.read_text("utf-8")
    assert text.index("CHOOSE FIRST") < text.index("title") and "771" not in text
    assert "repeats" not in tomllib.loads(text)["data"] and "GLU" in tomllib.loads(text)["analytes"]
    assert "repeats" in run("check").err
    fill(study, ('# repeats = "last"', 'repeats = "last"'))
    assert run("check").status == 0


def test_each_file_is_opened_once(study, monkeypatch):
    opened, open_file = [], reader.open_file
    monkeypatch.setattr(reader, "open_file", lambda *args: opened.append(args[0].name) or open_file(*args))
    assert (run("init", "old.csv", "new.csv").status, opened) == (0, ["old.csv", "new.csv"])


def test_columns_are_never_guessed(study, tmp_path):
    rows = "".join(f"S{i},{i + 1.5},{2 * i + 1.1},{9 - i / 4}\n" for i in range(9))
    (tmp_path / "three.csv").write_text("sample,Alpha,Beta,Gamma\n" + rows)
    assert run("init", "three.csv").status == 0
    assert '# x = "Beta"' in study.read_text() and "analytes" not in tomllib.loads(study.read_text())


def test_paths_are_relative_and_nothing_is_overwritten(study, tmp_path):
    ran = run("init", "old.csv", "new.csv", "--out", "next year", "--repeats", "last")
    assert 'mcreport build "next year/study.toml"' in ran.out
    path = tmp_path / "next year" / "study.toml"
    written = path.read_bytes()
    data = tomllib.loads(written.decode())["data"]
    assert data.keys() == {"files", "repeats", "comparative", "candidate"}
    assert (data["files"], data["repeats"]) == (["../old.csv", "../new.csv"], "last")
    assert data["candidate"]["columns"]["Result"] == "y"
    assert "never overwrites" in run("init", "old.csv", "new.csv", "--out", path).err
    assert path.read_bytes() == written


def test_users_text_stays_text(study, tmp_path):
    tests = {"ALB": "g/dL", 'β ""x""] \\ # = \x7f\x01.y': "g/dL"}
    write_exports(tmp_path, tests, tests)
    run("init", "old.csv", "new.csv")
    assert [each.n for each in mcreport.analyse().analytes] == [30, 30]


@pytest.mark.parametrize(
    "arguments", [["gone.csv"], ["."], ["old.csv"] * 3, ["old.csv", "new.csv", "--clia-fraction", "50"]]
)
def test_nothing_is_written_after_a_mistake(study, arguments):
    assert (run("init", *arguments).status, study.exists()) == (2, False)


@pytest.mark.parametrize(
    ("analyte", "unit", "wanted", "factor"),
    [
        ("Any", "g/L", "g/dL", 0.1),
        ("GLU", "mmol/L", "mg/dL", 18.016),
        ("Any", "µkat/L", "U/L", 60),
        ("Any", "mmol/L", "mg/dL", None),
    ],
)
def test_unit_factors(analyte, unit, wanted, factor):
    assert unit_factor(analyte, unit, wanted) == factor


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ({"GLU": "mg/dL", "NA": "mmol/L"}, {"GLUC": "mg/dL", "Sodium": "mEq/L"}, 'candidate.code = "Sodium"'),
        ({"GLU": "mg/dL", "NA": "mmol/L"}, {"101": "mg/dL", "102": "mmol/L"}, '# candidate.code = "102"'),
        ({"CREA": "mg/dL"}, {"CREA": "µmol/L"}, "# candidate.factor = 0.011312"),
    ],
)
def test_exports_in_which_nothing_pairs_yet(study, tmp_path, old, new, line):
    write_exports(tmp_path, old, new)
    assert run("init", "old.csv", "new.csv").status == 0
    fill(study, ("\n" + line, "\n" + line.removeprefix("# ")))
    assert {each.name: each.n for each in mcreport.analyse().analytes}[list(old)[-1]] == 30


def test_qualitative_analytes_get_their_own_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = enumerate(["NEG", "POS", "NEG", "POS"], 1)
    lines = [f"S{at},hCG,{at}.5,{word}\nS{at},HIV,{word},{word}\n" for at, word in rows]
    (tmp_path / "data.csv").write_text("Sample,Test,Old,New\n" + "".join(lines))
    path, _ = initialise([tmp_path / "data.csv"], tmp_path, DataSettings(), 0.5)
    text = path.read_text("utf-8")
    _, levels, words = text.split("\n[analytes.")
    assert "from 1.5 to 4.5" in levels and "from" not in words
    assert not any(key in text for key in ("CLIA", "limits =", "allowable", "cv_percent"))
    assert "minimum_agreement" not in levels and "claim" not in words
    for key, value in (("claim.c95 =", " 3"), ("minimum_agreement.positive =", " 90"), ("words =", "")):
        text = text.replace(f"# {key}", key + value)
    analytes = Study.model_validate(tomllib.loads(text)).analytes
    assert (analytes["hCG"].claim.c95, analytes["HIV"].minimum_agreement.positive) == (3, 90)
