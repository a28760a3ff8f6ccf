"""The page's grid of criteria, and edits to it. It shows no result of the analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcreport.api import criteria
from mcreport.api.workspace.amendments import amendments
from mcreport.api.workspace.folder import Revision, StudyFolder
from mcreport.api.workspace.readings import AnalyteTests, analytes_of, read_section, with_spreadsheet
from mcreport.api.workspace.sections import kinds_of
from mcreport.display import as_measured, listed
from mcreport.errors import InputError
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.values.names import name_key
from mcreport.study.editor import changed, value_at
from mcreport.study.settings import Study
from mcreport.study.writer import Keys

NAME = "analyte"
_CONFIRMED = ("criteria_confirmed",)
# By analyte, then by column.
Texts = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class CriteriaCell:
    """A cell's text, and the note under it."""

    text: str
    note: str


@dataclass(frozen=True)
class CriteriaRow:
    """One analyte's criteria.

    `cells` are by column, for those that apply. `span` is the range of the current method's results.
    """

    name: str
    span: str
    cells: dict[str, CriteriaCell]
    complete: bool
    in_data: bool


@dataclass(frozen=True)
class CriteriaGrid:
    """The criteria of every analyte."""

    columns: list[criteria.CriteriaColumn]
    rows: list[CriteriaRow]


@dataclass(frozen=True)
class Edited:
    """The outcome of an edit.

    `rows` are by the names that they had. Cells with `mistakes` were not saved.
    """

    rows: dict[str, CriteriaRow]
    mistakes: dict[str, dict[str, str]]
    withdrawn: list[str]


def _columns(analytes: Sequence[AnalyteTests]) -> list[criteria.CriteriaColumn]:
    return criteria.columns_for({test for each in analytes for test in each.tests})


def _row(analyte: AnalyteTests, study: Study, columns: Sequence[criteria.CriteriaColumn]) -> CriteriaRow:
    settings = study.analyte(analyte.name)
    shown = settings.model_copy(update={"unit": settings.unit or analyte.unit})
    cells = {
        column.key: CriteriaCell(
            criteria.cell_text(column, analyte.name, shown), criteria.cell_note(column, shown)
        )
        for column in columns
        if criteria.applies(column, analyte.tests)
    }
    span = " to ".join(map(as_measured, analyte.span)) if analyte.span else ""
    return CriteriaRow(
        analyte.name, span, cells, criteria.has_criteria(settings, analyte.tests), bool(analyte.tests)
    )


def grid_of(folder: StudyFolder, study: Study) -> CriteriaGrid:
    """The study's grid of criteria."""
    analytes, study = analytes_of(folder, study)
    columns = _columns(analytes)
    return CriteriaGrid(columns, [_row(each, study, columns) for each in analytes])


def edit(folder: StudyFolder, revision: Revision, typed: Texts) -> Edited:
    """Save the typed cells that are valid, including new names, and report the others as mistakes."""
    _require_open(revision)
    analytes, study = analytes_of(folder, revision.study)
    by_name, columns = {each.name: each for each in analytes}, _columns(analytes)
    changes, mistakes, renamed = _sections(revision, analytes), dict[str, dict[str, str]](), dict[str, str]()
    judged = []
    for name, texts in typed.items():
        if not (analyte := by_name.get(name)):
            raise InputError(f"{name} is no longer in the study. Reload the page.")
        known = {each.key for each in columns if criteria.applies(each, analyte.tests)}
        cells = {key: text for key, text in texts.items() if key in known}
        own, mistakes[name] = criteria.row_changes(name, study.analyte(name), analyte.unit, cells)
        changes |= {("analytes", name, *keys): value for keys, value in own.items()}
        judged += [name] * bool(own)
    for name, texts in typed.items():
        if (new := " ".join(texts.get(NAME, name).split())) != name:
            others = [renamed.get(each, each) for each in by_name if each != name]
            if not new or name_key(new) in map(name_key, others):
                mistakes[name][NAME] = "Another analyte has this name." if new else "Give the analyte a name."
            else:
                renamed[name] = new
                changes = _renaming(folder, revision, changes, name, new, alone=len(analytes) == 1)
                # The name chooses the CLIA limit, and the row of a spreadsheet of criteria.
                judged.append(name)
    _require_readable(folder, revision, changes)
    changes |= _amended(folder, revision, changes, analytes, renamed)
    withdrawn = folder.save_evidence(revision, changes, [renamed.get(name, name) for name in judged])
    study = with_spreadsheet(folder, folder.revision().study)
    rows = {
        name: _row(AnalyteTests(renamed.get(name, name), each.unit, each.tests, each.span), study, columns)
        for name, each in by_name.items()
        if name in typed
    }
    return Edited(rows, mistakes, withdrawn)


def _amended(
    folder: StudyFolder,
    revision: Revision,
    changes: Mapping[Keys, Any],
    analytes: Sequence[AnalyteTests],
    renamed: Mapping[str, str],
) -> dict[Keys, Any]:
    """Once the criteria have been reopened, the change that records how these differ from those confirmed."""
    if value_at(revision.values, _CONFIRMED) is not False:
        return {}
    old, new = (with_spreadsheet(folder, each) for each in (revision.study, folder.trial(revision, changes)))
    named = [(each, renamed.get(each.name, each.name)) for each in analytes]
    added = list(amendments(named, _columns(analytes), old, new))
    return {("amendments",): [*revision.study.amendments, *added]} if added else {}


def _require_readable(folder: StudyFolder, revision: Revision, changes: Mapping[Keys, Any]) -> None:
    """Refuse a unit or a factor that stops the reading, since the grid to correct it in would vanish."""
    trial = folder.trial(revision, changes)
    for reading in (read_section(folder, trial, kind) for kind in kinds_of(trial)):
        if reading.problem and not reading.analytes:
            raise InputError(reading.problem)


def _sections(revision: Revision, analytes: Sequence[AnalyteTests]) -> dict[Keys, Any]:
    """Changes that give every analyte a section, since a lone section would be taken to name all the data."""
    present = {name.casefold() for name in revision.study.analytes}
    return {("analytes", each.name): {} for each in analytes if each.name.casefold() not in present}


def _renaming(
    folder: StudyFolder, revision: Revision, changes: Mapping[Keys, Any], name: str, new: str, alone: bool
) -> dict[Keys, Any]:
    """`changes`, with the analyte's section moved. Its old name becomes each method's code, if need be."""
    sections = changed(revision.values, changes)["analytes"]
    own = next(each for key, each in sections.items() if key.casefold() == name.casefold())
    # Changes under the old name are in `own`, and would otherwise go to whichever analyte takes that name.
    moved = {keys: value for keys, value in changes.items() if keys[1].casefold() != name.casefold()}
    moved |= {("analytes", name): None, ("analytes", new): own}
    if name.casefold() == new.casefold():
        return moved
    if alone:
        trial = folder.trial(revision, moved)
        found = {each.name for kind in kinds_of(trial) for each in read_section(folder, trial, kind).analytes}
        if found == {new}:
            return moved
    return moved | {("analytes", new, role, "code"): value_at(own, (role, "code")) or name for role in ROLES}


def fill_from_clia(folder: StudyFolder, revision: Revision, percent: float) -> tuple[Edited, list[str]]:
    """Gives each analyte with no allowable bias this share of its CLIA limit. Also returns those left."""
    if not 0 < percent <= 100:
        raise InputError("Give a share above 0 and at most 100%.")
    analytes, study = analytes_of(folder, revision.study)
    column = next((each for each in _columns(analytes) if each.key == "allowable"), None)
    typed, left = {}, []
    for each in analytes:
        settings = study.analyte(each.name)
        if column and criteria.applies(column, each.tests) and settings.allowable is None:
            codes = [code for role in ROLES if (code := getattr(settings, role).code)]
            if text := criteria.clia_text(each.name, settings.unit or each.unit, percent / 100, codes):
                typed[each.name] = {column.key: text}
            else:
                left.append(each.name)
    edited = edit(folder, revision, typed)
    return edited, left + [name for name, mistakes in edited.mistakes.items() if mistakes]


def remove_analyte(folder: StudyFolder, revision: Revision, name: str) -> None:
    """Remove the criteria of an analyte that has no data."""
    analytes = analytes_of(folder, revision.study)[0]
    if any(each.name.casefold() == name.casefold() and each.tests for each in analytes):
        raise InputError(f"{name} is in the data, so it stays in the study.")
    folder.save(revision, _sections(revision, analytes) | {("analytes", name): None})


def workbook(folder: StudyFolder, study: Study) -> bytes:
    """The study's criteria as an XLSX file."""
    analytes, study = analytes_of(folder, study)
    rows = {
        each.name: (own := study.analyte(each.name)).model_copy(update={"unit": own.unit or each.unit})
        for each in analytes
    }
    return criteria.criteria_workbook(rows, {test for each in analytes for test in each.tests})


def import_workbook(
    folder: StudyFolder, revision: Revision, name: str, content: bytes
) -> tuple[list[str], list[str], list[str]]:
    """Fill in the criteria from a spreadsheet.

    Returns the analytes that were filled in, the rows that no analyte has, and the decisions withdrawn.

    A row is an analyte's if it has its name, or gives it as a method's code.
    """
    _require_open(revision)
    analytes, _ = analytes_of(folder, revision.study)
    present = {each.name.casefold(): each.name for each in analytes}
    changes, used, unused, renamed = _sections(revision, analytes), [], [], {}
    for title, own in criteria.imported_changes(content, name).items():
        codes = [code for role in ROLES if (code := own.get((role, "code")))]
        known = next((present[key] for each in (title, *codes) if (key := each.casefold()) in present), None)
        if known is None:
            unused.append(title)
            continue
        if title.casefold() not in present:
            renamed[known] = title
            changes = _renaming(folder, revision, changes, known, title, alone=False)
            for code in codes:
                other = present.pop(code.casefold(), known)
                if other != known and not revision.values.get("analytes", {}).get(other):
                    changes["analytes", other] = None
        # A decision is the director's to make on these results, and never comes from a file.
        changes |= {("analytes", title, *keys): value for keys, value in own.items() if keys[0] != "decision"}
        used.append(title)
    if not used:
        raise InputError(f"{name} has no row for any analyte of this study. Its rows are {listed(unused)}.")
    _require_readable(folder, revision, changes)
    changes |= _amended(folder, revision, changes, analytes, renamed)
    return used, unused, folder.save_evidence(revision, changes, used)


def confirm(folder: StudyFolder, revision: Revision) -> None:
    """Mark the criteria as confirmed, after which results are shown."""
    if not any(row.complete for row in grid_of(folder, revision.study).rows):
        raise InputError("No analyte has its criteria yet. Fill in at least one row.")
    folder.save(revision, {_CONFIRMED: True})


def reopen(folder: StudyFolder, revision: Revision) -> None:
    """Let confirmed criteria be edited again."""
    folder.save(revision, {_CONFIRMED: False})


def _require_open(revision: Revision) -> None:
    if revision.study.criteria_confirmed:
        raise InputError("The criteria were confirmed before the results were shown. Reopen them first.")
