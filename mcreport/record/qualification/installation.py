"""What is installed, and whether its files are still as the installer wrote them."""

import base64
import csv
import hashlib
import platform
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from mcreport import version
from mcreport.record.manifest import software_versions


@dataclass(frozen=True)
class Package:
    """An installed package. `changed` names the files, of those `checked`, that differ or are missing."""

    name: str
    version: str
    checked: int = 0
    changed: tuple[str, ...] = ()
    why_unchecked: str | None = None


def describe_platform() -> str:
    """The operating system, processor and Python, with nothing that names the machine."""
    python = f"{platform.python_implementation()} {platform.python_version()}"
    # Beyond its number, a kernel's release can hold the name of the machine that built it.
    return f"{platform.system()} {platform.release().partition('-')[0]}, {platform.machine()}; {python}"


def _is_intact(path: Path, recorded: str) -> bool:
    algorithm, _, expected = recorded.partition("=")
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, algorithm).digest()
    except OSError:
        return False
    return base64.urlsafe_b64encode(digest).decode().rstrip("=") == expected


def inspect_package(installed: metadata.Distribution) -> Package:
    """Check a package's files against the hashes that its installer recorded."""
    # Not `installed.files`, which passes over files that have gone missing.
    rows = csv.reader((installed.read_text("RECORD") or "").splitlines())
    # Launchers outside the library, and compiled caches, are rewritten in ordinary use.
    hashes = {
        name: recorded
        for name, recorded, _ in filter(None, rows)
        if recorded and not name.startswith("..") and not name.endswith(".pyc")
    }
    # conda patches files as it installs them, so the hashes that it passes on are not its own.
    if not hashes or (installed.read_text("INSTALLER") or "").strip() == "conda":
        return Package(installed.name, installed.version, why_unchecked="The installer recorded no hashes.")
    root = Path(str(installed.locate_file("")))
    changed = tuple(name for name, recorded in hashes.items() if not _is_intact(root / name, recorded))
    return Package(installed.name, installed.version, len(hashes), changed)


def _inspect_library(name: str) -> Package:
    try:
        return inspect_package(metadata.distribution(name))
    except metadata.PackageNotFoundError:
        return Package(name, "not installed", changed=("the whole package",))


def inspect_installation() -> tuple[Package, ...]:
    """Check mcreport, then the libraries that it requires or, from a source folder, that reports name."""
    running = Path(version.__file__).resolve()
    for own in metadata.distributions(name="mcreport"):
        if Path(str(own.locate_file("mcreport/version.py"))).resolve() == running:
            names = [re.split(r"[^\w.-]", line)[0] for line in own.requires or () if ";" not in line]
            return inspect_package(own), *map(_inspect_library, names)
    source = Package("mcreport", version.__version__, why_unchecked="It runs from a source folder.")
    return source, *(
        _inspect_library(name) for name in software_versions() if name not in ("mcreport", "python")
    )
