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
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from mcreport.analysis.results import FORMAT_VERSION, Results
from mcreport.errors import InputError
from mcreport.record.recipe import resolved_study
from mcreport.record.tables import DATA, RESULTS, SETTINGS, as_json
from mcreport.report.document import template_environment
from mcreport.report.locations import QUARTO_PROJECT, TEMPLATES
from mcreport.report.own_blocks import ALWAYS_OURS
from mcreport.report.rendering import Engine
from mcreport.study.settings import Study
from mcreport.version import __version__

MANIFEST = "manifest.json"
CONTENT = (DATA, SETTINGS, RESULTS)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def software_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "matplotlib")}
    return {"mcreport": __version__, "python": platform.python_version(), **libraries}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _installed(path: Path) -> str:
    # A checkout on Windows may have other line ends.
    return digest(path.read_bytes().replace(b"\r\n", b"\n"))


def template_hashes() -> dict[str, str]:
    own = {name: _installed(TEMPLATES / name) for name in files_in(TEMPLATES)}
    return own | {QUARTO_PROJECT.name: _installed(QUARTO_PROJECT)}


def program_hash() -> str:
    """Of mcreport's own code, which tells apart two builds that bear one version number."""
    return digest("".join(sorted(map(_installed, Path(__file__).parents[1].rglob("*.py")))).encode())


def report_date(study: Study) -> tuple[datetime.date, str]:
    """The date, and where it came from."""
    if study.date:
        return study.date, "study file"
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.date.today(), "clock"
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date(), "SOURCE_DATE_EPOCH"
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{epoch}'. Set it to a number of seconds, or unset it."
        ) from None


def report_id(manifest: Mapping[str, Any], files: Mapping[str, bytes]) -> str:
    """The first 64 bits of the SHA-256 of the manifest, less its ID and outputs, and of `CONTENT`."""
    stated = {key: value for key, value in manifest.items() if key not in ("report_id", "outputs")}
    text = json.dumps([stated, [digest(files[name]) for name in CONTENT]], sort_keys=True)
    digits = digest(text.encode()).upper()
    return "-".join(digits[at : at + 4] for at in range(0, 16, 4))


def describe(results: Results, engine: Engine, files: Mapping[str, bytes]) -> dict[str, Any]:
    """The manifest that the PDF carries: all but the hashes of the outputs."""
    date, origin = report_date(results.study)
    own = results.customisation
    manifest = {
        "date": date.isoformat(),
        "date_from": origin,
        "engine": {"name": engine.name, "version": engine.version},
        "versions": software_versions(),
        "program": program_hash(),
        "seed": results.seed,
        "resamples": results.resamples,
        "inputs": [asdict(source) for source in results.sources],
        "study_file": results.study_file
        and {"name": results.study_file.name, "sha256": results.study_file.sha256},
        "templates": template_hashes(),
        "own_files": {name: digest(content) for name, content in own.files.items()},
        "own_blocks": _own_blocks(own.template),
        "settings": resolved_study(results),
    }
    manifest = {"format_version": FORMAT_VERSION, **manifest}
    return manifest | {"report_id": report_id(manifest, files)}


def _own_blocks(template: str) -> dict[str, bool]:
    """Each block that the laboratory overrides, and whether it always prints ours as well."""
    try:
        blocks = template_environment().parse(template).find_all(nodes.Block)
    except (TemplateSyntaxError, RecursionError):
        return {}  # Rendering refuses the template, and names the line.
    call = nodes.Call(nodes.Name("super", "load"), [], [], None, None)
    return {
        block.name: block.name in ALWAYS_OURS
        or any(isinstance(part, nodes.Output) and call in part.nodes for part in block.body)
        for block in blocks
    }


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """A PDF is not yet signed, so its hash is that of the part that signing leaves as it is."""
    outputs = {name: sha256(folder / name) for name in files_in(folder) if name != MANIFEST}
    (folder / MANIFEST).write_bytes(as_json({**manifest, "outputs": outputs}).encode())


def untouched_outputs(folder: Path) -> set[str]:
    """The files of an earlier report that are still as it wrote them."""
    try:
        outputs = dict(json.loads((folder / MANIFEST).read_bytes())["outputs"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return {MANIFEST} | {
        name for name in files_in(folder) if name in outputs and outputs[name] == sha256(folder / name)
    }
