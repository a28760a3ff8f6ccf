"""The qualification report: PDF and HTML to read and sign, and JSON with every digit."""

import datetime
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mcreport.display import MINUS, MISSING
from mcreport.record.files import as_json, write_manifest
from mcreport.record.folder.ownership import QUALIFICATION
from mcreport.record.qualification.case_results import CaseResult, is_number
from mcreport.record.qualification.installation import Package
from mcreport.report.document import Document, template_environment
from mcreport.report.engines import Engine, render_document

FORMATS = ("pdf", "html")
TITLE = "Installation and operational qualification of mcreport"


@dataclass(frozen=True)
class Qualification:
    """The outcome of qualifying an installation."""

    date: datetime.date
    platform: str
    engine: str
    packages: tuple[Package, ...]
    cases: tuple[CaseResult, ...]

    @property
    def failures(self) -> list[str]:
        """The titles of the packages and cases that failed."""
        return [f"Installed files: {package.name}" for package in self.packages if package.changed] + [
            f"{case.section}: {case.title}" for case in self.cases if not case.passed
        ]

    @property
    def passed(self) -> bool:
        return not self.failures


def _shown(value: Any, digits: int = 7) -> str:
    if isinstance(value, list):
        return "; ".join(_shown(item, digits) for item in value) or MISSING
    if is_number(value):
        return f"{value:.{digits}g}".replace("-", MINUS)
    return MISSING if value is None else str(value)


def write_qualification(qualification: Qualification, folder: Path, engine: Engine) -> None:
    """Write the PDF, HTML, JSON and manifest to `folder`."""
    date = qualification.date.isoformat()
    body = (
        template_environment()
        .get_template("qualification.md.j2")
        .render(title=TITLE, date=date, qualification=qualification, written=_shown)
    )
    variables = {
        "report-title": TITLE,
        "page-footer": f"{date} · {qualification.platform}",
        "papersize": "a4",
    }
    render_document(
        Document(body, variables), folder, formats=FORMATS, engine=engine, date=qualification.date
    )

    # JSON has no NaN or infinity, which a faulty estimator may give, so they are written as words.
    plain = json.loads(json.dumps(asdict(qualification), default=str), parse_constant=str)
    (folder / QUALIFICATION).write_bytes(as_json({"passed": qualification.passed, **plain}).encode())
    write_manifest(folder, {"date": date})
