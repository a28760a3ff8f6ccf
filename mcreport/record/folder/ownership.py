"""Which files in a folder mcreport wrote, and for what purpose."""

import json
from pathlib import Path
from typing import Literal

from mcreport.record.files import MANIFEST, digest, sha256

Purpose = Literal["report", "qualification"]
QUALIFICATION = "qualification.json"


def written_in(folder: Path) -> tuple[Purpose | None, dict[str, str]]:
    """What mcreport wrote the folder for, and the hashes of its files and manifest. None if it did not."""
    try:
        content = (folder / MANIFEST).read_bytes()
        manifest = json.loads(content)
    except (OSError, ValueError, RecursionError):
        return None, {}
    purpose: Purpose
    match manifest:
        case {"format_version": _, "report_id": str(), "versions": {"mcreport": str()}, "outputs": dict()}:
            purpose = "report"
        case {"date": str(), "outputs": dict(outputs), **rest} if QUALIFICATION in outputs and not rest:
            purpose = "qualification"
        case _:
            return None, {}
    return purpose, manifest["outputs"] | {MANIFEST: digest(content)}


def outputs_of(folder: Path, purpose: Purpose) -> dict[str, str]:
    """The hashes of the files that were written in `folder` for this same purpose."""
    found, outputs = written_in(folder)
    return outputs if found == purpose else {}


def is_untouched(path: Path, recorded: str | None) -> bool:
    """Whether it is an ordinary file that still has the `recorded` hash."""
    return bool(recorded) and not path.is_symlink() and path.is_file() and sha256(path) == recorded


def untouched_outputs(folder: Path, purpose: Purpose = "report") -> set[str]:
    """The files of an earlier report or qualification that are still as it wrote them."""
    outputs = outputs_of(folder, purpose)
    return {name for name, recorded in outputs.items() if is_untouched(folder / name, recorded)}
