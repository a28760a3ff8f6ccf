"""A report does not depend on the computer's media types."""

import mimetypes

from tests.commands import run
from tests.studies import EXAMPLES


def test_figures_show_where_the_system_calls_svg_text(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".svg", "text/plain")
    out = tmp_path / "report"
    assert (
        run("build", EXAMPLES / "clean", "--engine", "builtin", "--format", "html", "--out", out).status == 0
    )
    assert 'src="data:image/svg+xml' in (out / "report.html").read_text("utf-8")
