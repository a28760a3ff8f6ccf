"""`manifest.json`: what went into a report, and the hash of every file that came out."""

import datetime
import os
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcreport.errors import InputError
from mcreport.figures.fonts import FONT_PACKAGE
from mcreport.kinds.results import Results
from mcreport.record.files import digest, report_id
from mcreport.record.recipe import resolved_study
from mcreport.report.engines import Engine
from mcreport.report.locations import QUARTO_PROJECT, TEMPLATES, template_files
from mcreport.study.settings import Study
from mcreport.version import FORMAT_VERSION, __version__


def software_versions() -> dict[str, str]:
    """The versions of mcreport, Python, the libraries that compute, and the package with the font."""
    libraries = {name: version(name) for name in ("numpy", "scipy", FONT_PACKAGE)}
    return {"mcreport": __version__, "python": platform.python_version(), **libraries}


def _installed(path: Path) -> str:
    # A checkout on Windows may have other line ends.
    return digest(path.read_bytes().replace(b"\r\n", b"\n"))


def template_hashes() -> dict[str, str]:
    """The hash of each installed template, by its name."""
    own = {path.relative_to(TEMPLATES).as_posix(): _installed(path) for path in template_files()}
    return own | {QUARTO_PROJECT.name: _installed(QUARTO_PROJECT)}


def program_hash() -> str:
    """A hash of mcreport's own code, which tells apart two builds that bear one version number."""
    return digest("".join(sorted(map(_installed, Path(__file__).parents[1].rglob("[!.]*.py")))).encode())


def report_date(study: Study) -> tuple[datetime.date, str]:
    """The report's date and its origin: the study file, SOURCE_DATE_EPOCH or the clock."""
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


def describe(results: Results, engine: Engine, files: Mapping[str, bytes]) -> dict[str, Any]:
    """The manifest, but for what follows from the documents: their hashes and their pages' digests."""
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
        "settings": resolved_study(results),
    }
    manifest = {"format_version": FORMAT_VERSION, **manifest}
    return manifest | {"report_id": report_id(manifest, files)}
