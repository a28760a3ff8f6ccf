"""Times mcreport and its peers side by side, and prints the tables of docs/speed.md.

    python benchmarks/speed/compare.py [SEED] [reports] [fits] [other-fits] [commands]

The seed makes the inputs; left out, it is new each time. Rscript and quarto must be on the PATH.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from measuring import Cost, best_of, run, write_study

HERE = Path(__file__).resolve().parent
MCREPORT = (sys.executable, "-m", "mcreport")
WORTH_COMPARING = 0.01
PLAN = "--range 2 20 --cv 3% --limit 4 --limit 11 --allowable 4%"
SIDE_BY_SIDE = ("Work", "Peer", "mcreport", "Ratio", "Target", "Peak memory, peer", "mcreport")
Row = tuple[str, ...]


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def side_by_side(work: str, peer: Cost, ours: Cost, target: int) -> Row:
    ratio = peer.seconds / ours.seconds
    times = f"{ratio:.1f}×" if ratio >= target else f"**{ratio:.1f}×**"
    memory = (f"{cost.megabytes:.0f} MB" for cost in (peer, ours))
    return work, shown(peer.seconds), shown(ours.seconds), times, f"{target}×", *memory


def build(study: Path, engine: str = "builtin", runs: int = 1) -> Cost:
    return best_of(runs, *MCREPORT, "build", study, "--engine", engine, "--out", study / "report")


def time_fit(study: Path, method: str, interval: str, *, peer: bool = False) -> Cost:
    program = ("Rscript", HERE / "peer_fit.R") if peer else (sys.executable, HERE / "our_fit.py")
    cost = run(*program, study / "pairs.csv", method, interval)
    return replace(cost, seconds=float(cost.printed))


def reports(scratch: Path, seed: int) -> Iterator[Row]:
    yield SIDE_BY_SIDE
    for analytes, runs, targets in ((1, 3, (4, 2)), (30, 1, (33, 12))):
        study = write_study(scratch, seed, 100, analytes=analytes)
        shutil.copy(HERE / "peer_report.qmd", study)
        peer = best_of(runs, "quarto", "render", "peer_report.qmd", folder=study)
        for engine, target in zip(("builtin", "quarto"), targets, strict=True):
            work = f"{analytes} × 100 pairs, PDF and HTML, {engine}"
            yield side_by_side(work, peer, build(study, engine, runs), target)


def fits(scratch: Path, seed: int) -> Iterator[Row]:
    yield SIDE_BY_SIDE
    targets = [
        ("passing-bablok", "bootstrap", 100, 25),
        ("passing-bablok", "bootstrap", 300, 50),
        ("passing-bablok-equivariant", "bootstrap", 1000, 25),
        ("deming", "bootstrap", 100, 5),
        ("weighted-deming", "bootstrap", 100, 5),
        ("passing-bablok-equivariant", "analytical", 100_000, 10),
        ("passing-bablok-equivariant", "none", 100_000, 2),
    ]
    for (method, interval, n, target), tied in product(targets, (False, True)):
        study = write_study(scratch, seed, n, tied=tied)
        peer, ours = time_fit(study, method, interval, peer=True), time_fit(study, method, interval)
        yield side_by_side(f"{method}, {interval}, n = {n:,}{', tied' * tied}", peer, ours, target)


def other_fits(scratch: Path, seed: int) -> Iterator[Row]:
    """The smallest ratio for each pairing that both programs offer, where the peer takes over 10 ms."""
    yield SIDE_BY_SIDE
    moments, ranks = (
        ("ols", "wls", "deming", "weighted-deming"),
        ("passing-bablok", "passing-bablok-equivariant", "theil-sen"),
    )
    pairings = [
        *product(moments[:3], ["analytical"], [(100_000,)]),
        *product(moments, ["jackknife"], [(300, 2000)]),
        *product(moments, ["bootstrap", "bca"], [(100, 2000)]),
        *product(ranks, ["analytical"], [(500, 3000)]),
        *product(ranks, ["bootstrap", "bca"], [(40, 150)]),
        ("theil-sen", "none", (100_000,)),
    ]
    for method, interval, sizes in pairings:
        compared = []
        for n, tied in product(sizes, (False, True)):
            study = write_study(scratch, seed, n, tied=tied)
            if (peer := time_fit(study, method, interval, peer=True)).seconds > WORTH_COMPARING:
                compared.append(
                    (
                        f"{method}, {interval}, n = {n:,}{', tied' * tied}",
                        peer,
                        time_fit(study, method, interval),
                    )
                )
        if compared:
            yield side_by_side(*min(compared, key=lambda each: each[1].seconds / each[2].seconds), 2)


def commands(scratch: Path, seed: int) -> Iterator[Row]:
    def row(work: str, cost: Cost, target: str = "") -> Row:
        return work, shown(cost.seconds), f"{cost.megabytes:.0f} MB", target

    yield "Work", "Time", "Peak memory", "Target"
    yield row("`--help`", best_of(5, *MCREPORT, "--help"), "0.3 s")
    censored = write_study(scratch, seed, 100, censored=True)
    yield row(
        "censored-deming with intervals, n = 100",
        time_fit(censored, "censored-deming", "analytical"),
        "30 ms",
    )
    sizes = [(1, 100), (1, 10_000), (1, 100_000), (10, 100), (100, 100)]
    for analytes, n, changes in [
        *((*size, {}) for size in sizes),
        (1, 100_000, {"tied": False}),
        (1, 100_000, {"censored": True}),
    ]:
        study = write_study(scratch, seed, n, analytes=analytes, **changes)
        what = f"{analytes} × {n:,} pairs" + ", untied" * ("tied" in changes)
        what += ", censored" * ("censored" in changes)
        cost = build(study)
        largest = max(path.stat().st_size for path in (study / "report").rglob("*")) / 1e6
        yield row(
            f"`build`, {what}; largest file {largest:.1f} MB", cost, "30 s, 1 GB, 10 MB" * (n == 100_000)
        )
        if (analytes, n) in ((1, 100), (1, 100_000), (100, 100)) and not changes:
            yield row(f"`check`, {what}", run(*MCREPORT, "check", study))
            yield row(f"`verify`, {what}", run(*MCREPORT, "verify", study / "report"))
            yield row(
                f"`init`, {what}",
                run(*MCREPORT, "init", study / "pairs.csv", folder=Path(tempfile.mkdtemp(dir=scratch))),
            )
    tenth, panel = (build(write_study(scratch, seed, 100, analytes=analytes)) for analytes in (30, 300))
    yield row("`build`, 300 × 100 pairs", panel, f"1 GB, {shown(10 * tenth.seconds)} (ten times 30 × 100)")
    yield row("`qualify`", run(*MCREPORT, "qualify", "--engine", "builtin", folder=scratch))
    yield row("`plan`", run(*MCREPORT, "plan", *PLAN.split()))
    yield row("`simulate ols-vs-deming`", run(*MCREPORT, "simulate", "ols-vs-deming", folder=scratch))


TABLES = {"reports": reports, "fits": fits, "other-fits": other_fits, "commands": commands}

if __name__ == "__main__":
    seed = next((int(word) for word in sys.argv[1:] if word.isdigit()), random.randrange(10**6))
    print(f"Seed {seed}")
    with tempfile.TemporaryDirectory() as folder:
        for name in [word for word in sys.argv[1:] if not word.isdigit()] or TABLES:
            print()
            for position, cells in enumerate(TABLES[name](Path(folder), seed)):
                print(f"| {' | '.join(cells)} |" + f"\n{'|---' * len(cells)}|" * (position == 0), flush=True)
