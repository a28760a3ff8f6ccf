"""Nothing is lost that is saved into the folder during a build, or that was written for another purpose."""

import itertools
import json
import os
import stat
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from mcreport.errors import InputError, McreportError
from mcreport.record.files import files_in, sha256, write_manifest
from mcreport.record.folder import publication
from mcreport.record.folder.publication import publishing
from tests.studies import ROOT

MANIFESTS = {
    "report": {"format_version": 1, "report_id": "0", "versions": {"mcreport": "0.1.0"}},
    "qualification": {"date": "2026-01-01"},
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="Needs POSIX modes, links or renames")


def publish(out, text, purpose="report"):
    with publishing(out, purpose=purpose) as stage:
        (stage / "source").mkdir()
        for name in ("report.pdf", "source/report.qmd", f"{purpose}.json"):
            (stage / name).write_text(text)
        write_manifest(stage, MANIFESTS[purpose])


def texts(folder):
    return {name: (folder / name).read_text() for name in files_in(folder) if name != "manifest.json"}


def report(text):
    return dict.fromkeys(("report.pdf", "source/report.qmd", "report.json"), text)


def save_by_rename(path, text):
    path.with_name("saving").write_text(text)
    path.with_name("saving").replace(path)


def refuse(*given, **named):
    raise PermissionError(13, "Access is denied")


@pytest.fixture(params=["exchange", "two renames", "no links"])
def out(request, tmp_path, monkeypatch):
    if request.param != "exchange":
        monkeypatch.setattr(publication, "exchange", lambda one, other: False)
    if request.param == "no links":
        monkeypatch.setattr(os, "link", refuse)
    publish(tmp_path / "report", "old")
    yield tmp_path / "report"
    assert not list(tmp_path.glob(".*"))


def around_the_swap(monkeypatch, before, after=lambda: None):
    swap = publication._change_places
    monkeypatch.setattr(publication, "_change_places", lambda *given: (before(), swap(*given), after()))


@posix
def test_a_concurrent_writer_loses_nothing(out):
    for number in range(3000):
        (out / f"{number}.txt").write_text("mine")
    saved, done = texts(out) | report("new"), threading.Event()

    def write():
        for number in itertools.takewhile(lambda _: not done.wait(0.002), itertools.count()):
            name = f"folder-{number}/new" if number % 2 else f"new-{number}"
            with suppress(FileNotFoundError):  # The writer is told, so this is no silent loss.
                if number % 2:
                    (out / name).parent.mkdir()
                (out / name).write_text(name)
                saved[name] = name

    writer = threading.Thread(target=write)
    writer.start()
    try:
        publish(out, "new")
    finally:
        done.set()
        writer.join()
    assert len(saved) > 3003 and len(saved.items() - texts(out).items()) == 0


def test_every_kind_of_save_survives_the_swap(out, monkeypatch):
    for name in ("edited", "renamed", "later", "twice"):
        (out / name).write_text("one")

    def before():
        (out / "a" / "empty").mkdir(parents=True)
        for name in ("a/new", "edited", "report.pdf"):
            (out / name).write_text("two")
        for name in ("renamed", "twice"):
            save_by_rename(out / name, "two")

    around_the_swap(monkeypatch, before, lambda: [save_by_rename(out / n, "six") for n in ("later", "twice")])
    publish(out, "new")
    early = dict.fromkeys(("a/new", "edited", "renamed", "twice (kept 1)", "report (kept 1).pdf"), "two")
    assert texts(out) == report("new") | early | {"later": "six", "twice": "six"}
    assert (out / "a" / "empty").is_dir()


@posix
def test_an_open_file_and_a_link_are_still_themselves(out, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "mine").write_text("mine")
    (out / "link").symlink_to(tmp_path / "elsewhere")
    with (out / "log").open("w") as log:
        publish(out, "new")
        log.write("afterwards")
    assert (out / "log").read_text() == "afterwards"
    assert (out / "link").is_symlink() and texts(tmp_path / "elsewhere") == {"mine": "mine"}


# Saves files just before the swap, and dies at the given change to the disk after that.
KILLED = """
import os, sys
from pathlib import Path
from mcreport.record.folder import publication
from tests.record.test_publishing_losses import publish, save_by_rename
top, swap = Path(sys.argv[1]), publication._change_places
if sys.argv[2] == "False":
    publication.exchange = lambda one, other: False
def dying(stage, out):
    (out / "late").write_text("late")
    save_by_rename(out / "notes", "second")
    steps = iter(range(int(out.parent.name)))
    changes = ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir")
    sys.addaudithook(lambda event, _: event in changes and next(steps, None) is None and os._exit(9))
    swap(stage, out)
publication._change_places = dying
for out in top.glob("*/report"):
    if not os.fork():
        publish(out, "new")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@posix
@pytest.mark.parametrize("one_step", [True, False])
def test_a_later_build_recovers_from_a_kill_at_any_step(tmp_path, monkeypatch, one_step):
    folders = [tmp_path / str(step) / "report" for step in range(40)]
    for out in folders:
        publish(out, "old")
        (out / "notes").write_text("first")
    ran = subprocess.run(
        [sys.executable, "-c", KILLED, tmp_path, str(one_step)], cwd=ROOT, capture_output=True, check=True
    )
    assert set(ran.stdout.split()) == {b"0", b"9"}
    monkeypatch.setattr(publication, "ABANDONED_AFTER_SECONDS", -1)
    for out in folders:
        publish(out, "newer")
        found = texts(out)
        notes = [found.pop(name) for name in list(found) if name.startswith("notes")]
        assert "second" in notes and found == report("newer") | {"late": "late"}
        assert list(out.parent.iterdir()) == [out]


def test_a_folder_made_anew_between_the_renames_gets_the_old_report_back(out, monkeypatch):
    rename = Path.rename

    def interrupted(path, target):
        moved = rename(path, target)
        if path == out:
            out.mkdir()
            (out / "mine").write_text("mine")
        return moved

    monkeypatch.setattr(publication, "exchange", lambda one, other: False)
    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(OSError):
        publish(out, "new")
    assert texts(out) == report("old") | {"mine": "mine"}


@pytest.mark.parametrize("purpose", MANIFESTS)
@pytest.mark.parametrize("keys", [{}, {"date": "2026-01-01"}, {"format_version": 1, "versions": {"a": "1"}}])
def test_another_programs_manifest_is_not_ours(tmp_path, purpose, keys):
    (tmp_path / "theirs").write_text("theirs")
    manifest = json.dumps(keys | {"outputs": {"theirs": sha256(tmp_path / "theirs")}})
    (tmp_path / "manifest.json").write_text(manifest)
    with pytest.raises(InputError, match=r"manifest\.json, which mcreport did not write"):
        publish(tmp_path, "new", purpose)
    assert texts(tmp_path) == {"theirs": "theirs"} and (tmp_path / "manifest.json").read_text() == manifest


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(MANIFESTS)))
def test_only_the_same_purpose_is_replaced(tmp_path, first, second):
    publish(tmp_path, "older", first)
    publish(tmp_path, "old", first)
    with pytest.raises(InputError, match=f"holds a {first}"):
        publish(tmp_path, "new", second)
    assert list(texts(tmp_path).values()) == ["old"] * 3


def test_no_folder_is_made_for_its_owner_alone(tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), mkdir(path, mode)))
    publish(tmp_path / "report", "new")
    assert set(modes) == {0o777}


@posix
@pytest.mark.parametrize("mode", [0o700, 0o2775])
def test_a_rebuilt_folder_keeps_its_mode(out, mode):
    for folder in (out, out / "source"):
        folder.chmod(mode)
    publish(out, "new")
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (out, out / "source")} == {mode}


@pytest.mark.parametrize("locked", ["report", "stage"])
def test_an_open_pdf_gives_a_plain_message(out, monkeypatch, locked):
    rename = Path.rename

    def guarded(path, target):
        return refuse() if path.name == locked and out in (path, target) else rename(path, target)

    monkeypatch.setattr(publication, "exchange", lambda one, other: False)
    monkeypatch.setattr(Path, "rename", guarded)
    with pytest.raises(McreportError, match="open in another program"):
        publish(out, "new")
    assert texts(out) == report("old")


@pytest.mark.parametrize("step", ["files_in", "carry", "exchange"])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt, OSError])
def test_an_error_leaves_the_old_report_and_no_hidden_folder(out, monkeypatch, step, error):
    def fail(*given):
        raise error

    (out / "mine").write_text("mine")
    monkeypatch.setattr(publication, step, fail)
    with pytest.raises(error):
        publish(out, "new")
    assert texts(out) == report("old") | {"mine": "mine"}
