"""Against another qualitative method: the 2 × 2 table, and a verdict on the minimum agreement."""

from collections.abc import Iterator

import numpy as np

from mcreport.display import counted, hint, p_value
from mcreport.ingest.dataset import CALLS, EQUIVOCAL, NEGATIVE, POSITIVE, AnalyteData
from mcreport.kinds.comparison.checks.design import FEWEST_TO_ACCEPT
from mcreport.kinds.comparison.checks.rule import OURS, Rule
from mcreport.kinds.comparison.qualitative.claims import (
    RESTS_ON_EQUIVOCAL,
    TOO_FEW,
    Assessment,
    Judged,
    StatedClaim,
    judge,
)
from mcreport.kinds.comparison.qualitative.results import Concordance
from mcreport.kinds.comparison.results import Check
from mcreport.kinds.findings import Guard
from mcreport.stats.pairs import Mask
from mcreport.stats.proportions import Proportion, wilson
from mcreport.stats.two_by_two import TwoByTwo, two_by_two
from mcreport.study.settings import Analyte

# Positives, and negatives: with fewer, the overall agreement is that of the other class. A judgement.
FEWEST_OF_EACH = 10
# Where the search for a sample size gives up. A judgement.
MOST_WORTH_ADDING = 2000
_MORE_OF_THE_SCARCER = "Test more samples of the scarcer kind."
_SAMPLES = {"positive": "positive sample", "negative": "negative sample", "overall": "sample"}
# The conventional level, for McNemar's test.
ALPHA = 0.05


def _more_samples(key: str, found: Proportion, minimum: float) -> str:
    """How many more, agreeing at the same rate, would bring the interval to one side of the minimum."""
    for more in range(5, MOST_WORTH_ADDING + 1, 5):
        total = found.total + more
        ends = wilson(round(total * found.count / found.total) if found.total else total, total).percent
        if not ends.low < minimum <= ends.high:
            samples = counted(more, f"more {_SAMPLES[key]}")
            return f"About {samples} would settle it, if they agree at the same rate."
    return f"The {key} agreement is too close to the minimum for more samples to settle it."


def _judged(table: TwoByTwo, worst: TwoByTwo, settings: Analyte) -> Iterator[Judged]:
    for key, minimum in settings.minimum_agreement:
        if minimum is None:
            continue
        requirement = StatedClaim(key, f"{key.capitalize()} agreement", "%", lowest=minimum)
        found: Proportion = getattr(table, key)
        guards = [TOO_FEW] if table.overall.total < FEWEST_TO_ACCEPT else []
        if key == "overall" and min(table.positive.total, table.negative.total) < FEWEST_OF_EACH:
            reason = f"the comparative method has under {FEWEST_OF_EACH} positives or negatives"
            guards.append(Guard("scarce-class", reason, _MORE_OF_THE_SCARCER))
        if (
            requirement.verdict(found.percent)
            == "accepted"
            != requirement.verdict(getattr(worst, key).percent)
        ):
            guards.append(RESTS_ON_EQUIVOCAL)
        yield judge(requirement, found.percent, guards, _more_samples(key, found, minimum))


def _checks(table: TwoByTwo) -> dict[str, Check]:
    positives, negatives = table.positive.total, table.negative.total
    count = Rule(
        "Positives and negatives", f"At least {FEWEST_OF_EACH} of each by the comparative method", OURS
    )
    symmetry = Rule("Discordance", f"McNemar's exact test, p at least {ALPHA}", "McNemar 1947")
    lost, gained = positives - table.positive.count, negatives - table.negative.count
    return {
        "sample_count": count.warns_if(
            min(positives, negatives) < FEWEST_OF_EACH,
            f"{counted(positives, 'positive')} and {counted(negatives, 'negative')}",
            _MORE_OF_THE_SCARCER,
        ),
        "mcnemar": symmetry.warns_if(
            table.mcnemar_p < ALPHA,
            f"{gained:,} gained and {lost:,} lost as positives ({p_value(table.mcnemar_p)})",
            "One method calls more samples positive than the other. Compare their cut-offs.",
            p=table.mcnemar_p,
        ),
    }


def assess_concordance(data: AnalyteData, settings: Analyte, used: Mask) -> Assessment:
    """Builds the 2 × 2 table of the `used` samples, and judges the minimum agreements."""

    def cell(x: float, y: float) -> Mask:
        return used & (data.x.value == x) & (data.y.value == y)

    def named(chosen: Mask) -> tuple[str, ...]:
        return tuple(data.sample[at] for at in np.flatnonzero(chosen))

    calls = (POSITIVE, NEGATIVE, EQUIVOCAL)
    n = {(x, y): int(cell(x, y).sum()) for x in calls for y in calls}
    x_only, y_only = n[POSITIVE, NEGATIVE], n[NEGATIVE, POSITIVE]
    table = two_by_two(n[POSITIVE, POSITIVE], x_only, y_only, n[NEGATIVE, NEGATIVE])
    # At worst, an equivocal result is the opposite of what the other method said.
    worst = two_by_two(
        n[POSITIVE, POSITIVE],
        x_only + n[POSITIVE, EQUIVOCAL] + n[EQUIVOCAL, NEGATIVE],
        y_only + n[NEGATIVE, EQUIVOCAL] + n[EQUIVOCAL, POSITIVE],
        n[NEGATIVE, NEGATIVE],
    )
    counts = {CALLS[x]: {CALLS[y]: n[x, y] for y in calls} for x in calls}
    return Assessment(
        judged=list(_judged(table, worst, settings)),
        checks=_checks(table),
        primary="two-by-two",
        primary_reason="Both methods report positive or negative.",
        unstated=("minimum agreement" + hint(" (minimum_agreement)")),
        concordance=Concordance(
            counts, table, named(cell(NEGATIVE, POSITIVE)), named(cell(POSITIVE, NEGATIVE))
        ),
    )
