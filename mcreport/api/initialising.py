"""Writing a first study file from what the data hold."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mcreport.api.kind_hints import hint, refuse_other_kind, with_kind_hint
from mcreport.api.study_text import study_text
from mcreport.api.surveying import Ask, Survey, survey
from mcreport.errors import InputError
from mcreport.study.data_settings import DataSettings
from mcreport.study.locating import STUDY_FILE


def initialise(
    files: Sequence[Path],
    out: Path,
    settings: DataSettings,
    clia_fraction: float | None,
    ask: Ask | None = None,
) -> tuple[Path, Survey]:
    """`out` is the study file, or the folder for it. `ask` puts each open question to the user."""
    path = study_path(out)
    if os.path.lexists(path):
        raise InputError(
            f"{path} exists, and init never overwrites. Rename it, or give another name with --out."
        )
    if not 1 <= len(files) <= 2 or any(file.is_dir() or file.suffix.lower() == ".toml" for file in files):
        raise InputError(
            "Give one data file, or two: the comparative method's export, then the candidate's."
            + " For an empty workbook to fill in, give --kind." * (not files)
        )
    if clia_fraction is not None and not 0 < clia_fraction <= 1:
        raise InputError(
            f"--clia-fraction is {clia_fraction:g}. Give a fraction above 0 and at most 1, such as 0.5."
        )
    if not (settings.x or settings.y):
        refuse_other_kind(files, None)
    with with_kind_hint(files, None):
        found = survey(files, {"data": settings.model_dump(exclude_defaults=True)}, ask)
    if found.questions and (sentences := hint(files, None)):
        found = replace(found, notes=(*found.notes, sentences))
    text = study_text(found, [relative(file, path.parent) for file in files], clia_fraction)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="replace") as study_file:
        study_file.write(text)
    return path, found


def study_path(out: Path) -> Path:
    return out if out.suffix.lower() == ".toml" else out / STUDY_FILE


def relative(file: Path, folder: Path) -> str:
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    # Windows has no relative path from one drive to another.
    return (Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file).as_posix()
