"""Putting a finished report in its folder, at no risk to what is already there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.record.manifest import files_in, untouched_outputs


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """A scratch folder whose files replace the earlier report in `out`, if the block succeeds."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mcreport-", dir=out.parent) as scratch:
        stage = Path(scratch) / "report"
        stage.mkdir()
        yield stage
        earlier, names = untouched_outputs(out), files_in(stage)
        if others := [name for name in names if name not in earlier and (out / name).exists()]:
            raise InputError(
                f"{out} holds {listed(others)}, which mcreport did not write or which has changed since. "
                "Move it away, or choose another folder with --out."
            )
        for name in names:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(out / name)
        for name in earlier.difference(names):
            (out / name).unlink()
