"""The tables that time mcreport alone. Each function's docstring is its table's caption."""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from inputs import DESIGNS, write_comparison, write_key, write_study
from measuring import MCREPORT, Cost, best_of, build, run, self_timed
from tables import Row, duration, memory

PLAN = "--range 2 20 --cv 3% --limit 4 --limit 11 --allowable 4%"
# The number of analytes, and the multiple of the usual number of results.
SMALL, LARGE = (1, 1), (10, 10)


def _init(scratch: Path, data: Path, kind: str = "comparison") -> Cost:
    return run(*MCREPORT, "init", data, "--kind", kind, folder=Path(tempfile.mkdtemp(dir=scratch)))


def commands(scratch: Path, seed: int) -> Iterator[Row]:
    """Method comparisons with the built-in engine, on results with one decimal unless they are untied."""

    def row(work: str, cost: Cost, target: str = "") -> Row:
        return work, duration(cost.seconds), memory(cost), target

    yield "Work", "Time", "Peak memory", "Target"
    yield row("`--help`", best_of(5, *MCREPORT, "--help"), "0.3 s")
    censored = write_comparison(scratch, seed, 100, censored=True) / "pairs.csv"
    [cost] = self_timed("our_fit.py", censored, "censored-deming", "analytical")
    yield row("censored-deming with intervals, n = 100", cost, "30 ms")
    variants = {"": {}, ", untied": {"decimals": 9}, ", censored": {"censored": True}}
    sizes = [(1, 100), (1, 10_000), (1, 100_000), (10, 100), (100, 100)]
    for (analytes, n), variant in [*product(sizes, [""]), *product([(1, 100_000)], list(variants)[1:])]:
        study = write_comparison(scratch, seed, n, analytes=analytes, **variants[variant])
        what, cost = f"{analytes} × {n:,} pairs{variant}", build(study)
        largest = max(path.stat().st_size for path in (study / "report").rglob("*")) / 1e6
        target = "30 s, 1 GB, 10 MB" * (n == 100_000)
        yield row(f"`build`, {what}; largest file {largest:.1f} MB", cost, target)
        if (analytes, n) in ((1, 100), (1, 100_000), (100, 100)) and not variant:
            yield row(f"`check`, {what}", run(*MCREPORT, "check", study))
            yield row(f"`verify`, {what}", run(*MCREPORT, "verify", study / "report"))
            yield row(f"`init`, {what}", _init(scratch, study / "pairs.csv"))
    tenth, panel = (build(write_comparison(scratch, seed, 100, analytes=analytes)) for analytes in (30, 300))
    yield row("`build`, 300 × 100 pairs", panel, f"1 GB, {duration(10 * tenth.seconds)} (ten times 30 × 100)")
    yield row("`qualify`", run(*MCREPORT, "qualify", "--engine", "builtin", folder=scratch))
    yield row("`plan`", run(*MCREPORT, "plan", *PLAN.split()))
    yield row("`simulate ols-vs-deming`", run(*MCREPORT, "simulate", "ols-vs-deming", folder=scratch))


def kinds(scratch: Path, seed: int) -> Iterator[Row]:
    """One run of each command, with the built-in engine. The small study is one analyte in the usual design,
    and the large one has ten analytes with ten times the results each. The two Python calls are timed without
    imports. Peak memory is the greatest of the five commands.
    """
    names = ("init", "check", "build", "verify", "sign", "analyse()", "build()")
    yield "Study", "Rows", *(f"`{name}`" for name in names), "Peak memory"
    key = write_key(scratch)
    for name, design in DESIGNS.items():
        studies = [write_study(scratch, seed, name, *size) for size in (SMALL, LARGE)]
        calls = self_timed("our_calls.py", "analyse,build", "1", *studies)
        for study, own_calls in zip(studies, (calls[:2], calls[2:]), strict=True):
            costs = [
                _init(scratch, study / "results.csv", design.kind),
                run(*MCREPORT, "check", study),
                build(study),
                run(*MCREPORT, "verify", study / "report"),
                run(*MCREPORT, "sign", study / "report", "--key", key, "--meaning", "approved"),
            ]
            rows = (study / "results.csv").read_text().count("\n") - 1
            times = (duration(cost.seconds) for cost in costs + own_calls)
            yield name, f"{rows:,}", *times, memory(max(costs, key=lambda cost: cost.megabytes))
