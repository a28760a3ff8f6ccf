"""Studies and allowances that make no sense, and so are never accepted whatever the bias.

Nothing here uses the fitted line or its outliers, so nothing depends on whether the CVs are stated.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from mcreport.display import as_given, hint
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.outcomes import Criterion
from mcreport.kinds.findings import Guard
from mcreport.stats.concordance import within_and_outside
from mcreport.stats.degeneracy import is_copy, is_flat
from mcreport.study.allowance import Allowance, Derivation

MOST_BEYOND_TOTAL_ERROR = 0.05
WIDEST_ALLOWANCE = 0.5
# A blank that reads just under zero does not make a scale like that of base excess.
NEGATIVE_FROM = 0.01


def study_guards(evidence: Evidence) -> Iterator[Guard]:
    pairs = evidence.pairs
    if is_flat(pairs):
        yield Guard(
            "not-following",
            "the candidate's results do not rise with the comparative method's",
            "Check that the right columns are compared and that each row is one sample. "
            "If so, measure samples over a wider range.",
        )
    if is_copy(pairs):
        equal = int(np.sum(pairs.complete & (pairs.x == pairs.y)))
        yield Guard(
            "copied",
            "the candidate's results look like a copy of the comparative method's",
            f"The two results are identical in {equal:,} of {int(pairs.complete.sum()):,} pairs. Check that "
            "the columns are independent measurements, and export them with more digits.",
        )
    yield from _total_error(evidence)


def _total_error(evidence: Evidence) -> Iterator[Guard]:
    if (stated := evidence.settings.total_allowable_error) is None:
        return
    allowance = Allowance.parse(stated)
    within, outside = within_and_outside(evidence.pairs, allowance.absolute, allowance.percent)
    beyond, judged = int(outside.sum()), int(np.sum(within | outside))
    if beyond and special.bdtrc(beyond - 1, judged, MOST_BEYOND_TOTAL_ERROR) < 0.05:
        yield Guard(
            "total-error",
            f"clearly more than {MOST_BEYOND_TOTAL_ERROR:.0%} of samples exceed the total allowable error",
            f"The results differ by more than {allowance.describe(evidence.settings.unit)} in {beyond:,} of "
            f"{judged:,} samples. Find the cause, such as imprecision or an interference, and repeat "
            f"the study.",
        )


def limit_guards(evidence: Evidence, criterion: Criterion) -> Iterator[Guard]:
    settings, pairs, level = evidence.settings, evidence.pairs, criterion.level
    if criterion.allowable is None or level < 0 or settings.allowance_reason:
        return
    if criterion.allowable <= WIDEST_ALLOWANCE * level * (1 + 1e-12):
        return
    spec = settings.allowable
    if isinstance(spec, tuple):
        spec = spec[settings.limits.index(level)]
    results = np.concatenate([pairs.x, pairs.y])
    from_clia = isinstance(spec, Derivation) and bool(spec.clia)
    if not from_clia and results.min(initial=0) < -NEGATIVE_FROM * results.max(initial=0):
        return
    allowance = Allowance() if spec is None else Allowance.parse(spec)
    at = evidence.given(level)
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
    yield Guard(
        "wide-allowance",
        "the allowance is over half the decision limit",
        (
            f"{fix} If it is meant as it stands, record why"
            + hint(" as allowance_reason in the study file")
            + "."
        ),
    )
