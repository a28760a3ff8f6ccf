"""Starting an experiment: its section of a study file and, where there are no data yet, a workbook."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mcreport.api.experiment_survey import survey_experiment
from mcreport.api.init.comparison import relative, study_path
from mcreport.api.init.experiment_text import experiment_text
from mcreport.api.init.extension import extend
from mcreport.api.kind_hints import hint, refuse_other_kind, with_kind_hint
from mcreport.api.survey import Ask, Survey
from mcreport.errors import InputError
from mcreport.registry import key_of, part
from mcreport.study.data_settings import DataSettings
from mcreport.study.reader import read_toml
from mcreport.study.settings import Study


@dataclass(frozen=True)
class Started:
    """The outcome of starting an experiment.

    Where the study file `existed` and could not be added to, `obstacle` says why, and `lines` are for the
    user to add.
    """

    path: Path
    survey: Survey
    workbook: Path | None
    existed: bool
    obstacle: str
    lines: str


def initialise_experiment(
    kind: str, files: Sequence[Path], out: Path, settings: DataSettings, ask: Ask | None = None
) -> Started:
    """Write or extend the study file for one experiment. With no files, write a blank workbook."""
    path, key = study_path(out), key_of(kind)
    if any(file.is_dir() or file.suffix.lower() == ".toml" for file in files):
        raise InputError("Give the data file, or none for an empty workbook. Name the study file with --out.")
    existed = os.path.lexists(path)
    study = read_toml(path, Study) if existed else Study()
    if kind in study.experiments():
        raise InputError(
            f"{path} has a [{key}] section already, and init never overwrites. "
            "Edit or delete that section, or give another name with --out."
        )
    stated = {key: settings.model_dump(exclude_defaults=True)}
    workbook = None if files else path.parent / f"{kind}.xlsx"
    if workbook and os.path.lexists(workbook):
        raise InputError(
            f"{workbook} exists, and init never overwrites. To read it, give it before --kind; or rename it."
        )
    survey = Survey(stated, (), [])
    if files:
        refuse_other_kind(files, kind)
        with with_kind_hint(files, kind):
            survey = survey_experiment(files, kind, study, stated, ask)
        if survey.questions and (sentences := hint(files, kind)):
            survey = replace(survey, notes=(*survey.notes, sentences))
    names = [relative(file, path.parent) for file in ([workbook] if workbook else files)]
    text = experiment_text(kind, survey, names, study)
    path.parent.mkdir(parents=True, exist_ok=True)
    if workbook:
        # Imported here, since openpyxl is slow to load.
        from mcreport.api.blank_workbook import blank_workbook

        with workbook.open("xb") as file:
            file.write(blank_workbook(part(kind, "layout").LAYOUT))
    if not existed:
        with path.open("x", encoding="utf-8", errors="replace") as study_file:
            study_file.write(f"{text.opening}\n{text.lines()}")
    return Started(
        path, survey, workbook, existed, extend(path, study, text) if existed else "", text.lines()
    )
