"""The folder of studies: listing them, and starting one afresh, from an example or from an earlier one."""

import os
import shutil
import threading
from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from mcreport.api.workspace.folder import StudyFolder, file_name, numbered
from mcreport.api.workspace.sections import AWAITED, TITLES, key_for, kinds_of
from mcreport.errors import InputError
from mcreport.registry import COMPARISON
from mcreport.report.locations import EXAMPLES
from mcreport.study.editor import changed, rewritten
from mcreport.study.location import STUDY_FILE
from mcreport.study.writer import Keys, literal

EXAMPLE_TITLES = {
    "changeover": ("Analyser change-over", "30 analytes, from two exports"),
    "clean": ("Glucose", "One analyte that is accepted"),
    "failing": ("ALT", "One analyte that is not accepted"),
    "censored": ("CRP", "Results such as <1 and >160"),
    "qualitative": ("Qualitative tests", "Positive and negative results"),
    "verification": ("Whole verification", "12 analytes, every experiment"),
}
# Each keeps its files and results in memory, for quick edits.
MOST_REMEMBERED = 3
# What belongs to one set of data, at whatever depth of the study file it stands.
_OF_THESE_DATA = {
    "date", "tested", "criteria_confirmed", "decision", "assessment", "exclusions", "sample_notes",
    "scatter_reason", "precision_outlier_reason", "lot", "calibrator_lot", "skip_rows", "keep_rows",
    "last_row", "first_file", "hidden_rows", "identical_rows", "controls", "patients", "skip",
    "header_row", "upper_row", "units_row", "amendments",
}  # fmt: skip
# The keys of these tables are users' names, which may be spelled like a setting.
_NAMING_TABLES = {"analytes", "sheets"}
_OPAQUE_TABLES = {"columns", "cells", "flags", "fill_down", "apply_factor"}


@dataclass(frozen=True)
class Listed:
    """A study's name, and when its study file was last changed."""

    name: str
    changed: datetime


class Studies:
    """The folder of studies.

    Each study is a folder in `root`. If `root` has a study file of its own, it is one too.
    """

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self._lock = threading.Lock()
        self._in_use: WeakValueDictionary[Path, StudyFolder] = WeakValueDictionary()
        self._recent: OrderedDict[Path, StudyFolder] = OrderedDict()

    def _paths(self) -> dict[str, Path]:
        inner = [path for path in self.root.iterdir() if not path.name.startswith(".")]
        return {
            path.name or "Study": path
            for path in (self.root, *inner)
            # Unlike Path's, this test takes a folder that may not be opened for one with no study.
            if os.path.isfile(path / STUDY_FILE) and path.resolve().is_relative_to(self.root)  # noqa: PTH113
        }

    def listed(self) -> list[Listed]:
        """The studies, the most recently changed first."""
        found = [
            Listed(name, datetime.fromtimestamp((path / STUDY_FILE).stat().st_mtime))
            for name, path in self._paths().items()
        ]
        return sorted(found, key=lambda study: study.changed, reverse=True)

    def open(self, name: str) -> StudyFolder:
        """The study of this name. All callers share one object, and so one lock."""
        if not (path := self._paths().get(name)):
            raise InputError(f"There is no study called {name} in {self.root}. It may have been moved.")
        with self._lock:
            folder = self._in_use.setdefault(path, StudyFolder(path, self.root))
            self._recent[path] = self._recent.pop(path, folder)
            if len(self._recent) > MOST_REMEMBERED:
                self._recent.popitem(last=False)
        return folder

    def create(self, title: str, kind: str) -> str:
        """Start an empty study of this kind, and return its name."""
        if kind not in TITLES:
            raise InputError("Choose a kind of study.")
        title = " ".join(title.split()) or TITLES[kind]
        return self._start(
            title, f"title = {literal(title)}\n\n[{key_for(kind)}]\nfiles = {literal([AWAITED])}\n"
        ).name

    def from_example(self, example: str) -> str:
        """Copy one of the examples, and return the new study's name."""
        if example not in EXAMPLE_TITLES:
            raise InputError("Choose one of the examples.")
        path = self._new_folder(f"Example, {EXAMPLE_TITLES[example][0]}")
        # Not copytree, which would pass on the permissions of a read-only installation.
        for file in filter(Path.is_file, (EXAMPLES / example).iterdir()):
            shutil.copyfile(file, path / file.name)
        return path.name

    def copy(self, name: str) -> str:
        """Start a study with another's criteria, codes and columns but no data, and return its name."""
        source = self.open(name)
        with source.lock:
            revision = source.revision()
            study = revision.study
            changes: dict[Keys, Any] = dict.fromkeys(_keys_of_these_data(revision.values))
            changes |= {(key_for(kind), "files"): [AWAITED] for kind in kinds_of(study)}
            if COMPARISON in kinds_of(study) and len(study.data.files) == 2:
                changes["data", "files"] = [AWAITED] * 2
            files = {keys: source.inside(each) for keys, each in study.supporting_files().items()}
            changes |= {keys: file.name for keys, file in files.items()}
            for keys, names in study.earlier_reports().items():
                # The copy lies beside its original, unless that is the folder of studies itself.
                reports = [
                    Path("..", source.inside(each).resolve().relative_to(self.root)).as_posix()
                    for each in names
                ]
                changes[keys] = reports or None
            path = self._start(name, rewritten(revision.text, changed(revision.values, changes)))
            for file in files.values():
                shutil.copyfile(file, path / file.name)
        return path.name

    def _start(self, name: str, text: str) -> Path:
        path = self._new_folder(name)
        (path / STUDY_FILE).write_bytes(text.encode("utf-8", errors="replace"))
        return path

    def _new_folder(self, name: str) -> Path:
        with self._lock:
            taken = self._paths()
            free = numbered(self.root, file_name(name, "Study"))
            path = next(each for each in free if not os.path.lexists(each) and each.name not in taken)
            path.mkdir()
        return path


def _keys_of_these_data(table: dict[str, Any], above: Keys = ()) -> list[Keys]:
    found = []
    named = bool(above) and above[-1] in _NAMING_TABLES
    for key, value in table.items():
        if key in _OF_THESE_DATA and not named:
            found.append((*above, key))
        elif isinstance(value, dict) and (named or key not in _OPAQUE_TABLES):
            found += _keys_of_these_data(value, (*above, key))
    return found
