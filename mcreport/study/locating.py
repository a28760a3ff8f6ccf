"""Which study file and which data files the inputs stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.study.customisation import Customisation, read_customisation
from mcreport.study.loading import read_text, read_toml
from mcreport.study.settings import Study

STUDY_FILE = "study.toml"
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Located:
    """`sheet` is the spreadsheet of analytes' settings. `notes` tell of a study file found unasked."""

    study: Study
    files: list[Path]
    sheet: Path | None = None
    notes: tuple[str, ...] = ()
    customisation: Customisation = field(default_factory=Customisation)
    study_file: Path | None = None


def locate(inputs: Sequence[Path]) -> Located:
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name and the folder.")
    studies = [path for path in inputs if path.is_dir() or path.suffix.lower() == ".toml"]
    files = [path for path in inputs if path not in studies]
    if len(studies) > 1 or not inputs:
        raise InputError("Give one study file or folder, or the data file.")
    if not studies:
        return _with_study_at_hand(files)
    path = studies[0] / STUDY_FILE if studies[0].is_dir() else studies[0]
    if not path.is_file():
        raise InputError(f"There is no {STUDY_FILE} in {studies[0].resolve()}. Name the data file instead.")
    study = read_toml(path, Study)
    sheet = _sheet(path, study)
    files = files or [_named(path, "data.files", name) for name in study.data.files]
    return Located(
        study, files or [_only_file_beside(path, sheet)], sheet, (), _customisation(path, study), path
    )


def _with_study_at_hand(files: list[Path]) -> Located:
    """The study file in the current folder applies if it names exactly these files."""
    path = Path(STUDY_FILE)
    if not path.is_file():
        return Located(Study(), files)
    try:
        study = read_toml(path, Study)
    except InputError:
        # Mistakes in a study file about other data must not stop this run.
        if all(file.name.casefold() in read_text(path).casefold() for file in files):
            raise
        study = Study()
    named, asked = [Path(name).resolve() for name in study.data.files], [file.resolve() for file in files]
    if named == asked:
        note = f"The settings are those of {STUDY_FILE}, which names these data."
        return Located(study, files, _sheet(path, study), (note,), _customisation(path, study), path)
    if named == asked[::-1]:
        raise InputError(
            f"{STUDY_FILE} names these files in the other order, with {files[1].name} as the comparative "
            "method. Give the comparative method's file first, here and under [data]."
        )
    note = f"{STUDY_FILE} was not used, because it does not name these data. To use it, give it before them."
    return Located(Study(), files, notes=(note,))


def _named(study_file: Path, key: str, name: str) -> Path:
    file = study_file.parent / name
    if not file.is_file():
        raise InputError(f"{study_file}: {key} names {file}, which does not exist. Correct the name.")
    return file


def _sheet(study_file: Path, study: Study) -> Path | None:
    return _named(study_file, "analytes_from", study.analytes_from) if study.analytes_from else None


def _customisation(study_file: Path, study: Study) -> Customisation:
    names = {"logo": study.document.logo, "templates": study.document.templates}
    logo, templates = (
        _named(study_file, f"document.{key}", name) if name else None for key, name in names.items()
    )
    return read_customisation(logo, templates)


def _only_file_beside(study_file: Path, sheet: Path | None) -> Path:
    files = sorted(
        file
        for file in study_file.parent.iterdir()
        if file.suffix.lower() in DATA_SUFFIXES and not (sheet and file.is_file() and file.samefile(sheet))
    )
    if len(files) != 1:
        found = (
            f"Beside it are {listed([file.name for file in files])}." if files else "There is none beside it."
        )
        raise InputError(
            f'{study_file} does not name its data file. {found} Add files = ["NAME"] under [data].'
        )
    return files[0]
