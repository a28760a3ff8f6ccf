"""Whether columns of numbers follow one another, agree, or are computed from one another."""

import numpy as np

from mcreport.ingest.labels import Floats

# Enough rows to tell, and few enough to be quick.
_MOST_ROWS = 2000
# Two results for one sample over a range as narrow as sodium's still correlate this well.
_WEAK, _STRONG = 0.5, 0.8
# Results within this share of their mean are of one size. A judgement.
_CLOSE = 0.25
# Standard errors by which a correlation must exceed zero: more if the columns differ in size. A judgement.
_Z_CLOSE, _Z_APART = 2.3, 2.8
# Columns of one size that correlate this well follow each other, however few the rows. A judgement.
_CERTAIN = 0.9


def complete(*columns: Floats) -> list[Floats]:
    """The rows that have a number in every column, thinned out evenly if they are many."""
    rows = np.flatnonzero(np.isfinite(sum(columns)))
    return [column[rows[:: len(rows) // _MOST_ROWS + 1]] for column in columns]


def ranks(values: Floats) -> Floats:
    """Midranks less a half. scipy.stats has this, but is slow to import."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2.0


def rank_correlation(one: Floats, other: Floats) -> float:
    """Spearman's correlation, or 0 for a constant column or fewer than three rows."""
    if len(one) < 3 or not np.ptp(one) or not np.ptp(other):
        return 0.0
    one, other = (ranks(each) - len(each) / 2 for each in (one, other))
    return float(one @ other / np.sqrt((one @ one) * (other @ other)))


def relative_differences(one: Floats, other: Floats) -> Floats:
    """`other` − `one`, as a share of their mean size."""
    size = (np.abs(one) + np.abs(other)) / 2
    return (other - one) / np.where(size > 0, size, 1)


def tracks(one: Floats, other: Floats, *, closely: bool) -> bool:
    """Whether two columns rise together beyond chance. `closely` also asks that they are of one size."""
    one, other = complete(one, other)
    if len(one) < 3 or other.min() == other.max():
        return False
    close = 2 * np.count_nonzero(2 * np.abs(one - other) <= _CLOSE * np.abs(one + other)) > len(one)
    if closely and not close:
        return False
    correlation = rank_correlation(one, other)
    beyond_chance = correlation * np.sqrt(len(one) - 1) > (_Z_CLOSE if close else _Z_APART)
    return bool(
        (beyond_chance and correlation > (_WEAK if close else _STRONG)) or (close and correlation > _CERTAIN)
    )


def step(values: Floats) -> float:
    """The unit of the last decimal place that the values use, such as 0.01."""
    places = (at for at in range(9) if np.allclose(values.round(at), values, rtol=1e-12, atol=0))
    return 10.0 ** -next(places, 9)


def is_computed(column: Floats, sets: list[Floats]) -> bool:
    """Whether the column is, to rounding, a linear function of the results, their median or an extreme.

    Each of `sets` has a method's results, with a column for each replicate.
    """
    results = np.column_stack(sets)
    rows = np.isfinite(column) & np.isfinite(results).all(axis=1)
    column, results, sets = column[rows], results[rows], [each[rows] for each in sets]
    if not len(column):
        return False
    rounding, own = step(results), step(column) / 2 + 1e-6 * np.abs(column).max()
    for each in (results, *sets):
        for summary in (np.mean, np.median, np.min, np.max):
            if np.abs(column - summary(each, axis=1)).max() <= own:
                return True
    design = np.column_stack([results, np.ones(len(column))])
    if len(column) < design.shape[1] + 3:
        return False
    weights = np.linalg.lstsq(design, column)[0]
    # The results may have been rounded after the column was worked out from them.
    slack = 0 if rounding >= 1 else min(np.abs(weights[:-1]).sum(), 2) * rounding / 2
    return bool(np.abs(column - design @ weights).max() <= 1.3 * own + slack)


def agree_as_replicates(one: Floats, other: Floats, tolerance: float) -> bool:
    """Whether two columns agree as replicates do.

    They do not if one reads higher, beyond chance, by over `tolerance`, or by twice that in half the range.
    """
    one, other = complete(one, other)
    differences = relative_differences(one, other)[np.argsort(one + other)]
    if len(differences) < 3:
        return True
    if np.median(np.abs(differences)) > _CLOSE and rank_correlation(one, other) < _WEAK:
        return False
    for part in (differences, *np.array_split(differences, 2)):
        shift = abs(part.mean())
        chance = (3.5 + 15 / len(part)) * part.std(ddof=1) / np.sqrt(len(part)) if len(part) > 2 else np.inf
        if shift > max(tolerance * len(differences) / max(len(part), 1), chance):
            return False
    return True
