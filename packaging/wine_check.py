"""Tries the Windows zip under Wine, as a user would. Needs Wine, MinGW and this project's .venv.

Usage: python packaging/wine_check.py dist/mcreport-VERSION-windows.zip
"""

import datetime
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from browser import Browser, Refusal
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from wine import Wine, windows_10

LAUNCHER = "Start mcreport.cmd"
PACKAGE = "python/wheels/mcreport"
KEY = "clé.p12"
PASSPHRASE = "påss phrase"
SIGNER = "Responsable qualité"
PATIENCE = 600


class Failure(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def write_key(path: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SIGNER)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    locked = serialization.BestAvailableEncryption(PASSPHRASE.encode())
    certificate = draft.sign(key, hashes.SHA256())
    path.write_bytes(pkcs12.serialize_key_and_certificates(None, key, certificate, None, locked))


def state(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@dataclass(frozen=True)
class Trial:
    """The unpacked zip is in `program`, and the user works in `studies`."""

    wine: Wine
    program: Path
    studies: Path
    log: Path

    def output(self) -> str:
        return self.log.read_text("utf-8", errors="replace")

    def start(self, script: Path, *arguments: str) -> subprocess.Popen[bytes]:
        # The last program's output may still be open.
        self.log.unlink(missing_ok=True)
        return self.wine.start(script, *arguments, cwd=self.studies, log=self.log)

    def mcreport(self, *arguments: str, status: int = 0) -> str:
        self.finish(self.start(self.program / "mcreport.cmd", *arguments), status)
        return self.output()

    def finish(self, process: subprocess.Popen[bytes], status: int) -> None:
        process.communicate(b"\n", PATIENCE)
        expect(process.returncode == status, f"The status was {process.returncode}, not {status}.")
        expect("Traceback" not in self.output(), "There was a traceback.")

    def wait_for(self, pattern: str) -> str:
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.output())):
            expect(time.monotonic() < deadline, f"Nothing like {pattern} was printed.")
            time.sleep(0.05)
        return found[0]

    def expect_pause(self, process: subprocess.Popen[bytes], message: str) -> None:
        self.wait_for(message)
        time.sleep(1)
        expect(process.poll() is None, "The window closed before it could be read.")
        self.finish(process, 1)

    @contextmanager
    def launched(self) -> Iterator[Browser]:
        launcher = self.start(self.program / LAUNCHER, "--no-browser")
        try:
            yield Browser(self.wait_for(r"http://127\.0\.0\.1:\d+/\S+(?=\s)"))
            expect("Traceback" not in self.output(), "There was a traceback.")
        finally:
            self.wine.end("python.exe")
            launcher.communicate(b"\n", PATIENCE)

    def example(self, name: str) -> str:
        shutil.copytree(self.program / PACKAGE / "data" / name, self.studies / name)
        return name


def starts(trial: Trial) -> None:
    expect(trial.mcreport("--version").startswith("mcreport "), "No version was printed.")


def explains_an_unextracted_zip(trial: Trial) -> None:
    alone = Path(shutil.copy(trial.program / LAUNCHER, trial.studies))
    trial.expect_pause(trial.start(alone), "Extract All")


def stays_open_on_an_error(trial: Trial) -> None:
    trial.expect_pause(trial.start(trial.program / LAUNCHER, "--port", "none"), "has stopped")


def serves_the_page(trial: Trial) -> None:
    with trial.launched() as browser:
        expect("New study" in browser.open(""), "The first screen is missing.")
        for file in (trial.program / PACKAGE / "app" / "static").iterdir():
            kind = browser.media_type(f"static/{file.name}")
            expect(kind != "text/plain", f"{file.name} was served as {kind}.")
    expect(list(trial.wine.drive.glob("users/*/Documents/mcreport studies")), "No studies folder.")


def builds_and_signs_in_the_page(trial: Trial) -> None:
    with trial.launched() as browser:
        data = browser.send("example", example="changeover")["location"]
        study = data.removesuffix("data")
        browser.open(data)
        browser.open(f"{study}criteria")
        browser.open(browser.send(f"{study}criteria/confirm")["location"])
        browser.send(f"{study}report/build")
        report = re.search(r'id="report-id">([^<]+)', browser.open(f"{study}report"))
        if not report:
            raise Failure("The page shows no report.")
        key = trial.studies / KEY
        browser.send(
            f"{study}report/sign", report=report[1], key=key, passphrase=PASSPHRASE, meaning="approved"
        )
        (pdf,) = trial.wine.drive.glob("users/*/Documents/mcreport studies/*/report/report.pdf")
        expect(SIGNER in browser.send("verify", file=pdf)["html"], "The signature is not listed.")


def builds_one_analyte(trial: Trial) -> None:
    trial.mcreport("build", trial.example("clean"), "--strict", "--out", "glycémie 1")
    page = (trial.studies / "glycémie 1" / "report.html").read_text("utf-8")
    expect('src="data:image/svg+xml' in page, "A browser would not show the figures.")


def builds_a_panel_with_workers(trial: Trial) -> None:
    build = trial.start(
        trial.program / "mcreport.cmd", "build", trial.example("changeover"), "--out", "panel"
    )
    while not (workers := trial.wine.processes("--multiprocessing-fork")) and build.poll() is None:
        time.sleep(0.2)
    trial.finish(build, 0)
    expect(workers or psutil.cpu_count() == 1, "No worker was started.")
    expect(not psutil.wait_procs(workers, 10)[1], "A worker outlived the build.")


def signs(trial: Trial) -> None:
    for record in ("glycémie 1", "panel"):
        trial.mcreport("sign", f"{record}\\report.pdf", "--key", KEY, "--meaning", "approved for use")


def verifies(trial: Trial) -> None:
    for record in ("glycémie 1", "panel"):
        expect(SIGNER in trial.mcreport("verify", record), "The signature is not listed.")


def verifies_on_linux(trial: Trial) -> None:
    for record in ("glycémie 1", "panel"):
        with trial.log.open("wb") as log:
            command = [sys.executable, "-P", "-m", "mcreport", "verify", record]
            status = subprocess.call(command, cwd=trial.studies, stdout=log, stderr=log)
        expect(status == 0 and SIGNER in trial.output(), f"{record} does not verify.")


def qualifies(trial: Trial) -> None:
    trial.mcreport("qualify")


def passes_on_a_failing_status(trial: Trial) -> None:
    # Wine's `call` turns every failing status into 1.
    expect("missing.csv" in trial.mcreport("build", "missing.csv", status=1), "The file is not named.")


CHECKS: list[Callable[[Trial], None]] = [
    starts,
    explains_an_unextracted_zip,
    stays_open_on_an_error,
    serves_the_page,
    builds_and_signs_in_the_page,
    builds_one_analyte,
    builds_a_panel_with_workers,
    signs,
    verifies,
    verifies_on_linux,
    qualifies,
    passes_on_a_failing_status,
]


def passes(check: Callable[[Trial], None], trial: Trial) -> bool:
    name, start = check.__name__.replace("_", " "), time.monotonic()
    try:
        check(trial)
    except (Failure, Refusal, OSError, subprocess.TimeoutExpired) as failure:
        print(f"FAILED  {name}: {failure}\n{trial.output()}", flush=True)
        return False
    print(f"passed  {name} ({time.monotonic() - start:.1f} s)", flush=True)
    return True


def main(archive: Path) -> None:
    # Another Python's settings, which ours must ignore.
    variables = {"PYTHONHOME": r"C:\other", "PYTHONPATH": r"C:\other", "MCREPORT_KEY_PASSPHRASE": PASSPHRASE}
    with tempfile.TemporaryDirectory() as temporary, windows_10(Path(temporary), variables) as wine:
        program, studies = wine.drive / "Hôpital général" / "mcreport (1)", wine.drive / "Mes études"
        shutil.unpack_archive(archive, program)
        for folder in (studies, wine.drive / "other"):
            folder.mkdir()
            (folder / "numpy.py").write_text("raise SystemExit('A foreign module was imported.')")
        # As some editors' installers leave them.
        for suffix in (".css", ".js", ".svg"):
            wine.set_media_type(suffix, "text/plain")
        write_key(studies / KEY)
        before = state(program)
        trial = Trial(wine, program, studies, Path(temporary) / "log")
        results = [passes(check, trial) for check in CHECKS]
        # Wine does not enforce permissions as Windows does, so this stands in for a read-only folder.
        results.append(state(program) == before)
        print("passed " if results[-1] else "FAILED ", "writes nothing in its own folder")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
