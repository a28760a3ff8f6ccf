"""A study's sections, one for each kind of experiment, and the data files of each."""

from collections.abc import Sequence
from pathlib import Path

from mcreport.api.workspace.folder import StudyFolder
from mcreport.errors import InputError
from mcreport.registry import COMPARISON, KINDS, key_of, part
from mcreport.study.settings import Study

TITLES = {COMPARISON: "Method comparison", **KINDS}
# Stands in the place of a file that has not been given yet.
AWAITED = ""


def key_for(kind: str) -> str:
    """The name of a kind's section in the study file."""
    return "data" if kind == COMPARISON else key_of(kind)


def kinds_of(study: Study) -> list[str]:
    """The study's kinds, with the comparison first if it has one."""
    compares = "data" in study.model_fields_set or not study.experiments()
    return [COMPARISON] * compares + list(study.experiments())


def file_names(folder: StudyFolder, study: Study, kind: str) -> Sequence[str]:
    """The names of a section's files. Two exports are in the order of the methods."""
    names: Sequence[str] = getattr(study, key_for(kind)).files
    if not names:
        try:
            located = folder.located()
        except InputError:
            return [AWAITED]
        names = [path.name for path in located.experiments.get(kind, located.files)]
    return names[::-1] if kind == COMPARISON and study.data.first_file == "candidate" else names


def files_of(folder: StudyFolder, study: Study, kind: str) -> list[Path] | None:
    """The paths of a section's files in the study file's order, or None while one is awaited or has gone."""
    names = getattr(study, key_for(kind)).files or file_names(folder, study, kind)
    paths = [folder.inside(name) for name in names]
    return paths if all(map(Path.is_file, paths)) else None


def hint_for(kind: str) -> str:
    """A sentence on what an experiment's file should hold."""
    return "" if kind == COMPARISON else part(kind, "layout").LAYOUT.hint


def blank_workbook_for(kind: str) -> bytes:
    """An XLSX file to fill in for this kind of experiment."""
    # Imported here, since openpyxl is slow to load.
    from mcreport.api.blank_workbook import blank_workbook

    return blank_workbook(part(kind, "layout").LAYOUT)
