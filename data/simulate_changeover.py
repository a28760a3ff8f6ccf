"""Remakes data/changeover: a simulated 30-analyte change-over, as two untidy exports and a study file.

No patient is involved. The names and birth dates are placeholders, there to show that they reach no output.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from openpyxl import Workbook

FOLDER = Path(__file__).parent / "changeover"
SAMPLES = 80


@dataclass(eq=False)
class Test:
    name: str
    old_code: str
    new_code: str
    unit: str
    low: float
    high: float
    decimals: int
    cv: float
    limits: list[float]
    allowable: str
    slope: float = 1.0
    loq: float = 0.0


TESTS = [
    Test("Sodium", "NA", "Na", "mmol/L", 122, 158, 0, 0.6, [130, 150], "2"),
    Test("Potassium", "K", "K", "mmol/L", 2.6, 6.8, 1, 1.0, [3, 6], "0.15"),
    Test("Chloride", "CL", "Cl", "mmol/L", 84, 120, 0, 0.8, [90, 112], "2.5%", 0.992),
    Test("Bicarbonate", "CO2", "HCO3", "mmol/L", 11, 38, 0, 3.0, [18, 30], "10%", 1.03),
    Test("Glucose", "GLU", "GLUC", "mg/dL", 42, 450, 0, 1.5, [70, 126, 200], "4% or 3", 1.01),
    Test("Urea nitrogen", "BUN", "BUN", "mg/dL", 5, 110, 0, 2.0, [20, 60], "4.5% or 1"),
    Test("Creatinine", "CREA", "CREA", "mg/dL", 0.4, 9, 2, 2.0, [1.2, 4], "5% or 0.1", 0.985),
    Test("Calcium", "CA", "Ca", "mg/dL", 6.2, 13.5, 1, 1.1, [7.5, 11], "0.5", 1.01),
    Test("Phosphate", "PHOS", "PHOS", "mg/dL", 1.2, 9, 1, 1.8, [2.5, 5], "5% or 0.15"),
    Test("Magnesium", "MG", "Mg", "mg/dL", 0.9, 4.4, 2, 2.0, [1.2, 3], "7.5%", 1.072),
    Test("Uric acid", "UA", "URIC", "mg/dL", 1.8, 13, 1, 1.5, [3, 8], "5%", 0.99),
    Test("Total protein", "TP", "TP", "g/dL", 4, 9.8, 1, 1.2, [6, 8], "4%"),
    Test("Albumin", "ALB", "ALB", "g/dL", 1.7, 5.3, 1, 1.6, [2.5, 3.5], "4%", 0.91),
    Test("Total bilirubin", "TBIL", "BILT", "mg/dL", 0.2, 22, 2, 2.5, [1.2, 12], "10% or 0.2", 0.97),
    Test("ALT", "ALT", "ALT", "U/L", 8, 700, 0, 2.5, [40, 200], "7.5% or 3", 1.14),
    Test("AST", "AST", "AST", "U/L", 10, 650, 0, 2.2, [40, 200], "7.5% or 3", 1.02),
    Test("ALP", "ALP", "ALP", "U/L", 30, 800, 0, 2.5, [120, 400], "10%", 0.96),
    Test("GGT", "GGT", "GGT", "U/L", 7, 900, 0, 2.0, [50, 150], "7.5% or 2.5"),
    Test("LDH", "LD", "LDH", "U/L", 110, 1800, 0, 2.0, [250, 500], "7.5%", 1.02),
    Test("CK", "CK", "CK", "U/L", 25, 4200, 0, 2.0, [200, 1000], "10%", 0.98),
    Test("Amylase", "AMY", "AMYL", "U/L", 20, 900, 0, 1.8, [100, 300], "10%", 1.04),
    Test("Cholesterol", "CHOL", "CHOL", "mg/dL", 90, 380, 0, 1.4, [200, 240], "5%", 1.01),
    Test("HDL cholesterol", "HDL", "HDLC", "mg/dL", 20, 105, 0, 2.2, [40, 60], "10% or 3", 0.97),
    Test("Triglycerides", "TRIG", "TRIG", "mg/dL", 40, 900, 0, 1.8, [150, 500], "7.5%"),
    Test("Iron", "FE", "IRON", "µg/dL", 12, 280, 0, 2.0, [50, 170], "7.5%", 1.02),
    Test("Ferritin", "FERR", "FERR", "ng/mL", 5, 1500, 1, 4.0, [15, 300], "10%", 1.03),
    Test("CRP", "CRP", "CRP", "mg/L", 0.4, 250, 1, 3.0, [10, 100], "15%", 1.02, loq=1),
    Test("TSH", "TSH", "TSH", "mIU/L", 0.004, 40, 3, 3.5, [0.4, 4], "10%", 0.98, loq=0.01),
    Test("Free T4", "FT4", "FT4", "ng/dL", 0.4, 4.5, 2, 3.5, [0.8, 1.8], "7.5%", 1.01),
    Test("Troponin I", "TNI", "TnI", "ng/L", 1.5, 5000, 1, 5.0, [26, 100], "15%", 1.05, loq=3),
]
# The new analyser reports creatinine in SI units.
NEW_UNITS = {"Creatinine": ("µmol/L", 88.4)}
RERUN, HAEMOLYSED = 11, 40

rng = np.random.default_rng(30)
ids = [f"{4101 + i:06}" for i in range(SAMPLES)]


def measured(test: Test, true: np.ndarray, factor: float = 1) -> list[float | str]:
    results = factor * rng.normal(true, np.hypot(test.cv / 100 * true, test.loq / 10))
    results = results.round(0 if factor > 1 else test.decimals)
    return [f"<{test.loq:g}" if value < test.loq else float(value) for value in results]


def simulate() -> tuple[dict[Test, list], dict[Test, list]]:
    old, new = {}, {}
    for test in TESTS:
        true = np.exp(rng.uniform(np.log(test.low), np.log(test.high), SAMPLES))
        # Ferritin flattens towards the top of its range.
        reads = test.slope * true - (test.name == "Ferritin") * 1.5e-4 * true**2
        old[test], new[test] = (
            measured(test, true),
            measured(test, reads, NEW_UNITS.get(test.name, ("", 1))[1]),
        )
    named = {test.name: results for test, results in new.items()}
    named["Potassium"][HAEMOLYSED] += 2.1
    named["LDH"][23] = round(1.5 * named["LDH"][23])
    named["Amylase"][5], named["Iron"][5], named["Ferritin"][5], named["CK"][61] = "QNS", "QNS", "QNS", "----"
    return old, new


def write_old(results: dict[Test, list]) -> None:
    """A row for each result, with semicolons, decimal commas, flags, controls and reruns, in Windows-1252."""

    def written(test: Test, value: float | str) -> str:
        return (value if isinstance(value, str) else f"{value:.{test.decimals}f}").replace(".", ",")

    with (FOLDER / "old.csv").open("w", newline="", encoding="cp1252") as file:
        rows = csv.writer(file, delimiter=";")
        rows.writerows([["Analyser A result export (simulated data)"], []])
        rows.writerow(["Sample ID", "Patient name", "Date of birth", "Test", "Result", "Unit", "Flag"])
        for level in (1, 2):
            rows.writerows(
                [f"QC{level}", "", "", t.old_code, written(t, level * t.limits[0]), t.unit, ""]
                for t in TESTS[:7]
            )
        for i, sample in enumerate(ids[:-1]):
            person = [sample, f"PLACEHOLDER-{i + 1:03}", f"{1 + i % 28:02}.{1 + i % 12:02}.{1931 + i}"]
            for test, values in results.items():
                if i == RERUN and test.name in ("Sodium", "Calcium"):
                    rows.writerow([*person, test.old_code, written(test, 0.8 * values[i]), test.unit, "L"])
                flag = "H" if not isinstance(values[i], str) and values[i] > test.limits[-1] else ""
                rows.writerow([*person, test.old_code, written(test, values[i]), test.unit, flag])


def write_new(results: dict[Test, list]) -> None:
    """A column for each test, in another order, with a units row, IDs as numbers and a mean at the foot."""
    book = Workbook()
    sheet = book.active
    sheet.title = "Results"
    sheet.append(["Analyser B worklist (simulated data)"])
    sheet.append([])
    sheet.append(["Run order", "Specimen", "Age", *(test.new_code for test in TESTS)])
    sheet.append([None, None, "years", *(NEW_UNITS.get(test.name, [test.unit])[0] for test in TESTS)])
    order = rng.permutation(np.arange(1, SAMPLES))
    for position, i in enumerate(order, 1):
        sheet.append([position, int(ids[i]), int(95 - i), *(values[i] for values in results.values())])
    sheet.append([])
    numbers = ([values[i] for i in order if not isinstance(values[i], str)] for values in results.values())
    sheet.append([None, "Mean", None, *(round(float(np.mean(values)), 2) for values in numbers)])
    book.save(FOLDER / "new.xlsx")


# The others are left to be ticked by pen.
DECISIONS = {
    "Sodium": 'outcome = "approved"',
    "Potassium": 'outcome = "approved"',
    "Magnesium": 'outcome = "approved-with-conditions", '
    'reason = "Tell clinicians that results read 7% higher. Compare 40 more samples by March."',
    "Albumin": 'outcome = "rejected", reason = "Reads 9% low. Keep on Analyser A."',
    "ALT": 'outcome = "rejected", reason = "Reads 14% high. Recalibrate and repeat."',
}


def write_study() -> None:
    lines = [
        "# Simulated data: no patient, laboratory or instrument here is real.",
        'title = "Chemistry analyser change-over (simulated data)"',
        'laboratory = "Example laboratory, clinical chemistry"',
        "date = 2027-01-02",
        "tested = { first_day = 2026-12-07, last_day = 2026-12-18 }",
        'specimen = "Serum"',
        '\n[data]\nfiles = ["old.csv", "new.xlsx"]\nrepeats = "last"',
        '\n[comparative]\nname = "Analyser A"\ninstrument = "Model A"',
        'serial_number = "SIM-A-1001"\nlot = "SIM-RA-11"\ncalibrator_lot = "SIM-CA-12"',
        '\n[candidate]\nname = "Analyser B"\ninstrument = "Model B"',
        'serial_number = "SIM-B-2002"\nlot = "SIM-RB-21"\ncalibrator_lot = "SIM-CB-22"',
    ]
    for test in TESTS:
        errors = f"cv_percent = {test.cv}" + (f", sd = {test.loq / 10:g}" if test.loq else "")
        factor = f", factor = {1 / NEW_UNITS[test.name][1]:.6f}" if test.name in NEW_UNITS else ""
        lines += [
            f'\n[analytes."{test.name}"]',
            f'unit = "{test.unit}"\nlimits = {test.limits}\nallowable = "{test.allowable}"',
            'allowable_source = "Example quality manual, table 4"',
            f'comparative = {{ code = "{test.old_code}", {errors} }}',
            f'candidate = {{ code = "{test.new_code}", {errors}{factor} }}',
        ]
        if test.name in DECISIONS:
            lines.append(f"decision = {{ {DECISIONS[test.name]}, effective = 2027-01-11 }}")
        if test.name == "Potassium":
            lines.append(
                f'exclusions = [{{ sample = "{ids[HAEMOLYSED]}", reason = "Haemolysed in storage" }}]'
            )
    (FOLDER / "study.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    old, new = simulate()
    write_old(old)
    write_new(new)
    write_study()
