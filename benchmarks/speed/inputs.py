"""Seeded studies of each kind, and a signing key."""

import datetime
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

Rows = Iterator[tuple[object, ...]]


def write_comparison(
    folder: Path,
    seed: int,
    n: int,
    *,
    analytes: int = 1,
    decimals: int = 1,
    censored: bool = False,
    sites: int = 0,
) -> Path:
    """Log-normal values with a CV of 4%, in `pairs.csv`. Censored results are those below 5."""
    folder = folder / f"{analytes}x{n}-{decimals}-{sites}{'-censored' * censored}"
    if folder.exists():
        return folder
    folder.mkdir()
    rng = np.random.default_rng([seed, n])
    rows, settings = ["analyte,sample,x,y" + ",site" * bool(sites)], ['[data]\nfiles = ["pairs.csv"]']
    site = [f",Site {'ABCDEFGH'[i % sites]}" if sites else "" for i in range(n)]
    for name in (f"Test {number + 1}" for number in range(analytes)):
        true = rng.lognormal(2.3, 0.7, n)
        x, y = (
            [
                "<5" if censored and value < 5 else f"{value:.{decimals}f}"
                for value in mean * rng.normal(1, 0.04, n)
            ]
            for mean in (true, 0.1 + 1.02 * true)
        )
        rows += (f"{name},S{i},{x[i]},{y[i]}{site[i]}" for i in range(n))
        settings.append(f'[analytes."{name}"]\nlimits = [7, 20]\nallowable = "8%"')
    (folder / "pairs.csv").write_text("\n".join(rows) + "\n")
    (folder / "study.toml").write_text("\n".join(settings) + "\n")
    return folder


def _measured(rng: Generator, true: float) -> str:
    return f"{true * rng.normal(1, 0.02):.2f}"


def _comparison(rng: Generator, scale: int) -> Rows:
    for number, true in enumerate(rng.lognormal(2.3, 0.7, 40 * scale)):
        yield f"S{number}", _measured(rng, true), _measured(rng, true)


def _agreement(rng: Generator, scale: int) -> Rows:
    for number, true in enumerate(rng.normal(0, 1, 100 * scale)):
        yield f"S{number}", *("positive" if rng.normal(true, 0.05) > 0 else "negative" for _ in "xy")


def _detection_curve(rng: Generator, scale: int) -> Rows:
    for number, level in enumerate([2, 5, 10, 20, 40, 80] * 20 * scale):
        yield f"S{number}", level, "positive" if rng.lognormal(np.log(level), 0.7) > 10 else "negative"


def _precision(rng: Generator, scale: int) -> Rows:
    for (level, true), day in product({"Low": 7, "Middle": 20, "High": 60}.items(), range(1, 5 * scale + 1)):
        mean = true * rng.normal(1, 0.015)
        yield from ((level, day, _measured(rng, mean)) for _ in range(5))


def _linearity(rng: Generator, scale: int) -> Rows:
    for level, _ in product(range(1, 8), range(3 * scale)):
        yield level, 10 * level, _measured(rng, 10 * level)


def _reference_interval(rng: Generator, scale: int) -> Rows:
    for number, true in enumerate(rng.normal(15, 2, 20 * scale)):
        yield f"R{number}", _measured(rng, true)


def _comparability(rng: Generator, scale: int) -> Rows:
    for number, true in enumerate(rng.uniform(5, 25, 10 * scale)):
        yield f"S{number}", _measured(rng, true), _measured(rng, true)


def _detection_limits(rng: Generator, scale: int) -> Rows:
    samples = {"Blank 1": 0, "Blank 2": 0, "Low 1": 0.5, "Low 2": 0.5, "Low 3": 1, "Low 4": 1}
    for (name, true), day, _ in product(samples.items(), range(1, 3 * scale + 1), range(4)):
        yield name, true, day, f"{rng.normal(true, 0.08):.3f}"


def _carry_over(rng: Generator, scale: int) -> Rows:
    for position, level in enumerate("LLLHHLHHLLLLHHLHHLHHL" * scale, 1):
        yield position, level, _measured(rng, 200 if level == "H" else 7)


class Design(NamedTuple):
    """`draw` gives one analyte's rows. `kind` is the value of `--kind`."""

    kind: str
    headings: str
    draw: Callable[[Generator, int], Rows]
    criteria: str


_BIAS = 'limits = [7, 20]\nallowable = "8%"'
DESIGNS = {
    "comparison": Design("comparison", "Sample,x,y", _comparison, _BIAS),
    "qualitative agreement": Design(
        "comparison", "Sample,x,y", _agreement, "minimum_agreement = { positive = 85, negative = 85 }"
    ),
    "detection curve": Design("comparison", "Sample,x,y", _detection_curve, "claim = { c95 = 60 }"),
    "precision": Design(
        "precision",
        "Level,Day,Result",
        _precision,
        "claimed_repeatability_cv = 2.2\nclaimed_within_lab_cv = 3",
    ),
    "linearity": Design("linearity", "Level,Assigned value,Result", _linearity, 'allowable = "8%"'),
    "reference interval": Design(
        "reference-interval", "Sample,Result", _reference_interval, "reference_interval = [11, 19]"
    ),
    "comparability": Design("comparability", "Sample,Current lot,New lot", _comparability, _BIAS),
    "detection limits": Design(
        "detection-limits",
        "Sample,Assigned value,Day,Result",
        _detection_limits,
        'claimed_lob = 0.2\nclaimed_lod = 0.5\nclaimed_loq = 1\nloq_total_error = "25%"',
    ),
    "carry-over": Design("carry-over", "Order,Level,Result", _carry_over, _BIAS),
}


def write_study(folder: Path, seed: int, name: str, analytes: int = 1, scale: int = 1) -> Path:
    """A study of one of the `DESIGNS`, in `results.csv`, with `scale` times the usual number of results."""
    design, rng = DESIGNS[name], np.random.default_rng([seed, analytes, scale])
    folder = folder / f"{name.replace(' ', '-')}-{analytes}x{scale}"
    folder.mkdir(exist_ok=True)
    section = "data" if design.kind == "comparison" else design.kind.replace("-", "_")
    rows, settings = [f"Analyte,{design.headings}"], [f'[{section}]\nfiles = ["results.csv"]']
    for analyte in (f"Test {number + 1}" for number in range(analytes)):
        rows += (",".join(map(str, (analyte, *row))) for row in design.draw(rng, scale))
        settings.append(f'[analytes."{analyte}"]\n{design.criteria}')
    (folder / "results.csv").write_text("\n".join(rows) + "\n")
    (folder / "study.toml").write_text("\n".join(settings) + "\n")
    return folder


def write_key(folder: Path) -> Path:
    """A self-signed PKCS#12 key with no passphrase."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import pkcs12

    key, name = rsa.generate_private_key(65537, 2048), x509.Name.from_rfc4514_string("CN=Benchmark")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    path, certificate = folder / "key.p12", unsigned.sign(key, hashes.SHA256())
    path.write_bytes(
        pkcs12.serialize_key_and_certificates(None, key, certificate, None, serialization.NoEncryption())
    )
    return path
