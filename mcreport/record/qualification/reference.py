"""The packaged reference cases. No expected value in them comes from mcreport."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mcreport.registry import KINDS, part

FOLDER = Path(__file__).with_name("cases")
_READERS = {".json": json.loads, ".toml": tomllib.loads}


@dataclass(frozen=True)
class Case:
    """One reference case.

    `runner` names what is run on `inputs`. Each key of `expected` is a dotted path into its answer.

    A number may differ by `tolerance` times its size or, if its path is in `margins`, by that amount.
    """

    section: str
    title: str
    source: str
    runner: str
    inputs: Mapping[str, Any]
    expected: Mapping[str, Any]
    tolerance: float = 0.0
    margins: Mapping[str, float] = field(default_factory=dict)


def load_cases() -> list[Case]:
    """Every case in the folder, and each kind's.

    One that names a set in `data` has those inputs as well as its own. A set in the case's own file comes
    before one of the same name in another file.
    """
    files = [
        _READERS[path.suffix](path.read_text(encoding="utf-8"))
        for path in [
            *sorted(FOLDER.iterdir()),
            *(Path(part(kind, "settings").__file__ or "").with_name("cases.toml") for kind in KINDS),
        ]
        if path.suffix in _READERS and not path.name.startswith(".")
    ]
    data = {name: inputs for file in files for name, inputs in file.get("data", {}).items()}
    cases = []
    for file in files:
        for entry in file["cases"]:
            shared = (data | file.get("data", {}))[entry.pop("data")] if "data" in entry else {}
            cases.append(Case(**entry | {"inputs": shared | entry.get("inputs", {})}))
    return cases
