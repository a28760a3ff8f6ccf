"""A study's reports: building one, signing it, and verifying any PDF. A signed one is never replaced."""

import datetime
import json
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mcreport
from mcreport.api.workspace.folder import Revision, StudyFolder, file_name
from mcreport.errors import InputError
from mcreport.record.files import MANIFEST, PDF, digest, sha256
from mcreport.record.folder.ownership import is_untouched, written_in
from mcreport.study.editor import value_at

if TYPE_CHECKING:
    from mcreport.api.verify import Verification
    from mcreport.record.signing.signature import Signature

DOCUMENTS = {"report.pdf": "PDF", "report.html": "HTML", "summary.csv": "Table"}
# A key with its whole chain is a few kilobytes.
MOST_KEY_BYTES = 100_000
_FOLDER = re.compile(r"report(?: \((\d+)\))?")


@dataclass(frozen=True)
class Built:
    """A report in the study's folder.

    It is `current` if the study and its data are as they were.

    A `sealed` PDF was changed since, and is `signed` if it now bears a signature.
    """

    name: str
    report_id: str
    date: str
    current: bool
    sealed: bool
    documents: dict[str, str]
    signed: bool


def _report_folders(folder: StudyFolder) -> dict[int, Path]:
    return {
        int(match[1] or 1): path for path in folder.path.iterdir() if (match := _FOLDER.fullmatch(path.name))
    }


def reports_of(folder: StudyFolder, revision: Revision) -> list[Built]:
    """The study's reports, the latest first."""
    found = _report_folders(folder)
    paths = (folder.inside(found[number].name) for number in sorted(found, reverse=True))
    return [_built(folder, revision, path) for path in paths if written_in(path)[0] == "report"]


def _built(folder: StudyFolder, revision: Revision, path: Path) -> Built:
    manifest = json.loads(folder.inside(path / MANIFEST).read_bytes())
    current = value_at(manifest, ("study_file", "sha256")) == revision.digest and _same_inputs(
        folder, manifest
    )
    sealed = folder.inside(path / PDF).exists() and not is_untouched(path / PDF, manifest["outputs"].get(PDF))
    documents = {name: label for name, label in DOCUMENTS.items() if (path / name).is_file()}
    return Built(
        path.name,
        file_name(manifest["report_id"], ""),
        file_name(str(manifest.get("date", "")), ""),
        current and PDF in documents,
        sealed,
        documents,
        sealed and PDF in documents and b"/ByteRange" in (path / PDF).read_bytes(),
    )


def _same_inputs(folder: StudyFolder, manifest: dict[str, Any]) -> bool:
    try:
        located = folder.located()
    except InputError:
        return False
    files = {*located.files, *(file for own in located.experiments.values() for file in own)}
    try:
        recorded = {(source["name"], source["sha256"]) for source in manifest["inputs"]}
    except (KeyError, TypeError):
        return False
    own = {name: digest(content) for name, content in located.customisation.files.items()}
    # With their names, since two exports may have changed places.
    now = {(file.name, sha256(file)) for file in (*files, located.sheet) if file}
    return recorded == now and manifest.get("own_files") == own


def document_path(folder: StudyFolder, report: str, document: str) -> Path:
    """The path of one of a report's documents, if it is still there."""
    if not (
        _FOLDER.fullmatch(report)
        and document in DOCUMENTS
        and (path := folder.inside(Path(report, document))).is_file()
    ):
        raise InputError("That report is no longer in the study's folder.")
    return path


def dated(folder: StudyFolder, revision: Revision, date: datetime.date | None) -> Revision:
    """Save the report's date in the study file, so that the same report can be built on any later day."""
    revision.require_confirmed()
    return folder.save(revision, {("date",): date or datetime.date.today()})


def build_report(folder: StudyFolder, revision: Revision, progress: Callable[[str], None]) -> None:
    """Build the report in place of the latest or, if that is sealed, in a new folder."""
    folder.located()
    reports = reports_of(folder, revision)
    if reports and not reports[0].sealed:
        out = folder.path / reports[0].name
    else:
        taken = _report_folders(folder)
        out = folder.path / (f"report ({max(taken) + 1})" if taken else "report")
    mcreport.build(folder.path, out, progress=progress)


def sign_report(
    folder: StudyFolder,
    revision: Revision,
    report_id: str,
    key: tuple[str, bytes],
    passphrase: str,
    meaning: str,
) -> "Signature":
    """Signs the report that the signer has read, and no other. `key` is a file's name and its content."""
    from mcreport.record.signing.keys import KeyFile

    report = next((each for each in reports_of(folder, revision) if each.report_id == report_id), None)
    if not report or not report.current:
        raise InputError(
            "The study has changed since this report was built. Build it again, read it, then sign."
        )
    if not key[1]:
        raise InputError("Choose your key file, which ends in .p12 or .pfx.")
    if not meaning:
        raise InputError("Choose what your signature means.")
    return mcreport.sign(
        folder.path / report.name,
        KeyFile(file_name(key[0], "The key"), key[1]),
        meaning,
        passphrase=passphrase,
    )


def verify_upload(name: str, content: bytes, certificate: bytes) -> "Verification":
    """Verify an uploaded PDF. `certificate` is the signers' root, if one is given."""
    if not content.startswith(b"%PDF-"):
        raise InputError(f"{name or 'That'} is not a PDF. Choose a report that mcreport made.")
    with tempfile.TemporaryDirectory() as scratch:
        pdf, root = Path(scratch, PDF), Path(scratch, "certificate")
        pdf.write_bytes(content)
        root.write_bytes(certificate)
        try:
            return mcreport.verify(pdf, [root] * bool(certificate))
        except InputError as error:
            raise InputError(
                error.marked.replace(str(pdf), name).replace(str(root), "The certificate")
            ) from None
