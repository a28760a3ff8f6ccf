"""A throwaway Wine prefix in which Python for Windows runs."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# Wheels written in Rust need this function, which Windows 10 has and Wine 8 lacks.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T n) { return SystemFunction036(data, n); }
"""


@dataclass(frozen=True)
class Wine:
    drive: Path
    environment: dict[str, str]

    def start(self, script: Path, *arguments: str, cwd: Path, log: Path) -> subprocess.Popen[bytes]:
        """Starts a .cmd file that lies on the drive. Its input stays open, so `pause` waits."""
        path = "C:\\" + "\\".join(script.relative_to(self.drive).parts)
        # Python cannot start under Wine with a Unix file as its output, so a pipe lies between.
        with log.open("wb") as file:
            output = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file).stdin
        assert output
        with output:
            return subprocess.Popen(
                ["wine", "cmd", "/c", "call", path, *arguments],
                cwd=cwd,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    def set_media_type(self, suffix: str, kind: str) -> None:
        command = ["wine", "reg", "add", f"HKCR\\{suffix}", "/v", "Content Type", "/d", kind, "/f"]
        subprocess.run(
            command, env=self.environment, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def processes(self, word: str) -> list[psutil.Process]:
        """Those of this prefix with `word` in their command. Wine detaches them from their parents."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if word in " ".join(process.cmdline()) and self._owns(process):
                    found.append(process)
        return found

    def _owns(self, process: psutil.Process) -> bool:
        return process.environ().get("WINEPREFIX") == self.environment["WINEPREFIX"]

    def end(self, word: str) -> None:
        for process in self.processes(word):
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def windows_10(folder: Path, variables: dict[str, str]) -> Iterator[Wine]:
    """Makes a prefix in `folder`. Its programs see `variables`."""
    environment = {
        "PATH": os.environ["PATH"],
        # Wine would link Documents to the real home folder.
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # Wine's own ucrtbase lacks functions that NumPy calls.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
    }
    wine = Wine(folder / "prefix" / "drive_c", environment | variables)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment, check=True, capture_output=True)
        shim = wine.drive / "windows" / "system32" / "bcryptprimitives.dll"
        compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-o", str(shim), "-x", "c", "-", "-ladvapi32"]
        subprocess.run(compiler, input=PROCESS_PRNG, text=True, check=True)
        yield wine
    finally:
        wine.end("python.exe")
        wine.end("cmd")
        subprocess.run(["wineserver", "--wait"], env=environment, timeout=60)
