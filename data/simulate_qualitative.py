"""Remakes data/qualitative: simulated exports that mix numbers with positive and negative results."""

import csv
from pathlib import Path

import numpy as np
from scipy.special import ndtr

FOLDER = Path(__file__).parent / "qualitative"
rng = np.random.default_rng(6)
Row = tuple[str, str, str, str, str]


def word(positive: bool, words: tuple[str, str]) -> str:
    return words[0] if positive else words[1]


def hba1c() -> list[Row]:
    """Numbers by both methods: y = 0.3 + x, with CVs of 1.5%."""
    true = rng.uniform(28, 105, 50)
    x, y = true * rng.normal(1, 0.015, 50), (0.3 + true) * rng.normal(1, 0.015, 50)
    return [(f"H{i + 1:03}", "HbA1c", f"{x[i]:.0f}", f"{y[i]:.0f}", "mmol/mol") for i in range(50)]


def influenza() -> list[Row]:
    """A dilution series with blanks: probit on log level, with C50 100 and C95 354 copies/mL."""
    levels = np.repeat([0, 25, 50, 100, 200, 400, 800], 24)
    chances = (levels > 0) * ndtr(3 * np.log10(levels.clip(1) / 100))
    calls = [word(hit, ("Detected", "Not detected")) for hit in rng.random(len(levels)) < chances]
    calls[77] = "Invalid"
    # High levels, where a miss has a chance of 2 in 10,000 or less, show that the hit rate does not level
    # off.
    levels, calls = np.r_[levels, np.repeat([1600, 3200], 24)], calls + ["Detected"] * 48
    return [
        (f"F{i + 1:03}", "Influenza A", str(levels[i]), call, "copies/mL") for i, call in enumerate(calls)
    ]


def pregnancy() -> list[Row]:
    """A strip against measured hCG: C50 is 18 IU/L."""
    levels = np.exp(rng.uniform(np.log(3), np.log(120), 120)).round(1)
    hits = rng.random(120) < ndtr(6 * np.log10(levels / 18))
    return [
        (f"P{i + 1:03}", "Urine hCG", str(levels[i]), word(hits[i], ("POS", "NEG")), "IU/L")
        for i in range(120)
    ]


def serology(prefix: str, name: str, missed: float) -> list[Row]:
    """Two immunoassays, on 80 positive and 120 negative samples."""
    rows = []
    for i in range(200):
        new = rng.random() > missed if i < 80 else rng.random() < 0.01
        second = "Equivocal" if i == 150 else word(new, ("Reactive", "Non-reactive"))
        rows.append((f"{prefix}{i + 1:03}", name, word(i < 80, ("POS", "NEG")), second, ""))
    return rows


if __name__ == "__main__":
    rows = (
        hba1c() + influenza() + pregnancy() + serology("B", "HBsAg", 0.01) + serology("T", "Syphilis", 0.22)
    )
    with (FOLDER / "results.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("sample", "analyte", "comparative", "candidate", "unit"), *rows]
        )
