"""Which sheets and files hold an experiment's results."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcreport.display import hint, listed
from mcreport.ingest.detect.config import TableConfig, data_answer, unsettled
from mcreport.ingest.detect.sheets import kind_of_sheet, names_no_analyte
from mcreport.ingest.experiments.captions import read_title
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.files.grid import DataFile, Grid
from mcreport.ingest.values.cells import same_name
from mcreport.study.experiment_settings import ExperimentSheet

# To keep a question short.
_MOST_ANSWERS = 40


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet or a text file that is to be read, with its settings.

    `name` is the sheet's, or a text file's. One that is `wanted` must hold a table.
    """

    file: DataFile
    grid: Grid
    name: str
    config: TableConfig
    settings: ExperimentSheet
    wanted: bool


def _name(file: DataFile, grid: Grid, files: Sequence[DataFile]) -> str:
    return file.name if not grid.name or (len(file.grids) == 1 and len(files) > 1) else grid.name


def choose_sheets(context: ReadContext, files: Sequence[DataFile]) -> list[Sheet]:
    """The sheets of the files that may hold this experiment."""
    chosen = [(file, grid) for file in files for grid in _grids(context, file, files)]
    names = [name for file in files for grid in file.grids for name in (grid.name, _name(file, grid, files))]
    for name in context.settings.sheets:
        if not any(same_name(name, each) for each in names):
            raise unsettled(
                f"There is no sheet or file {name!r}. "
                + hint("Correct it under [data.sheets]", "Say which sheet to read")
                + ".",
                (),
            )
    sheets = []
    for file, grid in chosen:
        name = _name(file, grid, files)
        own = context.sheet_settings(name)
        wanted = bool(own.read or context.settings.sheet) or context.config.knows_analyte(name)
        alone = sum(each is file for each, _ in chosen) == 1
        sheets.append(
            Sheet(file, grid, name, context.sheet_config(name, len(chosen) > 1), own, wanted or alone)
        )
    return sheets


def _grids(context: ReadContext, file: DataFile, files: Sequence[DataFile]) -> list[Grid]:
    def which(found: str) -> Exception:
        names = [grid.name for grid in file.grids][:_MOST_ANSWERS]
        return unsettled(
            f"{file.name} has {found}. Its sheets are {listed(list(map(repr, names)), _MOST_ANSWERS)}. "
            "Which has the results?",
            (data_answer(name, sheet=name) for name in names),
        )

    stated = context.settings.sheet
    if stated and file.grids[0].name:
        names = [stated] if isinstance(stated, str) else list(stated)
        everywhere = [grid.name for each in files for grid in each.grids]
        for name in names:
            if not any(same_name(name, each) for each in everywhere):
                raise which(f"no sheet {name!r}")
        if not (found := [grid for grid in file.grids if any(same_name(grid.name, each) for each in names)]):
            raise which(f"no sheet {names[0]!r}")
        return found
    if stated and not any(each.grids[0].name for each in files):
        raise unsettled(
            f"{file.name} has no sheets. "
            + hint("Remove sheet under [data] in the study file", "Forget the answers, which name one")
            + ".",
            (),
        )
    read = {grid: context.sheet_settings(_name(file, grid, files)).read for grid in file.grids}
    grids = [grid for grid in file.grids if (grid.visible if read[grid] is None else read[grid])]
    if len(file.grids) == 1:
        return grids
    kinds = {grid: kind_of_sheet(grid.name) for grid in grids}
    own = context.kind if context.kind in kinds.values() else ""
    found = [grid for grid in grids if read[grid] or kinds[grid] == own]
    if not own and any(kinds.values()) and not any(read.values()):
        # The rest of a workbook of experiments is as likely to be the method comparison.
        raise which("sheets for other experiments, and none that is named for this one")
    if not found:
        raise which("no sheet to read")
    if others := [repr(grid.name) for grid in file.grids if grid not in found and not kinds.get(grid)]:
        context.notes += [f"Sheets of {file.name} that were not read: {listed(others)}."] * (not own)
    return found


def ask_of_strays(context: ReadContext, sheets: list[Sheet]) -> list[Sheet]:
    """Ask about sheets called Summary, Sheet2 and the like, which may be copies. Returns the others."""
    strays = [
        sheet
        for sheet in sheets
        if not sheet.wanted
        and names_no_analyte(sheet.name)
        and not (read_title(context, [sheet.name]).labels or kind_of_sheet(sheet.name))
    ]
    if len(sheets) == 1:
        return sheets
    for sheet in strays:
        context.ask(
            f"{sheet.grid.place} holds a table too. Is it part of this experiment?",
            data_answer("No", sheets={sheet.name: {"read": False}}),
            data_answer("Yes", sheets={sheet.name: {"read": True}}),
        )
    return [sheet for sheet in sheets if sheet not in strays]
