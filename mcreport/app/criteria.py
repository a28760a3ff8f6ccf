"""The Criteria step: one grid of analytes."""

import io
import json
from dataclasses import asdict

from flask import Blueprint, Response, abort, render_template, request, send_file, url_for

from mcreport.api.workspace import grid
from mcreport.api.workspace.readings import section_without_analytes
from mcreport.app.replies import done, folder, number, revision, upload
from mcreport.display import counted, listed

pages = Blueprint("criteria", __name__, url_prefix="/study/<study>/criteria")


@pages.get("")
def show() -> str:
    """Show the grid, once the data are read far enough to name the analytes."""
    study = revision().study
    if kind := section_without_analytes(folder(), study):
        return render_template("unready.html", step="criteria", kind=kind)
    return render_template("criteria.html", step="criteria", grid=grid.grid_of(folder(), study))


@pages.post("/edit")
def edit() -> Response:
    """Save typed cells, and reply with their rows and mistakes."""
    try:
        typed = {
            str(name): {str(key): str(text) for key, text in row.items()}
            for name, row in json.loads(request.form["cells"]).items()
        }
    except (ValueError, AttributeError, RecursionError):
        abort(400)
    edited = grid.edit(folder(), revision(), typed)
    return done(**asdict(edited))


@pages.post("/clia")
def clia() -> Response:
    """Fill empty allowances with a share of each CLIA limit."""
    edited, left = grid.fill_from_clia(folder(), revision(), number(request.form.get("percent"), "the share"))
    filled = sum(not mistakes for mistakes in edited.mistakes.values())
    notice = f"Filled in for {counted(filled, 'analyte')}."
    return done(
        notice + f" No CLIA limit surely fits the name and unit of {listed(left)}." * bool(left),
        edited.withdrawn,
    )


@pages.post("/remove")
def remove() -> Response:
    """Remove an analyte that has no data."""
    grid.remove_analyte(folder(), revision(), request.form["analyte"])
    return done()


@pages.get("/spreadsheet")
def export() -> Response:
    """Download the criteria as a workbook."""
    content = grid.workbook(folder(), revision().study)
    return send_file(io.BytesIO(content), as_attachment=True, download_name="criteria.xlsx")


@pages.post("/spreadsheet")
def load() -> Response:
    """Import criteria from a workbook."""
    used, unused, withdrawn = grid.import_workbook(folder(), revision(), *upload())
    notice = f"Imported the criteria of {counted(len(used), 'analyte')}."
    return done(notice + f" Not in the data, and so left out: {listed(unused)}." * bool(unused), withdrawn)


@pages.post("/confirm")
def confirm() -> Response:
    """Confirm the criteria, and go on to the review."""
    grid.confirm(folder(), revision())
    return done(location=url_for("review.show"))


@pages.post("/reopen")
def reopen() -> Response:
    """Let the criteria be edited again."""
    grid.reopen(folder(), revision())
    return done()
