"""The Data step: files, the tables as they were read, questions and test codes."""

import io
from typing import get_args

from flask import Blueprint, Response, abort, render_template, request, send_file, url_for

from mcreport.api.workspace import corrections, data, subjects, tables
from mcreport.api.workspace.readings import inspect_section
from mcreport.api.workspace.sections import blank_workbook_for, file_names, hint_for, kinds_of
from mcreport.app.replies import done, folder, number, revision
from mcreport.errors import InputError
from mcreport.registry import COMPARISON
from mcreport.study.settings import Study

pages = Blueprint("data", __name__, url_prefix="/study/<study>/data")
_PASTED = {"current": "Current method.txt", "new": "New method.txt"}


def _kind(study: Study) -> str:
    kinds, asked = kinds_of(study), request.args.get("kind")
    if request.method == "POST" and asked not in kinds:
        raise InputError("The study no longer has this experiment. Reload the page.")
    return asked if asked in kinds else kinds[0]


@pages.get("")
def show() -> str:
    """Show one section's files, table and questions."""
    study = revision().study
    kind = _kind(study)
    reading = inspect_section(folder(), study, kind)
    position = subjects.table_to_show(reading, request.args.get("table", type=int))
    start, unveiled = request.args.get("from", 0, int), "unused" in request.args
    return render_template(
        "data.html",
        step="data",
        kind=kind,
        kinds=kinds_of(study),
        files=file_names(folder(), study, kind),
        hint=hint_for(kind),
        reading=reading,
        position=position,
        table=tables.shown_table(reading, position, start, unveiled) if reading.tables else None,
        homes=subjects.tables_of_questions(reading),
        unveiled=unveiled,
        page_size=tables.ROWS_SHOWN,
        options=tables.OPTIONS,
    )


@pages.get("/blank")
def blank() -> Response:
    """Download an empty workbook for the experiment."""
    if (kind := _kind(revision().study)) == COMPARISON:
        abort(404)
    return send_file(io.BytesIO(blank_workbook_for(kind)), as_attachment=True, download_name=f"{kind}.xlsx")


@pages.post("/attach")
def attach() -> Response:
    """Take uploaded files or pasted cells."""
    now = revision()
    slot = next((each for each in get_args(data.Slot) if each == request.args.get("slot")), None) or abort(
        400
    )
    files = {file.filename: file.read() for file in request.files.getlist("file") if file.filename}
    if "cells" in request.form:
        files = {
            _PASTED.get(slot, "Results.txt"): request.form["cells"].encode("utf-8-sig")
            * bool(request.form["cells"].strip())
        }
    return done(withdrawn=data.attach(folder(), now, _kind(now.study), slot, files))


@pages.post("/answer")
def answer() -> Response:
    """Save the answer to a question."""
    now = revision()
    return done(withdrawn=data.answer(folder(), now, _kind(now.study), request.form.get("answer", "")))


@pages.post("/correct")
def correct() -> Response:
    """Save corrections to how a table is read. The form has only the fields that the user changed."""
    now = revision()
    kind, form = _kind(now.study), request.form

    def numbered(prefix: str) -> dict[int, str]:
        return {
            number(key.removeprefix(prefix), "the place"): form[key] for key in form if key.startswith(prefix)
        }

    wanted = corrections.Corrections(
        numbered("role-"),
        {row: bool(used) for row, used in numbered("row-").items()},
        number(form["header"], "the row of the headings") if "header" in form else None,
        {key: form[key] for key in tables.OPTIONS if key in form},
        form.get("sheet"),
    )
    reading = inspect_section(folder(), now.study, kind)
    changes = corrections.correction_changes(reading, request.args.get("table", 0, int), now.values, wanted)
    return done("The table was read again.", data.correct(folder(), now, kind, changes))


@pages.post("/match")
def match() -> Response:
    """Pair an analyte with a test code of the new method."""
    return done(
        withdrawn=data.match_code(folder(), revision(), request.form["analyte"], request.form["code"])
    )


@pages.post("/swap")
def swap() -> Response:
    """Make each export the other method's."""
    return done("The exports have changed places.", data.swap_exports(folder(), revision()))


@pages.post("/forget")
def forget() -> Response:
    """Drop the answers, and read the files afresh."""
    now = revision()
    return done("The files were read afresh.", data.forget_answers(folder(), now, _kind(now.study)))


@pages.post("/add")
def add() -> Response:
    """Add an experiment."""
    kind = request.form.get("kind", "")
    data.add_experiment(folder(), revision(), kind)
    return done(location=url_for(".show", kind=kind))


@pages.post("/remove")
def remove() -> Response:
    """Remove an experiment."""
    now = revision()
    withdrawn = data.remove_experiment(folder(), now, _kind(now.study))
    return done(
        "The experiment was removed. Its files are still in the study's folder.",
        withdrawn,
        location=url_for(".show"),
    )


@pages.post("/change")
def change() -> Response:
    """Read the files as another kind of experiment."""
    now, other = revision(), request.form.get("kind", "")
    withdrawn = data.change_kind(folder(), now, _kind(now.study), other)
    return done(withdrawn=withdrawn, location=url_for(".show", kind=other))
