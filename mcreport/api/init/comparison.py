"""`mcreport init` for a method comparison."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mcreport.api.criteria import criteria_workbook
from mcreport.api.init.study_text import clia_entry, sheet_line, study_text
from mcreport.api.kind_hints import hint, refuse_other_kind, with_kind_hint
from mcreport.api.settings import unit_fits
from mcreport.api.survey import AnalyteSummary, Ask, Survey, survey
from mcreport.errors import InputError
from mcreport.registry import COMPARISON
from mcreport.study.data_settings import DataSettings
from mcreport.study.location import STUDY_FILE
from mcreport.study.settings import Analyte, Study


def initialise(
    files: Sequence[Path],
    out: Path,
    settings: DataSettings,
    clia_fraction: float | None,
    ask: Ask | None = None,
    sheet: Path | None = None,
) -> tuple[Path, Survey]:
    """Write a first study file for these data files. Return its path and the survey.

    `out` is the study file, or the folder for it. `ask` puts each open question to the user. `sheet` is a
    workbook to write, for the analytes' criteria.
    """
    path = study_path(out)
    if sheet:
        check_sheet(sheet, path)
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
    if not Study(data=settings).names_columns(None):
        refuse_other_kind(files, None)
    with with_kind_hint(files, None):
        found = survey(files, {"data": settings.model_dump(exclude_defaults=True)}, ask)
    if found.questions and (sentences := hint(files, None)):
        found = replace(found, notes=(*found.notes, sentences))
    text = study_text(
        found,
        [relative(file, path.parent) for file in files],
        clia_fraction,
        relative(sheet, path.parent) if sheet else "",
    )
    if sheet:
        rows = {each.name: _row(each, clia_fraction) for each in found.analytes}
        _write_sheet(sheet, rows, {each.test for each in found.analytes} or {COMPARISON})
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", errors="replace") as study_file:
        study_file.write(text)
    return path, found


def check_sheet(sheet: Path, study: Path) -> None:
    """Refuse a workbook that is not XLSX, or a workbook or study file that exists."""
    if sheet.suffix.lower() != ".xlsx":
        raise InputError("--sheet writes an Excel workbook. Give a name such as limits.xlsx.")
    for path, option in ((sheet, "--sheet"), (study, "--out")):
        if os.path.lexists(path):
            raise InputError(
                f"{path} exists, and init never overwrites. Rename it, or give another name with {option}."
            )


def add_sheet(sheet: Path, study: Path, kind: str, names: Sequence[str]) -> None:
    """Write the workbook for one kind of experiment, and name it in the study file just written."""
    _write_sheet(sheet, dict.fromkeys(names, Analyte()), {kind})
    opening, gap, rest = study.read_text(encoding="utf-8").partition("\n\n")
    study.write_text(opening + gap + sheet_line(relative(sheet, study.parent)) + rest, encoding="utf-8")


def _write_sheet(sheet: Path, rows: dict[str, Analyte], tests: set[str]) -> None:
    content = criteria_workbook(rows, tests)
    sheet.parent.mkdir(parents=True, exist_ok=True)
    with sheet.open("xb") as file:
        file.write(content)


def _row(summary: AnalyteSummary, clia_fraction: float | None) -> Analyte:
    row: dict[str, object] = {"unit": "" if summary.calls[0] else summary.unit}
    if clia_fraction and (limit := clia_entry(summary)) and unit_fits(limit, summary.unit):
        row["allowable"] = {"clia": limit.name, "fraction": clia_fraction}
    return Analyte.model_validate(row)


def study_path(out: Path) -> Path:
    """The study file's path, where `out` is that file or its folder."""
    return out if out.suffix.lower() == ".toml" else out / STUDY_FILE


def relative(file: Path, folder: Path) -> str:
    """A file's name as a study file in `folder` would give it."""
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    # Windows has no relative path from one drive to another.
    return (Path(os.path.relpath(file, folder)) if file.drive == folder.drive else file).as_posix()
