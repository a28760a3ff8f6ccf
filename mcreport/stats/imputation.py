"""Multiple imputation of censored results, so that their pairs can enter the difference statistics.

The bound on y − x cannot be treated as ordinary censoring of the difference. Whether a pair is censored
depends on its results, and the scatter at a limit is seldom that of the whole range.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from mcreport.stats.censored.sample import with_effective_limits
from mcreport.stats.fits import Line
from mcreport.stats.pairs import ABOVE, BELOW, QUANTIFIED, Floats, Mask, Pairs
from mcreport.stats.wald import Z

# A judgement. The draws are stratified, so few are needed.
IMPUTATIONS = 40


def beyond_both(pairs: Pairs) -> Mask:
    """The pairs that both methods censored on the same side, whose difference has no bound."""
    return (pairs.x_side != QUANTIFIED) & (pairs.x_side == pairs.y_side)


def _levels_in_view(pairs: Pairs) -> tuple[float, float]:
    """The pair means between which no pair is beyond both limits."""
    mean, hidden = (pairs.x + pairs.y) / 2, beyond_both(pairs)
    return (
        mean[hidden & (pairs.x_side == BELOW)].max(initial=-np.inf),
        mean[hidden & (pairs.x_side == ABOVE)].min(initial=np.inf),
    )


def imputations(pairs: Pairs, line: Line, sd: Floats, seed: int) -> Iterator[tuple[Floats, Floats, Mask]]:
    """Yield x, y and a mask of the pairs that count, for each imputation (Rubin 1987).

    Where one result is censored, the gap y − a − b·x is drawn from N(0, sd²), cut off at its bound, about
    a line that moves within its own uncertainty. The draws are stratified. A pair censored on opposite
    sides stays at its limits.

    Keeping every pair that either method quantified would favour large differences, just as deletion
    favours small ones. So a censored pair counts only if its mean is at a level where none is hidden:
    that selects on the mean, which Bland and Altman's model takes to be independent of the difference.
    """
    pairs = with_effective_limits(pairs)
    lowest, highest = _levels_in_view(pairs)
    complete, bounded = pairs.complete, ~beyond_both(pairs)
    rows = np.flatnonzero((pairs.x_side == QUANTIFIED) != (pairs.y_side == QUANTIFIED))
    one, sd = pairs.take(rows), sd[rows]
    in_y, way = one.y_side != QUANTIFIED, one.y_side - one.x_side
    bound = one.y - line.a - line.b * one.x
    low, high = line.uncertainty.height_bounds(np.where(in_y, one.x, (one.y - line.a) / line.b))
    line_se = (high - low) / (2 * Z)
    strata = (np.arange(IMPUTATIONS) + 0.5) / IMPUTATIONS
    draws = np.random.default_rng(seed).permuted(np.tile(strata[:, None], len(rows)), axis=0)
    for shift, share in zip(special.ndtri(strata), draws, strict=True):
        centre = shift * line_se
        log_tail = special.log_ndtr(way * (centre - bound) / sd)
        excess = centre - way * sd * special.ndtri_exp(log_tail + np.log(share)) - bound
        x, y = pairs.x.copy(), pairs.y.copy()
        y[rows[in_y]] += excess[in_y]
        x[rows[~in_y]] -= excess[~in_y] / line.b
        mean = (x + y) / 2
        yield x, y, complete | (bounded & (lowest <= mean) & (mean <= highest))
