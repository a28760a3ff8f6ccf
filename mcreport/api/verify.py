"""`mcreport.verify`: whether a record is intact, whether it reproduces, and what today's rules say of it."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from mcreport.api.threads import one_thread
from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.figures.fonts import FONT_PACKAGE
from mcreport.kinds.results import Results
from mcreport.record import manifest
from mcreport.record.files import DATA, RESULTS, SETTINGS, read_csv
from mcreport.record.recipe import recompute
from mcreport.record.verification import documents, numbers
from mcreport.record.verification.advice import changed_verdicts
from mcreport.record.verification.integrity import MOST_PER_CHECK, Integrity, integrity_of
from mcreport.record.verification.reader import Damaged, Record, open_record, reading

Status = Literal["identical", "same-results", "intact", "different"]
_CONCLUSIONS = {
    "identical": "Identical: the report is what its own data and settings give.",
    "same-results": "Same results, under other software versions.",
    "intact": "Intact: no change was found, but this software does not reproduce the record.",
    "different": "Different: the report is not what was built, or not what its data give.",
}


@dataclass(frozen=True)
class Verification:
    """The outcome of `verify`. `differences` are the signs that the record was altered.

    `other_software` names what is installed in place of what made the record, which is `made_with`.

    `notes` say what was not checked or not reproduced, `advice` where today's rules would decide otherwise,
    and `signatures` has a sentence on each signature.
    """

    status: Status
    differences: tuple[str, ...]
    report_id: str | None = None
    other_software: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    signatures: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    made_with: str = ""
    pages_compared: bool = True

    @property
    def conclusion(self) -> str:
        """The status as a sentence."""
        if self.status == "intact" and not self.pages_compared:
            return (
                "No change was found in what could be checked, and this software does not reproduce the "
                "record."
            )
        return _CONCLUSIONS[self.status]

    @property
    def unsigned(self) -> str:
        """What the checks cannot show of a report that has no signature, or nothing if it has one."""
        return (
            "Not signed: no digital signature was found, whatever the pages show. Without one, these checks "
            "can show that the report agrees with its own data, but not who made it, when, or that the data "
            "are genuine."
        ) * bool(self.report_id and not self.signatures)


class _Audit:
    """Recomputes an intact record, as far as the installed software allows."""

    def __init__(self, record: Record, found: Integrity) -> None:
        self.record, self.found = record, found
        self.advice: list[str] = []
        recorded, installed = record.manifest, manifest.software_versions()
        versions = recorded["versions"]
        self.other_software = [
            f"{name} {versions.get(name, '(not recorded)')} then, {version} now"
            for name, version in installed.items()
            if versions.get(name) != version
        ]
        self.same_program = recorded.get("program") == manifest.program_hash()
        self.same_words = self.same_program and recorded.get("templates") == manifest.template_hashes()
        if not self.same_words and versions.get("mcreport") == installed["mcreport"]:
            self.other_software.append(
                f"another build of mcreport {installed['mcreport']} or of its templates"
            )
        same = {name for name, version in installed.items() if versions.get(name) == version}
        self.same_numbers = self.same_program and same >= {"numpy", "scipy"}
        # The font's widths place every label and line break, so the documents depend on its release.
        self.same_font = FONT_PACKAGE in same

    def reproduces(self) -> bool:
        """Whether the results are reproduced. Any sign of alteration is added to the differences."""
        record, found = self.record, self.found
        settings = record.document(SETTINGS)
        copies = {"settings": "study", "inputs": "sources", "seed": "seed", "resamples": "resamples"}
        found.add(
            f"The manifest and {SETTINGS} disagree on the {key}."
            for key, twin in copies.items()
            if record.manifest.get(key) != settings.get(twin)
        )
        with reading(f"{RESULTS}, with {DATA},"):
            rows = read_csv(record.files[DATA])
            impossible = list(numbers.impossible_results(record))
        try:
            with reading(f"{DATA}, with {SETTINGS},"), np.errstate(all="ignore"):
                results = recompute(settings, rows)
        except Damaged as refusal:
            if self.same_numbers:
                raise
            found.add(impossible)
            found.unchecked.append(f"Nothing was recomputed: {refusal}")
            return False
        unlike = numbers.unlike_results(record, results) if self.same_program else []
        if self.same_numbers and unlike:
            found.add(unlike)
        else:
            found.add(impossible)
        if self.same_program and not unlike:
            self._render_again(results)
            return True
        found.unchecked.append(
            "The documents were not rendered again, which takes the software that made them."
        )
        with reading(RESULTS):
            unlike = list(numbers.unlike_fits(record, results))
            self.advice = list(changed_verdicts(record, results))
        found.unchecked += unlike[:MOST_PER_CHECK]
        return not (unlike or self.advice)

    def _render_again(self, results: Results) -> None:
        if (engine := documents.same_engine(self.record)) is None:
            self.other_software.append(
                f"the engine {' '.join(map(str, self.record.manifest['engine'].values()))} is not installed"
            )
        try:
            if not (engine and self.same_words and self.same_font):
                raise documents.NotRendered("that takes the software that made them")
            with tempfile.TemporaryDirectory() as scratch:
                self.found.add(
                    documents.unlike_documents(
                        self.record, results, engine, Path(scratch), self.found.unchecked
                    )
                )
        except documents.NotRendered as reason:
            self.found.unchecked.append(f"The documents were not rendered again: {reason}.")


@one_thread()
def verify(path: str | os.PathLike[str], trust: Sequence[str | os.PathLike[str]] = ()) -> Verification:
    """Check that a report is intact and follows from its own data, and return a `Verification`.

    `path` is the report's folder, or its PDF alone. `trust` are files of the signers' root certificates.
    An altered report raises no error: its `status` is "different", and `differences` say how.

    >>> import mcreport
    >>> report = mcreport.build("data/clean", "report", engine="builtin")
    >>> mcreport.verify(report.folder).differences
    ()
    >>> (report.folder / "summary.csv").unlink()
    >>> mcreport.verify(report.folder).status
    'different'
    """
    roots = [Path(trust)] if isinstance(trust, str | os.PathLike) else [Path(root) for root in trust]
    for root in (root for root in roots if not root.is_file()):
        raise InputError(f"{root} does not exist. Give" + hint(" --trust") + " a certificate file.")
    try:
        record = open_record(Path(path))
    except Damaged as damage:
        return Verification("different", (str(damage),))
    found = integrity_of(record, roots)
    audit, reproduced = _Audit(record, found), False
    try:
        reproduced = not found.differences and audit.reproduces()
    except Damaged as damage:
        found.differences.append(str(damage))
    sound: Status = "intact" if not reproduced else "same-results" if audit.other_software else "identical"
    return Verification(
        "different" if found.differences else sound,
        tuple(dict.fromkeys(found.differences)),
        record.manifest["report_id"],
        tuple(audit.other_software),
        () if found.differences else tuple(found.unchecked),
        found.signatures,
        () if found.differences else tuple(audit.advice),
        ", ".join(f"{name} {version}" for name, version in record.manifest["versions"].items()),
        found.pages_compared,
    )
