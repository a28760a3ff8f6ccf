"""An analyte's Bland-Altman statistics, absolute and percent."""

from dataclasses import replace

import numpy as np

from mcreport.kinds.comparison.evidence import Evidence
from mcreport.stats.differences import Agreement, agreement, percent_differences, pooled
from mcreport.stats.imputation import beyond_both, imputations
from mcreport.stats.pairs import Floats
from mcreport.stats.replicates import averaged_out

# The least that any regression needs too.
FEWEST_PAIRS = 3


def differences_of(evidence: Evidence, replicates: list[Floats]) -> dict[str, Agreement]:
    """The Bland-Altman statistics, under `absolute` and `percent` where each exists.

    `replicates` has the rows of each method that has any, in the order of the pairs.
    """
    pairs, found = evidence.pairs, evidence.diagnosis
    complete, total = pairs.complete, pairs.x + pairs.y
    usable = ~beyond_both(pairs) if found else complete
    positive = usable & (total > 0)
    versions = iter([(pairs.x, pairs.y, usable)])
    if found and (usable & ~complete).any():
        versions = imputations(pairs, found.line, found.sd, evidence.imprecision.options.seed)
    lost = sum(averaged_out(rows[complete]) for rows in replicates)
    known = complete & positive
    lost_percent = sum(averaged_out(200 * rows[known] / total[known, None]) for rows in replicates)
    # A value drawn below zero could bring its pair's mean to zero, and the percentage to infinity.
    x_floor, y_floor = np.minimum(pairs.x, 0), np.minimum(pairs.y, 0)
    absolute, percent = [], []
    for x, y, counts in versions:
        if complete.sum() >= FEWEST_PAIRS:
            absolute.append(agreement((y - x)[counts], lost))
        if known.sum() >= FEWEST_PAIRS:
            shares = percent_differences(np.maximum(x, x_floor), np.maximum(y, y_floor))
            percent.append(agreement(shares[counts & positive & ~np.isnan(shares)], lost_percent))
    return {
        kind: replace(
            pooled(summaries),
            n=int(used.sum()),
            bounded=int(np.sum(used & ~complete)),
            censored_left_out=int(np.sum(~usable)),
            not_positive=int(np.sum(usable & ~used)),
        )
        for kind, summaries, used in (("absolute", absolute, usable), ("percent", percent, positive))
        if summaries
    }
