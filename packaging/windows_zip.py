"""Makes dist/mcreport-VERSION-windows.zip from the last commit. Needs git and micromamba, on Linux.

Usage: python packaging/windows_zip.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from contents import LONGEST_PATH, UNUSED_CONDA_PACKAGES, is_licence, is_shipped, pruned_record, python_place

ROOT = Path(__file__).resolve().parent.parent
# Later versions do not start under Wine 8, so they could not be tested.
PYTHON = "3.11"
LARGEST_MB = 200


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def create_environment(prefix: Path, *wanted: str) -> None:
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *wanted)


def files_in(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def licence_text(title: str, declared: str, files: Iterable[Path]) -> str:
    texts = [path.read_text("utf-8", errors="replace").strip() for path in files]
    if not texts and not declared:
        sys.exit(f"{title} has no licence.")
    return "\n\n".join([f"{'=' * 78}\n{title}\n{'=' * 78}", *(texts or [f"Licence: {declared}"])])


def add_python(prefix: Path, python: Path) -> list[str]:
    """Copies Python for Windows into `python`, and returns the licences of its parts."""
    create_environment(prefix, "--platform", "win-64", f"python={PYTHON}")
    licences = []
    for listing in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(listing.read_text("utf-8"))
        if package["name"] in UNUSED_CONDA_PACKAGES:
            continue
        for name in package["files"]:
            if place := python_place(name):
                (python / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(prefix / name, python / place)
        texts = files_in(Path(package["link"]["source"]) / "info" / "licenses")
        own = [path for name, path in texts.items() if is_licence(name)]
        licences.append(licence_text(f"{package['name']} {package['version']}", package["license"], own))
    # With this file, Python and its workers ignore the registry, PYTHON* variables and the user's packages.
    (python / f"python{PYTHON.replace('.', '')}._pth").write_text("DLLs\nLib\nwheels\n")
    return licences


def add_wheels(tools: Path, source: Path, wheels: Path) -> list[str]:
    """Installs mcreport and its pinned libraries into `wheels`, and returns their licences."""
    uv, options = tools / "uv", ("--quiet", "--python", tools / "python")
    run(uv, "build", *options, "--wheel", cwd=source)
    (own,) = source.glob("dist/*.whl")
    pinned = ("--constraint", "constraints.txt", "--only-binary", ":all:")
    # Copies, since editing a link would change uv's cache.
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--target", wheels, "--link-mode", "copy")
    run(uv, "pip", "install", *options, *pinned, *target, own, cwd=source)
    for name, path in files_in(wheels).items():
        if not is_shipped(name):
            path.unlink()
    licences = []
    for folder in sorted(wheels.glob("*.dist-info")):
        record = folder / "RECORD"
        record.write_text(pruned_record(record.read_text("utf-8")), "utf-8")
        package = metadata.Distribution.at(folder)
        texts = [wheels / file for file in package.files or () if is_licence(str(file))]
        licences.append(licence_text(f"{package.name} {package.version}", "", texts))
    return licences


def compile_bytecode(tools: Path, folder: Path) -> None:
    # Unpacking shifts the files' times, which would make ordinary bytecode look stale.
    mode = ("--invalidation-mode", "unchecked-hash")
    run(tools / "python", "-I", "-W", "ignore", "-m", "compileall", "-q", *mode, "-s", folder, folder)


def write_zip(folder: Path, target: Path) -> None:
    files = files_in(folder)
    if len(longest := max(files, key=len)) > LONGEST_PATH:
        sys.exit(f"This path is too long for Windows: {longest}")
    target.parent.mkdir(exist_ok=True)
    # No top folder, as "Extract All" makes one.
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    megabytes = target.stat().st_size / 1e6
    print(f"{target}: {megabytes:.0f} MB, {len(files)} files, paths of up to {len(longest)} characters")
    if megabytes > LARGEST_MB:
        sys.exit(f"The zip is over {LARGEST_MB} MB.")


def main() -> None:
    if missing := [tool for tool in ("git", "micromamba") if not shutil.which(tool)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        source, folder, tools = work / "source", work / "zip", work / "tools" / "bin"
        run("git", "archive", "--output", work / "source.zip", "HEAD")
        shutil.unpack_archive(work / "source.zip", source)
        # Bytecode must be compiled by the version of Python that will run it.
        create_environment(tools.parent, f"python={PYTHON}", "uv")
        wheels = folder / "python" / "wheels"
        licences = add_python(work / "windows", wheels.parent) + add_wheels(tools, source, wheels)
        compile_bytecode(tools, folder)
        (folder / "Licences.txt").write_text("\n\n".join(licences) + "\n", "utf-8", newline="\r\n")
        for launcher in source.glob("packaging/launchers/*.cmd"):
            # cmd.exe can miss a label in a file with Unix line ends.
            (folder / launcher.name).write_text(launcher.read_text("ascii"), "ascii", newline="\r\n")
        (own,) = metadata.distributions(name="mcreport", path=[str(wheels)])
        write_zip(folder, ROOT / "dist" / f"mcreport-{own.version}-windows.zip")


if __name__ == "__main__":
    main()
