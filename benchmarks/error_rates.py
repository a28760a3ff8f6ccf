"""Remakes the tables of benchmarks/error-rates.md: all of them, or those of the presets named.

    python benchmarks/error_rates.py DIR [PRESET ...]

Each preset is simulated into DIR/PRESET, unless its simulation.csv is already there.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).with_name("error-rates.md")
CHECKS = ("outliers", "linearity", "scatter", "drift")
CONTAMINATED = ("heavy tails", "outliers")
REPLICATES = {"dilution-designs": 2000, "binary-models": 200}
TEN_MORE = "ten more"
TRUE_ACCEPT_TARGETS = {
    ("1–20", "1 SD", "0"): 80,
    ("128–154", "1 SD", "0"): 90,
    ("1–20", "1.5 SD", "1/3"): 90,
    ("128–154", "1.5 SD", "1/3"): 90,
    ("1–20", "2 SD", "1/2"): 88,
    ("128–154", "2 SD", "1/2"): 88,
}


def load(preset: str, options: argparse.Namespace) -> pd.DataFrame:
    path = options.folder / preset / "simulation.csv"
    if not path.exists():
        command = [sys.executable, "-m", "mcreport", "simulate", preset, "--out", str(path.parent)]
        command += ["--replicates", str(options.replicates or REPLICATES.get(preset, 1000))]
        command += ["--workers", str(options.workers)] if options.workers else []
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


def line_rates(cell: pd.DataFrame, least_coverage: float) -> list[str]:
    return [
        highest(cell[cell.truth != "no bias"], "accepted at", 5),
        rate(cell[cell.truth == "no bias"], "accepted"),
        percent(bias_coverage(cell), low=least_coverage),
    ]


def straight(grid: pd.DataFrame) -> str:
    rows = [
        [
            design if n == "20" else "",
            n,
            *line_rates(cell, 91 if n == "20" else 93),
            *(highest(cell, f"{c} alarm", 100 if design.startswith(CONTAMINATED) else 7) for c in CHECKS),
        ]
        for (design, n), cell in grid[~grid.design.str.startswith("curved")].groupby(
            ["design", "n"], sort=False
        )
    ]
    return table(
        ["Design", "n", "False accept", "True accept", "Coverage", *map(str.capitalize, CHECKS)], rows
    )


def censored_outliers(figures: pd.DataFrame) -> str:
    rows = [
        [design if n == "40" else "", n, *line_rates(cell, 90), highest(cell, "outliers alarm")]
        for (design, n), cell in figures.groupby(["design", "n"], sort=False)
    ]
    return table(["Design", "n", "False accept", "True accept", "Coverage", "Outliers"], rows)


def faulty(figures: pd.DataFrame) -> str:
    rows = [
        [
            design if n == "40" else "",
            n,
            highest(cell, "accepted at", 5),
            *(highest(cell, f"{c} alarm") for c in CHECKS),
        ]
        for (design, n), cell in figures.groupby(["design", "n"], sort=False)
    ]
    return table(["Design", "n", "False accept", *map(str.capitalize, CHECKS)], rows)


def curved(grid: pd.DataFrame) -> str:
    return faulty(grid[grid.design.str.startswith("curved")])


def limits_of(cells: pd.DataFrame) -> list[str]:
    accepted = cells.quantity[cells.quantity.str.startswith("accepted at ")]
    return list(accepted.str.removeprefix("accepted at ").unique())


def false_accepts(cells: pd.DataFrame, limit: str, target: float) -> list[str]:
    """At each size, and then at each size with ten more samples."""
    more = cells.truth.str.startswith(TEN_MORE)
    return [
        rate(cell, f"accepted at {limit}", at_most)
        for chosen, at_most in ((cells[~more], target), (cells[more], min(target, 10)))
        for _, cell in chosen.groupby("n", sort=False)
    ]


def shape_target(design: str, limit: str) -> int:
    if design.startswith("step"):
        return 30 if limit == "11" else 15
    return 5 if design == "straight" else 12


def shapes(figures: pd.DataFrame) -> str:
    rows = []
    for design, cells in figures.groupby("design", sort=False):
        for limit in limits_of(cells):
            target = shape_target(design, limit)
            rows.append([design, limit, str(target), *false_accepts(cells, limit, target)])
    return table(["Shape", "Limit", "Target", "n = 40", "n = 100", "40 + 10", "100 + 10"], rows)


def random_shapes(figures: pd.DataFrame) -> str:
    rates = figures[figures.quantity == "accepted at the limit"]
    mean = rates.groupby(["n", "truth", "quantity"], sort=False, as_index=False).agg(
        value=("value", "mean"), mc_error=("mc_error", lambda errors: (errors**2).sum() ** 0.5 / len(errors))
    )
    groups = [*rates.groupby("design", sort=False), ("all", mean)]
    rows = [[design, *false_accepts(cells, "the limit", 12)] for design, cells in groups]
    return table(["Curves", "n = 40", "n = 100", "40 + 10", "100 + 10"], rows)


def tight_allowances(figures: pd.DataFrame) -> str:
    rows = []
    for (design, n), cells in figures.groupby(["design", "n"], sort=False):
        names = tuple(re.split(", allowance |, bias ", design))
        plain, more = cells[cells.truth != TEN_MORE], cells[cells.truth == TEN_MORE]
        first, *others = (f"accepted at {limit}" for limit in limits_of(plain))
        rows.append(
            [
                *(names if n == "40" else [""] * len(names)),
                n,
                percent(plain[plain.quantity == first], low=TRUE_ACCEPT_TARGETS.get(names, 0)),
                rate(more, first),
                *(rate(plain, event) for event in others),
                percent(bias_coverage(cells), low=93),
            ]
        )
    header = ["Range", "Allowance", "Bias ÷ allowance", "n", "True accept", "With ten more"]
    return table([*header, "At the 50th", "At the 85th", "Coverage"], rows)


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
            rate(cell[cell.truth == "at the claim"], "not-accepted", 5),
            highest(cell, "overlap alarm"),
            highest(cell, "fit alarm", 7 if design.startswith("slope") else 100),
        ]
        for design, cell in figures.groupby("design", sort=False)
    ]
    return table(["Design", "False accept", "True accept", "Wrong rejection", "Overlap", "Fit"], rows)


def agreement_verdicts(figures: pd.DataFrame) -> str:
    def pair(cell: pd.DataFrame) -> str:
        at_minimum = cell.truth == "at the minimum"
        return f"{rate(cell[at_minimum], 'accepted', 5)} / {rate(cell[~at_minimum], 'accepted')}"

    rows = [
        [design, *(pair(cell) for _, cell in cells.groupby("n", sort=False))]
        for design, cells in figures.groupby("design", sort=False)
    ]
    return table(["Requirement", *(f"{n} positives" for n in figures.n.unique())], rows)


# Each table's marker on the page, its maker and its presets.
TABLES: dict[str, tuple[Callable[[pd.DataFrame], str], tuple[str, ...]]] = {
    "straight": (straight, ("laboratory-grid",)),
    "tight-allowances": (tight_allowances, ("tight-allowances",)),
    "curved": (curved, ("laboratory-grid",)),
    "shapes": (shapes, ("shapes",)),
    "random-shapes": (random_shapes, ("random-shapes",)),
    "departures": (faulty, ("departures",)),
    "censored-outliers": (censored_outliers, ("censored-outliers",)),
    "near-the-loq": (near_the_loq, ("censored-scenarios",)),
    "normal-model": (accuracy, ("censored-paper",)),
    "textbook": (accuracy, ("ols-vs-deming", "detection-limit")),
    "dilutions": (dilutions, ("dilution-designs",)),
    "binary-models": (binary_models, ("binary-models",)),
    "detection-verdicts": (detection_verdicts, ("detection-verdicts",)),
    "agreement-verdicts": (agreement_verdicts, ("agreement-verdicts",)),
}


def write_table(page: Path, marker: str, rows: str) -> None:
    marked = re.compile(rf"(<!-- table: {marker} -->\n)(?:\|.*\n)*")
    text, found = marked.subn(lambda match: f"{match[1]}{rows}\n", page.read_text("utf-8"))
    if not found:
        sys.exit(f"{page} has no marker for the table '{marker}'.")
    page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("presets", nargs="*")
    parser.add_argument("--page", type=Path, default=PAGE, help="a copy of the page, to try things on")
    parser.add_argument("--replicates", type=int)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    known = {preset for _, presets in TABLES.values() for preset in presets}
    if unknown := set(options.presets) - known:
        parser.error(
            f"no table comes from {', '.join(sorted(unknown))}. Choose from {', '.join(sorted(known))}."
        )
    for marker, (make, presets) in TABLES.items():
        if set(presets) & set(options.presets or known):
            figures = pd.concat([load(preset, options) for preset in presets], ignore_index=True)
            write_table(options.page, marker, make(figures))


if __name__ == "__main__":
    main()
