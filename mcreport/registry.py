"""The kinds of experiment besides the comparison. Each is a package in `kinds`, loaded part by part."""

from importlib import import_module
from types import ModuleType
from typing import Literal

from mcreport.errors import InputError

# The method comparison, which has its own reader and the section `[data]`, and so is not in `KINDS`.
COMPARISON = "comparison"
# Each kind's title, in the order in which they are analysed and reported.
KINDS: dict[str, str] = {
    "precision": "Precision",
    "linearity": "Linearity",
    "reference-interval": "Reference interval",
    "comparability": "Comparability",
    "detection-limits": "Detection limits",
    "carry-over": "Carry-over",
}

Part = Literal["settings", "layout", "analysis", "figure", "scenarios"]


def key_of(kind: str) -> str:
    """The name of a kind's package, of its templates' folder and of its section in the study file."""
    return kind.replace("-", "_")


def part(kind: str, name: Part) -> ModuleType:
    """Import one module of a kind's package."""
    return import_module(f"mcreport.kinds.{key_of(kind)}.{name}")


def known_kind(name: str) -> str:
    """The kind that the user named, in any case and with spaces or underscores. Raises `InputError`."""
    kind = "-".join(str(name).casefold().replace("_", " ").split())
    if kind not in KINDS:
        raise InputError(f"'{name}' is not a kind of experiment. Choose among {', '.join(KINDS)}.")
    return kind
