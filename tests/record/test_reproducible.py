"""The same study gives the same bytes, wherever and however it is built."""

import getpass
import json
import os
import subprocess
import sys

import pytest

import mcreport
from mcreport.record.files import files_in, sha256
from tests.record.records import edit, write_panel
from tests.report.documents import ENGINES
from tests.studies import ROOT

# A panel this small would otherwise be drawn without workers.
BUILD = """
import sys, mcreport
from mcreport.report import figure_files
figure_files.ANALYTES_PER_WORKER = int(sys.argv[3])
mcreport.build(".", "report", engine=sys.argv[1], formats=sys.argv[2])
"""
PLACES = {
    "one": ({"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONHASHSEED": "1"}, "24"),
    "autre dossier é": (
        {"TZ": "Pacific/Pago_Pago", "LC_ALL": "C.UTF-8", "LANG": "de_DE.UTF-8", "PYTHONHASHSEED": "2"},
        "1",
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_two_builds_are_byte_identical(engine, tmp_path):
    formats = "pdf,html,docx" if engine == "quarto" else "pdf,html"
    builds = []
    for name, (environment, per_worker) in PLACES.items():
        write_panel(tmp_path / name)
        edit(tmp_path / name / "study.toml", "date = 2027-01-02\n", "")
        environment = os.environ | environment | {"SOURCE_DATE_EPOCH": "1798891200", "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-c", BUILD, engine, formats, per_worker]
        builds.append(subprocess.Popen(command, cwd=tmp_path / name, env=environment))
    assert [build.wait() for build in builds] == [0, 0]
    one, other = (tmp_path / name / "report" for name in PLACES)
    assert {name: sha256(one / name) for name in files_in(one)} == {
        name: sha256(other / name) for name in files_in(other)
    }
    manifest = json.loads((one / "manifest.json").read_bytes())
    assert (manifest["date"], manifest["date_from"]) == ("2027-01-02", "SOURCE_DATE_EPOCH")


def test_the_record_hashes_its_inputs_and_names_no_folder_or_user(tmp_path):
    folder = tmp_path / f"home-of-{getpass.getuser()}"
    write_panel(folder)
    edit(
        folder / "study.toml",
        "[analytes.Glucose]",
        f"[data]\nfiles = ['{folder / 'pairs.csv'}']\n[analytes.Glucose]",
    )
    out = mcreport.build(folder, tmp_path / "report", engine="builtin", formats="html").folder
    assert not [name for name in files_in(out) if b"home-of" in (out / name).read_bytes()]
    manifest = json.loads((out / "manifest.json").read_bytes())
    assert manifest["inputs"][0]["sha256"] == sha256(folder / "pairs.csv")
    assert manifest["study_file"]["sha256"] == sha256(folder / "study.toml")
    assert set(manifest["outputs"]) == set(files_in(out)) - {"manifest.json"}
    assert "report.qmd.j2" in manifest["templates"] and manifest["date_from"] == "study file"
