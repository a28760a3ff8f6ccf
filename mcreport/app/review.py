"""The Review step: the results worst first, exclusions, and the director's decisions."""

from flask import Blueprint, Response, abort, render_template, request

from mcreport.api.workspace import data, plots, review
from mcreport.api.workspace.details import day_from
from mcreport.api.workspace.readings import unready_section
from mcreport.app.replies import done, folder, number, revision
from mcreport.display import counted
from mcreport.errors import InputError

pages = Blueprint("review", __name__, url_prefix="/study/<study>/review")


@pages.get("")
def show() -> str:
    """Show the overview, or one analyte's results."""
    now = revision()
    if (kind := unready_section(folder(), now.study)) or not now.study.criteria_confirmed:
        return render_template("unready.html", step="review", kind=kind)
    try:
        found = review.review_of(folder(), now)
    except InputError as error:
        return render_template("unanalysed.html", step="review", error=error)
    # One analyte needs no overview.
    if not (name := request.args.get("analyte") or (len(found.analytes) == 1 and found.analytes[0].name)):
        return render_template(
            "overview.html", step="review", review=found, plots=plots.overview_plots(found)
        )
    return render_template(
        "analyte.html", step="review", review=found, analyte=found.analyte(name), drawing=plots
    )


@pages.post("/answer")
def answer() -> Response:
    """Save the answer to a question that arises only once the criteria are known."""
    now = revision()
    try:
        review.review_of(folder(), now)
    except InputError as error:
        return done(
            withdrawn=data.answer_among(folder(), now, error.questions, request.form.get("answer", ""))
        )
    return done()


@pages.post("/exclude")
def exclude() -> Response:
    """Exclude a sample from the comparison."""
    form = request.form
    withdrawn = review.exclude_sample(folder(), revision(), form["analyte"], form["sample"], form["reason"])
    return done(
        f"{form['sample'].strip()} is excluded. The report gives the result with and without it.", withdrawn
    )


@pages.post("/restore")
def restore() -> Response:
    """Bring an excluded sample back."""
    form = request.form
    withdrawn = review.restore_sample(
        folder(), revision(), form["analyte"], number(form["position"], "the exclusion")
    )
    return done("The sample is back in the analysis.", withdrawn)


def _experiment() -> str:
    return kind if (kind := request.form["kind"]) in revision().study.experiments() else abort(400)


@pages.post("/exclude-result")
def exclude_result() -> Response:
    """Exclude a result from an experiment."""
    form = request.form
    place = number(form["row"], "the row"), form.get("column", ""), form.get("sheet", "")
    return done(
        "The result is excluded.",
        review.exclude_result(folder(), revision(), _experiment(), *place, form["reason"]),
    )


@pages.post("/restore-result")
def restore_result() -> Response:
    """Bring an excluded result back."""
    position = number(request.form["position"], "the exclusion")
    return done(
        "The result is back in the analysis.",
        review.restore_result(folder(), revision(), _experiment(), position),
    )


@pages.post("/decide")
def decide() -> Response:
    """Record or remove the director's decision on one analyte."""
    form = request.form
    outcome = "" if "remove" in form else form.get("outcome")
    if outcome is None:
        raise InputError("Choose approved, approved with conditions, or rejected.")
    review.decide(
        folder(),
        revision(),
        [form["analyte"]],
        outcome,
        form.get("reason", ""),
        day_from(form.get("effective", "")),
    )
    return done("The decision is recorded." if outcome else "The decision was removed.")


@pages.post("/approve")
def approve() -> Response:
    """Approve every accepted analyte that has no decision yet."""
    count = review.approve_accepted(folder(), revision(), day_from(request.form.get("effective", "")))
    return done(f"Approved {counted(count, 'analyte')}.")
