"""Replacing a file in one step, so that a full disk or a crash cannot leave half of it."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged_file(path: Path, content: bytes) -> Iterator[Path]:
    """Write `content` to a hidden file beside `path`, with the same permissions, and yield that file.

    The caller makes any last checks, then calls its `replace(path)`. Otherwise it is deleted.
    """
    # An ordinary file, unlike one from `tempfile`, takes the permissions that its folder gives.
    staged = path.with_name(f".mcreport-{secrets.token_hex(8)}")
    try:
        with staged.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, staged)
        yield staged
    finally:
        if staged.exists():
            # Windows does not delete a read-only file.
            staged.chmod(stat.S_IWRITE)
            staged.unlink()
