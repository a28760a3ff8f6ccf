"""Preparing censored pairs for a fit: minimum counts, repeated pairs, and limits of rounded results."""

from dataclasses import replace

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.pairs import ABOVE, BELOW, QUANTIFIED, Floats, Pairs, Sides
from mcreport.stats.rounding import common_denominator

# Judgements: with fewer complete pairs a fit is refused, or has a note; with a larger share censored it is
# refused.
FEWEST_COMPLETE = 10
FEW_COMPLETE = 20
MOST_CENSORED = 0.75


def require_enough(pairs: Pairs) -> None:
    """Raise NotApplicable if too few pairs are complete, or too large a share is censored."""
    complete = int(pairs.complete.sum())
    if complete < FEWEST_COMPLETE:
        raise NotApplicable(
            f"Censored Deming regression needs at least {FEWEST_COMPLETE} samples that both methods "
            f"quantified; this study has {complete}."
        )
    if len(pairs) - complete > MOST_CENSORED * len(pairs):
        raise NotApplicable(
            f"{len(pairs) - complete} of the {len(pairs)} samples have a censored result. Censored Deming "
            f"regression is not reliable when more than {MOST_CENSORED:.0%} do."
        )


def sample_notes(pairs: Pairs) -> tuple[str, ...]:
    """A note that the intervals are approximate, if few pairs are complete."""
    complete = int(pairs.complete.sum())
    if complete >= FEW_COMPLETE:
        return ()
    return (f"Only {complete} samples were quantified by both methods, so the intervals are approximate.",)


def distinct(pairs: Pairs) -> tuple[Pairs, Floats]:
    """The different pairs, and how often each occurs."""
    ordered = pairs.take(pairs.canonical_order())
    columns = np.array([ordered.x, ordered.y, ordered.x_side, ordered.y_side])
    first = np.flatnonzero(np.r_[True, np.diff(columns).any(axis=0)])
    return ordered.take(first), np.diff(first, append=len(pairs)).astype(float)


def representatives(pairs: Pairs, counts: Floats, size: int) -> tuple[Pairs, Floats]:
    """About `size` of the sorted pairs, each with the total count of the neighbours that it stands for.

    Each pattern of censoring is thinned apart, and least at its two ends, where the true values are sparse.
    """
    pattern = 3 * pairs.x_side + pairs.y_side
    chosen, totals = [], []
    for rows in (np.flatnonzero(pattern == each) for each in np.unique(pattern)):
        runs = max(size * len(rows) // len(pairs), size // 10)
        shares = np.sin(np.linspace(0, np.pi / 2, runs + 1)) ** 2
        edges = np.unique(np.rint(len(rows) * shares).astype(np.intp))
        chosen.append(rows[(edges[:-1] + edges[1:]) // 2])
        totals.append(np.add.reduceat(counts[rows], edges[:-1]))
    return pairs.take(np.concatenate(chosen)), np.concatenate(totals)


def with_effective_limits(pairs: Pairs) -> Pairs:
    """Move each limit to where it cuts the unrounded results."""
    return replace(
        pairs, x=_effective_limits(pairs.x, pairs.x_side), y=_effective_limits(pairs.y, pairs.y_side)
    )


def _effective_limits(values: Floats, sides: Sides) -> Floats:
    moved = values.copy()
    for side in (BELOW, ABOVE):
        if (sides == side).any():
            # The sign makes every limit a lower one.
            limit = (-side * values[sides == side]).min()
            moved[sides == side] += side * _rounding_allowance(-side * values[sides == QUANTIFIED] - limit)
    return moved


def _rounding_allowance(distances: Floats) -> float:
    """How far below a lower limit it really cuts, given each quantified result's distance above it.

    A method that rounds to step h and then compares with the limit L cuts at L − h/2, and reports L
    itself as often as L + h or L + 2h. One that compares first cuts at L, and reports L half as often.
    The allowance is h/2 times the probability of the first, from these counts and even prior odds.
    """
    step = _step_through_limit(distances)
    if step == 0:
        return 0.0
    steps = np.rint(distances / step)
    at_limit, next_two = np.sum(steps == 0), np.sum((steps == 1) | (steps == 2))
    return float(step / 2 * special.expit(at_limit * np.log(5 / 3) + next_two * np.log(5 / 6)))


def _step_through_limit(distances: Floats) -> float:
    """The widest grid through the limit and the results nearest to it, or 0 if there is none.

    No power of ten is assumed, so the step follows a change of unit.
    """
    values = np.unique(distances)
    nearest = np.sort(values[np.argsort(np.abs(values))[:20]])
    gaps = np.diff(nearest)
    gaps = gaps[gaps > 1e-9 * np.ptp(nearest)]
    if len(gaps) < 2:
        return 0.0
    steps = common_denominator(nearest / gaps.min(), most=10)
    return float(gaps.min() / steps) if steps else 0.0
