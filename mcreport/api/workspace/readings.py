"""What each section's files hold, under the answers so far."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcreport.api.experiment_survey import analysis_questions, summary_of
from mcreport.api.kind_hints import refuse_other_kind
from mcreport.api.likely_kind import likely_kind
from mcreport.api.settings import with_sheet, without_unused_rows
from mcreport.api.survey import AnalyteSummary, code_matches, summaries_of
from mcreport.api.threads import one_thread
from mcreport.api.workspace.folder import StudyFolder
from mcreport.api.workspace.sections import file_names, files_of, kinds_of
from mcreport.errors import InputError, Question
from mcreport.ingest.detect.accounts import TableAccount, bare_account
from mcreport.ingest.detect.analytes import ask_of_units
from mcreport.ingest.detect.config import TableConfig
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.sheets import choose_sheets
from mcreport.ingest.files.data_file import open_file
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.settings_sheet.reader import read_settings_sheet
from mcreport.registry import COMPARISON, part
from mcreport.study.data_settings import SEPARATORS
from mcreport.study.settings import Study
from mcreport.study.writer import Settings


@dataclass(frozen=True)
class SectionReading:
    """The state of reading one section's files.

    `questions` and a `problem` stop the analysis. `offers` are questions that need no answer.

    `mapping` is how the files were read, as keys of the section. `other_kind` is what the file looks like.
    `missing` are files that have gone, and `sheets` are each workbook's, by the place of any of them. Private
    IDs may be names, and are in no report.
    """

    kind: str
    awaited: bool = False
    questions: Sequence[Question] = ()
    offers: Sequence[Question] = ()
    problem: str = ""
    analytes: Sequence[AnalyteSummary] = ()
    notes: Sequence[str] = ()
    tables: Sequence[TableAccount] = ()
    mapping: Settings = field(default_factory=dict)
    other_kind: str | None = None
    missing: Sequence[str] = ()
    has_private_ids: bool = False
    sheets: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def is_ready(self) -> bool:
        """Whether the section can be analysed."""
        return not (self.awaited or self.questions or self.problem)

    @property
    def has_analytes(self) -> bool:
        """Whether criteria can be given. A unit's factor among them may be what ends a `problem`."""
        return bool(self.analytes) and not (self.questions or (self.problem and self.other_kind))

    @property
    def spare_codes(self) -> list[str]:
        """The new method's tests that are paired with none."""
        suggested = (each.match.candidate.name for each in self.analytes if each.match)
        return list(
            dict.fromkeys([*(each.name for each in self.analytes if each.only_by == "candidate"), *suggested])
        )


@dataclass(frozen=True)
class AnalyteTests:
    """An analyte, and the tests that judge it: comparison, agreement, detection, or a kind's name."""

    name: str
    unit: str
    tests: tuple[str, ...]
    span: tuple[float, float] | None = None


def with_spreadsheet(folder: StudyFolder, study: Study) -> Study:
    """The study with the criteria of its settings spreadsheet, if it has one."""
    if not study.analytes_from:
        return study
    rows, source = read_settings_sheet(folder.inside(study.analytes_from))
    return with_sheet(study, rows, source.name)


def read_section(folder: StudyFolder, stated: Study, kind: str) -> SectionReading:
    """Read one section's files, without the slower questions that only an experiment's analysis raises."""
    if (files := files_of(folder, stated, kind)) is None:
        missing = [
            name for name in file_names(folder, stated, kind) if name and not folder.inside(name).is_file()
        ]
        return SectionReading(kind, awaited=True, missing=missing)
    study = with_spreadsheet(folder, stated)
    try:
        return (
            _comparison(folder, files, study)
            if kind == COMPARISON
            else _experiment(folder, files, study, kind)
        )
    except InputError as error:
        return _refused(kind, error)


def _refused(kind: str, error: InputError) -> SectionReading:
    return SectionReading(kind, questions=error.questions, problem="" if error.questions else error.plain)


def _comparison(folder: StudyFolder, files: list[Path], study: Study) -> SectionReading:
    proposal = folder.reader.proposal(files, study)
    offers = [each for name, units in proposal.units.items() for each in ask_of_units(name, units)]
    offers += [each for each in proposal.remedies if each not in offers]
    return SectionReading(
        COMPARISON,
        questions=proposal.questions,
        offers=offers * (not proposal.questions),
        problem=proposal.failure.plain if proposal.failure and not proposal.questions else "",
        analytes=summaries_of(proposal, code_matches(proposal)),
        notes=proposal.dataset.notes if proposal.dataset and not proposal.questions else (),
        tables=proposal.tables,
        mapping=proposal.settings,
        has_private_ids=bool(
            (found := proposal.mapping) and (found.sample_ids != "print" or found.unprinted)
        ),
    )


def _experiment(folder: StudyFolder, files: list[Path], study: Study, kind: str) -> SectionReading:
    attempt = folder.reader.attempt(files, kind, study)
    if isinstance(experiment := attempt.outcome, InputError):
        return replace(_refused(kind, experiment), tables=attempt.tables)
    analytes = [summary_of(entries) for entries in experiment.analytes]
    return SectionReading(
        kind, analytes=analytes, notes=experiment.notes, tables=attempt.tables, mapping=experiment.mapping
    )


@one_thread()
def inspect_section(folder: StudyFolder, stated: Study, kind: str) -> SectionReading:
    """As `read_section`, with every question, and with tables to show even where reading failed."""
    reading = read_section(folder, stated, kind)
    if reading.awaited or not (files := files_of(folder, stated, kind)):
        return reading
    study = with_spreadsheet(folder, stated)
    if kind != COMPARISON and reading.is_ready:
        experiment = folder.reader.experiment(files, kind, study)
        reading = replace(reading, questions=analysis_questions(experiment, study)[1])
    given = None if kind == COMPARISON else kind
    if reading.is_ready and not study.names_columns(given):
        try:
            refuse_other_kind(files, given)
        except InputError as error:
            reading = replace(reading, problem=error.plain)
    if not reading.is_ready and (likely := likely_kind(files)) != kind:
        reading = replace(reading, other_kind=likely)
    try:
        opened = _opened(folder, files, study, kind)
        sheets = {grid.place: [each.name for each in file.grids] for file in opened for grid in file.grids}
        return replace(
            reading,
            sheets=sheets,
            tables=reading.tables or list(filter(None, _bare_tables(opened, study, kind))),
        )
    except InputError:
        # The reading has said why the file cannot be opened.
        return reading


def _opened(folder: StudyFolder, files: list[Path], study: Study, kind: str) -> list[DataFile]:
    """The section's files, opened. Two exports are in the order of the methods."""
    if kind == COMPARISON:
        return folder.reader.opened(files, study)[:: -1 if study.data.first_file == "candidate" else 1]
    stated = study.experiments()[kind]
    return [
        open_file(path, stated.encoding, SEPARATORS.get(stated.separator or "", stated.separator))
        for path in files
    ]


def _bare_tables(opened: Sequence[DataFile], study: Study, kind: str) -> Iterator[TableAccount | None]:
    if kind != COMPARISON:
        context = ReadContext(kind, part(kind, "layout").LAYOUT, study)
        yield from (bare_account(sheet.grid, sheet.config) for sheet in choose_sheets(context, opened))
        return
    for axis, file in enumerate(opened):
        config = (
            TableConfig.of(study, axis, (ROLES[axis],)) if len(opened) == 2 else TableConfig.of(study, None)
        )
        grids = [grid for grid in file.grids if grid.name == config.keys.get("sheet")]
        grids = grids or [grid for grid in file.grids if grid.visible]
        yield from (bare_account(grid, config.for_sheet(grid.name, len(grids) > 1)) for grid in grids)


def section_without_analytes(folder: StudyFolder, study: Study) -> str | None:
    """The first section that is not yet read far enough for criteria to be given."""
    return next(
        (kind for kind in kinds_of(study) if not read_section(folder, study, kind).has_analytes), None
    )


def unready_section(folder: StudyFolder, study: Study) -> str | None:
    """The first section that lacks a file or an answer."""
    return next((kind for kind in kinds_of(study) if not read_section(folder, study, kind).is_ready), None)


def analytes_of(folder: StudyFolder, stated: Study) -> tuple[list[AnalyteTests], Study]:
    """The analytes, and the study with its spreadsheet's criteria.

    Those in the data come first, then those that only the study file has.
    """
    found: dict[str, AnalyteTests] = {}
    for kind in kinds_of(stated):
        for each in read_section(folder, stated, kind).analytes:
            test = kind if kind != COMPARISON else each.test
            known = found.get(each.name.casefold(), AnalyteTests(each.name, each.unit, (), each.span))
            found[each.name.casefold()] = replace(
                known, unit=known.unit or each.unit, tests=(*known.tests, test)
            )
    study, _ = without_unused_rows(with_spreadsheet(folder, stated), stated, found, "")
    absent = [AnalyteTests(name, "", ()) for name in study.analytes if name.casefold() not in found]
    return [*found.values(), *absent], study
