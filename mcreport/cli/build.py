"""`mcreport build`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mcreport
from mcreport.cli.options import Allowable, Inputs, Kind, Limits, Strict, X, Y
from mcreport.errors import McreportError
from mcreport.workers import ANALYSES_PER_WORKER, start_ahead

if TYPE_CHECKING:
    from mcreport.api.build import Report


def build(
    inputs: Inputs = None,
    kind: Kind = None,
    x: X = None,
    y: Y = None,
    limits: Limits = None,
    allowable: Allowable = None,
    formats: Annotated[
        str, typer.Option("--format", metavar="LIST", help="Any of pdf,html,docx.")
    ] = "pdf,html",
    engine: Annotated[
        str | None, typer.Option(metavar="quarto|builtin", help="Default: Quarto where it is found.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")] = Path("report"),
    code_samples: Annotated[
        bool, typer.Option("--code-samples", help="Replace sample IDs with codes.")
    ] = False,
    sample_key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each code's sample ID here, outside the report."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print results.json, or the open questions.")] = False,
    strict: Strict = False,
) -> None:
    """Analyse the results and write the report."""
    from mcreport.cli import terminal

    _start_workers(inputs or [Path()])
    with terminal.questions_as_json(json), terminal.progress() as progress:
        report = mcreport.build(
            inputs or ".",
            out,
            kind=kind,
            x=x,
            y=y,
            limits=limits or None,
            allowable=allowable,
            formats=formats,
            engine=engine,
            code_samples=code_samples,
            sample_key=sample_key,
            progress=progress,
        )
    if json:
        terminal.show_json(report.results.to_dict())
    else:
        _show(report, sample_key)
    terminal.exit_if_strict(report.results, strict)


def _start_workers(inputs: Sequence[Path]) -> None:
    """For a large panel, so that they load the analysis while this process does."""
    from mcreport.study.location import locate

    # The build itself says what is wrong.
    with suppress(McreportError, OSError):
        analytes = len(locate(list(inputs), None).study.analytes)
        start_ahead("mcreport.kinds.comparison.panel", analytes, ANALYSES_PER_WORKER)


def _show(report: "Report", sample_key: Path | None) -> None:
    from mcreport.cli import terminal

    terminal.show_verdicts(report.results)
    terminal.say(f"Rendered with the {report.engine} engine:")
    for path in report.documents:
        terminal.say(f"  {path}")
    terminal.say(
        f"  with results.json, summary.csv, data.csv, settings.json and manifest.json in {report.folder}"
    )
    terminal.say(f"Report ID: {report.report_id}")
    if report.results.sample_codes:
        key = f"The key is in {sample_key}" if sample_key else "For the key, build with --sample-key FILE"
        terminal.say(f"Sample IDs are coded. {key}.")
