"""`mcreport app`."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

USUAL_FOLDER = "mcreport studies"


def app(
    folder: Annotated[
        Path | None,
        typer.Argument(
            help=f"Where studies are kept. Left out, '{USUAL_FOLDER}' in Documents.", file_okay=False
        ),
    ] = None,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, metavar="N", help="Left out, any that is free.", show_default=False),
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the page, to go from exports to a signed report in the browser."""
    from platformdirs import user_documents_path

    from mcreport.app.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        print("Keep this window open while you work. Close it, or press Ctrl+C, to stop.", file=sys.stderr)
        if not no_browser:
            # Some browsers' launchers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(folder or user_documents_path() / USUAL_FOLDER, port, ready)
