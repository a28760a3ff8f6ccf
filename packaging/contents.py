"""Decides which files go into the Windows zip, and where."""

import csv
import io
import re
from pathlib import PurePosixPath

# Windows allows 259 characters. This leaves 139 for the folder that the user unpacks into.
LONGEST_PATH = 120
UNUSED_CONDA_PACKAGES = {"ca-certificates", "packaging", "pip", "setuptools", "tk", "tzdata", "wheel"}

_UNUSED_PYTHON = re.compile(
    r"Lib/(ensurepip|idlelib|lib2to3|site-packages|tkinter|turtledemo|venv)/"
    r"|DLLs/(_test|_tkinter|_ctypes_test|xxlimited)"
)
_UNUSED_FOLDERS = {"__pycache__", "sample_data", "test", "tests"}
_UNUSED_SUFFIXES = {".a", ".c", ".cpp", ".h", ".lib", ".pdb", ".pxd", ".pyx", ".whl"}
# These describe the computer that made the zip.
_INSTALLER_NOTES = {".lock", "direct_url.json", "uv_build.json", "uv_cache.json"}
_LICENCE = re.compile(r"licen[cs]e|copying|notice|^ofl", re.IGNORECASE)


def _is_unused(path: PurePosixPath) -> bool:
    return path.suffix in _UNUSED_SUFFIXES or not _UNUSED_FOLDERS.isdisjoint(path.parent.parts)


def python_place(name: str) -> str | None:
    """Where a file of conda's Python goes, or None if it is left out."""
    path = PurePosixPath(name)
    if _is_unused(path) or _UNUSED_PYTHON.match(name):
        return None
    # conda relies on PATH for these. Windows always looks beside python.exe.
    if name.startswith("Library/bin/") and path.suffix == ".dll":
        return path.name
    return name if path.parts[0] in ("DLLs", "Lib") or path.suffix == ".dll" or name == "python.exe" else None


def is_shipped(name: str) -> bool:
    """Whether a file installed from a wheel is kept."""
    path = PurePosixPath(name)
    if path.parts[0] in ("bin", "share") or path.name in _INSTALLER_NOTES:
        return False
    return path.parts[0] == "mcreport" or is_licence(name) or not _is_unused(path)


def is_licence(name: str) -> bool:
    path = PurePosixPath(name)
    if path.suffix.lower() in (".docx", ".py", ".pyc", ".pyi", ".rtf"):
        return False
    return bool(_LICENCE.search(path.name)) or ".dist-info/licenses/" in name


def pruned_record(record: str) -> str:
    """A wheel's RECORD without the files left out, which `qualify` would report as missing."""
    text = io.StringIO()
    rows = csv.reader(record.splitlines())
    csv.writer(text, lineterminator="\n").writerows(row for row in rows if row and is_shipped(row[0]))
    return text.getvalue()
