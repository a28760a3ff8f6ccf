"""Surveying an experiment's files: their analytes, and the questions that they raise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcreport.api.survey import AnalyteSummary, Ask, Survey, ask_questions
from mcreport.errors import InputError, Question
from mcreport.ingest.entries import Entries, Experiment
from mcreport.ingest.experiments.reader import read_experiment
from mcreport.kinds.context import Context
from mcreport.registry import key_of, part
from mcreport.study.settings import Study
from mcreport.study.writer import Settings, merged, with_settings


@dataclass(frozen=True)
class _Reading:
    experiment: Experiment | None
    questions: tuple[Question, ...]


def survey_experiment(
    paths: Sequence[Path], kind: str, study: Study, stated: Settings, ask: Ask | None = None
) -> Survey:
    """Survey an experiment's files. The survey's settings are only those to add to `study`."""

    def read(settings: Settings) -> _Reading:
        return _read(paths, kind, with_settings(study, settings, "Options").of_kind(kind))

    reading, stated = ask_questions(read, read(stated), stated, ask, [])
    if not (experiment := reading.experiment):
        return Survey(stated, reading.questions, [])
    return Survey(
        merged({key_of(kind): experiment.mapping}, stated),
        reading.questions,
        [summary_of(entries) for entries in experiment.analytes],
        notes=experiment.notes,
    )


def _read(paths: Sequence[Path], kind: str, study: Study) -> _Reading:
    try:
        experiment = read_experiment(paths, kind, part(kind, "layout").LAYOUT, study)
    except InputError as error:
        if not error.questions:
            raise
        return _Reading(None, error.questions)
    return _Reading(*analysis_questions(experiment, study))


def analysis_questions(experiment: Experiment, study: Study) -> tuple[Experiment, tuple[Question, ...]]:
    """Run a trial analysis for the questions that only it raises. Its refusals become notes."""
    kind, questions = experiment.kind, list[Question]()
    for entries in experiment.analytes:
        context = Context(study.analyte(entries.analyte), study.experiments()[kind])
        try:
            part(kind, "analysis").analyse(entries, context)
        except InputError as error:
            if not error.questions:
                experiment = replace(experiment, notes=(*experiment.notes, error.marked))
            questions += error.questions
    return experiment, tuple(questions)


def summary_of(entries: Entries) -> AnalyteSummary:
    """The count and range of one analyte's results in an experiment."""
    values = entries.value[np.isfinite(entries.value)]
    span = (float(values.min()), float(values.max())) if len(values) else None
    return AnalyteSummary(entries.analyte, entries.unit, len(values), span)
