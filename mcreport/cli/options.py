"""The arguments that `build` and `check` share."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from mcreport.registry import KINDS

_REMEDIES = {
    "--x": 'To average replicates, name their columns together: --x "A, B".',
    "--y": 'To average replicates, name their columns together: --y "A, B". '
    "To compare several methods, run once for each.",
    "--allowable": 'For the greater of two, write --allowable "5% or 0.2". '
    "For one at each limit, use a study file.",
}


def _refuse_repeats(context: typer.Context, value: str | None) -> str | None:
    """Refuse any of the command's single-valued options that is given more than once."""
    # The parser keeps only an option's last value, so the repeats must be counted from the arguments.
    if sys.argv[1:2] == [context.info_name]:
        *_, given = context.command.make_parser(context).parse_args(sys.argv[2:])
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                name = option.opts[0]
                remedy = _REMEDIES.get(name, "Give it once.")
                context.fail(f"{name} is given {times} times, but takes one value. {remedy}")
    return value


def _level(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(
            f"'{text}' is not one number. Use a decimal point, and repeat --limit for each."
        ) from None


Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[INPUT]",
        help="A data file, a study file, or a folder with study.toml (default: this folder).",
    ),
]
Kind = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        callback=_refuse_repeats,
        help=f"If the data are no method comparison: {', '.join(KINDS)}.",
    ),
]
X = Annotated[
    str | None,
    typer.Option(
        "--x",
        metavar="COLUMN",
        callback=_refuse_repeats,
        help="The comparative (current) method's column, or the reference instrument.",
    ),
]
Y = Annotated[
    str | None,
    typer.Option(
        "--y", metavar="COLUMN", callback=_refuse_repeats, help="The candidate (new) method's column."
    ),
]
Limits = Annotated[
    list[float] | None,
    typer.Option(
        "--limit", metavar="LEVEL", parser=_level, help="A medical decision limit. Repeat for each."
    ),
]
Allowable = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        callback=_refuse_repeats,
        help="The allowable bias: 5%, 0.2, or '5% or 0.2' for the greater.",
    ),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Exit with status 1 unless every verdict is accepted.")
]
