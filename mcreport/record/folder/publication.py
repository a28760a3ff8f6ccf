"""Putting a finished report in its folder all at once, at no risk to what is already there.

The report is built in a hidden folder beside its own, and the two then change places. In the hidden folder,
`stage` has never been in the user's reach, and may be deleted. `previous` may have been, and never is.
"""

import os
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mcreport.display import hint, listed
from mcreport.errors import InputError, McreportError
from mcreport.memory import remove_if_aborted
from mcreport.record.files import DOCUMENTS, files_in
from mcreport.record.folder.entries import copy_permissions, entries, is_folder, remove, unlock
from mcreport.record.folder.ownership import Purpose, outputs_of, untouched_outputs, written_in
from mcreport.record.folder.swap import exchange
from mcreport.record.folder.user_files import HELD, Stamp, carry, empty_into

# A judgement: far longer than any build takes.
ABANDONED_AFTER_SECONDS = 3600
_STAGE, _PREVIOUS = "stage", "previous"


def _scratch_prefix(out: Path) -> str:
    return f".{out.name}.mcreport-"


def _new_scratch(out: Path) -> Path:
    return out.with_name(_scratch_prefix(out) + secrets.token_hex(4))


def _clear(scratch: Path, out: Path, purpose: Purpose, stamps: Mapping[str, Stamp]) -> None:
    """Removes a hidden folder, however far its build came, and returns to `out` what belongs there."""
    stage, previous = scratch / _STAGE, scratch / _PREVIOUS
    if is_folder(previous):
        if not out.exists():
            previous.rename(out)
        elif stage.exists() and not written_in(out)[0]:
            # Another program made the folder anew between the two renames, so nothing replaced the report.
            empty_into(previous, out, {}, {})
        else:
            replaced = outputs_of(previous, purpose) or outputs_of(previous / HELD, purpose)
            empty_into(previous, out, replaced, stamps)
    with suppress(OSError):
        remove(stage)
        scratch.rmdir()


def _tidy_after_kills(out: Path, purpose: Purpose) -> None:
    for scratch in [path for path in out.parent.iterdir() if path.name.startswith(_scratch_prefix(out))]:
        with suppress(OSError):
            if not is_folder(scratch) or written_in(scratch / _PREVIOUS)[0] not in (None, purpose):
                continue
            abandoned = time.time() - scratch.stat().st_mtime > ABANDONED_AFTER_SECONDS
            if abandoned or (scratch / _PREVIOUS).exists():
                # The new name keeps a build that is in fact still running from working on it too.
                _clear(scratch.rename(_new_scratch(out)), out, purpose, {})


def _check_replaceable(out: Path, inputs: Sequence[Path], purpose: Purpose) -> None:
    if (found := written_in(out)[0]) not in (None, purpose):
        raise InputError(
            f"{out} holds a {found}, which a {purpose} may not replace. Choose another folder"
            + hint(" with --out")
            + "."
        )
    earlier = [out / name for name in untouched_outputs(out, purpose)]
    for path in (path for path in inputs if any(map(path.samefile, earlier))):
        raise InputError(
            f"{path} is an input, and part of the report in {out}, which this build would replace. "
            f"Choose another folder" + hint(" with --out") + "."
        )


def _others(out: Path, stage: Path, purpose: Purpose) -> list[str]:
    """The user's files and folders to keep. Refuses one that cannot stand beside the new report."""
    earlier = untouched_outputs(out, purpose)
    others = [name for path in entries(out) if (name := path.relative_to(out).as_posix()) not in earlier]

    def clashes(name: str) -> bool:
        return (stage / name).exists() and not (is_folder(stage / name) and is_folder(out / name))

    # A signed document must stay beside its own data, even if this build writes other formats.
    if precious := [name for name in others if clashes(name) or name in DOCUMENTS]:
        raise InputError(
            f"{out} holds {listed(precious)}, which mcreport did not write, or which has been signed "
            f"or changed since. Move it away, or choose another folder" + hint(" with --out") + "."
        )
    if stale := [name for name in others if name.removeprefix("source/") in DOCUMENTS]:
        raise InputError(
            f"{out} holds {listed(stale)}, rendered from the earlier report, which could be taken for "
            f"the new one. Move it away or delete it, or choose another folder" + hint(" with --out") + "."
        )
    if drives := [name for name in others if is_folder(out / name) and os.path.ismount(out / name)]:
        raise InputError(
            f"{out} holds another drive, at {listed(drives)}. Choose another folder"
            + hint(" with --out")
            + "."
        )
    return others


def _change_places(stage: Path, out: Path) -> None:
    # Renamed first, so that the old folder is never under the name that may be deleted.
    previous = stage.rename(stage.with_name(_PREVIOUS))
    if exchange(previous, out):
        return
    previous.rename(stage)
    try:
        # Killed between these two steps, the old report is whole, and the next build puts it back.
        out.rename(previous)
        stage.rename(out)
    except PermissionError:
        raise McreportError(
            f"{out} cannot be replaced: a file in it, such as report.pdf, is open in another program, "
            f"or you may not change the folder. It is as it was. Close the file and try again, or "
            f"choose another folder" + hint(" with --out") + "."
        ) from None


@contextmanager
def publishing(out: Path, inputs: Sequence[Path] = (), purpose: Purpose = "report") -> Iterator[Path]:
    """Yield an empty folder that, if the block succeeds, replaces what `out` holds for this purpose.

    The user's own files in `out` are kept, and none of the `inputs` is ever replaced.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. " + hint("Give --out", "Choose") + " a folder.")
    out = out.resolve()
    if Path.cwd().resolve().is_relative_to(out) or os.path.ismount(out):
        raise InputError(
            f"A report replaces its whole folder in one step, which cannot be done to {out} while it "
            f"is the current folder or a drive. Give it a folder of its own, such as"
            + hint(" --out")
            + f" {out / 'report'}."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    _tidy_after_kills(out, purpose)
    _check_replaceable(out, inputs, purpose)
    scratch = _new_scratch(out)
    stage, stamps = scratch / _STAGE, dict[str, Stamp]()
    # Not `tempfile`, whose folders on Windows admit their owner alone, and still do after a rename.
    scratch.mkdir()
    try:
        remove_if_aborted(stage)
        stage.mkdir()
        if out.exists():
            # A private report stays private while it is being built.
            copy_permissions(out, stage)
            unlock(stage)
        yield stage
        # A full disk may be reported only now.
        for name in files_in(stage):
            with (stage / name).open("rb+") as file:
                os.fsync(file.fileno())
        if out.exists():
            stamps = carry(_others(out, stage, purpose), out, stage)
            _change_places(stage, out)
        else:
            stage.rename(out)
    finally:
        try:
            _clear(scratch, out, purpose, stamps)
        except OSError as error:
            if scratch.exists():
                raise McreportError(
                    f"Some files of {out} are still in {scratch / _PREVIOUS}: {error.strerror or error}. "
                    "Close any that are open. The next build brings them back."
                ) from error
