"""`mcreport qualify`."""

from pathlib import Path
from typing import Annotated

import typer


def qualify(
    engine: Annotated[
        str | None, typer.Option(metavar="quarto|builtin", help="Default: Quarto where it is found.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")] = Path("qualification"),
) -> None:
    """Test this installation against reference cases, and write a qualification report."""
    import mcreport.api.qualify
    from mcreport.cli import terminal

    with terminal.progress() as progress:
        found = mcreport.api.qualify.qualify(out, engine=engine, progress=progress)
    tally = f"{sum(case.passed for case in found.cases)} of {len(found.cases)} reference cases agree."
    if found.passed:
        terminal.say(f"Qualification passed: {tally}", "bold green")
    else:
        terminal.say(f"Qualification failed: {tally} These did not pass:", "bold red")
        for failure in found.failures:
            terminal.say(f"  - {failure}")
        terminal.say("Do not use this installation. Install mcreport afresh, and qualify it again.")
    for package in found.packages:
        if package.why_unchecked:
            terminal.say(f"The files of {package.name} were not checked. {package.why_unchecked}")
    terminal.say(f"Written to {out}: report.pdf, report.html and qualification.json")
    if not found.passed:
        raise typer.Exit(1)
