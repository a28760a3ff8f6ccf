"""The `mcreport` command. Each command imports its work only when it runs, so that --help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

import mcreport
from mcreport.cli import app as page
from mcreport.cli import build, check, init, plan, qualify, sign, simulate, verify
from mcreport.errors import McreportError
from mcreport.workers import spare_memory_work

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
for command in (
    page.app,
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
    spare_memory_work()
    # Python would search for cycles once more as it exits.
    atexit.register(gc.freeze)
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
