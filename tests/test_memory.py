"""Running out of memory gives a message and status 2, and leaves nothing behind."""

import errno
import os
import subprocess
import sys

import pytest

from mcreport.memory import OUT_OF_MEMORY
from mcreport.record.verification.reader import reading
from mcreport.report.builtin import typst_process
from mcreport.workers import shared_out
from tests.commands import run
from tests.studies import ROOT

BUILD = ("build", ROOT / "data" / "clean", "--engine", "builtin", "--out")
REFUSALS = [
    MemoryError(),
    OSError(errno.ENOMEM, "Cannot allocate memory"),
    ImportError("_typst.abi3.so: failed to map segment from shared object"),
    RuntimeError("can't start new thread"),
]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on memory")


def typst_after(code, folder, monkeypatch):
    program = folder / "program.py"
    program.write_text(f"{code}\n{typst_process._PROGRAM.read_text()}")
    monkeypatch.setattr(typst_process, "_PROGRAM", program)


@linux_only
@pytest.mark.parametrize("megabytes", [30, 70])
def test_typst_runs_out(megabytes, tmp_path, monkeypatch):
    limits = f"r.setrlimit(r.RLIMIT_CORE, (0, 0)); r.setrlimit(r.RLIMIT_AS, ({megabytes} * 10**6,) * 2)"
    typst_after(f"import resource as r; {limits}", tmp_path, monkeypatch)
    ran = run(*BUILD, tmp_path / "out" / "report")
    assert (ran.status, ran.err) == (2, f"Error: {OUT_OF_MEMORY}\n")
    assert list((tmp_path / "out").iterdir()) == []


@linux_only
def test_typst_is_ended_by_the_system_and_the_earlier_report_stays(tmp_path, monkeypatch):
    report = tmp_path / "out" / "report"
    run(*BUILD, report)
    earlier = (report / "report.pdf").read_bytes()
    typst_after("import signal; signal.raise_signal(signal.SIGKILL)", tmp_path, monkeypatch)
    for ran in (run(*BUILD, report), run("verify", report)):
        assert (ran.status, ran.err) == (2, f"Error: {OUT_OF_MEMORY}\n")
    assert list(report.parent.iterdir()) == [report] and (report / "report.pdf").read_bytes() == earlier


def test_another_crash_of_typst_is_not_blamed_on_memory(tmp_path, monkeypatch):
    typst_after("raise SystemExit('A fault')", tmp_path, monkeypatch)
    ran = run(*BUILD, tmp_path / "report")
    assert (ran.status, ran.err) == (2, "Error: Typst stopped with status 1.\nA fault\n")


@linux_only
def test_a_limit_under_which_the_libraries_would_hang(tmp_path):
    command = ["sh", "-c", 'ulimit -v 180000; exec "$@"', "sh", sys.executable, "-m", "mcreport", *BUILD]
    ran = subprocess.run([*command, tmp_path / "report"], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stderr, list(tmp_path.iterdir())) == (2, f"Error: {OUT_OF_MEMORY}\n", [])


@linux_only
@pytest.mark.parametrize(("fault", "status"), [("os.abort()", 2), ("os._exit(1)", 2), ("sys.exit(1)", 1)])
def test_under_a_limit_a_library_may_end_the_process(fault, status, tmp_path):
    program = (
        "import os, sys, mcreport.api.build as build, mcreport.cli as cli; "
        f"build.render_document = lambda *given, **named: {fault}; cli.main()"
    )
    command = ["sh", "-c", 'ulimit -c 0; ulimit -v 16000000; exec "$@"', "sh", sys.executable, "-c", program]
    ran = subprocess.run([*command, *BUILD, tmp_path / "report"], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, OUT_OF_MEMORY in ran.stderr, list(tmp_path.iterdir())) == (
        status,
        status == 2,
        [],
    )


@pytest.mark.parametrize("refusal", REFUSALS, ids=repr)
def test_each_form_of_refusal(refusal, tmp_path, monkeypatch):
    def refused(*given, **named):
        raise refusal

    monkeypatch.setattr("mcreport.api.build.render_document", refused)
    ran = run(*BUILD, tmp_path / "report")
    assert (ran.status, ran.err, list(tmp_path.iterdir())) == (2, f"Error: {OUT_OF_MEMORY}\n", [])
    # Nor may verify take it for damage to the record.
    with pytest.raises((MemoryError, OSError)), reading("data.csv"):
        refused()


def test_the_jobs_of_a_dead_worker_are_done_here():
    def square(number, parent):
        if os.getpid() != parent:
            os._exit(1)
        return number**2

    jobs = [(number, os.getpid()) for number in range(5)]
    assert list(shared_out(square, jobs, 1)) == [0, 1, 4, 9, 16]
