"""Proposing a mapping for the files, trying it, and gathering the questions that remain."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mcreport.display import counted, hint, listed
from mcreport.errors import InputError, Question
from mcreport.ingest import limits
from mcreport.ingest.dataset import Dataset, Source
from mcreport.ingest.detect import analytes
from mcreport.ingest.detect.accounts import TableAccount, accounts_of
from mcreport.ingest.detect.calls import choose_calls
from mcreport.ingest.detect.config import distinct_questions
from mcreport.ingest.detect.controls import controls_phrase
from mcreport.ingest.detect.decimals import ask_of_thousands
from mcreport.ingest.detect.draft import Draft, DraftSeries
from mcreport.ingest.detect.evidence import weigh_pairs
from mcreport.ingest.detect.exports import Exports, find_exports
from mcreport.ingest.detect.flags import ask_of_flags
from mcreport.ingest.detect.identifiers import which_ids
from mcreport.ingest.detect.placeholders import ask_of_words, find_placeholders, stated_cells
from mcreport.ingest.detect.privacy import choose_sample_ids
from mcreport.ingest.detect.repeats import ask_of_repeats
from mcreport.ingest.detect.rival_columns import ask_of_replicates
from mcreport.ingest.detect.statement import column_uses, statement
from mcreport.ingest.detect.table_mapping import draft_of
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.mapping import NEITHER, ROLES, Mapping
from mcreport.ingest.pairing.pairs import Paired
from mcreport.ingest.pairing.panel import Panel
from mcreport.ingest.read.reader import read
from mcreport.study.settings import Analyte, Study


@dataclass(frozen=True, eq=False)
class Proposal:
    """A proposed mapping, the data that it gives, and the questions that remain.

    Where there are `questions`, the `mapping` and its `dataset` rest on provisional answers, or are None.

    `settings` is the mapping as keys of `[data]`. `units` are the two methods', for each analyte that needs a
    factor. `failure` says why nothing can be compared, if so. `tables` are those whose columns were placed.
    `remedies` are questions for analytes that stay unusable without an answer.
    """

    questions: tuple[Question, ...]
    mapping: Mapping | None = None
    dataset: Dataset | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    units: dict[str, tuple[str, str]] = field(default_factory=dict)
    failure: InputError | None = None
    tables: tuple[TableAccount, ...] = ()
    remedies: tuple[Question, ...] = ()


def propose(files: Sequence[DataFile], study: Study) -> Proposal:
    """Infer how to read the files, and read them so. Doubts come back as questions, not as errors."""
    trial = _Trial(files, study)
    try:
        return trial.proposal()
    except InputError as error:
        # A fault under a provisional answer may not be one under the true answer.
        if questions := distinct_questions([*trial.open_questions, *error.questions]):
            return Proposal(questions, tables=trial.tables_so_far())
        raise


class _Trial:
    """One attempt at a mapping, which gathers drafts, questions and notes.

    `remedies` are questions for analytes that are reported as unusable unless they are answered.
    """

    def __init__(self, files: Sequence[DataFile], study: Study) -> None:
        self.files, self.study = files, study
        self.place = listed([file.name for file in files])
        self.drafts: list[Draft] = []
        self.grouped: dict[str, list[DraftSeries]] = {}
        self.stated: dict[str, dict[float, str]] = {}
        self.questions: list[Question] = []
        self.remedies: list[Question] = []
        self.notes: list[str] = []

    @property
    def open_questions(self) -> tuple[Question, ...]:
        return distinct_questions(
            [
                *(question for draft in self.drafts for question in draft.questions),
                *ask_of_flags(self.drafts),
                *self.questions,
            ]
        )

    def proposal(self) -> Proposal:
        exports = find_exports(self.files, self.study)
        self._draft(exports)
        for name, own in self.grouped.items():
            self._choose_scales(name, own)
        mapping, panel = self._read(exports)
        if self._amend(panel):
            mapping, panel = self._read(exports)
        self.questions += ask_of_repeats(panel, self.drafts)
        pairs = panel.pairs()
        self.questions += weigh_pairs(self.drafts, self.grouped, pairs, self.stated)
        units = {name: differing for name in panel.parts if (differing := panel.unit(name).differing)}
        failure = None
        if not any("paired" in each.data.status for each in pairs):
            self.remedies += [
                each for name, own in units.items() for each in analytes.ask_of_units(name, own)
            ]
            failure = self._failure(panel, pairs, exports)
            self.questions += (
                [] if failure.questions == distinct_questions(self.remedies) else failure.questions
            )
        questions, sets = self.open_questions, self._sets_read(mapping)
        settings = statement(self.files, exports, self.drafts, sets, questions)
        dataset = Dataset(
            [each.data for each in pairs],
            *mapping.labels,
            self._sources(),
            mapping.notes,
            tuple(column_uses(self.drafts, sets, {name for each in pairs for name in each.data.groups})),
            settings,
            mapping.sample_ids == "code",
        )
        tables = accounts_of(self.drafts, dataset.columns)
        return Proposal(
            questions, mapping, dataset, settings, units, failure, tables, distinct_questions(self.remedies)
        )

    def tables_so_far(self) -> tuple[TableAccount, ...]:
        sets = [set(range(len(draft.mapping.results))) for draft in self.drafts]
        return accounts_of(self.drafts, list(column_uses(self.drafts, sets, set())))

    def _draft(self, exports: Exports) -> None:
        found: list[DraftSeries] = []
        for position, (file, placed) in enumerate(exports.tables):
            draft, series = draft_of(placed, file, position)
            self.drafts.append(draft)
            found += series
        for name in self.study.data.subgroups or ():
            if not any(draft.source.matching(name) for draft in self.drafts):
                self.drafts[-1].source.named(name, "subgroups")
        if not found:
            raise InputError(f"{self.place} has no sample with a result. Check that it was saved complete.")
        self.notes = [
            *exports.notes,
            *analytes.name_lone_analyte(found, exports.labels, self.study, exports.name),
        ]
        analytes.hide_stray_names(found)
        self.grouped = analytes.by_analyte(found, self.study)
        limits.enforce(len(self.grouped), limits.MAX_ANALYTES, "analytes", self.place)

    def _choose_scales(self, name: str, own: list[DraftSeries]) -> None:
        settings = self.study.analytes.get(name, Analyte())
        compared = [series for series in own if series.axis != NEITHER]
        self.stated[name] = {}
        for series in compared:
            series.scale = replace(series.scale, decimal=settings.decimal)
            self.stated[name] |= stated_cells(series, settings)
        self.remedies += choose_calls(name, compared, settings)
        numeric = [series for series in compared if series.scale.calls is None]
        self.questions += ask_of_thousands(name, numeric) or find_placeholders(
            name, numeric, self.stated[name]
        )
        for series in numeric:
            assay, method = (getattr(each, ROLES[series.axis]) for each in (settings, self.study))
            interval = assay.measuring_interval or method.measuring_interval
            series.scale = replace(series.scale, factor=assay.factor, offset=assay.offset, interval=interval)
            self.questions += ask_of_words(series) if len(compared) > 1 else []
            ask_of_replicates(series)

    def _read(self, exports: Exports) -> tuple[Mapping, Panel]:
        sample_ids, unprinted = choose_sample_ids(self.drafts)
        series = {each.key: each.scale for own in self.grouped.values() for each in own}
        tables = tuple(draft.mapping for draft in self.drafts)
        mapping = Mapping(tables, series, exports.labels, sample_ids, unprinted, self._notes(sample_ids))
        return mapping, Panel.of(read(self.files, mapping), mapping, self.study)

    def _amend(self, panel: Panel) -> bool:
        """Make the choices that need both methods' values. Returns whether there were any."""
        context = [name for name, own in self.grouped.items() if analytes.is_context(panel, own)]
        if dropped := 0 < len(context) < len(self.grouped):
            self.grouped = {name: own for name, own in self.grouped.items() if name not in context}
            self.notes.append(
                "Not read as analytes, as they have no unit and are the same in both exports, or are whole "
                f"numbers in one only: {listed(list(map(repr, context)), most=40)}. To read one, "
                + hint("give it a section in the study file.", "say that its column holds an analyte.")
            )
        converted = [analytes.convert_hba1c(panel, own) for own in self.grouped.values()]
        return dropped or any(converted)

    def _notes(self, sample_ids: str) -> tuple[str, ...]:
        notes, several = list(self.notes), len({draft.source for draft in self.drafts}) > 1
        for draft in self.drafts:
            notes += draft.layout.notes
            notes += [f"{draft.table.place}: {note}" for note in draft.notes] if several else draft.notes
        if controls := len({(draft.source, row) for draft in self.drafts for row in draft.mapping.controls}):
            notes.append(f"Set aside {controls_phrase(controls)}")
        unnamed = [draft.table for draft in self.drafts if not draft.layout.sample]
        if sample_ids == "number" or any(
            heading.is_personal for table in unnamed for heading in table.headings
        ):
            notes.append(
                "Samples are numbered in file order, because names and patient numbers are not printed."
            )
        elif sample_ids == "code" and not self.study.data.sample_ids:
            notes.append("Not every sample ID looks like a laboratory code, so none is printed.")
        return tuple(dict.fromkeys(notes))

    def _sets_read(self, mapping: Mapping) -> list[set[int]]:
        return [{key.results for key in mapping.series if key.table == at} for at in range(len(self.drafts))]

    def _sources(self) -> tuple[Source, ...]:
        rows = {
            (draft.mapping.file, draft.source): len(
                set(draft.table.cells.numbers.tolist()) - draft.mapping.skipped
            )
            for draft in self.drafts
        }
        return tuple(
            Source(file.name, file.sha256, sum(count for (own, _), count in rows.items() if own == at))
            for at, file in enumerate(self.files)
            if file.sha256
        )

    def _failure(self, panel: Panel, pairs: list[Paired], exports: Exports) -> InputError:
        """The error that says why no sample could be paired."""
        place = self.place
        problems = list(dict.fromkeys(filter(None, (panel.fault(name).shown for name in panel.parts))))
        statuses = {status for each in pairs if not each.data.problem for status in each.data.status}
        if "unmatched" in statuses and "no-result" not in statuses:
            ends = dict.fromkeys((self.drafts[0], self.drafts[-1]))
            return which_ids(
                f"In {place}, no sample ID has results by both methods.",
                [(each.table, each.layout) for each in ends],
            )
        if problems and not statuses:
            more = f" So it is for {counted(len(problems) - 3, 'more analyte')}." if len(problems) > 3 else ""
            lead = (
                "" if len(problems) == 1 and place in problems[0] else f"Nothing in {place} can be compared. "
            )
            return InputError(lead + " ".join(problems[:3]) + more, distinct_questions(self.remedies))
        remedy = (
            "To use rows that look like controls, "
            + hint("put keep_controls = true under [data] in the study file", "bring them back")
            + "."
            if "control" in statuses
            else "Check the data, or "
            + hint("name other columns with --x and --y", "say which columns hold the results")
            + "."
        )
        x, y = exports.labels
        return InputError(f"There is no sample with a result in both {x!r} and {y!r} in {place}. {remedy}")
