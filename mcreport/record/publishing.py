"""Putting a finished report in its folder all at once, at no risk to what is already there.

The report is built in a scratch folder beside its own. Whatever else the old folder holds is linked
into the new one, and the two then change places.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.record.manifest import files_in, untouched_outputs
from mcreport.record.swapping import exchange

ABANDONED_AFTER_SECONDS = 3600
_DOCUMENTS = ("report.pdf", "report.html", "report.docx")


def _scratch_prefix(out: Path) -> str:
    return f".{out.name}.mcreport-"


def _tidy_after_kills(out: Path) -> None:
    for scratch in [path for path in out.parent.iterdir() if path.name.startswith(_scratch_prefix(out))]:
        with suppress(OSError):
            if (scratch / "previous").exists() and not out.exists():
                (scratch / "previous").rename(out)
            if time.time() - scratch.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(scratch)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Memory sticks and some network drives have no links.
        shutil.copy2(source, target)


def _spare(inputs: Sequence[Path], out: Path) -> None:
    """Only an earlier report's own files are ever replaced or removed."""
    earlier = [out / name for name in untouched_outputs(out)]
    for path in (path for path in inputs if any(map(path.samefile, earlier))):
        raise InputError(
            f"{path} is an input, and part of the report in {out}, which this build would replace. "
            "Choose another folder with --out."
        )


def _carry_over(out: Path, stage: Path) -> None:
    earlier = untouched_outputs(out)
    others = [name for name in files_in(out) if name not in earlier]
    # A signed document must stay beside its own data, even if this build writes other formats.
    if precious := [name for name in others if (stage / name).exists() or name in _DOCUMENTS]:
        raise InputError(
            f"{out} holds {listed(precious)}, which mcreport did not write, or which has been signed or "
            "changed since. Move it away, or choose another folder with --out."
        )
    if stale := [name for name in others if name.removeprefix("source/") in _DOCUMENTS]:
        raise InputError(
            f"{out} holds {listed(stale)}, rendered from the earlier report, which could be taken for the "
            "new one. Move it away or delete it, or choose another folder with --out."
        )

    def ours(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).relative_to(out).as_posix() in earlier]

    shutil.copytree(out, stage, symlinks=True, ignore=ours, copy_function=_link, dirs_exist_ok=True)


def _change_places(stage: Path, out: Path) -> None:
    if exchange(stage, out):
        return
    # Killed between these two steps, the old report is whole, and the next build puts it back.
    previous = out.rename(stage.with_name("previous"))
    try:
        stage.rename(out)
    except BaseException:
        previous.rename(out)
        raise


@contextmanager
def publishing(out: Path, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """A scratch folder that replaces the earlier report in `out`, if the block succeeds."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    out = out.resolve()
    if Path.cwd().resolve().is_relative_to(out) or os.path.ismount(out):
        raise InputError(
            f"A report replaces its whole folder in one step, which cannot be done to {out} while it is "
            f"the current folder or a drive. Give it a folder of its own, such as --out {out / 'report'}."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    _tidy_after_kills(out)
    _spare(inputs, out)
    with tempfile.TemporaryDirectory(prefix=_scratch_prefix(out), dir=out.parent) as scratch:
        stage = Path(scratch) / "report"
        stage.mkdir()
        yield stage
        # A full disk may be reported only now.
        for name in files_in(stage):
            with (stage / name).open("rb+") as file:
                os.fsync(file.fileno())
        if out.exists():
            _carry_over(out, stage)
            _change_places(stage, out)
        else:
            stage.rename(out)
