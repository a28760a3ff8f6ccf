"""`mcreport sign`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import mcreport
from mcreport.errors import InputError

PASSPHRASE = "MCREPORT_KEY_PASSPHRASE"


def sign(
    pdf: Annotated[Path, typer.Argument(help="The report's PDF, or its folder.", exists=True)],
    key: Annotated[Path, typer.Option(help="Your PKCS#12 key (.p12 or .pfx).", exists=True, dir_okay=False)],
    meaning: Annotated[str, typer.Option(help="performed, reviewed or approved; more words may follow.")],
    timestamp_url: Annotated[
        str | None, typer.Option(help="An RFC 3161 time-stamp server. Without it, no network is used.")
    ] = None,
) -> None:
    """Check that a report is intact, then add your signature to its PDF.

    The key's passphrase is asked for, or read from MCREPORT_KEY_PASSPHRASE.
    """
    from mcreport.cli import terminal

    signed = mcreport.sign(pdf, key, meaning, passphrase=_passphrase(key), timestamp_url=timestamp_url)
    terminal.say(f"{signed.name} signed {pdf} on {signed.time}, meaning '{signed.meaning}'.")
    if signed.row:
        terminal.say(f"The signature is shown in the row '{signed.row}'.")
    else:
        terminal.say(
            "No sign-off row is free for this meaning, so the signature is not shown on the page. "
            "mcreport verify and a PDF reader's signature panel list it."
        )


def _passphrase(key: Path) -> str:
    from mcreport.record.signing.keys import is_protected

    if PASSPHRASE in os.environ or not is_protected(key):
        return os.environ.get(PASSPHRASE, "")
    if not sys.stdin.isatty():
        raise InputError(f"{key} needs its passphrase. Run this in a terminal, or set {PASSPHRASE}.")
    return typer.prompt(f"Passphrase for {key.name}", hide_input=True)
