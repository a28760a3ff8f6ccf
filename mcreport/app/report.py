"""The Report step: the study's details, and building, reading and signing its report."""

import io
import json
import queue
import threading
from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response, current_app, render_template, request, send_file

from mcreport.api.workspace import details, reports
from mcreport.api.workspace.folder import file_name
from mcreport.api.workspace.readings import unready_section
from mcreport.app.access import REPORT_POLICY
from mcreport.app.replies import done, folder, message_of, revision, upload
from mcreport.errors import InputError, McreportError

pages = Blueprint("report", __name__, url_prefix="/study/<study>/report")
_MEDIA = {"report.pdf": "application/pdf", "report.html": "text/html", "summary.csv": "text/csv"}


@pages.get("")
def show() -> str:
    """Show the details, and the reports that were built."""
    now = revision()
    built = reports.reports_of(folder(), now)
    kind = unready_section(folder(), now.study)
    ready = not kind and now.study.criteria_confirmed
    if not (ready or built):
        return render_template("unready.html", step="report", kind=kind)
    return render_template(
        "report.html",
        step="report",
        groups=details.GROUPS,
        reports=built,
        ready=ready,
        path=folder().path,
        most_key_bytes=reports.MOST_KEY_BYTES,
    )


@pages.post("/detail")
def detail() -> Response:
    """Save the details that were changed."""
    now = revision()
    for key, text in request.form.items():
        now = details.set_detail(folder(), now, key, text)
    return done()


@pages.post("/build")
def build() -> Response:
    """Build the report, streaming a line of JSON for each step. It goes on if the browser is closed."""
    study, digest, logger = folder(), revision().digest, current_app.logger
    date = details.day_from(request.form.get("date", ""))
    messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def work() -> None:
        outcome: dict[str, Any] = {"notice": "The report is built."}
        with study.lock:
            try:
                now = study.revision(digest)
                now = reports.dated(study, now, date)
                outcome["revision"] = now.digest
                reports.build_report(study, now, lambda step: messages.put({"progress": step}))
            except Exception as error:
                if not isinstance(error, McreportError | OSError | MemoryError):
                    logger.exception("Fault in a build")
                outcome["error"] = message_of(error)
        messages.put(outcome)

    def lines() -> Iterator[str]:
        message: dict[str, Any] = {"progress": "Starting"}
        while "progress" in message:
            yield json.dumps(message) + "\n"
            message = messages.get()
        yield json.dumps(message) + "\n"

    threading.Thread(target=work).start()
    return Response(lines(), mimetype="application/x-ndjson")


@pages.post("/sign")
def sign() -> Response:
    """Sign the report with an uploaded key."""
    # Checked before the form is parsed, so that a key is never spooled to disk.
    if (request.content_length or 0) > 2 * reports.MOST_KEY_BYTES:
        raise InputError("That file is too large to be a key. Choose the one that ends in .p12 or .pfx.")
    form = request.form
    signed = reports.sign_report(
        folder(), revision(), form["report"], upload("key"), form["passphrase"], form["meaning"]
    )
    return done(f"{signed.name} signed the report on {signed.time}, meaning “{signed.meaning}”.")


@pages.get("/<report>/<document>")
def document(report: str, document: str) -> Response:
    """Serve one of a report's documents."""
    path = reports.document_path(folder(), report, document)
    name = file_name(revision().study.title, "Report") + path.suffix
    # Read at once: on Windows an open file could not be replaced by a signature or a build.
    response = send_file(io.BytesIO(path.read_bytes()), _MEDIA[document], "download" in request.args, name)
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
