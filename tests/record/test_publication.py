"""A report folder holds the old report or the new one, whole, whatever happens to the build."""

import errno
import random
import shutil
import subprocess
import sys
import time

import pytest

import mcreport
from mcreport.record.files import files_in
from mcreport.record.folder.ownership import untouched_outputs
from mcreport.record.folder.publication import publishing
from tests.studies import EXAMPLES, ROOT

# Publishes one small report after another, so that a kill nearly always lands inside the step under test.
PUBLISHER = """
import hashlib, itertools, json, sys
from pathlib import Path
from mcreport.record.folder.publication import publishing
for number in itertools.count():
    with publishing(Path(sys.argv[1])) as stage:
        names = [f"{number}-{part}.txt" for part in range(3)] + ["report.pdf"]
        for name in names:
            (stage / name).write_text(str(number))
        outputs = dict.fromkeys(names, hashlib.sha256(str(number).encode()).hexdigest())
        ours = {"format_version": 1, "report_id": "0", "versions": {"mcreport": "0"}}
        (stage / "manifest.json").write_text(json.dumps({**ours, "outputs": outputs}))
    print(flush=True)
"""


def build(out, example="clean"):
    return mcreport.build(EXAMPLES / example, out, formats="html", engine="builtin")


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return contents(build(tmp_path_factory.mktemp("fresh") / "report").folder)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot exchange two folders in one step")
def test_a_kill_leaves_one_whole_report(tmp_path):
    out, rng = tmp_path / "report", random.Random(1)
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    for _ in range(5):
        with subprocess.Popen(
            [sys.executable, "-c", PUBLISHER, out], stdout=subprocess.PIPE, cwd=ROOT
        ) as running:
            assert running.stdout.readline()
            time.sleep(rng.uniform(0, 0.05))
            running.kill()
        assert len(untouched_outputs(out)) == 5
        assert set(files_in(out)) - untouched_outputs(out) == {"notes.txt"}


def test_a_full_disk_leaves_the_old_report(record, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(record)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        build(tmp_path / "report", "failing")
    assert contents(tmp_path / "report") == before and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("one_step", [True, False])
def test_other_files_and_folders_are_kept(record, fresh, tmp_path, monkeypatch, one_step):
    if not one_step:
        monkeypatch.setattr("mcreport.record.folder.publication.exchange", lambda one, other: False)
    out = record
    (out / "empty").mkdir()
    (out / "source" / "mine.txt").write_text("mine")
    build(out)
    assert contents(out) == fresh | {"source/mine.txt": b"mine"}
    assert (out / "empty").is_dir()


def test_a_report_set_aside_by_a_kill_is_put_back(genuine, tmp_path):
    before = contents(shutil.copytree(genuine.folder, tmp_path / ".report.mcreport-killed" / "previous"))
    with pytest.raises(KeyboardInterrupt), publishing(tmp_path / "report"):
        raise KeyboardInterrupt
    assert contents(tmp_path / "report") == before


def test_a_signed_pdf_stops_a_build_of_any_format(record):
    with (record / "report.pdf").open("ab") as pdf:
        pdf.write(b"\n% stands for a signature\n")
    with pytest.raises(mcreport.InputError, match=r"report\.pdf.*signed"):
        build(record)


def test_an_input_is_never_replaced(record, genuine, tmp_path):
    before, pairs = contents(record), next(genuine.folder.parent.glob("*.csv"))
    (tmp_path / "study.toml").write_text('[document]\ntemplates = "report/source/style/page.typ"')
    for inputs in ([record / "source" / ".." / "data.csv"], [tmp_path / "study.toml", pairs]):
        with pytest.raises(mcreport.InputError, match="is an input"):
            mcreport.build(inputs, record, x="x", y="y", engine="builtin")
    assert contents(record) == before


def test_a_rendering_of_the_earlier_source_is_neither_lost_nor_carried_over(record):
    (record / "source" / "report.html").write_text("The earlier results")
    before = contents(record)
    with pytest.raises(mcreport.InputError, match=r"source/report\.html, rendered from"), publishing(record):
        pass
    assert contents(record) == before


def test_the_current_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mcreport.InputError, match="a folder of its own"):
        build(".")
