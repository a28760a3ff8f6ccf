"""The longer conditions of `GUARDS`, for data and allowances that are implausible.

Nothing here uses the fitted line or its outliers, so nothing depends on whether the CVs are stated.
"""

import numpy as np
from scipy import special

from mcreport.display import as_given
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.outcomes import AllowanceAtLimit
from mcreport.kinds.thresholds import (
    MOST_BEYOND_TOTAL_ERROR,
    NEGATIVE_FROM,
    TOTAL_ERROR_ALPHA,
    WIDEST_ALLOWANCE,
)
from mcreport.stats.concordance import within_and_outside
from mcreport.stats.degeneracy import is_copy
from mcreport.study.allowance import Allowance, Derivation


def copied(evidence: Evidence) -> dict[str, str] | None:
    """How many pairs are identical, if one column looks like a copy of the other."""
    pairs = evidence.pairs
    if not is_copy(pairs):
        return None
    equal = int(np.sum(pairs.complete & (pairs.x == pairs.y)))
    return {"equal": f"{equal:,}", "pairs": f"{int(pairs.complete.sum()):,}"}


def beyond_total_error(evidence: Evidence) -> dict[str, str] | None:
    """How many samples exceed the total allowable error, if that is significantly too many."""
    if (stated := evidence.settings.total_allowable_error) is None:
        return None
    allowance = Allowance.parse(stated)
    within, outside = within_and_outside(evidence.pairs, allowance.absolute, allowance.percent)
    beyond, judged = int(outside.sum()), int(np.sum(within | outside))
    if beyond and special.bdtrc(beyond - 1, judged, MOST_BEYOND_TOTAL_ERROR) < TOTAL_ERROR_ALPHA:
        described = allowance.describe(evidence.settings.unit)
        return {"allowance": described, "beyond": f"{beyond:,}", "judged": f"{judged:,}"}
    return None


def wide_allowance(evidence: Evidence, criterion: AllowanceAtLimit) -> dict[str, str] | None:
    """The likely correction, if the allowance is over half the limit and no reason is recorded."""
    settings, pairs, level = evidence.settings, evidence.pairs, criterion.level
    if criterion.allowable is None or level < 0 or settings.allowance_reason:
        return None
    if criterion.allowable <= WIDEST_ALLOWANCE * level * (1 + 1e-12):
        return None
    spec = settings.allowable
    if isinstance(spec, tuple):
        spec = spec[settings.limits.index(level)]
    results = np.concatenate([pairs.x, pairs.y])
    from_clia = isinstance(spec, Derivation) and bool(spec.clia)
    if not from_clia and results.min(initial=0) < -NEGATIVE_FROM * results.max(initial=0):
        return None
    allowance = Allowance() if spec is None else Allowance.parse(spec)
    at = evidence.with_unit(level)
    if from_clia:
        alone = f', such as "{as_given(allowance.percent)}%"' if allowance.percent else ""
        fix = (
            f"The amount in the CLIA limit is a floor meant for other levels. State an allowance for "
            f"{at}{alone}."
        )
    elif allowance.absolute and not allowance.percent:
        size = as_given(allowance.absolute)
        fix = f'The allowance {size} is an amount. If you meant a percentage, write "{size}%".'
    else:
        fix = f"Check that the allowance {allowance.describe(settings.unit)} is meant for {at}."
    return {"fix": fix}
