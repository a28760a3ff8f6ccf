"""Listing, moving and removing what a folder holds, without following links or overwriting."""

import itertools
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Windows' IO_REPARSE_TAG_MOUNT_POINT.
_JUNCTION = 0xA0000003


def is_folder(path: Path) -> bool:
    """Whether it is a real folder, and not a link or a junction to one."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION


def entries(folder: Path) -> Iterator[Path]:
    """Everything beneath `folder`, each subfolder before what it holds."""
    with suppress(FileNotFoundError):
        for path in sorted(folder.iterdir()):
            yield path
            if is_folder(path):
                yield from entries(path)


def copy_permissions(source: Path, target: Path) -> None:
    """Copy the group, mode and times, as far as the drive and the user's rights allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
    with suppress(OSError):
        shutil.copystat(source, target)


def unlock(path: Path) -> None:
    """Give the owner full access, if that is allowed."""
    with suppress(OSError):
        path.chmod(path.stat().st_mode | stat.S_IRWXU)


def remove(path: Path) -> None:
    """Removes a file, or a folder with all that it holds, even if read-only."""
    if is_folder(path):
        unlock(path)
        for child in list(path.iterdir()):
            remove(child)
        path.rmdir()
        return
    if sys.platform == "win32" and not path.is_symlink():
        unlock(path)
    path.unlink(missing_ok=True)


def move(source: Path, target: Path) -> bool:
    """Move a file without overwriting. Return False, with nothing changed, if the name is taken."""
    # A link fails on a name that is taken, where a rename overwrites it everywhere but on Windows.
    if sys.platform != "win32":
        with suppress(OSError):
            os.link(source, target, follow_symlinks=False)
            source.unlink()
            return True
    if os.path.lexists(target):
        return False
    source.rename(target)
    return True


def spare_names(path: Path) -> Iterator[Path]:
    """Names to keep a file under: `name (kept 1)`, `name (kept 2)` and so on."""
    for number in itertools.count(1):
        yield path.with_name(f"{path.stem[:60]} (kept {number}){path.suffix}")
