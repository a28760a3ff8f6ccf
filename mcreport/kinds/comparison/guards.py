"""What stands between a limit and an acceptance."""

from collections.abc import Iterator, Mapping

import numpy as np

from mcreport.display import hint, listed
from mcreport.kinds.comparison import plausibility
from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.deciding_interval import RATIO_KEYS
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.outcomes import Criterion
from mcreport.kinds.comparison.results import Check, Reading
from mcreport.kinds.findings import Guard

_INVESTIGATE = "Investigate the flagged samples: correct them, or exclude them with a reason."
_CROSSES = "the interval for the bias crosses the allowance"
# Each code's reason and remedy. That for `too-wide` is forecast from the data, in `settling`.
GUARDS = {
    "no-fit": ("the primary model could not be fitted", "{why}"),
    "unexamined": ("the residuals could not be examined", "{why}"),
    "too-few": (f"there are fewer than {FEWEST_TO_ACCEPT} pairs with a number", "{advice}"),
    "contradicted": (
        "censored results contradict the other method",
        "The < or > result is far from the other method's number for {samples}. "
        "Investigate these samples: correct them, or exclude them with a reason.",
    ),
    "outside-range": ("the limit is outside the range of the data", "Measure samples on both sides of {at}."),
    "only-outliers": ("only flagged outliers reach the limit", "Measure samples on both sides of {at}."),
    "gap": ("the limit lies in a wide gap in the data", "Measure samples near {at}: none is between {ends}."),
    "unbounded": ("the interval for the bias is unbounded", "Measure more samples near {at}."),
    "no-width": (
        "the interval for the bias has no width",
        "Check that the columns are independent measurements, and export them with more digits.",
    ),
    "subgroup": (
        "the bias exceeds the allowance for {groups}",
        "Find why the subgroups differ, or validate each in a study of its own.",
    ),
    "outliers": (f"{_CROSSES} because of the flagged outliers", _INVESTIGATE),
    "error-ratio": (
        f"{_CROSSES} because the error ratio is uncertain",
        (
            "State both methods' measured SD or CV"
            + hint(" (sd or cv_percent in the study file)")
            + ", so that the error ratio is known."
        ),
    ),
    "too-wide": (_CROSSES, ""),
}
# These only explain an interval, so the limit keeps its outcome.
OF_THE_INTERVAL = ("outliers", "error-ratio", "too-wide")


def guard(code: str, **values: str) -> Guard:
    return Guard(code, *(text.format(**values) for text in GUARDS[code]))


def doubts(evidence: Evidence) -> Iterator[Guard]:
    """About the data themselves. They are said whatever the verdict."""
    # A censored result enters the deciding interval only if it is flagged.
    if (evidence.contradicting & ~evidence.flagged).any():
        yield guard("contradicted", samples=listed(evidence.named(evidence.contradicting)))
    yield from plausibility.study_guards(evidence)


def study_guards(evidence: Evidence, checks: Mapping[str, Check]) -> Iterator[Guard]:
    if checks["sample_count"].status == "fail":
        yield guard("too-few", advice=checks["sample_count"].advice)
    elif evidence.diagnosis is None:
        yield guard("unexamined", why=evidence.undiagnosed)


def limit_guards(evidence: Evidence, criterion: Criterion, reading: Reading) -> Iterator[Guard]:
    at, bias = evidence.given(criterion.level), reading.bias
    if not criterion.covered:
        yield guard("outside-range", at=at)
    elif not evidence.covers(criterion.level, with_flagged=False):
        yield guard("only-outliers", at=at)
    elif gap := evidence.gap_around(criterion.level):
        yield guard("gap", at=at, ends=" and ".join(map(evidence.given, gap)))
    elif not np.isfinite([bias.low, bias.high]).all():
        yield guard("unbounded", at=at)
    elif bias.high - bias.low <= 1e-9 * np.ptp(evidence.pairs.x):
        yield guard("no-width")
    yield from plausibility.limit_guards(evidence, criterion)


def why_crossing(criterion: Criterion, parts: Mapping[str, Reading], stated: bool) -> Guard:
    """The one thing that would bring the interval to one side of the allowance. `stated` is of the CVs."""
    verdicts = {key: criterion.verdict(reading) for key, reading in parts.items()}
    nominal = {verdict for key, verdict in verdicts.items() if key not in RATIO_KEYS}
    if not stated and verdicts.keys() & set(RATIO_KEYS) and nominal in ({"accepted"}, {"not-accepted"}):
        return guard("error-ratio")
    if verdicts.get("without_outliers", "inconclusive") != "inconclusive" and len(nominal) > 1:
        return guard("outliers")
    return guard("too-wide")
