"""The `mcreport` command. Each command imports its work only when it runs, so that --help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

import mcreport
from mcreport.cli import app as page
from mcreport.cli import build, check, init, plan, qualify, sign, simulate, supervisor, verify
from mcreport.errors import McreportError
from mcreport.memory import OUT_OF_MEMORY, is_out_of_memory, tune_for_short_process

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
    """Run the command. An error that the user can act on is printed plainly, with exit status 2."""
    # The matrices are small: further threads cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python would search for cycles once more as it exits.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if supervisor.needs_supervisor():
            sys.exit(supervisor.run_supervised())
        tune_for_short_process()
        app(prog_name="mcreport")
    except McreportError as error:
        _fail(str(error))
    except Exception as error:
        if is_out_of_memory(error):
            _fail_for_memory()
        if not isinstance(error, OSError):
            raise
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check permissions and space; close the file if open.")
    finally:
        supervisor.note_finished()


def _fail_for_memory() -> NoReturn:
    # Unlike `_fail`, this imports nothing, which would take more memory.
    print(f"Error: {OUT_OF_MEMORY}", file=sys.stderr)
    sys.exit(2)


def _fail(message: str) -> NoReturn:
    from mcreport.cli.terminal import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
