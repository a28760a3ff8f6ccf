"""Bringing the user's files from an old folder to the new one that takes its place.

They are linked into the new folder before the swap, so that it is complete from its first moment. The old
folder is emptied afterwards, file by file, which finds whatever was saved in between.
"""

import errno
import filecmp
import os
import stat
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import copy2

from mcreport.record.files import DOCUMENTS, MANIFEST, sha256
from mcreport.record.folder.entries import copy_permissions, is_folder, move, remove, spare_names, unlock
from mcreport.record.folder.ownership import is_untouched

# A program working inside the old folder can still save there, so each file is judged out of its reach.
HELD = ".mcreport-held"
# The coarsest file times, those of FAT drives, are in steps of two seconds.
_CLOCK_TICK_SECONDS = 3
# The tries at emptying a folder in which another program keeps saving: a judgement.
_PASSES = 100


@dataclass(frozen=True)
class Stamp:
    """A file's size and time when it was carried over.

    A recent one has a hash too, since a further edit could bear the same time.
    """

    size: int
    modified: int
    content: str | None

    def fits(self, path: Path) -> bool:
        """Whether the file is still as it was carried."""
        status = path.lstat()
        same = (status.st_size, status.st_mtime_ns) == (self.size, self.modified)
        return same and (self.content is None or is_untouched(path, self.content))


def _link(source: Path, target: Path) -> Stamp:
    recent = time.time() - _CLOCK_TICK_SECONDS
    try:
        # Windows cannot remove one name of a read-only file without unlocking the other.
        if sys.platform == "win32" and not os.access(source, os.W_OK):
            copy2(source, target)
        else:
            os.link(source, target)
    except FileExistsError:
        raise
    except OSError:  # Memory sticks and some network drives have no links.
        copy2(source, target)
    status = target.stat()
    return Stamp(status.st_size, status.st_mtime_ns, sha256(target) if status.st_mtime > recent else None)


def carry(names: Sequence[str], old: Path, new: Path) -> dict[str, Stamp]:
    """Gives `new` the named folders and plain files of `old`. Links and the like follow after the swap."""
    stamps, folders = {}, [""]
    for name in names:
        with suppress(FileNotFoundError):
            if is_folder(old / name):
                (new / name).mkdir(exist_ok=True)
                folders.append(name)
            elif stat.S_ISREG((old / name).lstat().st_mode):
                stamps[name] = _link(old / name, new / name)
    for name in reversed(folders):
        copy_permissions(old / name, new / name)
    return stamps


def _keep_beside(path: Path, target: Path) -> Path:
    return next(name for name in spare_names(target) if move(path, name))


def _are_linked(one: Path, other: Path) -> bool:
    status = one.lstat()
    # Some network drives give every file the number 0.
    return status.st_nlink > 1 and status.st_ino != 0 and os.path.samestat(status, other.lstat())


def _are_alike(one: Path, other: Path) -> bool:
    return not (one.is_symlink() or other.is_symlink()) and filecmp.cmp(one, other, shallow=False)


def _bring(path: Path, target: Path, stamp: Stamp | None) -> None:
    """Move a user's file to the new folder.

    Of two versions, one is dropped only if it is the one that was carried, or they are alike.
    """
    with suppress(FileNotFoundError):
        if _are_linked(path, target):
            return path.unlink()
        if stamp and stamp.fits(target):
            # Set aside and judged again, since it could be saved at this very moment.
            aside = next(name for name in spare_names(target) if not os.path.lexists(name))
            target.rename(aside)
            if not move(path, target):
                _keep_beside(path, target)
            if stamp.fits(aside):
                remove(aside)
            return None
        if os.path.lexists(target) and ((stamp and stamp.fits(path)) or _are_alike(path, target)):
            return remove(path)
    if os.path.lexists(path) and not move(path, target):
        _keep_beside(path, target)
    return None


def _subfolder(old: Path, target: Path) -> Path:
    if os.path.lexists(target) and not is_folder(target):
        target = next(name for name in spare_names(target) if is_folder(name) or not os.path.lexists(name))
    with suppress(FileExistsError):
        target.mkdir()
        copy_permissions(old, target)
    return target


def empty_into(
    old: Path, new: Path, replaced: Mapping[str, str], stamps: Mapping[str, Stamp], within: str = ""
) -> None:
    """Removes `old`. Files that have their hash in `replaced` go with it, and all others move to `new`."""

    def settle(path: Path) -> None:
        name = within + path.name
        if is_untouched(path, replaced.get(name)):
            remove(path)
        elif name in replaced or (replaced and name.removeprefix("source/") in DOCUMENTS):
            # Under its own name it would pass for a part of the new report.
            _keep_beside(path, new / path.name)
        else:
            _bring(path, new / path.name, stamps.get(name))

    unlock(old)
    held = old / HELD
    for _ in range(_PASSES):
        held.mkdir(exist_ok=True)
        for path in list(held.iterdir()):
            settle(path)
        # The manifest goes last: after a kill, it tells which of the remaining files are ours.
        for path in sorted(set(old.iterdir()) - {held}, key=lambda path: path.name == MANIFEST):
            if is_folder(path):
                empty_into(path, _subfolder(path, new / path.name), replaced, stamps, f"{within}{path.name}/")
                continue
            with suppress(FileNotFoundError):
                settle(path.rename(held / path.name))
        held.rmdir()
        with suppress(OSError):
            return old.rmdir()
    raise OSError(errno.ENOTEMPTY, "The folder is still in use", str(old))
