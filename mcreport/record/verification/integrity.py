"""Whether a record is as it was built: its hashes, ID, attachments, pages and signatures.

Nothing here computes a result or words a page, so it holds in any release.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from mcreport.display import listed
from mcreport.record.files import (
    CONTENT,
    DATA,
    DOCUMENTS,
    MANIFEST,
    PDF,
    SUMMARY,
    digest,
    files_in,
    report_id,
)
from mcreport.record.signing import appended_changes, check_signatures, unsigned_length
from mcreport.record.verification.differences import changed_rows, changed_values
from mcreport.record.verification.reader import Damaged, Record, open_record, parse_json, read_file, reading
from mcreport.report.pdf.pages import page_digests

# One edit can cause many differences, and the first few are enough to find it.
MOST_PER_CHECK = 3
# What operating systems and Word leave in any folder that is looked at.
_LITTER = re.compile(r"\.DS_Store|\._.*|(?:eh)?thumbs\.db|desktop\.ini|\.directory|Icon\r|~\$.*", re.I)


@dataclass
class Integrity:
    """The result of checking a record's integrity.

    `unchecked` says what could not be checked, and `signatures` has a sentence on each signature.
    """

    differences: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    signatures: tuple[str, ...] = ()
    signed: bool = False
    pages_compared: bool = True

    def add(self, found: Iterable[str]) -> None:
        """Add the first few of one check's differences."""
        some = list(islice(found, MOST_PER_CHECK + 1))
        self.differences += some[:MOST_PER_CHECK] + ["There are more of that kind."] * (
            len(some) > MOST_PER_CHECK
        )


def check_integrity(path: Path, roots: Sequence[Path] = ()) -> Integrity:
    """Open the record at `path`, and check its integrity. Damage counts as a difference."""
    try:
        return integrity_of(open_record(path), roots)
    except Damaged as damage:
        return Integrity([str(damage)])


def integrity_of(record: Record, roots: Sequence[Path] = ()) -> Integrity:
    """Check an open record's signatures, attachments, pages, ID and hashes.

    `roots` are the signers' root certificates. Causes are listed first, such as the sample that was edited.
    """
    found = Integrity()
    if PDF in record.files:
        signatures = check_signatures(record.files[PDF], roots)
        found = Integrity(
            [*signatures.problems], [*signatures.unchecked], signatures.lines, signatures.signed
        )
    for check in (_attachments, _pages, _report_id, _hashes):
        try:
            check(record, found)
        except Damaged as damage:
            found.differences.append(str(damage))
    return found


def _edits(record: Record, name: str) -> Iterator[str]:
    """How one of the folder's files differs from the PDF's copy. Something is said of any difference."""
    then, now = record.carried.get(name), record.files.get(name)
    if then is None:
        yield f"{PDF} does not carry {name}."
    if now is None or then is None or now == then:
        return
    with reading(name):
        if name == DATA:
            changes = list(islice(changed_rows(then, now), MOST_PER_CHECK + 1))
        else:
            before, after = parse_json(then), parse_json(now)
            if name == MANIFEST:
                # The PDF cannot hold its own hash. In format 1 it holds no other file's either.
                outputs = {key: value for key, value in after["outputs"].items() if key != PDF}
                before, after = {"outputs": outputs} | before, after | {"outputs": outputs}
            changes = list(changed_values(before, after))
    lead = f"{name} is not the one that {PDF} carries"
    yield from (f"{lead}: {each.place} was changed from {each.one} to {each.other}." for each in changes)
    if not changes and name != MANIFEST:
        yield f"{lead}: it has been rearranged or saved again."


def _attachments(record: Record, found: Integrity) -> None:
    for name in (*CONTENT, MANIFEST) if PDF in record.files else ():
        found.add(_edits(record, name))
    if others := sorted(record.carried.keys() - {*CONTENT, MANIFEST}):
        found.differences.append(f"{PDF} carries {listed(others)}, which it was not built with.")


def _is_as_built(record: Record) -> bool:
    pdf = record.files[PDF]
    return digest(pdf[: unsigned_length(pdf)]) == record.manifest.get("outputs", {}).get(PDF)


def _pages(record: Record, found: Integrity) -> None:
    if PDF not in record.files:
        return
    pdf, recorded = record.files[PDF], record.document(MANIFEST)["pages"]
    with reading(PDF):
        if record.manifest["format_version"] > 1:
            pages = page_digests(pdf)
            if len(pages) != len(recorded):
                found.differences.append(f"{PDF} has {len(pages)} pages, but was built with {len(recorded)}.")
            elif changed := [
                str(at) for at, pair in enumerate(zip(pages, recorded, strict=True), 1) if len(set(pair)) > 1
            ]:
                found.differences.append(
                    f"{PDF} does not show what it was built with, on page {listed(changed)}."
                )
            return
        found.differences += appended_changes(pdf)
        if _is_as_built(record):
            return
    if record.folder and not found.signed:
        found.differences.append(f"{PDF} does not match its hash in {MANIFEST}.")
    else:
        found.pages_compared = False
        covered = " A signature shows that they have not changed since it was made." * found.signed
        found.unchecked.append(
            f"The PDF's pages were not compared, as a format 1 PDF has no digest of them.{covered}"
        )


def _report_id(record: Record, found: Integrity) -> None:
    with reading("The record"):
        if report_id(record.manifest, record.files) != record.manifest["report_id"]:
            found.differences.append("The report ID is not that of the data, settings, results and manifest.")


def _hashes(record: Record, found: Integrity) -> None:
    """Check the folder's files against the manifest. Only names that are found in the folder are opened."""
    if (folder := record.folder) is None:
        return
    with reading(MANIFEST):
        outputs = dict(record.manifest["outputs"])
    present, changed = set(files_in(folder)), []
    # The PDF's pages and attachments are compared instead, since a reader may save it again to sign it.
    for name in dict.fromkeys((*outputs, *CONTENT, SUMMARY, *[PDF] * bool(record.manifest.get("pages")))):
        content = record.files.get(name) or (read_file(folder, name) if name in present else None)
        if content is None:
            changed.append(f"{name} is missing, or is not an ordinary file.")
        elif name != PDF and digest(content) != outputs.get(name):
            changed.append(f"{name} does not match its hash in {MANIFEST}.")
    changed += [f"{name} is not in {MANIFEST}." for name in DOCUMENTS if name in present - outputs.keys()]
    found.add([*changed, *[f"{MANIFEST} lists no report."] * outputs.keys().isdisjoint(DOCUMENTS)])
    # An entry in the manifest cannot vouch for a stray file.
    own = {MANIFEST, *CONTENT, SUMMARY, *DOCUMENTS, *(name for name in outputs if name.startswith("source/"))}
    own -= {f"source/{name}" for name in DOCUMENTS}
    if others := [name for name in sorted(present - own) if not _LITTER.fullmatch(name.rpartition("/")[2])]:
        others.sort(key=lambda name: name.count("/"))
        found.unchecked.append(
            f"Also in the folder, but no part of the record and not checked: {listed(others)}."
        )
