"""Reading every file of a study, so that all the questions come at once."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mcreport.api.settings import overridden, with_sheet, without_unused_rows
from mcreport.display import hint, listed
from mcreport.errors import InputError, Question
from mcreport.ingest.dataset import Dataset, Source
from mcreport.ingest.entries import Experiment
from mcreport.ingest.reader import read_files, read_frame
from mcreport.ingest.settings_sheet import read_settings_sheet
from mcreport.registry import KINDS, key_of, part
from mcreport.study.location import Located
from mcreport.study.settings import Analyte, Study

if TYPE_CHECKING:
    import pandas

    from mcreport.ingest.experiments.layout import Layout

Found = TypeVar("Found")
NO_COMPARISON = Dataset([], "x", "y")


@dataclass(frozen=True)
class StudyData:
    """A study's settings, with the data of its comparison and of its other experiments."""

    study: Study
    dataset: Dataset
    experiments: Sequence[Experiment] = ()

    @property
    def names(self) -> list[str]:
        """The analytes' names, each once."""
        names = [data.name for data in self.dataset.analytes]
        names += [entries.analyte for each in self.experiments for entries in each.analytes]
        return list({name.casefold(): name for name in names}.values())


class SectionReader:
    """Reads one section's files. The page uses a subclass that caches them."""

    def comparison(self, files: Sequence[Path], study: Study) -> Dataset:
        return read_files(files, study)

    def experiment(self, files: Sequence[Path], kind: str, study: Study) -> Experiment:
        return _experiment(files, kind, study)


def _experiment(data: "Sequence[Path] | pandas.DataFrame", kind: str, study: Study) -> Experiment:
    # Imported here, so that a method comparison does not wait for it.
    from mcreport.ingest.experiments.reader import read_experiment

    return read_experiment(data, kind, experiment_layout(kind, study), study)


def experiment_layout(kind: str, study: Study) -> "Layout":
    """The kind's layout. Refuses `x` and `y` for a kind that has only one method."""
    layout, stated = part(kind, "layout").LAYOUT, study.experiments()[kind]
    if (stated.x or stated.y) and not any(factor.key == "method" for factor in layout.factors):
        raise InputError(
            hint("x and y name methods, and", "Two methods are named, but")
            + f" a {kind} study has only one. "
            + hint(
                f"To say what a column holds, give columns under [{key_of(kind)}] in a study file",
                "Say what each column holds",
            )
            + "."
        )
    return layout


def from_frame(frame: "pandas.DataFrame", study: Study, kind: str | None) -> StudyData:
    """Read a data frame as a comparison, or as this kind of experiment."""
    if kind:
        return StudyData(study, NO_COMPARISON, [_experiment(frame, kind, study)])
    return StudyData(study, read_frame(frame, study))


def _from_files(located: Located, study: Study, reader: SectionReader) -> StudyData:
    questions: list[Question] = []

    def unless_asked(read: Callable[..., Found], *given: object) -> Found | None:
        try:
            return read(*given)
        except InputError as error:
            if not error.questions:
                raise
            questions.extend(error.questions)
            return None

    dataset = unless_asked(reader.comparison, located.files, study) if located.files else NO_COMPARISON
    experiments = [
        unless_asked(reader.experiment, files, kind, study) for kind, files in located.experiments.items()
    ]
    if questions or not dataset:
        raise InputError("\n".join(question.marked for question in questions), questions)
    return StudyData(study, dataset, list(filter(None, experiments)))


def _not_judged(study: Study, read: StudyData) -> Iterator[str]:
    """Notes on requirements whose experiment has no results for their analyte."""
    done = {(each.kind, entries.analyte.casefold()) for each in read.experiments for entries in each.analytes}
    settings = {name: study.analyte(name) for name in read.names}
    for kind, title in KINDS.items():
        fields = part(kind, "settings").Keys.model_fields
        stated = [
            (name, key)
            for name, own in settings.items()
            if (kind, name.casefold()) not in done
            for key in fields
            if getattr(own, key) not in (None, ())
        ]
        if stated:
            names, keys = (list(dict.fromkeys(each)) for each in zip(*stated, strict=True))
            yield (
                f"{title}: not judged for {listed(names, most=40)}, as no such results were read, "
                f"though the study" + hint(" file") + " gives requirements" + hint(f": {listed(keys)}") + "."
            )


def fingerprints(sources: Iterable[Source], settings: Analyte) -> set[str]:
    """Short hashes of what a decision rests on: each file, and the analyte's criteria and exclusions."""
    remarks = {"decision", "assessment", "sample_notes"}
    criteria = settings.model_dump(mode="json", exclude=remarks, exclude_defaults=True, warnings=False)
    texts = [json.dumps(criteria, sort_keys=True)]
    # With the names, since two exports could change places.
    texts += [f"{each.name!a}{each.sha256}" for each in sources]
    return {hashlib.sha256(text.encode()).hexdigest()[:10] for text in texts}


def _outdated_decisions(study: Study, sources: Sequence[Source]) -> list[str]:
    """The analytes whose decision is known to have been made on other files or criteria."""
    made_on = {name: each.decision.made_on for name, each in study.analytes.items() if each.decision}
    return [
        name
        for name, then in made_on.items()
        if then and fingerprints(sources, study.analytes[name]) - set(then.split())
    ]


def from_files(located: Located, stated: Study, reader: SectionReader) -> StudyData:
    """Read every data file and the spreadsheet of criteria, and drop decisions made on other data."""
    rows, source = read_settings_sheet(located.sheet) if located.sheet else ({}, None)
    read = _from_files(located, with_sheet(stated, rows, source.name) if source else stated, reader)
    study, dataset = read.study, read.dataset
    notes, sources = [*located.notes, *dataset.notes], dataset.sources
    if source:
        study, unused = without_unused_rows(study, stated, read.names, source.name)
        notes, sources = [*notes, *overridden(study, rows, source.name), *unused], (*sources, source)
    if located.other_data and any(each.decision for each in study.analytes.values()):
        study = study.without_decisions()
        notes.append(
            "The director's decisions"
            + hint(" in the study file")
            + " are left out, as "
            + hint("it does not name these data", "they are not recorded for these data")
            + "."
            + hint(" If they were made on these data, name the files in it.")
        )
    of_experiments = (own for each in read.experiments for own in each.sources)
    if outdated := _outdated_decisions(study, [*sources, *of_experiments]):
        undecided = {name: study.analytes[name].model_copy(update={"decision": None}) for name in outdated}
        study = study.model_copy(update={"analytes": study.analytes | undecided})
        notes.append(
            f"The director's decision on {listed(outdated, most=40)} is left out, as the data, criteria "
            "or exclusions have changed since it was made."
        )
    found = {name.casefold() for name in read.names}
    # The comparison reports such analytes itself.
    if not located.files and (absent := [name for name in study.analytes if name.casefold() not in found]):
        notes.append(
            "In the study"
            + hint(" file")
            + f" but in none of the data, and so not verified: {listed(absent, most=40)}."
        )
    notes += _not_judged(study, read)
    notes += () if located.other_data else study.amendments
    return StudyData(study, replace(dataset, sources=sources, notes=tuple(notes)), read.experiments)
