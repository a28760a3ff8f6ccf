"""The `mcreport` command. Each command imports its work only when it runs, so that --help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

import mcreport
from mcreport.cli import build, check, init, plan, qualify, sign, simulate, verify
from mcreport.errors import McreportError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (
    init.init,
    build.build,
    check.check,
    verify.verify,
    sign.sign,
    qualify.qualify,
    plan.plan,
    simulate.simulate,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"mcreport {mcreport.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Method-comparison reports for clinical laboratories."""


def main() -> None:
    # The matrices are small: further threads cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects here live until the end, so searching them for cycles, as Python does after every
    # few hundred and again as it exits, is a fifth of a build's time and frees next to nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once it has freed so large a block, glibc keeps the memory of smaller arrays for the next ones.
    # Asking the system for it again each time is a sixth of an analysis.
    bytes(30_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="mcreport")
    except McreportError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check permissions and space; close the file if open.")


def _fail(message: str) -> None:
    from mcreport.cli.terminal import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
