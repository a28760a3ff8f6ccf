"""Sorting in which neighbours tie if they differ by no more than the sum of their errors."""

import numpy as np

from mcreport.stats.pairs import Floats, Indices, Mask


def _sort_with_ties(values: Floats, errors: Floats) -> tuple[Indices, Mask]:
    """The sorting order, and along it whether each value is distinct from the last."""
    order = np.argsort(values)
    errors, values = errors.take(order), values.take(order)
    return order, np.concatenate([[True], values[1:] - values[:-1] > errors[1:] + errors[:-1]])


def order_and_ties(values: Floats, errors: Floats) -> tuple[Indices, Indices, Indices]:
    """The sorting order, the places along it of values that tie, and a rising group number for each.

    `sort` is thrice as fast as `argsort`, so each value carries its index in its last bits. Only the
    values that then lie too close to be told apart are sorted again, in full precision.
    """
    index_bits = (1 << len(values).bit_length()) - 1
    heights = values - values.min()  # Floats that are not negative sort as their bits do.
    blur = 2 * (errors.max() + 2 * index_bits * np.spacing(heights.max()))
    if np.isfinite(blur):
        order = heights.view(np.int64) & ~index_bits
        order |= np.arange(len(values))
        order.sort()
        close = np.zeros(len(values) + 1, dtype=bool)
        np.less_equal(np.diff(order.view(float)), blur, out=close[1:-1])
        doubtful = np.flatnonzero(close[:-1] | close[1:])
        order &= index_bits
    else:
        order, doubtful = np.arange(len(values)), np.arange(len(values))
    if not len(doubtful):
        return order, doubtful, doubtful
    items = order[doubtful]
    exact, distinct = _sort_with_ties(values[items], errors[items])
    order[doubtful] = items[exact]
    tied = ~(distinct & np.append(distinct[1:], True))
    return order, doubtful[tied], np.cumsum(distinct[tied])


def tie_groups(values: Floats, errors: Floats) -> Indices:
    """Number the distinct values from 0 upwards."""
    order, distinct = _sort_with_ties(values, errors)
    groups = np.empty_like(order)
    groups[order] = np.cumsum(distinct) - 1
    return groups


def has_ties(groups: Indices) -> bool:
    """Whether any two items share a number from `tie_groups`."""
    return bool(groups.max() + 1 < len(groups))


def tied_pairs(groups: Indices) -> int:
    """The number of pairs of items that share a group."""
    sizes = np.bincount(groups)
    return int(sizes @ (sizes - 1)) // 2
