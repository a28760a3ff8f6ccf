"""Remakes the tables of docs/error-rates.md.

    python benchmarks/error_rates.py DIR

Each preset is simulated into DIR/PRESET, unless its simulation.csv is already there.
"""

import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[1] / "docs" / "error-rates.md"
CHECKS = ("outliers", "linearity", "scatter", "drift")
CONTAMINATED = ("heavy tails", "outliers")
UNIDENTIFIED = "unstated, narrow"
REPLICATES = {"dilution-designs": 2000, "binary-models": 200, "detection-verdicts": 400}


def load(folder: Path, preset: str) -> pd.DataFrame:
    path = folder / preset / "simulation.csv"
    if not path.exists():
        command = [sys.executable, "-m", "mcreport", "simulate", preset, "--out", str(path.parent)]
        command += ["--replicates", str(REPLICATES.get(preset, 1000))]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    figures = pd.read_csv(path)
    parts = figures.scenario.str.extract(r"(?P<design>[^;]+)(?:; n = (?P<n>\d+))?(?:; (?P<truth>.+))?")
    return figures.join(parts)


def percent(figures: pd.DataFrame, low: float = 0, high: float = 100) -> str:
    """The lowest and highest of some rates. One beyond its target is in italics, or bold if by over 2 SE."""
    if figures.empty:
        return "–"
    shown = []
    ends = figures.loc[[figures.value.idxmin(), figures.value.idxmax()]].drop_duplicates("value")
    for _, figure in ends.iterrows():
        excess = round(max(low - 100 * figure.value, 100 * figure.value - high), 6)
        mark = "**" if excess > 200 * figure.mc_error else "*" if excess > 0 else ""
        shown.append(f"{mark}{100 * figure.value:.1f}{mark}")
    return "–".join(shown)


def highest(figures: pd.DataFrame, quantity: str, at_most: float = 100) -> str:
    return percent(figures[figures.quantity.str.startswith(quantity)].nlargest(1, "value"), high=at_most)


def bias_coverage(figures: pd.DataFrame) -> pd.DataFrame:
    return figures[(figures.measure == "coverage") & figures.quantity.str.startswith("bias at")]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def straight(grid: pd.DataFrame) -> str:
    rows = []
    for (design, n), cell in grid[~grid.design.str.startswith("curved")].groupby(["design", "n"], sort=False):
        identified, small = UNIDENTIFIED not in design, n == "20"
        accepted = cell[(cell.truth == "no bias") & (cell.quantity == "accepted")]
        alarm_limit = 100 if design.startswith(CONTAMINATED) else 7
        rows.append(
            [
                design if small else "",
                n,
                highest(cell[cell.truth != "no bias"], "accepted at", 5),
                percent(accepted, low=85 if identified and not small else 0),
                percent(
                    bias_coverage(cell), *((0, 100) if not identified else (91, 100) if small else (93, 98))
                ),
                *(highest(cell, f"{check} alarm", alarm_limit) for check in CHECKS),
            ]
        )
    return table(
        ["Design", "n", "False accept", "True accept", "Coverage", *map(str.capitalize, CHECKS)], rows
    )


def faulty(figures: pd.DataFrame) -> str:
    rows = [
        [
            design if n == "20" else "",
            n,
            highest(cell, "accepted at", 10),
            *(highest(cell, f"{c} alarm") for c in CHECKS),
        ]
        for (design, n), cell in figures.groupby(["design", "n"], sort=False)
    ]
    return table(["Design", "n", "False accept", *map(str.capitalize, CHECKS)], rows)


def accuracy(figures: pd.DataFrame) -> str:
    rows = []
    for names, cell in figures[figures.quantity == "slope"].groupby(["scenario", "analysis"], sort=False):
        of = cell.set_index("measure").value
        rows.append(
            [*names, f"{of.truth:g}", f"{of.truth + of.bias:.3f}", f"{of.sd:.3f}", f"{100 * of.coverage:.1f}"]
        )
    return table(["Scenario", "Analysis", "True slope", "Mean", "SD", "Coverage"], rows)


def near_the_loq(figures: pd.DataFrame) -> str:
    def triple(cell: pd.DataFrame, method: str, measure: str) -> str:
        chosen = cell[
            cell.analysis.str.contains(method) & (cell.measure == measure) & (cell.quantity != "intercept")
        ]
        levels = pd.to_numeric(chosen.quantity.str.removeprefix("bias at "), errors="coerce").fillna(1)
        return " / ".join(
            f"{value:z.1f}" for value in 100 * chosen.value / (1 if measure == "coverage" else levels)
        )

    columns = [
        ("censored", "bias"),
        ("censored", "sd"),
        *((m, "coverage") for m in ("censored", "delete", "substitute")),
    ]
    rows = [
        [name, *(triple(cell, *c) for c in columns)] for name, cell in figures.groupby("scenario", sort=False)
    ]
    return table(
        ["Scenario", "Mean error", "SD", "Coverage", "Coverage if deleted", "Coverage if LoQ/2"], rows
    )


def measures(cell: pd.DataFrame, quantity: str) -> pd.Series:
    return cell[cell.quantity == quantity].set_index("measure").value


def coverage(cell: pd.DataFrame, quantity: str, *target: float) -> str:
    return percent(cell[(cell.quantity == quantity) & (cell.measure == "coverage")], *target)


def rate(cell: pd.DataFrame, event: str, at_most: float = 100) -> str:
    return percent(cell[cell.quantity == event], high=at_most)


def dilutions(figures: pd.DataFrame) -> str:
    rows = []
    for (design, analysis), cell in figures.groupby(["design", "analysis"], sort=False):
        default = analysis.startswith("penalised")
        row = [design, "penalised", rate(cell, "separated")] if default else ["", "ML", ""]
        for level in ("C50", "C95"):
            of = measures(cell, level)
            row += [f"{100 * of.bias / of.truth:z.1f}", coverage(cell, level, *((93, 98) if default else ()))]
        rows.append(row)
    return table(
        ["Design", "Fit", "Separated", "C50 error", "C50 coverage", "C95 error", "C95 coverage"], rows
    )


def binary_models(figures: pd.DataFrame) -> str:
    rows = []
    for truth, cell in figures.groupby("scenario", sort=False):
        plain, own = (cell[cell.analysis == name] for name in cell.analysis.iloc[[0, -1]])
        naive, found = measures(plain, "slope"), measures(own, "slope")
        shown = (f"{value:.3f}" for value in (naive.truth + naive.bias, found.truth + found.bias, found.sd))
        rows.append([truth, *shown, coverage(own, "slope")])
    return table(["Truth", "Plain probit's slope", "Own model's slope", "SD", "Coverage"], rows)


def detection_verdicts(figures: pd.DataFrame) -> str:
    rows = [
        [
            design,
            rate(cell[cell.truth != "half the claim"], "accepted", 5),
            rate(cell[cell.truth == "half the claim"], "accepted"),
            highest(cell, "overlap alarm"),
            highest(cell, "fit alarm", 7 if design.startswith("slope") else 100),
        ]
        for design, cell in figures.groupby("design", sort=False)
    ]
    return table(["Design", "False accept", "True accept", "Overlap", "Fit"], rows)


def agreement_verdicts(figures: pd.DataFrame) -> str:
    def pair(cell: pd.DataFrame) -> str:
        at_minimum = cell.truth == "at the minimum"
        return f"{rate(cell[at_minimum], 'accepted', 5)} / {rate(cell[~at_minimum], 'accepted')}"

    rows = [
        [design, *(pair(cell) for _, cell in cells.groupby("n", sort=False))]
        for design, cells in figures.groupby("design", sort=False)
    ]
    return table(["Requirement", *(f"{n} positives" for n in figures.n.unique())], rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    grid = load(folder, "laboratory-grid")
    tables = {
        "straight": straight(grid),
        "curved": faulty(grid[grid.design.str.startswith("curved")]),
        "departures": faulty(load(folder, "departures")),
        "near-the-loq": near_the_loq(load(folder, "censored-scenarios")),
        "normal-model": accuracy(load(folder, "censored-paper")),
        "textbook": accuracy(pd.concat([load(folder, "ols-vs-deming"), load(folder, "detection-limit")])),
        "dilutions": dilutions(load(folder, "dilution-designs")),
        "binary-models": binary_models(load(folder, "binary-models")),
        "detection-verdicts": detection_verdicts(load(folder, "detection-verdicts")),
        "agreement-verdicts": agreement_verdicts(load(folder, "agreement-verdicts")),
    }
    marked = re.compile(r"(<!-- table: (\S+) -->\n)(?:\|.*\n)*")
    page = marked.sub(lambda found: f"{found[1]}{tables[found[2]]}\n", PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")
