"""`mcreport verify`."""

from pathlib import Path
from typing import Annotated

import typer

import mcreport

_CONCLUSIONS = {
    "identical": ("Identical: the report is what its own data and settings give.", "bold green"),
    "same-results": ("Same results, under other software versions:", "bold green"),
    "intact": ("Intact: no change was found, but this software does not reproduce the record.", "bold green"),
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
    """Check that a report is intact, reproduce it, and say what today's rules would decide."""
    from mcreport.cli import terminal

    with terminal.progress() as progress:
        progress("Recomputing the report")
        found = mcreport.verify(report, trust or ())

    def bullets(sentences: tuple[str, ...]) -> None:
        for sentence in sentences:
            terminal.say(f"  - {' '.join(sentence.split())}")

    conclusion, style = _CONCLUSIONS[found.status]
    if found.status == "intact" and not found.pages_compared:
        conclusion = (
            "No change was found in what could be checked, and this software does not reproduce the record."
        )
    terminal.say(conclusion, style)
    bullets(found.differences)
    if found.status in ("intact", "different") and found.other_software:
        terminal.say("The software differs from that which made the record:")
    bullets(found.other_software)
    if found.report_id:
        bullets((f"Report ID: {found.report_id}",))
    if found.status == "intact":
        bullets((f"To reproduce it, install {found.made_with}.",))
    bullets((*found.notes, *found.signatures))
    if found.advice:
        terminal.say("To review: today's rules would decide otherwise. The record stands.", "bold yellow")
        bullets(found.advice)
    if found.report_id and not found.signatures:
        terminal.say(_UNSIGNED)
    if found.differences:
        raise typer.Exit(1)
