"""`mcreport.verify`: whether a report is still what its own data give."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from mcreport.analysis.results import Results
from mcreport.api.threads import one_thread
from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.record import manifest as manifests
from mcreport.record.recipe import Recipe, recompute
from mcreport.record.signing import check_signatures
from mcreport.record.tables import DATA, RESULTS, SETTINGS, SUMMARY, data_csv, read_csv, summary_csv
from mcreport.record.verification import causes, documents, opening, source, values
from mcreport.record.verification.numbers import NumberCheck
from mcreport.record.verification.opening import DOCUMENTS, PDF, Damaged, Record, parse_json, reading
from mcreport.record.verification.statements import misstated
from mcreport.stats.pairs import Options

MOST_PER_CHECK = 3
# What a reader most needs to know of results that differ, in order.
_WEIGHTIEST = [re.compile(rf" > {key}\b") for key in ("verdict", "primary", "outcome", "n", "bias", "limits")]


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
    results_differ: bool = False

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

    def add(self, found: Iterable[str], document: str = "") -> None:
        some = list(islice(found, MOST_PER_CHECK + 1))
        self.differences += [f"{document}: {text}." if document else text for text in some[:MOST_PER_CHECK]]
        self.differences += ["There are more differences of that kind."] * (len(some) > MOST_PER_CHECK)

    def check_id(self) -> None:
        record = self.record
        if causes.has_its_id(record):
            return
        if causes.has_its_id(
            replace(record, stated={**record.stated, "versions": manifests.software_versions()})
        ):
            raise Damaged(
                f"A software version was changed in {manifests.MANIFEST} after the report was built."
            )
        self.differences.append("The report ID is not that of the data, settings, results and manifest.")

    def check_results(self) -> Results:
        files, stated, exact = self.record.files, self.record.stated, self.same_program
        recipe, results = _recomputed(self.record)
        settings = parse_json(files[SETTINGS])
        copies = {"settings": "study", "inputs": "sources", "seed": "seed", "resamples": "resamples"}
        self.add(
            f"{manifests.MANIFEST} and {SETTINGS} disagree on the {key}."
            for key, twin in copies.items()
            if stated.get(key) != settings[twin]
        )
        if recipe.study.date not in (None, self.record.manifest.date):
            self.differences.append(f"{manifests.MANIFEST} and {SETTINGS} disagree on the date.")
        with reading(RESULTS):
            found = values.differing(parse_json(files[RESULTS]), results.to_dict(), RESULTS, exact=exact)
            unlike = sorted(found, key=lambda text: [not key.search(text) for key in _WEIGHTIEST])
        self.results_differ = bool(unlike)
        if unlike:
            self.differences.append(f"The recorded results are not those that {DATA} and {SETTINGS} give.")
        self.add(text.replace(" > analytes > ", ": ", 1) for text in unlike)
        for name, table in () if unlike else ((DATA, data_csv), (SUMMARY, summary_csv)):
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
            numbers = None
            if not self.same_words:
                numbers = NumberCheck(redrawn.passages, parse_json(record.files[RESULTS]), results.to_dict())
            for name in (name for name in DOCUMENTS if name in record.files):
                try:
                    with reading(name):
                        self._check_document(documents.Reading(name, record), redrawn, results, numbers)
                except Damaged as damage:
                    self.differences.append(str(damage))
            with reading(source.QMD):
                self.add(source.removed_documents(record))
                if not self.results_differ:
                    self._check_source(redrawn, results, numbers)
        if blocks := ", ".join(record.manifest.own_blocks):
            self.notes.append(
                f"What the laboratory's own blocks ({blocks}) print is protected by hash alone."
            )
        self._note_looks(redrawn)

    def _check_source(
        self, redrawn: documents.Redrawn, results: Results, numbers: NumberCheck | None
    ) -> None:
        if numbers is None:
            self.add(source.changed_source(self.record, redrawn, with_figures=self.same_drawing))
        elif text := source.source_text(self.record):
            own = bool(self.record.manifest.own_blocks)
            found = list(misstated(text, results, own_prose=own)) or numbers.edited(text, as_drawn=False)
            self.add(found, source.QMD)

    def _check_document(
        self,
        document: documents.Reading,
        redrawn: documents.Redrawn,
        results: Results,
        numbers: NumberCheck | None,
    ) -> None:
        name = document.name
        self.add(document.oddities(results.study.paper), name)
        reworded = document.rewording(redrawn, with_figures=self.same_drawing)
        misstatements = list(document.misstatements(results)) if reworded else []
        self.add(misstatements, name)
        if self.results_differ:
            return  # Every other difference in the document would follow from that one.
        if reworded and numbers:
            self.add(() if misstatements else numbers.edited(document.text, as_drawn=name == PDF), name)
            self.notes.append(
                f"{name} is not worded as the installed templates would word it. Its verdicts, limits and "
                "estimates were checked, and the numbers in passages that are worded alike, but not its "
                f"other sentences. The first difference: {reworded}."
            )
        elif reworded:
            self.differences.append(f"{name}: {reworded}.")
            return
        if self.same_words:
            self.add(document.restyling(redrawn, with_figures=self.same_drawing), name)
        self.add(document.repainting(redrawn), name)

    def _note_looks(self, redrawn: documents.Redrawn) -> None:
        compared = {PDF: bool(redrawn.pages), opening.HTML: self.same_drawing}
        names = [name for name in DOCUMENTS if name in self.record.files and not compared.get(name)]
        if names := names + ["source/"] * (bool(self.record.folder) and not self.same_drawing):
            self.notes.append(
                f"In {listed(names)}, the text was checked, but the figures, pictures, colours and layout "
                "were not compared with a fresh copy."
            )


def _recomputed(record: Record) -> tuple[Recipe, Results]:
    with reading(SETTINGS):
        recipe = Recipe.model_validate(parse_json(record.files[SETTINGS]))
    with reading(f"{DATA}, with {SETTINGS},"), np.errstate(all="ignore"):
        return recipe, recompute(recipe, read_csv(record.files[DATA]))


def _check_files(record: Record) -> _Audit:
    """Files edited beside a sound PDF are named, and the audit goes on with the PDF's copies of them."""
    audit, carried = _Audit(record), record
    try:
        carried = causes.as_carried(record)
        if carried.manifest.report_id != record.manifest.report_id:
            raise Damaged(f"{PDF} belongs to another report, with the ID {carried.manifest.report_id}.")
        if causes.has_its_id(carried):
            audit = _Audit(carried)
        for name in (*manifests.CONTENT, manifests.MANIFEST):
            with reading(name):
                audit.add(causes.edits(record, carried, name))
        if any(record.files.get(name) not in (None, carried.files.get(name)) for name in (DATA, SETTINGS)):
            now, then = (_recomputed(each)[1].analytes for each in (record, carried))
            verdicts = {analyte.name: analyte.verdict for analyte in then}
            audit.add(
                f"With that change, the verdict on {each.name} would be '{each.verdict}', not '{verdict}'."
                for each in now
                if (verdict := verdicts.get(each.name, each.verdict)) != each.verdict
            )
    except Damaged as damage:
        audit.differences.append(str(damage))
    audit.add(opening.changed_files(record))
    return audit


@one_thread()
def verify(path: str | os.PathLike[str], trust: Sequence[str | os.PathLike[str]] = ()) -> Verification:
    """Check a report's folder, or its PDF alone. `trust` are files of the signers' root certificates."""
    roots = [Path(trust)] if isinstance(trust, str | os.PathLike) else [Path(root) for root in trust]
    for root in (root for root in roots if not root.is_file()):
        raise InputError(f"{root} does not exist. Give --trust a certificate file.")
    try:
        record = opening.open_record(Path(path))
    except Damaged as damage:
        return Verification("different", (str(damage),))
    audit, lines = _check_files(record), []
    if record.signed_pdf is not None:
        signatures = check_signatures(record.signed_pdf, roots)
        audit.differences += signatures.problems
        lines = list(signatures.lines)
    try:
        audit.check_id()
        audit.check_documents(audit.check_results())
    except Damaged as damage:
        audit.differences.append(str(damage))
    if others := opening.unrecorded_files(record):
        audit.notes.append(
            f"Also in the folder, but no part of the record and not checked: {listed(others)}."
        )
    return Verification(
        "different" if audit.differences else "same-results" if audit.other_software else "identical",
        tuple(dict.fromkeys(audit.differences)),
        record.manifest.report_id,
        tuple(audit.other_software),
        tuple(audit.notes),
        tuple(lines),
    )
