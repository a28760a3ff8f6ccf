"""Remakes data/verification: twelve simulated analytes, through every experiment.

The new analyser agrees with the old and meets its claims, but for four faults: ALT reads 15% low at the top
of its range, calcium is twice as imprecise as claimed, the new lot of albumin reads 8% high, and ferritin
carries over.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "verification"
rng = np.random.default_rng(2027)
Rows = Iterator[list[object]]


@dataclass(frozen=True)
class Test:
    """`cv` is the claimed repeatability and `allowable` the bias, both in percent."""

    name: str
    unit: str
    low: float
    high: float
    decimals: int
    cv: float
    limits: tuple[float, float]
    allowable: float
    healthy: tuple[float, float]

    @property
    def loq(self) -> float:
        return round(self.low / 2, self.decimals)

    def measure(self, true: float, cv: float | None = None) -> str:
        return f"{true * rng.normal(1, (cv or self.cv) / 100):.{self.decimals}f}"


TESTS = [
    Test("Sodium", "mmol/L", 115, 165, 1, 0.4, (130, 150), 1.5, (135, 145)),
    Test("Potassium", "mmol/L", 2, 8, 2, 0.8, (3, 6), 4, (3.5, 5.1)),
    Test("Glucose", "mg/dL", 30, 500, 1, 1, (70, 126), 4, (70, 100)),
    Test("Urea nitrogen", "mg/dL", 4, 110, 1, 1.5, (20, 60), 6, (7, 21)),
    Test("Creatinine", "mg/dL", 0.4, 10, 3, 1.5, (1.2, 4), 6, (0.6, 1.2)),
    Test("Calcium", "mg/dL", 5, 15, 2, 0.6, (7, 11), 4, (8.6, 10.2)),
    Test("Albumin", "g/dL", 1.5, 6, 2, 1, (2.5, 3.5), 4, (3.5, 5.2)),
    Test("ALT", "U/L", 10, 600, 1, 1.5, (40, 200), 7.5, (10, 45)),
    Test("Cholesterol", "mg/dL", 70, 450, 0, 1, (200, 240), 5, (120, 200)),
    Test("Ferritin", "ng/mL", 8, 1200, 1, 2, (20, 300), 10, (30, 300)),
    Test("TSH", "mIU/L", 0.1, 50, 3, 2, (0.4, 10), 10, (0.4, 4)),
    Test("CRP", "mg/L", 0.6, 200, 2, 2, (3, 50), 10, (0.6, 5)),
]


def comparison(test: Test) -> Rows:
    for number, true in enumerate(rng.permutation(np.geomspace(test.low, test.high, 50)), 1):
        yield [f"P{number:03}", test.measure(true), test.measure(true)]


def precision(test: Test) -> Rows:
    cv = test.cv * (2 if test.name == "Calcium" else 0.85)
    for name, level in zip(("Low", "High"), test.limits, strict=True):
        for day in range(1, 6):
            mean = level * rng.normal(1, 0.6 * cv / 100)
            yield [name, day, *(test.measure(mean, cv) for _ in range(5))]


def linearity(test: Test) -> Rows:
    for level, assigned in enumerate(np.linspace(test.low, test.high, 6).round(test.decimals), 1):
        true = assigned * (0.85 if test.name == "ALT" and level == 6 else 1)
        yield [level, f"{assigned:g}", *(test.measure(true) for _ in range(3))]


def reference_interval(test: Test) -> Rows:
    low, high = np.log(test.healthy)
    for number in range(1, 21):
        yield [f"R{number:02}", test.measure(np.exp(rng.normal((low + high) / 2, (high - low) / 4.2)))]


def comparability(test: Test) -> Rows:
    for number, true in enumerate(np.geomspace(*test.limits, 10), 1):
        yield [
            f"L{number:02}",
            test.measure(true),
            test.measure(true * (1.08 if test.name == "Albumin" else 1)),
        ]


def detection_limits(test: Test) -> Rows:
    for name, true in (
        ("Blank 1", 0),
        ("Blank 2", 0),
        ("Low 1", test.loq / 2),
        ("Low 2", test.loq / 2),
        ("Low 3", test.loq),
        ("Low 4", test.loq),
    ):
        for day in (1, 2, 3):
            results = rng.normal(true, 0.08 * test.loq, 4)
            yield [name, f"{true:g}", day, *(f"{each:.{test.decimals + 1}f}" for each in results)]


def carry_over(test: Test) -> Rows:
    order = "LLLHHLHHLLLLHHLHHLHHL"
    for position, (before, level) in enumerate(zip("L" + order, order, strict=False), 1):
        carried = 0.005 * test.high * (test.name == "Ferritin" and before == "H")
        true = test.high if level == "H" else test.limits[0] + carried
        yield [position, "High" if level == "H" else "Low", test.measure(true)]


REPLICATES = [f"Replicate {number}" for number in range(1, 6)]
EXPERIMENTS = {
    "data": (comparison, ["Sample", "Old analyser", "New analyser"]),
    "precision": (precision, ["Level", "Day", *REPLICATES]),
    "linearity": (linearity, ["Level", "Assigned value", *REPLICATES[:3]]),
    "reference_interval": (reference_interval, ["Sample", "Result"]),
    "comparability": (comparability, ["Sample", "Current lot SIM-RB-21", "New lot SIM-RB-23"]),
    "detection_limits": (detection_limits, ["Sample", "Assigned value", "Day", *REPLICATES[:4]]),
    "carry_over": (carry_over, ["Order", "Level", "Result"]),
}


HEAD = """# Simulated data: no patient, laboratory or instrument here is real.
title = "Verification of a new chemistry analyser (simulated data)"
laboratory = "Example laboratory, clinical chemistry"
tested = { first_day = 2026-11-16, last_day = 2026-12-18 }
specimen = "Serum"

[comparative]
name = "Old analyser"
instrument = "Model A"
serial_number = "SIM-A-1001"
lot = "SIM-RA-11"
calibrator_lot = "SIM-CA-12"

[candidate]
name = "New analyser"
instrument = "Model B"
serial_number = "SIM-B-2002"
lot = "SIM-RB-21"
calibrator_lot = "SIM-CB-22"
"""


def settings(test: Test) -> str:
    return f"""
[analytes."{test.name}"]
unit = "{test.unit}"
limits = {list(test.limits)}
allowable = "{test.allowable:g}%"
allowable_source = "Example quality manual, table 4"
claimed_repeatability_cv = {test.cv:g}
claimed_within_lab_cv = {1.4 * test.cv:g}
reference_interval = {list(test.healthy)}
claimed_lob = {0.2 * test.loq:g}
claimed_lod = {test.loq / 2:g}
claimed_loq = {test.loq:g}
loq_total_error = "25%"
"""


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    study = HEAD
    for section, (draw, headings) in EXPERIMENTS.items():
        name = f"{draw.__name__.replace('_', '-')}.csv"
        rows = [[test.name, *row] for test in TESTS for row in draw(test)]
        with (FOLDER / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([["Analyte", *headings], *rows])
        study += f'\n[{section}]\nfiles = ["{name}"]\n'
    (FOLDER / "study.toml").write_bytes((study + "".join(map(settings, TESTS))).encode())
