"""Remakes the example results in this folder. They are simulated: no patient is involved."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def write(folder: str, prefix: str, x: Iterable[str], y: Iterable[str]) -> None:
    with (HERE / folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["sample", "comparative", "candidate"])
        writer.writerows((f"{prefix}{i:03}", *pair) for i, pair in enumerate(zip(x, y, strict=True), 1))


def clean() -> None:
    """Glucose: y = 1 + 1.01·x, with CVs of 2% and 1.8%."""
    rng = np.random.default_rng(1)
    true = np.exp(rng.uniform(np.log(45), np.log(420), 60))
    x, y = true * rng.normal(1, 0.02, 60), (1 + 1.01 * true) * rng.normal(1, 0.018, 60)
    write("clean", "G", (f"{v:.0f}" for v in x), (f"{v:.0f}" for v in y))


def censored() -> None:
    """CRP: y = 0.1 + 1.03·x, with SD 0.1 and CV 4%, reported from 1 to 160 and from 0.6 to 200 mg/L."""
    rng = np.random.default_rng(2)
    true = rng.lognormal(np.log(6), 1.8, 90)
    x, y = (rng.normal(mean, np.hypot(0.1, 0.04 * mean)).round(1) for mean in (true, 0.1 + 1.03 * true))

    def reported(values: np.ndarray, low: float, high: float) -> list[str]:
        return [f"<{low}" if v < low else f">{high}" if v > high else f"{v:.1f}" for v in values]

    write("censored", "C", reported(x, 1, 160), reported(y, 0.6, 200))


def failing() -> None:
    """ALT: y = 1.16·x − 3, with SD 1 and CV 2.5%, one interference and one clotted sample."""
    rng = np.random.default_rng(3)
    true = np.exp(rng.uniform(np.log(12), np.log(480), 50))
    x, y = (rng.normal(mean, np.hypot(1, 0.025 * mean)) for mean in (true, 1.16 * true - 3))
    y[[16, 30]] *= [1.45, 0.4]
    write("failing", "A", (f"{v:.0f}" for v in x), ("QNS" if i == 7 else f"{v:.0f}" for i, v in enumerate(y)))


if __name__ == "__main__":
    clean()
    censored()
    failing()
