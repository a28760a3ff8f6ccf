"""The tables that set mcreport beside R. Each function's docstring is its table's caption."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from inputs import write_comparison, write_study
from measuring import HERE, MCREPORT, Cost, best_of, build, self_timed, typical_build
from tables import SIDE_BY_SIDE, Row, duration, marked, memory, side_by_side

# Below this many seconds, nobody waits for the peer.
WORTH_COMPARING = 0.01
TIED, UNTIED = 1, 9


class Fit(NamedTuple):
    method: str
    interval: str
    n: int
    decimals: int

    def __str__(self) -> str:
        rounding = {TIED: ", tied", UNTIED: ""}.get(self.decimals, f", {self.decimals} decimals")
        return f"{self.method}, {self.interval}, n = {self.n:,}{rounding}"


def _time_fits(scratch: Path, seed: int, fits: Sequence[Fit]) -> list[tuple[Fit, Cost, Cost]]:
    """Each fit with the peer's cost and ours. Each program does them all in one process."""
    files = (write_comparison(scratch, seed, fit.n, decimals=fit.decimals) / "pairs.csv" for fit in fits)
    jobs = [*chain(*((file, fit.method, fit.interval) for file, fit in zip(files, fits, strict=True)))]
    return list(zip(fits, self_timed("peer_fit.R", *jobs), self_timed("our_fit.py", *jobs), strict=True))


def _fit_row(scratch: Path, seed: int, fit: Fit, target: int) -> Row:
    [(_, peer, ours)] = _time_fits(scratch, seed, [fit])
    return side_by_side(str(fit), peer, ours, target)


@cache
def _time_reports(scratch: Path, seed: int, analytes: int) -> dict[str, tuple[Cost, Cost]]:
    """The peer's cost and ours, by engine."""
    study = write_comparison(scratch, seed, 100, analytes=analytes)
    shutil.copy(HERE / "peer_report.qmd", study)
    peer = best_of(2 if analytes == 1 else 1, "quarto", "render", "peer_report.qmd", folder=study)
    return {engine: (peer, typical_build(study, engine)) for engine in ("builtin", "quarto")}


def _report_rows(scratch: Path, seed: int, analytes: int, targets: tuple[float, float]) -> Iterator[Row]:
    for (engine, costs), target in zip(_time_reports(scratch, seed, analytes).items(), targets, strict=True):
        yield side_by_side(f"{analytes} × 100 pairs, PDF and HTML, {engine}", *costs, target)


def reports(scratch: Path, seed: int) -> Iterator[Row]:
    """The whole process. The peer is a Quarto document in which mcr fits seven regressions, draws six
    figures and lists the data for each analyte. Our time is the median of three runs. The peer's is the
    better of two for one analyte, and of a single run for thirty.
    """
    yield SIDE_BY_SIDE
    yield from _report_rows(scratch, seed, 1, (4, 2))
    yield from _report_rows(scratch, seed, 30, (33, 12))


def fits(scratch: Path, seed: int) -> Iterator[Row]:
    """`mcreport.fit` against mcr, or against robslopes where there is no interval: the best of up to five
    calls, without start-up. A bootstrap has 999 resamples. Tied results have one decimal, and others nine.
    """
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
    for (method, interval, n, target), decimals in product(targets, (UNTIED, TIED)):
        yield _fit_row(scratch, seed, Fit(method, interval, n, decimals), target)


def other_fits(scratch: Path, seed: int) -> Iterator[Row]:
    """For every other method and interval that both offer, the lowest ratio over small and large, tied and
    untied inputs on which the peer takes over 10 ms. They share one process, so memory is not given.
    Above 1,200 pairs our rank bootstrap becomes subsampling, so it is not compared there.
    """
    yield SIDE_BY_SIDE[:-2]
    moments = ("ols", "wls", "deming", "weighted-deming")
    ranks = ("passing-bablok", "passing-bablok-equivariant", "theil-sen")
    pairings = [
        *product(moments[:3], ["analytical"], [(100_000,)]),
        *product(moments, ["jackknife"], [(300, 2000)]),
        *product(moments, ["bootstrap", "bca"], [(100, 2000)]),
        *product(ranks, ["analytical"], [(500, 3000)]),
        *product(ranks, ["bootstrap", "bca"], [(40, 150)]),
        ("theil-sen", "none", (100_000,)),
    ]
    wanted = [Fit(*pairing, *size) for *pairing, sizes in pairings for size in product(sizes, (UNTIED, TIED))]
    timed = _time_fits(scratch, seed, wanted)
    for method, interval, _ in pairings:
        compared = [
            (str(fit), peer, ours)
            for fit, peer, ours in timed
            if fit[:2] == (method, interval) and peer.seconds > WORTH_COMPARING
        ]
        if compared:
            yield side_by_side(*min(compared, key=lambda each: each[1].seconds / each[2].seconds), 2)[:-2]


def _precision_rows(scratch: Path, seed: int) -> Iterator[Row]:
    study, work = write_study(scratch, seed, "precision", 30), "Precision of 30 analytes at 3 levels"
    [peer] = self_timed("peer_precision.R", study / "results.csv", "3")
    [ours] = self_timed("our_calls.py", "analyse", "3", study)
    yield side_by_side(f"{work}, analysis alone", peer, ours, 10)
    peer = best_of(2, "Rscript", HERE / "peer_precision.R", study / "results.csv", "1")
    yield side_by_side(f"{work}, whole process", peer, best_of(2, *MCREPORT, "check", study), 10)


def hard_cases(scratch: Path, seed: int) -> Iterator[Row]:
    """Inputs that were once slow. The censored pairs come from four sites. The peer is mcr or, for precision,
    lme4, which estimates the same two variance components from 5 days × 5 replicates. There both programs
    read the file, and mcreport also checks the data and judges the claims.
    """

    def alone(work: str, cost: Cost, time: str, target: str) -> Row:
        return work, "", time, "", target, "", memory(cost)

    yield SIDE_BY_SIDE
    cost = build(write_comparison(scratch, seed, 10_000, censored=True, sites=4))
    cpu = marked(f"{duration(cost.cpu_seconds)} of CPU", cost.cpu_seconds <= 5)
    yield alone("`build`, 10,000 censored pairs with subgroups", cost, cpu, "5 s")
    fewer, more = (build(write_comparison(scratch, seed, n), runs=2) for n in (1000, 10_000))
    time = marked(duration(fewer.seconds), fewer.seconds <= more.seconds)
    *cells, peak = alone("`build`, 1,000 pairs", fewer, time, "no more than 10,000")
    yield *cells, marked(peak, fewer.megabytes <= more.megabytes)
    yield alone("`build`, 10,000 pairs", more, duration(more.seconds), "")
    yield _fit_row(scratch, seed, Fit("passing-bablok-equivariant", "analytical", 90_000, 3), 15)
    yield _fit_row(scratch, seed, Fit("passing-bablok", "bootstrap", 110, 2), 50)
    yield from _precision_rows(scratch, seed)
    yield from _report_rows(scratch, seed, 1, (5.1, 2.4))
