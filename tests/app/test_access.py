"""Who is let in, what is touched, and that no input is met with a fault."""

import http.client
import io
import json
import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from mcreport.api.workspace.studies import Studies
from mcreport.app.server import MOST_REQUEST_BYTES, create_app, serve
from mcreport.errors import InputError

HOME = "http://localhost"
STUDY = (
    'criteria_confirmed = true\n[data]\nfiles = ["a.csv"]\n[analytes.Urea]\nlimits = [9]\nallowable = "9%"\n'
)
ROWS = "".join(
    f"S{at:03},Zebedee Q{'abcdefghijklmnopqrst'[at]},1961-03-{at + 1:02},{at + 2}.1,{at + 2}.{at % 3}\n"
    for at in range(20)
)
TABLE = f"Sample,Patient name,Date of birth,x,y\n{ROWS}".encode()
STEPS = ("", "data", "criteria", "review", "review?analyte=Urea", "report")


class Page:
    def __init__(self, root):
        self.folder = root / "S"
        self.folder.mkdir(parents=True)
        self.file = self.folder / "study.toml"
        self.file.write_text(STUDY)
        (self.folder / "a.csv").write_bytes(TABLE)
        self.studies = Studies(root)
        self.app = create_app(self.studies, "token")
        self.client = self.app.test_client()

    def get(self, step):
        return self.client.get(f"/token/study/S/{step}")

    def post(self, step, form, revision=None):
        headers = {"Origin": HOME, "X-Revision": revision or self.studies.open("S").revision().digest}
        return self.client.post(f"/token/study/S/{step}", data=form, headers=headers)


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path / "studies")


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("GET", "/", {}),
        ("GET", "/tokén/", {}),
        ("GET", "/static/page.js", {}),
        ("GET", "/token/", {"Host": "other.invalid"}),
        ("GET", "/token/", {"Origin": "http://other.invalid"}),
        ("POST", "/token/new", {}),
        ("POST", "/token/new", {"Origin": "null"}),
        ("POST", "/token/new", {"Origin": f"{HOME}:81"}),
    ],
)
def test_others_are_refused(page, method, path, headers):
    assert page.client.open(path, method=method, headers=headers).status_code == 403


def test_pages_have_a_policy_keep_text_as_text_and_show_no_patient(page):
    assert "error" not in page.post("report/detail", {"title": "<i>T</i>", "laboratory": '"><i>'}).json
    for reply in map(page.get, STEPS[1:]):
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "&lt;i&gt;T" in reply.text
        assert not any(text in reply.text for text in ("<i>", "Zebedee", "1961-"))
    assert "Zebedee" in page.get("data?unused=1").text


@pytest.mark.parametrize("name", ["../../a.csv", "link.csv", "a\\u0000.csv", "loop.csv"])
def test_nothing_outside_the_folder_is_read(page, tmp_path, name):
    (tmp_path / "a.csv").write_bytes(TABLE)
    if os.name == "posix":
        (page.folder / "link.csv").symlink_to(tmp_path / "a.csv")
        (page.folder / "loop.csv").symlink_to("loop.csv")
    page.file.write_text(STUDY.replace("a.csv", name))
    reply = page.get("data")
    assert reply.status_code == 200
    assert "S001" not in reply.text


@pytest.mark.parametrize("name", ["../../b.csv", "..\\..\\b.csv", "study.toml", "CON.csv"])
def test_an_upload_stays_in_its_study(page, tmp_path, name):
    reply = page.post("data/attach?kind=comparison&slot=whole", {"file": (io.BytesIO(TABLE), name)})
    assert "error" not in reply.json
    assert [path.parent for path in tmp_path.rglob("*.*")] == [page.folder] * 3


def test_the_user_is_told_when_exclusions_are_withdrawn(page):
    page.post("review/exclude", {"analyte": "Urea", "sample": "S003", "reason": "Clot"})
    reply = page.post("data/attach?kind=comparison&slot=whole", {"file": (io.BytesIO(TABLE), "b.csv")})
    assert "exclusions and notes" in reply.json["notice"]


def test_a_hand_edit_and_a_read_only_file_are_not_overwritten(page):
    seen = page.studies.open("S").revision().digest
    page.file.write_text(f"{STUDY}# By hand\n")
    assert page.post("report/detail", {"title": "T"}, seen).json["conflict"]
    page.file.chmod(0o444)
    assert "read-only" in page.post("report/detail", {"title": "T"}).json["error"]
    assert page.file.read_text() == f"{STUDY}# By hand\n"


@pytest.mark.parametrize("value", [None, "", "1", "Urea", "-1\0²", '{"Urea": {"analyte": "\\ud800"}}'])
def test_no_odd_form_is_met_with_a_fault(page, value):
    fields = (
        "analyte sample reason kind row position outcome effective cells percent code answer header report"
    )
    form = dict.fromkeys(f"{fields} passphrase meaning".split(), value) if value is not None else {}
    routes = [rule.rule for rule in page.app.url_map.iter_rules() if "POST" in rule.methods]
    steps = [each.partition("<study>/")[2] for each in routes if "<study>" in each and "build" not in each]
    for step in steps:
        page.file.write_text(STUDY.replace("true", "false") if step.startswith("criteria") else STUDY)
        assert page.post(f"{step}?kind=comparison&slot=new", form).status_code in (200, 400), step
        assert page.get("criteria").status_code == 200, step


@pytest.mark.parametrize(
    "damage", [{"study_file": "x"}, {"inputs": [1]}, {"inputs": None}, {"date": "\ud800"}]
)
def test_a_damaged_manifest_is_no_current_report(page, damage):
    digest = page.studies.open("S").revision().digest
    manifest = {"format_version": 1, "report_id": "A", "versions": {"mcreport": "1"}, "outputs": {}}
    for name in ("report", "report (2)"):
        (page.folder / name).mkdir()
        (page.folder / name / "manifest.json").write_text(
            json.dumps(manifest | {"study_file": {"sha256": digest}} | damage)
        )
    assert "has changed since it was built" in page.get("report").text


def test_a_study_that_is_invalid_or_gone_is_explained(page):
    page.file.write_text("title = [")
    assert all("study.toml" in page.get(step).text for step in STEPS)
    page.file.unlink()
    assert all("no study called S" in page.get(step).text for step in STEPS)


def test_a_read_only_folder_is_explained(page):
    page.folder.chmod(0o555)
    try:
        if os.access(page.folder, os.W_OK):
            page.file.chmod(0o444)
        replies = [page.post("report/detail", {"title": "T"}), page.post("report/build", {})]
        assert all("error" in json.loads(reply.text.splitlines()[-1]) for reply in replies)
        assert page.file.read_text() == STUDY
    finally:
        page.folder.chmod(0o755)


def test_a_busy_port_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", None)
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="it is busy"):
        serve(tmp_path, busy.getsockname()[1], print)


def test_the_command_serves_on_loopback_and_refuses_a_large_upload_unread(tmp_path):
    command = [sys.executable, "-m", "mcreport", "app", str(tmp_path), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            assert address.hostname == "127.0.0.1"
            connection = http.client.HTTPConnection(address.netloc, timeout=20)
            connection.request("GET", address.path)
            assert b"mcreport" in (reply := connection.getresponse()).read()
            assert reply.status == 200
            connection.request(
                "POST", f"{address.path}verify", headers={"Content-Length": str(MOST_REQUEST_BYTES + 1)}
            )
            assert connection.getresponse().status == 413
            connection.close()
        finally:
            server.terminate()
