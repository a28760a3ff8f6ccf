"""`mcreport verify`."""

from pathlib import Path
from typing import Annotated

import typer

import mcreport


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

    listing = found.status == "same-results"
    terminal.say(found.conclusion[:-1] + ".:"[listing], "bold red" if found.differences else "bold green")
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
    if found.unsigned:
        terminal.say(found.unsigned)
    if found.differences:
        raise typer.Exit(1)
