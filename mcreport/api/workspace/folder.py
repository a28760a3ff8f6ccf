"""One study's folder, whose study file is changed only from the revision that the user saw."""

import hashlib
import os
import stat
import threading
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, count
from pathlib import Path, PureWindowsPath
from typing import Any

from mcreport.api.staged_file import staged_file
from mcreport.api.workspace.cached_reader import CachedReader
from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest.settings_sheet.reader import read_settings_sheet
from mcreport.kinds.memo import Memo
from mcreport.record.files import sha256
from mcreport.study.editor import Changes, changed, rewritten
from mcreport.study.location import STUDY_FILE, Located, locate
from mcreport.study.reader import read_text, read_toml
from mcreport.study.settings import Study
from mcreport.study.validation import validated
from mcreport.study.writer import Keys, literal

# With a report's own folders below it, a longer name could pass Windows' limit on a path.
LONGEST_NAME = 80


class Conflict(InputError):
    """The study file was changed elsewhere after the user last saw it."""


@dataclass(frozen=True)
class Revision:
    """The study file at one moment. `values` are its keys as written, and `digest` is of its bytes."""

    digest: str
    text: str
    values: dict[str, Any]
    study: Study

    def require_confirmed(self) -> None:
        """Refuse to go on to results while the criteria could still be fitted to them."""
        if not self.study.criteria_confirmed:
            raise InputError("Confirm the criteria first. No result is shown before that.")


class StudyFolder:
    """Reads and saves one study. Hold its `lock` while using it. Nothing outside `root` is read."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.root, self.file = path, root, path / STUDY_FILE
        self.lock = threading.RLock()
        self.reader, self.memo = CachedReader(), Memo()
        self._latest: Revision | None = None

    def revision(self, expected: str | None = None) -> Revision:
        """The study file as it is now, which must have the digest `expected`, if one is given."""
        digest = sha256(self.inside(STUDY_FILE))
        if expected is not None and digest != expected:
            raise Conflict(
                "This study was changed in another tab or program, so your change was not saved. "
                "Reload the page to see it, then make your change again."
            )
        if not self._latest or self._latest.digest != digest:
            study, text = read_toml(self.file, Study), read_text(self.file)
            self._latest = Revision(digest, text, tomllib.loads(text), study)
        for name in chain(*self._latest.study.named_files().values()):
            self.inside(name)
        return self._latest

    def inside(self, name: str | Path) -> Path:
        """The path of a file that the study names. One outside the folder of studies is refused."""
        # By its spelling first: on Windows, merely resolving \\host\share contacts that host.
        path = Path(os.path.normpath(self.path / name))
        try:
            within = path.is_relative_to(self.root) and (self.path / name).resolve().is_relative_to(self.root)
        except (ValueError, RuntimeError):
            raise InputError(
                f"The study names {name!r}, which cannot be a file. Correct {STUDY_FILE}."
            ) from None
        if not within:
            raise InputError(
                f"The study names {name}, which is outside the folder of studies. "
                f"Copy it into {self.path}, and correct its name in {STUDY_FILE}."
            )
        return self.path / name

    def located(self) -> Located:
        """The study with the paths of its files, all checked to be inside the folder of studies."""
        self.revision()
        located = locate([self.path])
        for files in (located.files, *located.experiments.values()):
            for file in files:
                self.inside(file)
        return located

    def trial(self, revision: Revision, changes: Changes) -> Study:
        """The study as it would be with these changes, which are not saved."""
        return validated(Study, changed(revision.values, changes), "This change")

    def save(self, revision: Revision, changes: Changes, remarks: Sequence[str] = ()) -> Revision:
        """Write the changes, with `remarks` as comments. Return the new revision, or raise `Conflict`."""
        values = changed(revision.values, changes)
        study = validated(Study, values, "This change")
        if values == revision.values:
            return revision
        text = rewritten(revision.text, values, remarks)
        try:
            content = text.encode("utf-8")
        except UnicodeError:
            raise InputError("That text has a broken character. Type it again.") from None
        # Replacing a file needs only the folder's permission.
        if not self.file.stat().st_mode & stat.S_IWUSR:
            raise InputError(f"{self.file} is read-only, so your change was not saved.")
        with staged_file(self.file, content) as staged:
            self.revision(revision.digest)
            staged.replace(self.file)
        self._latest = Revision(hashlib.sha256(content).hexdigest(), text, values, study)
        return self._latest

    def save_evidence(
        self,
        revision: Revision,
        changes: Changes,
        analytes: Sequence[str] | None,
        remarks: Sequence[str] = (),
    ) -> list[str]:
        """Saves a change that could alter the verdict of these analytes, or with None of any.

        Their decisions are withdrawn, and kept as comments. Returns whose those were.
        """
        if (values := changed(revision.values, changes)) == revision.values:
            return []
        # A test that one analyte takes as its code is lost to the analyte of that name.
        codes = [str(code) for keys, code in changes.items() if keys[-1] == "code"]
        touched = None if analytes is None else {name.casefold() for name in (*analytes, *codes)}
        self._refuse_decided_in_spreadsheet(revision.study, touched)
        decided = {
            name: own["decision"]
            for name, own in values.get("analytes", {}).items()
            if "decision" in own and (touched is None or name.casefold() in touched)
        }
        withdrawn: dict[Keys, Any] = {("analytes", name, "decision"): None for name in decided}
        remarks = [*remarks, *(withdrawal(name, own) for name, own in decided.items())]
        self.save(revision, {**changes, **withdrawn}, remarks)
        return list(decided)

    def _refuse_decided_in_spreadsheet(self, study: Study, touched: set[str] | None) -> None:
        """Refuse a change that would withdraw a decision in the spreadsheet, which is never written to."""
        rows = read_settings_sheet(self.inside(study.analytes_from))[0] if study.analytes_from else {}
        if decided := [
            name
            for name, own in rows.items()
            if own.decision and (touched is None or name.casefold() in touched)
        ]:
            raise InputError(
                f"{study.analytes_from} holds the director's decision on {listed(decided)}, and this may "
                f"change the verdict. Take the decision out of that file, in {self.path}, then try again."
            )

    def store(self, name: str, content: bytes) -> str:
        """Keeps a file under its own name, or the next free one: an earlier report may rest on a namesake."""
        given = PureWindowsPath(name)
        suffix = "." + (file_name(given.suffix, "txt")[:8] if given.suffix.lower() != ".toml" else "txt")
        for path in numbered(self.path, file_name(given.stem, "Results"), suffix):
            if not os.path.lexists(path):
                with path.open("xb") as file:
                    file.write(content)
            if not path.is_symlink() and path.is_file() and path.read_bytes() == content:
                break
        return path.name


def withdrawal(name: str, value: Any) -> str:
    """A remark that keeps what the user typed, once it no longer applies."""
    return f"Withdrawn on {date.today()}, as the data or criteria changed: {literal(name)} = {literal(value)}"


def file_name(text: str, fallback: str) -> str:
    """The text as a name that Windows allows for a file or a folder."""
    allowed = "".join(" " if each in '<>:"/\\|?*' or not each.isprintable() else each for each in text)
    name = " ".join(allowed.split())[:LONGEST_NAME].strip(". ") or fallback
    device = name.partition(".")[0].strip().upper().rstrip("0123456789¹²³")
    return f"_{name}" if device in ("CON", "PRN", "AUX", "NUL", "COM", "LPT", "CONIN$", "CONOUT$") else name


def numbered(folder: Path, stem: str, suffix: str = "") -> Iterator[Path]:
    """`stem`, `stem (2)` and so on."""
    return (folder / (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix) for number in count(1))
