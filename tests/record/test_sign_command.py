"""`mcreport sign`, on a real report."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mcreport
from mcreport.cli.sign import PASSPHRASE as VARIABLE
from mcreport.record.signing.signature import add_signature
from tests.commands import run
from tests.record.signers import PASSPHRASE, make_key, make_root, repaint, signed, updated


@pytest.fixture
def pdf(record, monkeypatch):
    monkeypatch.setenv(VARIABLE, PASSPHRASE)
    return record / "report.pdf"


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path, "Analyst")


def sign(target, key, meaning="approved", *more):
    return run("sign", target, "--key", key.p12, "--meaning", meaning, *more)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_two_people_sign_and_a_later_change_to_a_page_is_found(pdf, tmp_path):
    root, mode = make_root(tmp_path), pdf.stat().st_mode
    first = sign(pdf.parent, make_key(tmp_path, "Analyst", root), "performed")
    assert (first.status, first.err) == (0, "") and "in the row 'Performed by'" in first.out
    assert pdf.stat().st_mode == mode
    alone = Path(shutil.copy(pdf, tmp_path / "sent by mail.pdf"))
    assert sign(alone, make_key(tmp_path, "Laboratory director", root)).status == 0
    found = mcreport.verify(alone, [root.pem])
    assert found.status == "identical" and ["chains to" in line for line in found.signatures] == [True] * 2

    alone.write_bytes(updated(alone.read_bytes(), repaint))
    refused = sign(alone, make_key(tmp_path, "Reviewer", root), "reviewed")
    assert refused.status == 2 and "changed after it was signed" in refused.err


def test_a_folder_that_fails_verification_is_left_unsigned(pdf, key):
    with (pdf.parent / "summary.csv").open("ab") as file:
        file.write(b"1")
    before, refused = contents(pdf.parent), sign(pdf, key)
    assert refused.status == 2 and "fails verification" in refused.err and "summary.csv" in refused.err
    assert contents(pdf.parent) == before


def test_bad_usage_is_explained_and_changes_nothing(pdf, key, monkeypatch):
    before = contents(pdf.parent)
    assert "There is no PDF" in sign(pdf.with_suffix(".html"), key).err
    assert "starts with http" in sign(pdf, key, "approved", "--timestamp-url", "").err
    monkeypatch.setenv(VARIABLE, "wrong")
    assert "passphrase does not open" in sign(pdf, key).err
    monkeypatch.delenv(VARIABLE)
    assert f"set {VARIABLE}" in sign(pdf, key).err
    assert contents(pdf.parent) == before


def test_the_passphrase_is_asked_for_in_a_terminal(pdf, key, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda _, hide_input: hide_input and PASSPHRASE)
    done = sign(pdf, key, "witnessed")
    assert done.status == 0 and "not shown on the page" in done.out


def test_a_full_disk_leaves_the_report_as_it_was(pdf, key, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = contents(pdf.parent)
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in sign(pdf, key).err
    assert contents(pdf.parent) == before


def test_a_signature_made_meanwhile_is_not_lost(pdf, key, monkeypatch):
    theirs = signed(pdf.read_bytes(), key, "reviewed")
    monkeypatch.setattr(
        "mcreport.api.sign.add_signature", lambda *given: pdf.write_bytes(theirs) and add_signature(*given)
    )
    assert "changed while it was being signed" in sign(pdf, key).err
    assert pdf.read_bytes() == theirs


def test_a_pdf_that_is_open_in_a_reader_gets_a_plain_message(pdf, key, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    before = contents(pdf.parent)
    monkeypatch.setattr(Path, "replace", locked)
    refused = sign(pdf, key)
    assert refused.status == 2 and "Close it in your PDF reader" in refused.err
    assert contents(pdf.parent) == before


def test_the_signed_file_is_made_with_its_folder_s_permissions(pdf, key, monkeypatch):
    ordinary, modes = key.p12.stat().st_mode, []
    monkeypatch.setattr("os.fsync", lambda handle: modes.append(os.fstat(handle).st_mode))
    assert sign(pdf, key).status == 0 and modes == [ordinary]


def test_a_notebook_signs_and_verifies(pdf, key):
    async def cell():
        mcreport.sign(pdf, key.p12, "approved", passphrase=PASSPHRASE)
        return mcreport.verify(pdf)

    found = asyncio.run(cell())
    assert found.status == "identical" and ": valid" in found.signatures[0]


def test_signing_loads_nothing_that_computes_or_draws(pdf, key):
    code = (
        "import sys, mcreport; mcreport.sign(*sys.argv[1:3], 'approved', passphrase=sys.argv[3]);"
        "sys.exit(', '.join({'scipy', 'pandas', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code, pdf, key.p12, PASSPHRASE], check=True)
