"""The arguments that `build` and `check` share."""

from pathlib import Path
from typing import Annotated

import typer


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
X = Annotated[
    str | None, typer.Option("--x", metavar="COLUMN", help="The comparative (current) method's column.")
]
Y = Annotated[str | None, typer.Option("--y", metavar="COLUMN", help="The candidate (new) method's column.")]
Limits = Annotated[
    list[float] | None,
    typer.Option(
        "--limit", metavar="LEVEL", parser=_level, help="A medical decision limit. Repeat for each."
    ),
]
Allowable = Annotated[
    str | None,
    typer.Option(metavar="SPEC", help="The allowable bias: 5%, 0.2, or '5% or 0.2' for the greater."),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Exit with status 1 unless every verdict is accepted.")
]
