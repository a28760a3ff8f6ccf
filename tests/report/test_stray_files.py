"""What file browsers and editors leave among the templates is no part of them."""

import shutil

from mcreport.record.files import output_hashes
from mcreport.report import locations, project
from mcreport.report.document import Document

STRAYS = (".DS_Store", "._page.typ", "Thumbs.db", "desktop.ini", "page.typ~", "#page.typ#", "a.xml.bak")


def test_every_template_that_we_ship_is_listed():
    shipped = {path for path in locations.TEMPLATES.rglob("[!.]*.*") if path.name[-1].isalpha()}
    left_out = {path.suffix for path in shipped - set(locations.template_files())}
    assert left_out <= {".bak", ".db", ".ini", ".orig"}


def test_stray_files_change_nothing(tmp_path, monkeypatch):
    templates = shutil.copytree(locations.TEMPLATES, tmp_path / ".venv" / "templates")
    monkeypatch.setattr(locations, "TEMPLATES", templates)
    monkeypatch.setattr(project, "STYLE", templates / "style")

    def written(source):
        source.mkdir()
        project.write_project(Document("", {"papersize": "a4", "report-id": "0"}), source, ["pdf"])
        return locations.template_files(), output_hashes(source)

    before = written(tmp_path / "before")
    for folder in [templates, *(path for path in templates.rglob("*") if path.is_dir())]:
        for name in STRAYS:
            (folder / name).write_bytes(b"\x00\xff\xfe")
    assert written(tmp_path / "after") == before and "style/page.typ" in before[1]
