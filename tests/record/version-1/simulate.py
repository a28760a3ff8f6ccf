"""Writes the simulated study from which the record beside this file was built. See README.md."""

import sys
from pathlib import Path

import numpy as np

STUDY = """\
title = "Version 1 record (simulated data)"
laboratory = "Example laboratory"
date = 2027-01-02

[analytes.Glucose]
unit = "mmol/L"
limits = [4, 11]
allowable = ["0.3", "5%"]
total_allowable_error = "10%"
exclusions = [{ sample = "S007", reason = "Haemolysed" }]

[analytes.CRP]
unit = "mg/L"
limits = [10]
allowable = "10% or 0.5"

[analytes.ALT]
unit = "U/L"
limits = [40]
allowable = "7.5%"
regression = "passing-bablok"
"""


def write_study(folder):
    """Each sample is measured twice. CRP is censored at 2 mg/L, and the candidate reads ALT 20% high."""
    rng = np.random.default_rng(1)
    lines = ["analyte,sample,run,site,x1,x2,y1,y2"]
    for name, low, high, slope in (("Glucose", 2, 20, 1.01), ("CRP", 1, 60, 1.03), ("ALT", 10, 200, 1.2)):
        for number, true in enumerate(rng.permutation(np.geomspace(low, high, 30)), 1):
            results = true * np.array([1, 1, slope, slope]) * rng.normal(1, 0.02, 4)
            cells = ["<2" if name == "CRP" and value < 2 else f"{value:.2f}" for value in results]
            site = ("North", "South")[number % 2] if name == "Glucose" else "North"
            lines.append(f"{name},S{number:03},{1 + number // 6},{site},{','.join(cells)}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pairs.csv").write_bytes("\n".join([*lines, ""]).encode())
    (folder / "study.toml").write_bytes(STUDY.encode())


if __name__ == "__main__":
    write_study(Path(sys.argv[1]))
