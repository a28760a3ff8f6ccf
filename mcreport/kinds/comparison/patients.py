"""What the change of method would mean for single samples."""

import math
from dataclasses import replace

import numpy as np

from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import LimitResult, TotalError
from mcreport.stats.concordance import side_changes, within_and_outside
from mcreport.stats.fits import Estimate
from mcreport.stats.pairs import Indices
from mcreport.stats.proportions import wilson


def with_consequences(limit: LimitResult, evidence: Evidence) -> LimitResult:
    """Adds the equivalent limit on the candidate's scale, and the samples that change sides."""
    level, bias = limit.level, limit.bias
    equivalent = Estimate(level + bias.estimate, level + bias.low, level + bias.high)
    return replace(
        limit,
        equivalent_limit=equivalent if evidence.covers(level) else Estimate(math.nan),
        side_changes=side_changes(evidence.pairs, level),
    )


def total_error(evidence: Evidence, rows: Indices) -> TotalError | None:
    """Counts the samples within the total allowable error, if one is stated.

    `rows` are the pairs' places in the file, in whose order the samples are named.
    """
    if (stated := evidence.settings.total_allowable_error) is None:
        return None
    allowance = evidence.settings.sourced(stated)
    within, outside = within_and_outside(evidence.pairs, allowance.absolute, allowance.percent)
    order = np.argsort(rows)
    return TotalError(
        rule=allowance.describe(evidence.settings.unit),
        source=allowance.source,
        within=wilson(int(within.sum()), int(np.sum(within | outside))),
        outside=tuple(evidence.samples[at] for at in order[outside[order]]),
        undetermined=int(np.sum(~within & ~outside)),
    )
