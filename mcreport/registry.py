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
    """The name of its package, its templates' folder and its section of the study file."""
    return kind.replace("-", "_")


def part(kind: str, name: Part) -> ModuleType:
    return import_module(f"mcreport.kinds.{key_of(kind)}.{name}")


def known_kind(name: str) -> str:
    kind = "-".join(str(name).casefold().replace("_", " ").split())
    if kind not in KINDS:
        raise InputError(f"'{name}' is not a kind of experiment. Choose among {', '.join(KINDS)}.")
    return kind
