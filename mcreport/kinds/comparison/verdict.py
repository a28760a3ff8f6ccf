"""The verdict: the outcome of the deciding interval at each limit, unless a guard holds it back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mcreport.kinds.comparison.checks import run_checks
from mcreport.kinds.comparison.deciding_interval import Estimates, estimate_bias
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.guards import (
    OF_THE_INTERVAL,
    Limit,
    data_guards,
    guard,
    limit_guards,
    why_crossing,
)
from mcreport.kinds.comparison.outcomes import AllowanceAtLimit, criteria_for
from mcreport.kinds.comparison.primary import Choice, choose_primary
from mcreport.kinds.comparison.results import Basis, BiasAtLimit, Check, LimitResult
from mcreport.kinds.comparison.rule import inside
from mcreport.kinds.findings import Guard
from mcreport.kinds.verdicts import Verdict, overall
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Floats


@dataclass(frozen=True, eq=False)
class Judgement:
    """The verdict at each decision limit, with all that it rests on.

    `criteria`, `limits` and `guards` have an entry for each limit. `doubts` are the guards on the data as a
    whole.
    """

    evidence: Evidence
    checks: Mapping[str, Check]
    choice: Choice
    estimates: Estimates
    basis: Basis
    doubts: tuple[Guard, ...]
    criteria: list[AllowanceAtLimit]
    limits: tuple[LimitResult, ...]
    guards: tuple[tuple[Guard, ...], ...]

    @property
    def verdict(self) -> Verdict:
        return overall(limit.verdict for limit in self.limits)


def levels_of(criteria: list[AllowanceAtLimit]) -> Floats:
    """The decision limits as an array."""
    return np.array([criterion.level for criterion in criteria], dtype=float)


def read_band(criteria: list[AllowanceAtLimit], band: Floats) -> list[BiasAtLimit]:
    """The bias and outcome at each decision limit, from a band with a column for each."""
    return [each.read(Estimate(*bias)) for each, bias in zip(criteria, band.T.tolist(), strict=True)]


def held_back(limit: LimitResult, guards: tuple[Guard, ...]) -> LimitResult:
    """The limit made inconclusive by these guards, if there are any.

    A letter never contradicts its verdict, so a limit held back for more than its interval has none.
    """
    if not guards:
        return limit
    return replace(
        limit,
        outcome=limit.outcome if all(each.code in OF_THE_INTERVAL for each in guards) else None,
        verdict="inconclusive",
        reasons=tuple(each.sentence for each in guards),
        guards=tuple(each.code for each in guards),
    )


def _no_worse_for_stating(evidence: Evidence, criteria: list[AllowanceAtLimit], band: Floats) -> Floats:
    """The interval found without the imprecision allows for any error ratio, so it holds for this one too.

    It is seldom the narrower. Where it is, it counts, so that leaving out the CVs never earns an acceptance.
    """
    allowable = np.array([each.allowable or np.nan for each in criteria])
    near_miss = ~inside(band[1], band[2], allowable) & (np.abs(band[0]) < allowable)
    if not near_miss.any() or (unstated := evidence.without_stated_imprecision()) is None:
        return band
    other = estimate_bias(unstated, choose_primary(unstated)).bands(levels_of(criteria))[0]
    return np.where(near_miss & inside(other[1], other[2], allowable), other, band)


def decide(evidence: Evidence, accept_c: bool = False) -> Judgement:
    """Runs the checks, finds the deciding interval, and judges each limit. `accept_c` accepts outcome C."""
    checks, choice, criteria = (
        run_checks(evidence),
        choose_primary(evidence),
        criteria_for(evidence, accept_c),
    )
    estimates = estimate_bias(evidence, choice)
    basis: Basis = "local" if estimates.curve and checks["linearity"].status == "fail" else "line"
    band, parts = estimates.bands(levels_of(criteria))
    deciding = read_band(criteria, _no_worse_for_stating(evidence, criteria, band))
    crossed = {key: read_band(criteria, part) for key, part in parts.items()}
    doubted = tuple(data_guards(evidence))
    limits, all_guards = [], []
    for position, (criterion, at_limit) in enumerate(zip(criteria, deciding, strict=True)):
        others = {key: biases[position] for key, biases in crossed.items()}
        verdict = criterion.verdict(at_limit)
        if verdict in ("not-assessed", "not-accepted"):
            guards: tuple[Guard, ...] = ()
        elif estimates.fit is None:
            guards = (guard("no-fit", why=evidence.undiagnosed or estimates.refusal),)
        else:
            guards = (*doubted, *limit_guards(Limit(evidence, checks, criterion, at_limit.bias)))
            if verdict == "inconclusive" and not guards:
                guards = (why_crossing(criterion, others, stated=bool(evidence.imprecision.profiles)),)
        all_guards.append(guards)
        limit = LimitResult(
            level=criterion.level,
            allowable=criterion.allowable,
            allowable_rule=criterion.rule,
            allowable_source=criterion.source,
            basis=basis,
            bias=at_limit.bias,
            bias_percent=at_limit.bias.scaled(100 / abs(criterion.level) if criterion.level else np.nan),
            outcome=at_limit.outcome,
            verdict=verdict,
            reasons=(),
            cross_checks=others,
        )
        limits.append(held_back(limit, guards))
    return Judgement(
        evidence, checks, choice, estimates, basis, doubted, criteria, tuple(limits), tuple(all_guards)
    )
