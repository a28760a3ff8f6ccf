"""Sets up .venv on first use, then opens the page, builds an example, runs the tests, or runs mcreport.

python run.py app [FOLDER]
python run.py example
python run.py test [PYTEST OPTIONS]
python run.py mcreport [ARGUMENTS]
"""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

TASKS = {
    "app": ["mcreport", "app"],
    "example": ["mcreport", "build", str(ROOT / "data" / "clean")],
    "test": ["pytest", "--numprocesses=auto", "--maxprocesses=4"],
    "mcreport": ["mcreport"],
}


def set_up() -> None:
    wanted = sys.version.encode() + b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")
    )
    stamp = VENV / "installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", flush=True)
    venv.create(VENV, with_pip=True, clear=True)
    install = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--constraint",
        "constraints.txt",
        "--editable",
        ".[test]",
    ]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mcreport needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    set_up()
    command = [str(PYTHON), "-m", *TASKS[sys.argv[1]], *sys.argv[2:]]
    sys.exit(subprocess.call(command, cwd=ROOT if sys.argv[1] == "test" else None))
