"""The verdict: the outcome at each limit, held back by the guards."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcreport.analysis.checks import run_checks
from mcreport.analysis.diagnosis import BiasBand
from mcreport.analysis.estimates import Estimates, estimate_bias
from mcreport.analysis.evidence import Evidence
from mcreport.analysis.guards import Guard, limit_guards, study_guards
from mcreport.analysis.outcomes import Criterion, criteria_for, overall
from mcreport.analysis.primary import Choice, choose_primary
from mcreport.analysis.results import Check, LimitResult, Reading
from mcreport.analysis.verdicts import Verdict
from mcreport.stats.fits import Estimate


@dataclass(frozen=True, eq=False)
class Decision:
    """`criteria`, `limits` and `guards` have an entry for each decision limit."""

    evidence: Evidence
    checks: Mapping[str, Check]
    choice: Choice
    estimates: Estimates
    criteria: list[Criterion]
    limits: tuple[LimitResult, ...]
    guards: tuple[tuple[Guard, ...], ...]

    @property
    def verdict(self) -> Verdict:
        return overall(limit.verdict for limit in self.limits)


def read_band(criteria: list[Criterion], band: BiasBand) -> list[Reading]:
    biases = np.transpose(band(np.array([criterion.level for criterion in criteria], dtype=float))).tolist()
    return [criterion.read(Estimate(*bias)) for criterion, bias in zip(criteria, biases, strict=True)]


def decide(evidence: Evidence, accept_c: bool = False, choice: Choice | None = None) -> Decision:
    checks, choice = run_checks(evidence), choice or choose_primary(evidence)
    criteria = criteria_for(evidence, accept_c)
    estimates = estimate_bias(evidence, choice, straight=checks["linearity"].status != "fail")
    deciding = read_band(criteria, estimates.deciding)
    crossed = {key: read_band(criteria, band) for key, band in estimates.others.items()}
    shared = tuple(study_guards(evidence, checks, estimates))
    limits, all_guards = [], []
    for position, (criterion, reading) in enumerate(zip(criteria, deciding, strict=True)):
        others = {key: readings[position] for key, readings in crossed.items()}
        verdict = criterion.verdict(reading)
        if verdict in ("not-assessed", "not-accepted"):
            guards: tuple[Guard, ...] = ()
        elif estimates.fit is None:
            guards = (
                Guard("the primary model could not be fitted", evidence.undiagnosed or estimates.refusal),
            )
        else:
            guards = (*shared, *limit_guards(evidence, criterion, reading, others))
        all_guards.append(guards)
        limits.append(
            LimitResult(
                level=criterion.level,
                allowable=criterion.allowable,
                allowable_rule=criterion.rule,
                allowable_source=criterion.source,
                basis=estimates.basis,
                bias=reading.bias,
                bias_percent=reading.bias.scaled(100 / abs(criterion.level) if criterion.level else np.nan),
                outcome=reading.outcome,
                verdict="inconclusive" if guards else verdict,
                reasons=tuple(guard.sentence for guard in guards),
                cross_checks=others,
            )
        )
    return Decision(evidence, checks, choice, estimates, criteria, tuple(limits), tuple(all_guards))
