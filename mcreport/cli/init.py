"""`mcreport init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mcreport.cli.options import Kind, X, Y
from mcreport.display import counted, listed

if TYPE_CHECKING:
    from mcreport.api.survey import Survey
    from mcreport.study.data_settings import DataSettings


def init(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT] [INPUT]",
            help="A data file, or the old and then the new export. With --kind, none for an empty workbook.",
        ),
    ] = None,
    kind: Kind = None,
    x: X = None,
    y: Y = None,
    repeats: Annotated[
        Literal["first", "last", "replicates", "separate"] | None,
        typer.Option(help="What several rows for one sample are."),
    ] = None,
    clia_fraction: Annotated[
        float | None,
        typer.Option(metavar="FRACTION", help="Allow this fraction of the CLIA limit, where there is one."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE|DIR", help="Where to write.")] = Path("study.toml"),
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE.xlsx", help="Also write a spreadsheet for the analytes' criteria."),
    ] = None,
) -> None:
    """Read the data and write a study file to fill in."""
    from mcreport.api.init.comparison import initialise
    from mcreport.api.questions import for_a_shell
    from mcreport.cli import dialogue, terminal
    from mcreport.errors import InputError
    from mcreport.registry import known_kind
    from mcreport.study.data_settings import DataSettings
    from mcreport.study.location import STUDY_FILE

    settings = DataSettings(x=x, y=y, repeats=repeats)
    inputs = inputs or []
    if kind not in (None, "comparison"):
        if clia_fraction is not None:
            raise InputError("--clia-fraction is for a method comparison. Leave it out with --kind.")
        return _init_experiment(known_kind(kind), inputs, out, settings, sheet)
    if dialogue.is_possible():
        # A spinner would write over the questions.
        terminal.say("Reading the results…")
        path, survey = initialise(inputs, out, settings, clia_fraction, dialogue.ask, sheet)
        terminal.say()
    else:
        with terminal.progress() as progress:
            progress("Reading the results")
            path, survey = initialise(inputs, out, settings, clia_fraction, sheet=sheet)
    found = f", with {counted(len(survey.analytes), 'analyte')}" if survey.analytes else ""
    terminal.say(f"Wrote {path}{found}.", "bold")
    if sheet:
        terminal.say(f"Wrote {sheet}. Give the analytes' criteria there.", "bold")
    if survey.labels:
        terminal.say(f"Comparative (x): {survey.labels[0]}. Candidate (y): {survey.labels[1]}.")
    terminal.show_columns(survey.columns)
    for note in survey.notes:
        terminal.say(note)
    terminal.say("\nOpen it in a text editor, and:")
    for number, step in enumerate(_steps(survey, clia_fraction is not None), 1):
        terminal.say(f"  {number}. {step}")
    argument = "" if path == Path(STUDY_FILE) else f" {for_a_shell(path)}"
    terminal.say(f"\nThen run: mcreport build{argument}", "bold")


def _init_experiment(
    kind: str, files: list[Path], out: Path, settings: "DataSettings", sheet: Path | None
) -> None:
    from mcreport.api.init.comparison import add_sheet, check_sheet, study_path
    from mcreport.api.init.experiment import initialise_experiment
    from mcreport.api.questions import for_a_shell, single_line
    from mcreport.cli import dialogue, terminal
    from mcreport.registry import key_of, part
    from mcreport.study.location import STUDY_FILE

    if sheet:
        check_sheet(sheet, study_path(out))
    started = initialise_experiment(
        kind, files, out, settings, dialogue.ask if dialogue.is_possible() else None
    )
    path, survey, steps = started.path, started.survey, []
    if sheet:
        add_sheet(sheet, path, kind, [summary.name for summary in survey.analytes])
        terminal.say(f"Wrote {sheet}.", "bold")
    if started.workbook:
        from mcreport.api.blank_workbook import NAMING

        terminal.say(f"Wrote {started.workbook}.", "bold")
        steps += [f"Fill in {started.workbook}. {part(kind, 'layout').LAYOUT.hint}", NAMING]
    found = f", with {counted(len(survey.analytes), 'analyte')}" if survey.analytes else ""
    if started.obstacle:
        terminal.say(f"{path} was left as it is, because {started.obstacle}.", "bold")
        terminal.say("Add these lines to it. If an analyte has a section already, put its lines there.\n")
        for line in started.lines.splitlines():
            terminal.say(line)
    else:
        done = f"Added [{key_of(kind)}] to" if started.existed else "Wrote"
        terminal.say(f"{done} {path}{found}.", "bold")
    for note in survey.notes:
        terminal.say(note)
    steps += [f"In {path}, choose an answer (CHOOSE): {single_line(each.text)}" for each in survey.questions]
    where = sheet or f"{path} in a text editor"
    steps.append(f"Open {where}, and give each analyte its requirements.")
    terminal.say("\nNext:")
    for number, step in enumerate(steps, 1):
        terminal.say(f"  {number}. {step}")
    argument = "" if path == Path(STUDY_FILE) else f" {for_a_shell(path)}"
    terminal.say(f"\nThen run: mcreport build{argument}", "bold")


def _steps(survey: "Survey", clia_asked: bool) -> list[str]:
    from mcreport.api.init.study_text import clia_entry
    from mcreport.api.questions import single_line
    from mcreport.api.settings import unit_fits

    steps = [f"Choose an answer (CHOOSE): {single_line(question.text)}" for question in survey.questions]
    analytes = survey.analytes
    matches = [each.match for each in analytes if each.match]
    with_clia = [each for each in analytes if (limit := clia_entry(each)) and unit_fits(limit, each.unit)]
    tasks = {
        "Check the codes that were matched (CHECK)": [
            f"{match.comparative.name} = {match.candidate.name}" for match in matches if match.strong
        ],
        "Confirm the codes that may match (PERHAPS)": [
            f"{match.comparative.name} = {match.candidate.name}" for match in matches if not match.strong
        ],
        "Give the other method's code, if there is one, for": [
            each.name for each in analytes if each.only_by and not each.match
        ],
        "State the unit factor (NEEDED) for": [each.name for each in analytes if each.candidate_unit],
        "Give an allowance where no CLIA limit fits": [
            each.name for each in analytes if clia_asked and each not in with_clia and not any(each.calls)
        ],
        "State the claim, C95 or C50, for": [each.name for each in analytes if each.calls == (False, True)],
        "State the minimum agreement for": [each.name for each in analytes if all(each.calls)],
    }
    steps += [f"{task}: {listed(names, most=20)}." for task, names in tasks.items() if names]
    steps += [f"{each.name}: {each.problem}" for each in analytes if each.problem]
    qualitative = [any(each.calls) for each in analytes]
    if qualitative and all(qualitative):
        return steps
    which = "quantitative analyte" if any(qualitative) else "analyte"
    wanted = "its decision limits" if clia_asked and analytes else "its decision limits and allowable bias"
    return [*steps, f"Give each {which} {wanted} and, if you have them, both methods' CVs."]
