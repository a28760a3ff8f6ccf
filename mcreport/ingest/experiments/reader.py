"""Reading an experiment's files: the entry points."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mcreport.display import counted, hint, listed
from mcreport.errors import InputError
from mcreport.ingest.dataset import Source
from mcreport.ingest.detect.accounts import TableAccount, account_of
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.flags import ask_of_flags
from mcreport.ingest.entries import Entries, Experiment
from mcreport.ingest.experiments.account import column_uses, statement
from mcreport.ingest.experiments.block_observations import gather
from mcreport.ingest.experiments.cells import mark_exclusions, read_cells, without_empty_cells
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.copies import find_copies, join_people
from mcreport.ingest.experiments.drafts import draft_of
from mcreport.ingest.experiments.labels import numbered_days, written
from mcreport.ingest.experiments.layout import Layout
from mcreport.ingest.experiments.observations import Observation, grouped
from mcreport.ingest.experiments.privacy import withhold_names
from mcreport.ingest.experiments.questions import ask_of_missing_factors, ask_of_pooling, note_failed_columns
from mcreport.ingest.experiments.roles import BlockPlan
from mcreport.ingest.experiments.rows import find_row_kinds
from mcreport.ingest.experiments.tables import find_plans
from mcreport.ingest.experiments.titles import apply_titles, name_analytes
from mcreport.ingest.experiments.units import to_one_unit
from mcreport.ingest.files.data_file import open_file, open_frame
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.values.names import matching_keys, sample_key
from mcreport.study.data_settings import SEPARATORS
from mcreport.study.settings import Study

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class Attempt:
    """The experiment, or else the error that has every open question. `tables` are those found so far."""

    outcome: Experiment | InputError
    tables: tuple[TableAccount, ...]

    def settled(self) -> Experiment:
        """The experiment. Raises the error if there is none."""
        if isinstance(self.outcome, InputError):
            raise self.outcome
        return self.outcome


def try_experiment(
    data: "Sequence[Path] | pandas.DataFrame", kind: str, layout: Layout, study: Study
) -> Attempt:
    """As `read_experiment`, but returns any error, with the tables found so far."""
    context = ReadContext(kind, layout, study)
    drafts: dict[BlockPlan, Draft] = {}
    experiment, fault = None, None
    try:
        context.check_settings()
        experiment = _read(context, _opened(context, data), drafts)
    except InputError as error:
        fault = error
    context.questions[:0] = [each for draft in drafts.values() for each in draft.questions]
    context.questions += ask_of_flags(list(drafts.values()))
    tables = tuple(account_of(draft, column_uses(plan, draft)) for plan, draft in drafts.items())
    return Attempt(context.failure(fault) if context.questions or not experiment else experiment, tables)


def read_experiment(
    data: "Sequence[Path] | pandas.DataFrame", kind: str, layout: Layout, study: Study
) -> Experiment:
    """Read one kind's files, or a data frame, into entries for each analyte.

    Raises one InputError with every open question, whose answers are keys of the kind's section.
    """
    return try_experiment(data, kind, layout, study).settled()


def _opened(context: ReadContext, data: "Sequence[Path] | pandas.DataFrame") -> list[DataFile]:
    if not isinstance(data, Sequence):
        return [open_frame(data)]
    if not data:
        raise InputError(
            "No data file was given. "
            + hint("Name one as files under [data] in the study file", "Add one")
            + "."
        )
    separator = context.settings.separator
    files = [
        open_file(Path(path), context.settings.encoding, SEPARATORS.get(separator or "", separator))
        for path in data
    ]
    for at, file in enumerate(files):
        if twin := next((each for each in files[:at] if each.sha256 == file.sha256), None):
            raise InputError(f"{twin.name} and {file.name} are the same file. Give it once.")
    return files


def _read(context: ReadContext, files: list[DataFile], drafts: dict[BlockPlan, Draft]) -> Experiment:
    observations: list[Observation] = []
    marks = {}
    for plan in find_plans(context, files):
        kinds = find_row_kinds(context, plan)
        drafts[plan] = draft_of(context, plan, kinds)
        own, marks[plan] = gather(context, plan, kinds, drafts[plan])
        observations += own
    if all(each.blank for each in observations):
        raise InputError(
            f"There are no results in {listed([file.name for file in files])}. {context.layout.hint}"
        )
    observations = without_empty_cells(observations)
    apply_titles(context, observations)
    name_analytes(context, observations)
    _unify_labels(context, observations)
    mark_exclusions(context, observations)
    notes = []
    for plan, own in grouped(observations, lambda each: each.part.plan).items():
        ask_of_missing_factors(context, plan, drafts[plan], own)
        notes += read_cells(context, drafts[plan], marks[plan], own)
        ask_of_pooling(context, plan, drafts[plan], own)
        note_failed_columns(context, plan, drafts[plan])
        join_people(context, plan, own)
    find_copies(context, observations)
    withhold_names(context, observations)
    analytes = [
        _entries(context, name, own, [note for analyte, note in notes if analyte == name])
        for name, own in grouped(observations, lambda each: each.analyte).items()
    ]
    lines = {(each.part.plan.block.sheet, each.row) for each in observations}
    return Experiment(
        context.kind,
        analytes,
        tuple(
            Source(file.name, file.sha256, sum(sheet.file is file for sheet, _ in lines))
            for file in files
            if file.sha256
        ),
        tuple(dict.fromkeys(map(context.reworded, context.notes))),
        tuple(dict.fromkeys(use for plan, draft in drafts.items() for use in column_uses(plan, draft))),
        statement(context, drafts),
    )


def _unify_labels(context: ReadContext, observations: list[Observation]) -> None:
    """Merge labels that differ only in spelling, and dates that differ only in the time of day."""
    for factor in context.named_factors:
        own = [each for each in observations if factor.key in each.labels]
        texts = list(dict.fromkeys(each.labels[factor.key] for each in own))
        days = numbered_days(context, set(texts)) if factor.key == "day" else {}
        sheets = grouped(own, lambda each: each.part.plan.block.sheet).values()
        keys = matching_keys(([each.labels[factor.key] for each in part] for part in sheets), sample_key)
        spelling: dict[str, str] = {}
        names = {text: days.get(text) or spelling.setdefault(keys[text], text) for text in texts}
        for observation in own:
            observation.labels[factor.key] = names[observation.labels[factor.key]]


def _entries(context: ReadContext, name: str, observations: list[Observation], notes: list[str]) -> Entries:
    unit, conversion = to_one_unit(context, name, observations)
    context.notes += conversion
    for observation in observations:
        if observation.exclusion:
            value = ("", ">", "<")[observation.side] + written(observation.value)
            was = "" if np.isnan(observation.value) else f" (was {value} {observation.unit}".rstrip() + ")"
            observation.value, observation.side, observation.remark = (
                np.nan,
                0,
                f"excluded{was}: {observation.exclusion}",
            )
    if excluded := [each for each in observations if each.exclusion]:
        rows = (f"row {each.row}{each.remark.removeprefix('excluded').rstrip('.')}" for each in excluded)
        context.notes.append(f"{name}: {counted(len(excluded), 'result')} excluded: {'; '.join(rows)}.")
    found = {key for each in observations for key, label in each.labels.items() if label}
    return Entries(
        name,
        unit,
        np.array([each.value for each in observations]),
        np.array([each.side for each in observations], np.int8),
        [each.row for each in observations],
        [each.remark for each in observations],
        {key: [each.labels.get(key, "") for each in observations] for key in context.factors if key in found},
        tuple(dict.fromkeys(notes)),
    )
