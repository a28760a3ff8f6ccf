"""What all the routes share: the open study, its revision, uploads, and replies to changes and mistakes."""

from collections.abc import Sequence
from typing import Any

from flask import Flask, Response, current_app, g, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from mcreport.api.workspace.data import lost_reasons
from mcreport.api.workspace.folder import Conflict, Revision, StudyFolder
from mcreport.api.workspace.studies import Studies
from mcreport.app.access import HEADERS
from mcreport.display import listed
from mcreport.errors import InputError, McreportError
from mcreport.memory import OUT_OF_MEMORY


def studies() -> Studies:
    """The folder of studies that this server works in."""
    return current_app.extensions["studies"]


def folder() -> StudyFolder:
    """The study in the address. Its lock is held until the request ends."""
    if "folder" not in g:
        opened = studies().open(g.study)
        opened.lock.acquire()
        g.folder = opened
    return g.folder


def revision() -> Revision:
    """The study file as it is now. For a POST, it must be the revision that the page was showing."""
    g.revision = folder().revision(
        request.headers.get("X-Revision", "") if request.method == "POST" else None
    )
    return g.revision


def upload(field: str = "file") -> tuple[str, bytes]:
    """An uploaded file's name and content, both empty if there is none."""
    file = request.files.get(field)
    return (file.filename or "", file.read()) if file else ("", b"")


def number(text: str | None, what: str) -> int:
    """The whole number in a form's field. `what` names it in the message if there is none."""
    if not (text and text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(f"Give {what} as a whole number.")
    return int(text)


def done(notice: str = "", withdrawn: Sequence[str] = (), **more: Any) -> Response:
    """The reply to a change.

    With a `location`, the browser goes there; otherwise it shows its page afresh.
    """
    if withdrawn:
        whose = listed(list(withdrawn))
        notice += f" The director's decision on {whose} was withdrawn, as this may change the verdict."
    if request.blueprint == "data" and lost_reasons(g.revision.values, g.folder.revision().values):
        notice += (
            " The exclusions and notes for the earlier results were withdrawn, and are kept as comments "
            "in the study's file. Enter again any that still hold."
        )
    return jsonify(
        notice=notice.strip(), revision=g.folder.revision().digest if "folder" in g else "", **more
    )


def message_of(error: BaseException) -> str:
    """An error as a sentence for the page."""
    if isinstance(error, McreportError):
        return error.plain
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check permissions and space; close the file if it is open."
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    return (
        "mcreport has met a fault of its own. What was saved is safe; its window has the details to report."
    )


def _refused(error: Exception) -> ResponseReturnValue:
    if isinstance(error, RequestEntityTooLarge):
        return jsonify(error="That file is too large."), 413
    if isinstance(error, HTTPException):
        return render_template("problem.html", problem="There is no such page."), error.code or 400
    expected = isinstance(error, McreportError | OSError | MemoryError)
    if not expected:
        current_app.logger.error("Fault at %s", request.path, exc_info=error)
    # A user's mistake is an ordinary reply: a browser logs any other status as an error of the page.
    status = 200 if expected else 500
    if request.method == "POST":
        return jsonify(error=message_of(error), conflict=isinstance(error, Conflict)), status
    return render_template("problem.html", problem=message_of(error)), status


def install(app: Flask) -> None:
    """Register the error handler, the study in addresses, the security headers and the lock's release."""
    app.register_error_handler(Exception, _refused)

    @app.url_value_preprocessor
    def take_study(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.study = (values or {}).pop("study", None)

    @app.url_defaults
    def add_study(endpoint: str, values: dict[str, Any]) -> None:
        if g.get("study") and app.url_map.is_endpoint_expecting(endpoint, "study"):
            values.setdefault("study", g.study)

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.teardown_request
    def release(error: BaseException | None) -> None:
        if opened := g.pop("folder", None):
            opened.lock.release()
