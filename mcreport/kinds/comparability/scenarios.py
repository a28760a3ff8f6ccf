"""Simulated comparisons of lots and instruments. Only the last instrument is biased."""

from dataclasses import dataclass

import numpy as np

from mcreport.ingest.entries import Entries
from mcreport.kinds.context import Context
from mcreport.kinds.scenario import KindScenario
from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Precision
from mcreport.study.settings import Analyte


@dataclass(frozen=True)
class Truth:
    """The design and true errors of a simulated study.

    Levels run from 40 to 400. Biases are in allowances: `bias` at the lowest, `top` at the highest.

    The allowance is 10%, or 10 units if `amount`. The error is a `cv` plus an `sd`; `run` is a CV too.
    """

    samples: int
    bias: float = 1.0
    top: float | None = None
    amount: bool = False
    cv: float = 0.02
    sd: float = 0.0
    step: float = 0.1
    run: float = 0.0
    known: bool = False
    instruments: int = 2
    replicates: int = 1

    def draw(self, rng: np.random.Generator) -> Entries:
        levels = np.geomspace(40, 400, self.samples) * rng.uniform(0.9, 1.1, self.samples)
        shares = np.linspace(self.bias, self.bias if self.top is None else self.top, self.samples)
        true = np.tile(levels[:, None], self.instruments)
        true[:, -1] += shares * (10 if self.amount else levels / 10)
        true = np.repeat(true * rng.normal(1, self.run, self.instruments), self.replicates, axis=0)
        values = rng.normal(true, np.hypot(self.sd, self.cv * true))
        return Entries.of(
            np.round(values.ravel() / self.step) * self.step,
            sample=[f"S{row // self.replicates + 1}" for row in range(len(true)) for _ in true[0]],
            method=list("ABCDEFGHIJ"[: self.instruments]) * len(true),
        )

    def context(self) -> Context:
        within, whole = Precision(self.sd, self.cv), Precision(self.sd, float(np.hypot(self.cv, self.run)))
        return Context(
            Analyte(allowable=10.0 if self.amount else "10%"),
            measured={"candidate": Measured(within, whole, 10.0)} if self.known else {},
        )


TRUTHS = {
    **{f"no bias, {n} samples": Truth(n, 0) for n in (3, 5, 10, 20)},
    **{f"proportional bias at the allowance, {n} samples": Truth(n) for n in (3, 5, 20)},
    "proportional bias at the allowance, constant error, 10 samples": Truth(10, -1, cv=0, sd=2),
    "constant bias at the allowance, 3 samples": Truth(3, amount=True, cv=0, sd=2),
    "constant bias at the allowance, proportional error, 10 samples": Truth(10, amount=True, cv=0.01),
    "constant bias at the allowance, rounded to 8, 5 samples": Truth(5, amount=True, cv=0, sd=0.5, step=8),
    "opposite biases at the allowance, 20 samples": Truth(20, 1, -1),
    "one material at the allowance, 15 replicates": Truth(1, replicates=15),
    "one of three at the allowance, 5 samples": Truth(5, instruments=3),
    "one of three at three allowances, 10 samples": Truth(10, 3, instruments=3),
    "at the allowance, unknown run-to-run CV 2%, 10 samples": Truth(10, run=0.02),
    "at the allowance, known run-to-run CV 2%, 10 samples": Truth(10, run=0.02, known=True),
    "no bias, known run-to-run CV 2%, 10 samples": Truth(10, 0, run=0.02, known=True),
}


def scenarios() -> list[KindScenario]:
    """The scenarios of `mcreport simulate comparability`."""
    return [KindScenario(name, "comparability", each.draw, each.context()) for name, each in TRUTHS.items()]
