"""Kills fifty real builds at random moments, and checks that each leaves the old or the new report, whole."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from mcreport.record.files import files_in, sha256

EXAMPLES = Path(__file__).parents[1] / "data"


def start(example: str, out: Path) -> subprocess.Popen[bytes]:
    arguments = ["build", str(EXAMPLES / example), "--engine", "builtin", "--out", str(out)]
    return subprocess.Popen([sys.executable, "-m", "mcreport", *arguments], stdout=subprocess.DEVNULL)


def hashes(folder: Path) -> dict[str, str]:
    return {name: sha256(folder / name) for name in files_in(folder)}


def wait_for_last_write(build: subprocess.Popen[bytes], out: Path) -> None:
    """The manifest is given the hashes of the outputs just before the swap."""
    while build.poll() is None:
        with suppress(OSError):
            if any(b'"outputs"' in path.read_bytes() for path in out.parent.glob(".*/stage/manifest.json")):
                return
        time.sleep(0.001)


with tempfile.TemporaryDirectory() as scratch:
    old, new, out = (Path(scratch, name) for name in ("old", "new", "out"))
    start("failing", old).wait()
    began = time.perf_counter()
    start("clean", new).wait()
    seconds, rng, found = time.perf_counter() - began, random.Random(1), Counter[str]()
    for whole in (old, new):
        (whole / "notes.txt").write_text("The user's own")
    for trial in range(50):
        for leftover in (out, *out.parent.glob(".*")):
            shutil.rmtree(leftover, ignore_errors=True)
        shutil.copytree(old, out)
        with start("clean", out) as build:
            # The swap is too brief to be hit by chance, so half the kills are aimed at it.
            if trial % 2:
                wait_for_last_write(build, out)
                time.sleep(rng.uniform(0, 0.03))
            else:
                time.sleep(rng.triangular(0, 1.1, 0.95) * seconds)
            build.kill()
        found[next((whole.name for whole in (old, new) if hashes(out) == hashes(whole)), "broken")] += 1
print(dict(found))
sys.exit(bool(found["broken"]))
