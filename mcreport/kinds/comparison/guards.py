"""Conditions that turn accepted into inconclusive. To add one, add an entry to `GUARDS`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mcreport.display import hint, listed
from mcreport.kinds.comparison import plausibility
from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.deciding_interval import RATIO_KEYS
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.outcomes import AllowanceAtLimit
from mcreport.kinds.comparison.results import BiasAtLimit, Check
from mcreport.kinds.findings import Guard
from mcreport.kinds.thresholds import MOST_BEYOND_TOTAL_ERROR
from mcreport.stats.degeneracy import is_flat
from mcreport.stats.fits import Estimate

# A condition that holds returns True, or the words for its guard's {blanks}.
Found = bool | np.bool_ | Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class Limit:
    """What a guard's condition can see at one decision limit. `bias` has the deciding interval."""

    evidence: Evidence
    checks: Mapping[str, Check]
    criterion: AllowanceAtLimit
    bias: Estimate

    @property
    def label(self) -> str:
        """The limit with its unit, which fills {at} in a guard's words."""
        return self.evidence.with_unit(self.criterion.level)


@dataclass(frozen=True)
class GuardRule:
    """A guard's words and its condition. `reason` is a clause, and `remedy` says what to do.

    A condition `in_data` holds back every limit, and is reported beside a rejection too. One `at_limit` is
    tried at each limit. Of the rules that share a `group`, only the first that holds is given.
    """

    reason: str
    remedy: str
    in_data: Callable[[Evidence], Found] | None = None
    at_limit: Callable[[Limit], Found] | None = None
    group: str = ""


def _contradicted(evidence: Evidence) -> Found:
    # A censored result enters the deciding interval only if it is flagged.
    if (evidence.contradicting & ~evidence.flagged).any():
        return {"samples": listed(evidence.named(evidence.contradicting))}
    return None


def _too_few(limit: Limit) -> Found:
    check = limit.checks["sample_count"]
    return check.status == "fail" and {"advice": check.advice}


def _in_a_gap(limit: Limit) -> Found:
    gap = limit.evidence.gap_around(limit.criterion.level)
    return gap and {"ends": " and ".join(map(limit.evidence.with_unit, gap))}


_BOTH_SIDES = "Measure samples on both sides of {at}."
_CROSSES = "the interval for the bias crosses the allowance"

# By code, in the order in which they are reported.
GUARDS = {
    "contradicted": GuardRule(
        "censored results contradict the other method",
        "The < or > result is far from the other method's number for {samples}. "
        "Investigate these samples: correct them, or exclude them with a reason.",
        in_data=_contradicted,
    ),
    "not-following": GuardRule(
        "the candidate's results do not rise with the comparative method's",
        "Check that the right columns are compared and that each row is one sample. "
        "If so, measure samples over a wider range.",
        in_data=lambda evidence: is_flat(evidence.pairs),
    ),
    "copied": GuardRule(
        "the candidate's results look like a copy of the comparative method's",
        "The two results are identical in {equal} of {pairs} pairs. Check that "
        "the columns are independent measurements, and export them with more digits.",
        in_data=plausibility.copied,
    ),
    "total-error": GuardRule(
        f"clearly more than {MOST_BEYOND_TOTAL_ERROR:.0%} of samples exceed the total allowable error",
        "The results differ by more than {allowance} in {beyond} of {judged} samples. "
        "Find the cause, such as imprecision or an interference, and repeat the study.",
        in_data=plausibility.beyond_total_error,
    ),
    "too-few": GuardRule(
        f"there are fewer than {FEWEST_TO_ACCEPT} pairs with a number",
        "{advice}",
        at_limit=_too_few,
        group="pairs",
    ),
    "unexamined": GuardRule(
        "the residuals could not be examined",
        "{why}",
        at_limit=lambda limit: limit.evidence.diagnosis is None and {"why": limit.evidence.undiagnosed},
        group="pairs",
    ),
    "outside-range": GuardRule(
        "the limit is outside the range of the data",
        _BOTH_SIDES,
        at_limit=lambda limit: not limit.criterion.covered,
        group="support",
    ),
    "only-outliers": GuardRule(
        "only flagged outliers reach the limit",
        _BOTH_SIDES,
        at_limit=lambda limit: not limit.evidence.covers(limit.criterion.level, with_flagged=False),
        group="support",
    ),
    "gap": GuardRule(
        "the limit lies in a wide gap in the data",
        "Measure samples near {at}: none is between {ends}.",
        at_limit=_in_a_gap,
        group="support",
    ),
    "unbounded": GuardRule(
        "the interval for the bias is unbounded",
        "Measure more samples near {at}.",
        at_limit=lambda limit: not np.isfinite([limit.bias.low, limit.bias.high]).all(),
        group="support",
    ),
    "no-width": GuardRule(
        "the interval for the bias has no width",
        "Check that the columns are independent measurements, and export them with more digits.",
        at_limit=lambda limit: limit.bias.high - limit.bias.low <= 1e-9 * np.ptp(limit.evidence.pairs.x),
        group="support",
    ),
    "wide-allowance": GuardRule(
        "the allowance is over half the decision limit",
        "{fix} If it is meant as it stands, record why"
        + hint(" as allowance_reason in the study file")
        + ".",
        at_limit=lambda limit: plausibility.wide_allowance(limit.evidence, limit.criterion),
    ),
    # The rest have no condition here. They are given by `decide`, `held_back_by` and `why_crossing`.
    "no-fit": GuardRule("the primary model could not be fitted", "{why}"),
    "subgroup": GuardRule(
        "the bias exceeds the allowance for {groups}",
        "Find why the subgroups differ, or validate each in a study of its own.",
    ),
    "outliers": GuardRule(
        f"{_CROSSES} because of the flagged outliers",
        "Investigate the flagged samples: correct them, or exclude them with a reason.",
    ),
    "error-ratio": GuardRule(
        f"{_CROSSES} because the error ratio is uncertain",
        "State both methods' measured SD or CV"
        + hint(" (sd or cv_percent in the study file)")
        + ", so that the error ratio is known.",
    ),
    # Its remedy is forecast from the data, in `additional_samples`.
    "too-wide": GuardRule(_CROSSES, ""),
}
# These only explain an interval, so the limit keeps its outcome.
OF_THE_INTERVAL = ("outliers", "error-ratio", "too-wide")


def guard(code: str, **words: str) -> Guard:
    """The guard with this code, with its blanks filled."""
    rule = GUARDS[code]
    return Guard(code, rule.reason.format(**words), rule.remedy.format(**words))


def _holding(condition: Callable[[GuardRule], Found], **words: str) -> Iterator[Guard]:
    groups = set()
    for code, rule in GUARDS.items():
        if (group := rule.group or code) not in groups and (found := condition(rule)):
            groups.add(group)
            yield guard(code, **words, **(found if isinstance(found, Mapping) else {}))


def data_guards(evidence: Evidence) -> Iterator[Guard]:
    """The guards that doubt the data as a whole."""
    return _holding(lambda rule: rule.in_data(evidence) if rule.in_data else None)


def limit_guards(limit: Limit) -> Iterator[Guard]:
    """The further guards that hold at one decision limit."""
    return _holding(lambda rule: rule.at_limit(limit) if rule.at_limit else None, at=limit.label)


def why_crossing(criterion: AllowanceAtLimit, parts: Mapping[str, BiasAtLimit], stated: bool) -> Guard:
    """The one thing that would bring the interval to one side of the allowance. `stated` is of the CVs."""
    verdicts = {key: criterion.verdict(at_limit) for key, at_limit in parts.items()}
    nominal = {verdict for key, verdict in verdicts.items() if key not in RATIO_KEYS}
    if not stated and verdicts.keys() & set(RATIO_KEYS) and nominal in ({"accepted"}, {"not-accepted"}):
        return guard("error-ratio")
    if verdicts.get("without_outliers", "inconclusive") != "inconclusive" and len(nominal) > 1:
        return guard("outliers")
    return guard("too-wide")
