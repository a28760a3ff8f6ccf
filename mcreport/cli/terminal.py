"""Terminal output. Users' text is never read as markup or as control codes."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mcreport.display import MISSING, as_given, leaves_out, listed, with_hints, with_unit
from mcreport.errors import InputError

if TYPE_CHECKING:
    from mcreport.ingest.dataset import ColumnUse
    from mcreport.kinds.comparison.qualitative.results import ClaimResult
    from mcreport.kinds.comparison.results import AnalyteResult, LimitResult
    from mcreport.kinds.results import Results

_STYLES = {"accepted": "bold green", "inconclusive": "bold yellow", "not-accepted": "bold red"}


def printable(text: str) -> str:
    """The text with its hints shown, and with spaces in place of control characters."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", with_hints(text))


def _console() -> Console:
    return Console(width=None if sys.stdout.isatty() else 160)


def say(text: str = "", style: str = "") -> None:
    """Print a line in a Rich style."""
    _console().print(Text(printable(text), style), soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table, with verdicts in colour."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell), _STYLES.get(cell, "")) for cell in row))
    _console().print(table)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the current step beside a spinner, if the output is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    with Console(stderr=True).status("Starting") as status:
        yield lambda step: status.update(Text(printable(step)))


def show_json(value: dict[str, Any]) -> None:
    """Print a dictionary as results.json is written."""
    from mcreport.record.files import as_json

    print(with_hints(as_json(value)), end="")


@contextmanager
def questions_as_json(wanted: bool) -> Iterator[None]:
    """Print any open questions for a script to read. The error still ends the command."""
    try:
        yield
    except InputError as error:
        if wanted and error.questions:
            show_json({"questions": error.questions})
        raise


def show_columns(columns: Sequence["ColumnUse"]) -> None:
    """Print which columns were used as x and y, and which were not used."""
    from mcreport.report.columns import result_columns, unused_columns

    if used := [f"{axis} from {names}" for axis in "xy" if (names := result_columns(columns, axis))]:
        unused = unused_columns(columns)
        say(f"Columns: {'; '.join(used)}." + f" Not used: {listed(unused)}." * bool(unused))


def _limit_cells(limit: "LimitResult", unit: str) -> list[str]:
    from mcreport.kinds.digits import shown

    bias, level = shown(limit.bias, limit.allowable), with_unit(as_given(limit.level), unit)
    return [level, f"{bias.estimate} ({bias.interval})", bias.allowable, limit.outcome or MISSING]


def _claim_cells(claim: "ClaimResult") -> list[str]:
    from mcreport.kinds.digits import shown_claim

    value = shown_claim(claim)
    label = claim.label if claim.unit in ("", "%") else f"{claim.label} ({claim.unit})"
    found = MISSING if value.estimate == MISSING else f"{value.estimate} ({value.interval})"
    return [label, found, value.allowable, claim.verdict]


def _rows(analyte: "AnalyteResult") -> Iterator[list[str]]:
    first = [analyte.name, f"{analyte.n:,}", analyte.verdict]
    rows = [_limit_cells(limit, analyte.unit) for limit in analyte.limits]
    rows += map(_claim_cells, analyte.qualitative.claims if analyte.qualitative else ())
    for cells in rows or [[MISSING] * 4]:
        yield [*first, *cells]
        first = [""] * 3


def _show_experiments(results: "Results") -> None:
    from mcreport.kinds.digits import shown_requirement
    from mcreport.registry import KINDS

    for note in (note for experiment in results.experiment_files for note in experiment.notes):
        say(note)
    sections, alone = results.experiments, len(results.experiments) == 1
    if alone and (requirements := sections[0].requirements):
        shown = map(shown_requirement, requirements)
        rows = (
            [
                each.label + f" ({each.unit})" * (each.unit not in ("", "%")),
                found.estimate,
                found.interval,
                found.allowable,
                each.verdict,
            ]
            for each, found in zip(requirements, shown, strict=True)
        )
        show_table(["Figure", "Found", "Interval", "Required", "Verdict"], rows)
    show_table(
        ["Analyte", "Experiment", "n", "Verdict"],
        ([s.analyte, KINDS[s.kind], f"{s.n:,}", s.verdict] for s in sections),
    )
    for section in sections:
        said = [
            each.text
            for each in section.concerns
            if alone or each.severity == "particular" or leaves_out(each.text)
        ]
        if alone or said or section.verdict != "accepted":
            say(f"{section.analyte}, {KINDS[section.kind].lower()}: {section.statement}", "bold")
            for sentence in (*section.to_settle, *said):
                say(f"  - {sentence}")
    say()


def show_verdicts(results: "Results") -> None:
    """Print the verdicts of the comparison and of each experiment, with their advice."""
    if results.analytes:
        _show_comparison(results)
    for note in () if results.analytes else results.notes:
        say(note)
    if results.experiments:
        _show_experiments(results)


def _show_comparison(results: "Results") -> None:
    say(f"Comparative (x): {results.comparative}. Candidate (y): {results.candidate}.")
    show_columns(results.columns)
    for note in results.notes:
        say(note)
    middle = ["Limit", "Deciding bias (95% interval)", "Allowed"]
    if all(analyte.qualitative for analyte in results.analytes):
        middle = ["Figure", "Estimate (95% interval)", "Required"]
    elif any(analyte.qualitative for analyte in results.analytes):
        middle = ["Limit or figure", "Bias or estimate (95% interval)", "Allowed or required"]
    header = ["Analyte", "n", "Verdict", *middle, "Outcome"]
    show_table(header, (row for analyte in results.analytes for row in _rows(analyte)))
    alone = len(results.analytes) == 1
    sharing: dict[tuple[str, ...], list[str]] = {}
    for analyte in results.analytes:
        if alone or analyte.verdict != "accepted":
            said = (analyte.statement, *analyte.to_settle, *(analyte.findings if alone else ()))
            sharing.setdefault(said, []).append(analyte.name)
    for (statement, *sentences), names in sharing.items():
        say(f"{listed(names)}: {statement}", "bold")
        for sentence in sentences:
            say(f"  - {sentence}")
    _show_hints(results.analytes, [sentence for said in sharing for sentence in said])
    say()


def _show_hints(analytes: Sequence["AnalyteResult"], said: Sequence[str]) -> None:
    """Print, once each, any advice that names a setting and has not been printed. Reports omit it."""
    sharing: dict[str, list[str]] = {}
    for analyte in analytes:
        advice = [(f"{check.title}: ", check.advice) for check in analyte.checks.values()]
        advice += [("", each.text) for each in analyte.concerns if each.code not in analyte.checks]
        for title, sentence in () if analyte.unusable else advice:
            if leaves_out(sentence) and not any(sentence in each for each in said):
                sharing.setdefault(title + sentence, []).append(analyte.name)
    for sentence, names in sharing.items():
        say(sentence + f" ({listed(names, most=3)})" * (len(analytes) > 1), "dim")


def exit_if_strict(results: "Results", strict: bool) -> None:
    """With `strict`, exit with status 1 unless every verdict is accepted."""
    if strict and {each.verdict for each in results.analytes} | {
        each.verdict for each in results.experiments
    } != {"accepted"}:
        raise typer.Exit(1)
