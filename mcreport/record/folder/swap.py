"""Exchanging two folders in one step, which Python's own library cannot do."""

import ctypes
import os
import sys
from pathlib import Path

# AT_FDCWD, and RENAME_EXCHANGE on Linux or RENAME_SWAP on macOS.
_CURRENT_FOLDER, _EXCHANGE = -100, 2


def exchange(one: Path, other: Path) -> bool:
    """Swap two folders. Return False, with nothing changed, where the system cannot, as on Windows."""
    if sys.platform == "win32":
        return False
    library, paths = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    if hasattr(library, "renameat2"):
        return not library.renameat2(_CURRENT_FOLDER, paths[0], _CURRENT_FOLDER, paths[1], _EXCHANGE)
    return hasattr(library, "renamex_np") and not library.renamex_np(*paths, _EXCHANGE)
