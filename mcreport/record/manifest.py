"""`manifest.json`: what went into a report, and the hash of every file that came out."""

import datetime
import hashlib
import json
import os
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from mcreport.analysis.results import FORMAT_VERSION, Results
from mcreport.errors import InputError
from mcreport.record.tables import as_json
from mcreport.study.settings import Study
from mcreport.version import __version__

MANIFEST = "manifest.json"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def software_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "matplotlib")}
    return {"mcreport": __version__, "python": platform.python_version(), **libraries}


def report_date(study: Study) -> datetime.date:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if study.date or not epoch:
        return study.date or datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{epoch}'. Set it to a number of seconds, or unset it."
        ) from None


def write_manifest(
    folder: Path,
    results: Results,
    date: datetime.date,
    engine: Mapping[str, str],
    versions: Mapping[str, str],
) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "date": date.isoformat(),
        "engine": engine,
        "versions": versions,
        "seed": results.seed,
        "inputs": [asdict(source) for source in results.sources],
        "outputs": {name: sha256(folder / name) for name in files_in(folder)},
    }
    (folder / MANIFEST).write_bytes(as_json(manifest).encode())


def untouched_outputs(folder: Path) -> set[str]:
    """The files of an earlier report that are still as it wrote them."""
    try:
        outputs = dict(json.loads((folder / MANIFEST).read_bytes())["outputs"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return {MANIFEST} | {
        name for name in files_in(folder) if name in outputs and outputs[name] == sha256(folder / name)
    }
