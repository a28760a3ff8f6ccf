"""The study's details for the report: the laboratory, the instruments and the people."""

import datetime
from dataclasses import dataclass
from functools import reduce
from typing import Any

from mcreport.api.workspace.folder import Revision, StudyFolder
from mcreport.errors import InputError
from mcreport.study.settings import Study


@dataclass(frozen=True)
class Detail:
    """One field of the form of details.

    `key` is the study file's, with dots. `form` is text, date, paragraph, paper or switch.
    """

    key: str
    label: str
    form: str = "text"

    def text(self, study: Study) -> str:
        return str(reduce(getattr, self.key.split("."), study) or "")


def _of_method(role: str) -> tuple[Detail, ...]:
    labels = {
        "name": "Name",
        "instrument": "Instrument",
        "serial_number": "Serial number",
        "lot": "Reagent lot",
        "calibrator_lot": "Calibrator lot",
    }
    return tuple(Detail(f"{role}.{key}", label) for key, label in labels.items())


GROUPS = {
    "The study": (
        Detail("title", "Title"),
        Detail("laboratory", "Laboratory"),
        Detail("specimen", "Specimen"),
        Detail("tested.first_day", "First day of testing", "date"),
        Detail("tested.last_day", "Last day of testing", "date"),
    ),
    "Current method": _of_method("comparative"),
    "New method": _of_method("candidate"),
    "Sign-off": (
        Detail("people.performed_by", "Performed by"),
        Detail("people.reviewed_by", "Reviewed by"),
        Detail("people.approved_by", "Approved by"),
        Detail("document.assessment", "Director's assessment", "paragraph"),
    ),
    "The document": (
        Detail("document.number", "Document number"),
        Detail("document.revision", "Revision"),
        Detail("paper", "Paper", "paper"),
        Detail("code_samples", "Print codes in place of sample IDs", "switch"),
    ),
}
_DETAILS = {detail.key: detail for group in GROUPS.values() for detail in group}


def day_from(text: str) -> datetime.date | None:
    """The date in a form's field, or None if it is empty."""
    try:
        return datetime.date.fromisoformat(text) if text else None
    except ValueError:
        raise InputError(f"{text!r} is not a date. Choose one from the calendar.") from None


def set_detail(folder: StudyFolder, revision: Revision, key: str, text: str) -> Revision:
    """Save one detail. Empty text removes its key."""
    if not (detail := _DETAILS.get(key)):
        raise InputError("That is not one of the study's details.")
    value: Any = text.replace("\r\n", "\n").strip()
    if detail.form == "date":
        value = day_from(value)
        days = dict(revision.study.tested) | {key.removeprefix("tested."): value}
        if all(days.values()) and days["last_day"] < days["first_day"]:
            raise InputError("The last day of testing is before the first. Correct one of them.")
    return folder.save(
        revision, {tuple(key.split(".")): (bool(value) if detail.form == "switch" else value) or None}
    )
