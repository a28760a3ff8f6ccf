"""`mcreport check`."""

from typing import Annotated

import typer

import mcreport
from mcreport.cli.options import Allowable, Inputs, Kind, Limits, Strict, X, Y


def check(
    inputs: Inputs = None,
    kind: Kind = None,
    x: X = None,
    y: Y = None,
    limits: Limits = None,
    allowable: Allowable = None,
    json: Annotated[bool, typer.Option("--json", help="Print results.json, or the open questions.")] = False,
    strict: Strict = False,
) -> None:
    """Analyse the results and write nothing."""
    from mcreport.cli import terminal

    with terminal.questions_as_json(json), terminal.progress() as progress:
        results = mcreport.analyse(
            inputs or ".", kind=kind, x=x, y=y, limits=limits or None, allowable=allowable, progress=progress
        )
    if json:
        terminal.show_json(results.to_dict())
    else:
        terminal.show_verdicts(results)
    terminal.exit_if_strict(results, strict)
