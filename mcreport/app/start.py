"""The first screen, and verifying a PDF."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from mcreport.api.workspace.readings import unready_section
from mcreport.api.workspace.reports import reports_of, verify_upload
from mcreport.api.workspace.studies import EXAMPLE_TITLES
from mcreport.app.replies import done, folder, revision, studies, upload

pages = Blueprint("start", __name__)


@pages.get("/")
def show() -> str:
    """Show the studies and the examples."""
    return render_template(
        "start.html", studies=studies().listed(), examples=EXAMPLE_TITLES, root=studies().root
    )


def _opened(name: str) -> Response:
    return done(location=url_for("data.show", study=name))


@pages.post("/new")
def new() -> Response:
    """Start an empty study."""
    return _opened(studies().create(request.form.get("title", ""), request.form.get("kind", "")))


@pages.post("/example")
def example() -> Response:
    """Start a study from an example."""
    return _opened(studies().from_example(request.form.get("example", "")))


@pages.post("/copy")
def copy() -> Response:
    """Start a study from an earlier one."""
    return _opened(studies().copy(request.form.get("source", "")))


@pages.get("/study/<study>/")
def resume() -> ResponseReturnValue:
    """Goes to the step at which the work was left."""
    now = revision()
    if kind := unready_section(folder(), now.study):
        return redirect(url_for("data.show", kind=kind))
    if not now.study.criteria_confirmed:
        return redirect(url_for("criteria.show"))
    return redirect(url_for("report.show" if reports_of(folder(), now) else "review.show"))


@pages.get("/verify")
def verify_form() -> str:
    """Show the form for verifying a PDF."""
    return render_template("verify.html")


@pages.post("/verify")
def verify() -> Response:
    """Verify an uploaded PDF."""
    name, content = upload()
    found = verify_upload(name, content, upload("certificate")[1])
    return done(html=render_template("verification.html", name=name, found=found))
