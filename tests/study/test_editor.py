"""Any changes to a study file, however it is written, give the intended values and keep every comment."""

import random
import re
import tomllib

import pytest

from mcreport.study.editor import changed, rewritten
from mcreport.study.text_encoding import decoded
from tests.studies import EXAMPLES

FILES = {
    "dotted": """title = "µ # 1" # a
data.files = ["a.csv"] # b
analytes.Sodium.unit = "mmol/L" # c
people.performed_by = "A"
analytes.Sodium.limits = [1, 2]
analytes.Urea.candidate.code = "U" # d
data.skip_rows = [3]
""",
    "inline": """# a
data = { files = ["a.csv"], columns = { A = "x" } } # b
[analytes]
Sodium = { unit = "mmol/L", candidate = { code = "NA" } } # c
Urea = { limits = [1], candidate.sd = 2 }
""",
    "all inline": 'analytes = { Sodium = { unit = "g" }, Urea = {} } # a\ntitle = "T"\n',
    "lists": """[analytes.Sodium] # a
limits = [
  1, # b
  2,
]
[[analytes.Sodium.exclusions]] # c
sample = "S1"
reason = "Clot" # d

# e
[[analytes.Sodium.exclusions]]
sample = "S2"
reason = '''Two
lines'''
[data]
files = ["a.csv"]
""",
    "subheadings": """[data.columns] # a
A = "x"
[analytes.Sodium.candidate]
# b
code = "NA"
[analytes.Sodium.decision]
outcome = "approved" # c
[analytes.Urea]
  unit = "g" # d
  candidate.code = "U"
  limits = [1]
  candidate.sd = 1
""",
    "out of order": """[analytes.Sodium] # a
unit = "g"
[data]
files = ["a.csv"] # b
[analytes.Urea]
limits = [1]
[people]
# c
[analytes.Sodium.candidate]
code = "NA" # d
[data.columns]
A = "x"
[[analytes.Urea.exclusions]]
sample = "S1"
reason = "Clot"
""",
    "empty": "",
    **{path.parent.name: path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*/study.toml"))},
}
OF_AN_ANALYTE = {
    ("unit",): 'µg/"L" \\ # é',
    ("limits",): [1.5, 20],
    ("candidate", "code"): "N a",
    ("candidate", "sd"): 0.1,
    ("comparative", "cv_percent"): 2,
    ("decision",): {"outcome": "rejected", "reason": "One\ntwo"},
    ("exclusions",): [{"sample": "S9", "reason": "Lipaemic"}],
    (): {"unit": "U/L", "candidate": {"code": "X"}},
}
OF_THE_STUDY = {
    ("title",): "Größe",
    ("criteria_confirmed",): True,
    ("data", "files"): ["b.csv"],
    ("data", "skip_rows"): [4, 5],
    ("data", "columns", "New (mg/dL)"): "y",
    ("data", "columns"): {"B": {"role": "x", "unit": "g"}},
    ("data", "candidate", "decimal"): ",",
    ("people", "approved_by"): "B",
    ("precision", "files"): ["p.csv"],
    ("precision",): {"files": ["q.csv"]},
}


def some_changes(chance, values):
    names = [*list(values.get("analytes", ()))[:3], "Sodium", "25-OH vitamin D"]
    offered = OF_THE_STUDY | {
        ("analytes", name, *keys): value for name in names for keys, value in OF_AN_ANALYTE.items()
    }
    return {
        keys: chance.choice([offered[keys], offered[keys], None]) for keys in chance.sample(list(offered), 3)
    }


def comments(text):
    return {found.strip() for found in re.findall(r"(?m)(?:^|(?<= ))# [^\"\n]*$", text)}


@pytest.mark.parametrize("name", FILES)
def test_changes_give_the_intended_values_and_keep_every_comment(name):
    for seed in range(12 if len(FILES[name]) < 500 else 1):
        chance = random.Random(seed)
        text = [FILES[name], FILES[name].rstrip("\n"), FILES[name].replace("\n", "\r\n")][seed % 3]
        for _ in range(4):
            values = tomllib.loads(text)
            wanted = changed(values, some_changes(chance, values))
            text = rewritten(text, wanted)
            assert changed(tomllib.loads(text), {}) == wanted
            assert comments(FILES[name]) <= comments(text)
            assert text.count("\r\n") == (text.count("\n") if seed % 3 == 2 and FILES[name] else 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_in_another_encoding_keeps_its_letters(encoding):
    text = str(decoded('title = "Größe" # é\n[analytes.Urea]\nunit = "µmol/L"'.encode(encoding)))
    saved = str(decoded(rewritten(text, changed(tomllib.loads(text), {("paper",): "a4"})).encode()))
    assert tomllib.loads(saved) == {"title": "Größe", "paper": "a4", "analytes": {"Urea": {"unit": "µmol/L"}}}
    assert "# é" in saved
