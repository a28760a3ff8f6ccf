"""`mcreport.verify`: whether a report is still what its own data give."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from mcreport.analysis.results import Results
from mcreport.errors import InputError
from mcreport.record import manifest as manifests
from mcreport.record.recipe import Recipe, recompute
from mcreport.record.signing import check_signatures
from mcreport.record.tables import DATA, RESULTS, SETTINGS, SUMMARY, data_csv, read_csv, summary_csv
from mcreport.record.verification import documents, opening, values
from mcreport.record.verification.opening import DOCUMENTS, Damaged, Record, parse_json, reading
from mcreport.stats.pairs import Options

MOST_PER_CHECK = 12


@dataclass(frozen=True)
class Verification:
    """`other_software` names what is installed in place of what made the record.

    `notes` say what could not be checked, and `signatures` has sentences on each signature.
    """

    status: Literal["identical", "same-results", "different"]
    differences: tuple[str, ...]
    report_id: str | None = None
    other_software: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    signatures: tuple[str, ...] = ()


@dataclass
class _Audit:
    record: Record
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    other_software: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        manifest, installed = self.record.manifest, manifests.software_versions()
        self.other_software = [
            f"{name} {manifest.versions.get(name, '(not recorded)')} then, {version} now"
            for name, version in installed.items()
            if manifest.versions.get(name) != version
        ]
        # The words depend on these two alone, so no version number can turn their check off.
        self.same_program = manifest.program == manifests.program_hash()
        self.same_words = self.same_program and manifest.templates == manifests.template_hashes()
        if not self.same_words and manifest.versions.get("mcreport") == installed["mcreport"]:
            self.other_software.append(
                f"another build of mcreport {installed['mcreport']} or of its templates"
            )
        self.same_drawing = self.same_words and manifest.versions.get("matplotlib") == installed["matplotlib"]

    def add(self, found: Iterator[str], document: str = "") -> None:
        some = list(islice(found, MOST_PER_CHECK + 1))
        self.differences += [f"{document}: {text}." if document else text for text in some[:MOST_PER_CHECK]]
        self.differences += ["There are more differences of that kind."] * (len(some) > MOST_PER_CHECK)

    def check_hashes(self) -> None:
        record = self.record
        self.add(opening.changed_files(record))
        with reading("The record"):
            if manifests.report_id(record.stated, record.files) != record.manifest.report_id:
                self.differences.append(
                    "The report ID is not that of the data, settings, results and manifest."
                )

    def check_results(self) -> Results:
        files, stated, exact = self.record.files, self.record.stated, self.same_program
        with reading(SETTINGS):
            settings = parse_json(files[SETTINGS])
            recipe = Recipe.model_validate(settings)
        with reading(f"{DATA}, with {SETTINGS},"), np.errstate(all="ignore"):
            results = recompute(recipe, read_csv(files[DATA]))
        copies = {"settings": "study", "inputs": "sources", "seed": "seed", "resamples": "resamples"}
        self.add(
            f"{manifests.MANIFEST} and {SETTINGS} disagree on the {key}."
            for key, twin in copies.items()
            if stated.get(key) != settings[twin]
        )
        if recipe.study.date not in (None, self.record.manifest.date):
            self.differences.append(f"{manifests.MANIFEST} and {SETTINGS} disagree on the date.")
        with reading(RESULTS):
            self.add(values.differing(parse_json(files[RESULTS]), results.to_dict(), RESULTS, exact=exact))
        for name, table in ((DATA, data_csv), (SUMMARY, summary_csv)):
            if name in files:
                with reading(name):
                    self.add(values.differing_rows(files[name], table(results), name, exact=exact))
        (self.differences if exact else self.notes).extend(
            f"{analyte.name} was decided by {used.method} ({used.interval}), as recorded. "
            f"The installed rule would choose {usual.method} ({usual.interval})."
            for analyte in results.analytes
            for used, usual in dict.fromkeys(analyte.departures)
            if exact or (used.method, used.interval) != (usual.method, usual.interval)
        )
        if (recipe.seed, recipe.resamples) != (Options.seed, Options.resamples):
            (self.differences if exact else self.notes).append(
                f"Seed {recipe.seed} with {recipe.resamples} resamples is not the installed default."
            )
        return results

    def check_documents(self, results: Results) -> None:
        record = self.record
        with tempfile.TemporaryDirectory() as scratch, reading("The record"):
            redrawn = documents.redraw(record, results, Path(scratch), same_software=self.same_drawing)
            if self.same_words:
                self.add(documents.changed_source(record, redrawn))
        for name in (name for name in DOCUMENTS if name in record.files):
            try:
                with reading(name):
                    self._check_document(documents.Reading(name, record), redrawn, results)
            except Damaged as damage:
                self.differences.append(str(damage))
        if blocks := ", ".join(record.manifest.own_blocks):
            self.notes.append(
                f"What the laboratory's own blocks ({blocks}) print is protected by hash alone."
            )

    def _check_document(
        self, document: documents.Reading, redrawn: documents.Redrawn, results: Results
    ) -> None:
        name = document.name
        self.add(document.oddities(), name)
        reworded = document.rewording(redrawn, with_figures=self.same_drawing)
        if reworded and self.same_words:
            self.differences.append(f"{name}: {reworded}.")
        elif reworded:
            self.notes.append(
                f"{name} is not worded as the installed templates would word it, so its verdicts, limits and "
                f"estimates were checked, but not its sentences or figures. The first difference: {reworded}."
            )
        elif self.same_drawing:
            self.add(document.repainting(redrawn), name)
        if reworded:
            self.add(document.misstatements(results), name)


def verify(path: str | os.PathLike[str], trust: Sequence[str | os.PathLike[str]] = ()) -> Verification:
    """Check a report's folder, or its PDF alone. `trust` are files of the signers' root certificates."""
    roots = [Path(trust)] if isinstance(trust, str | os.PathLike) else [Path(root) for root in trust]
    for root in (root for root in roots if not root.is_file()):
        raise InputError(f"{root} does not exist. Give --trust a certificate file.")
    try:
        audit = _Audit(opening.open_record(Path(path)))
    except Damaged as damage:
        return Verification("different", (str(damage),))
    record, lines = audit.record, []
    if record.signed_pdf is not None:
        signatures = check_signatures(record.signed_pdf, roots)
        audit.differences += signatures.problems
        lines = list(signatures.lines)
    try:
        audit.check_hashes()
        audit.check_documents(audit.check_results())
        audit.add(opening.changed_attachments(record))
    except Damaged as damage:
        audit.differences.append(str(damage))
    return Verification(
        "different" if audit.differences else "same-results" if audit.other_software else "identical",
        tuple(audit.differences),
        record.manifest.report_id,
        tuple(audit.other_software),
        tuple(audit.notes),
        tuple(lines),
    )
