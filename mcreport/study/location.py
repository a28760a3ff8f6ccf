"""Finding the study file and the data files from the paths that the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.registry import KINDS, key_of
from mcreport.study.customisation import Customisation, read_customisation
from mcreport.study.experiment_settings import ExperimentData
from mcreport.study.reader import read_text, read_toml
from mcreport.study.settings import Study

STUDY_FILE = "study.toml"
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Located:
    """A study's settings, with the paths of its files.

    `sheet` is the spreadsheet of analytes' settings. `notes` tell of a study file found unasked.

    `files` are the method comparison's, if there is one, and `experiments` the other kinds'. `other_data`
    says that the study file was given data that are not its own.
    """

    study: Study
    files: list[Path]
    sheet: Path | None = None
    notes: tuple[str, ...] = ()
    customisation: Customisation = field(default_factory=Customisation)
    study_file: Path | None = None
    experiments: dict[str, list[Path]] = field(default_factory=dict)
    other_data: bool = False


def locate(inputs: Sequence[Path], kind: str | None = None) -> Located:
    """Find the study and its files from a study file, a folder, data files, or a study and data files.

    With a `kind`, the data files are that experiment's, and it is the only one.
    """
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name and the folder.")
    studies = [path for path in inputs if path.is_dir() or path.suffix.lower() == ".toml"]
    files = [path for path in inputs if path not in studies]
    if len(studies) > 1 or not inputs:
        raise InputError("Give one study file or folder, or the data file.")
    if not studies:
        return _of_kind(_with_study_at_hand(files, kind), kind)
    path = studies[0] / STUDY_FILE if studies[0].is_dir() else studies[0]
    if not path.is_file():
        raise InputError(f"There is no {STUDY_FILE} in {studies[0].resolve()}. Name the data file instead.")
    study = read_toml(path, Study)
    sheet = _sheet(path, study)
    sections = study.experiments()
    other_data = not _are_its_own(files, path, study, kind)
    experiments = {
        each: [_named(path, f"{key_of(each)}.files", name) for name in data.files or study.data.files]
        for each, data in sections.items()
        if kind in (None, each) and not (kind and files)
    }
    files = (
        files
        or (experiments.get(kind) if kind else None)
        or [_named(path, "data.files", name) for name in study.data.files]
    )
    if not files and (kind or not sections or "data" in study.model_fields_set):
        files = [_only_file_beside(path, sheet, key_of(kind or "data"))]
    experiments = {
        each: own or files or [_only_file_beside(path, sheet, key_of(each))]
        for each, own in experiments.items()
    }
    located = Located(study, files, sheet, (), _customisation(path, study), path, experiments, other_data)
    return _of_kind(located, kind)


def _are_its_own(files: Sequence[Path], study_file: Path, study: Study, kind: str | None) -> bool:
    """Whether the study file names these files or, naming none, lies beside them."""
    section = study.experiments().get(kind or "")
    if names := (section and section.files) or study.data.files:
        named = [(study_file.parent / name).resolve() for name in names]
        return not files or [file.resolve() for file in files] == named
    return all(file.parent.samefile(study_file.parent) for file in files)


def _of_kind(located: Located, kind: str | None) -> Located:
    if not kind:
        return located
    others = [KINDS[each].lower() for each in located.study.experiments() if each != kind]
    others += ["the method comparison"] * bool(
        located.study.data.files and kind in located.study.experiments()
    )
    notes = [f"The study file also has {listed(others)}, which this report leaves out."] if others else []
    study = located.study.of_kind(kind)
    return replace(
        located, study=study, files=[], experiments={kind: located.files}, notes=(*located.notes, *notes)
    )


def _with_study_at_hand(files: list[Path], kind: str | None) -> Located:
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
    data = study.experiments().get(kind, ExperimentData()) if kind else study.data
    named, asked = [Path(name).resolve() for name in data.files], [file.resolve() for file in files]
    if named == asked:
        note = f"The settings are those of {STUDY_FILE}, which names these data."
        left = (
            []
            if kind or not study.experiments()
            else [f"For its other experiments too, give {STUDY_FILE} itself."]
        )
        return Located(study, files, _sheet(path, study), (note, *left), _customisation(path, study), path)
    if named == asked[::-1] and not kind:
        raise InputError(
            f"{STUDY_FILE} names these files in the other order, with {files[1].name} as the comparative "
            "method. Give the comparative method's file first, here and under [data]."
        )
    note = f"{STUDY_FILE} was not used, because it does not name these data. To use it, give it before them."
    return Located(Study(), files, notes=(note,))


def _named(study_file: Path, key: str, name: str) -> Path:
    file = study_file.parent / name
    if not name:
        raise InputError(f"{study_file}: {key} has an empty name. Give the data file's.")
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


def _only_file_beside(study_file: Path, sheet: Path | None, section: str) -> Path:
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
            f'{study_file} does not name its data file. {found} Add files = ["NAME"] under [{section}].'
        )
    return files[0]
