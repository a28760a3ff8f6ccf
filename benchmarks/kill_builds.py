"""Kills fifty real builds at random moments, and checks that each leaves the old or the new report, whole."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from mcreport.record.files import files_in, sha256

EXAMPLES = Path(__file__).parents[1] / "data"


def start(example: str, out: Path) -> subprocess.Popen[bytes]:
    arguments = ["build", str(EXAMPLES / example), "--engine", "builtin", "--out", str(out)]
    return subprocess.Popen([sys.executable, "-m", "mcreport", *arguments], stdout=subprocess.DEVNULL)


def hashes(folder: Path) -> dict[str, str]:
    return {name: sha256(folder / name) for name in files_in(folder)}


with tempfile.TemporaryDirectory() as scratch:
    old, new, out = (Path(scratch, name) for name in ("old", "new", "out"))
    start("failing", old).wait()
    began = time.perf_counter()
    start("clean", new).wait()
    seconds, rng, found = time.perf_counter() - began, random.Random(1), Counter[str]()
    for _ in range(50):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(old, out)
        with start("clean", out) as build:
            # Most kills fall late, when files are being written.
            time.sleep(rng.triangular(0, 1.1, 0.95) * seconds)
            build.kill()
        found[next((whole.name for whole in (old, new) if hashes(out) == hashes(whole)), "broken")] += 1
print(dict(found))
sys.exit(bool(found["broken"]))
