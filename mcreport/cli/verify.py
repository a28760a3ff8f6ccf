"""`mcreport verify`."""

from pathlib import Path
from typing import Annotated

import typer

import mcreport

_CONCLUSIONS = {
    "identical": ("Identical: the report is what its own data and settings give.", "bold green"),
    "same-results": ("Same results, under other software versions:", "bold green"),
    "different": ("Different: the report is not what was built, or not what its data give.", "bold red"),
}
_UNSIGNED = (
    "Not signed: no digital signature was found, whatever the pages show. Without one, these checks can show "
    "that the report agrees with its own data, but not who made it, when, or that the data are genuine."
)


def verify(
    report: Annotated[Path, typer.Argument(help="A report's folder, or its PDF alone.")] = Path("report"),
    trust: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A root certificate to trust. May be repeated.")
    ] = None,
) -> None:
    """Check a report's hashes and signatures, and recompute its results."""
    from mcreport.cli import terminal

    with terminal.progress() as progress:
        progress("Recomputing the report")
        found = mcreport.verify(report, trust or ())

    def bullets(sentences: tuple[str, ...]) -> None:
        for sentence in sentences:
            terminal.say(f"  - {' '.join(sentence.split())}")

    terminal.say(*_CONCLUSIONS[found.status])
    bullets(found.differences)
    if found.differences and found.other_software:
        terminal.say("The software also differs:")
    bullets(found.other_software)
    if found.report_id:
        bullets((f"Report ID: {found.report_id}",))
    bullets((*found.notes, *found.signatures))
    if found.report_id and not found.signatures:
        terminal.say(_UNSIGNED)
    if found.differences:
        raise typer.Exit(1)
