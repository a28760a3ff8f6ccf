"""Counts and lists the inversions between two orders of the same items, without looking at all pairs."""

import math
from collections.abc import Iterator

import numpy as np

from mcreport.stats.pairs import Indices
from mcreport.stats.rank.points import Whole, places

# Runs of up to 2⁵ items are compared pair by pair, which is quicker than sorting so many short rows.
RUN_BITS = 5
# Pairs are sought for this many items at a time, which keeps the work in the processor's cache.
CACHED_ITEMS = 4096


def _inversions_in_columns(values: Whole) -> Whole:
    """For each value, the number in its column with which it is out of order."""
    counts = np.zeros(values.shape, dtype=np.uint8)
    for gap in range(1, len(values)):
        inverted = (values[:-gap] > values[gap:]).view(np.uint8)
        counts[:-gap] += inverted
        counts[gap:] += inverted
    return counts


def _merges(runs: Whole) -> Iterator[Whole]:
    """Merge sort of the rows. Each round yields 2·value, plus 1 if it came from the right half."""
    keys: Whole = runs << 1
    while len(keys) > 1:
        keys = keys.reshape(len(keys) // 2, -1)
        keys &= ~np.uint32(1)
        keys |= np.arange(2, dtype=np.uint32).repeat(keys.shape[1] // 2)
        keys.sort()
        yield keys


class Inversions:
    """The pairs of items that stand one way round in `first` and the other way in `second`."""

    def __init__(self, first: Indices, second: Indices) -> None:
        self._items = first
        self._targets = places(second)[first]

    def count(self) -> int:
        """The number of inversions, by merge sort."""
        runs = self._runs()
        total = int(_inversions_in_columns(runs.T.copy()).sum()) // 2
        for keys in _merges(runs):
            rows, width = keys.shape
            # An item of the right half moves forwards by one place for each inverted item that it passes.
            before = rows * (math.comb(width, 2) - math.comb(width // 2, 2))
            total += before - int((keys & 1).sum(axis=0, dtype=np.uint32) @ np.arange(width))
        return total

    def count_by_item(self) -> Indices:
        """How many inversions each item takes part in."""
        runs = self._runs()
        by_target = np.zeros(runs.size, dtype=np.intp)
        by_target[runs.T] = _inversions_in_columns(runs.T.copy())
        for keys in _merges(runs):
            width, from_right = keys.shape[1], (keys & 1).view(np.int32)
            rights_so_far = from_right.cumsum(axis=1, dtype=np.int32)
            # A left item passes the right items before it, and a right item the left items after it.
            passed = rights_so_far + from_right * np.arange(
                width // 2 - 1, -width // 2 - 1, -1, dtype=np.int32
            )
            by_target[(keys >> 1).astype(np.intp)] += passed
        return by_target[self._targets[places(self._items)]]

    def _runs(self) -> Whole:
        """The targets in short rows, a power of two in number, padded at the end with higher ones."""
        n = len(self._items)
        rows = 1 << max(0, (n - 1).bit_length() - RUN_BITS)
        padding = np.arange(n, n + -n % rows)
        return np.concatenate([self._targets, padding], dtype=np.uint32, casting="unsafe").reshape(rows, -1)

    def pairs(self, rng: np.random.Generator, share: float = 1.0) -> tuple[Indices, Indices]:
        """Every inverted pair, or a sample that holds each with probability `share`.

        Of two inverted items, the one that moves further finds the other within twice its move.
        That leaves at most four candidates for each inversion (Diaconis and Graham 1977).
        """
        n = len(self._items)
        moves = self._targets - np.arange(n)
        moved = np.flatnonzero(moves != 0)
        parts = np.array_split(moved, 1 + len(moved) // CACHED_ITEMS)
        first, second = zip(*(self._pairs_of(part, moves, rng, share) for part in parts), strict=True)
        return np.concatenate(first), np.concatenate(second)

    def _pairs_of(
        self, moved: Indices, moves: Indices, rng: np.random.Generator, share: float
    ) -> tuple[Indices, Indices]:
        steps = moves[moved]
        reach = np.abs(np.clip(2 * steps, -moved, len(moves) - 1 - moved))
        if share < 1:
            which = np.repeat(np.arange(len(moved)), (reach * share + rng.random(len(moved))).astype(np.intp))
            distances = (rng.random(len(which)) * reach[which]).astype(np.intp) + 1
        else:
            which = np.repeat(np.arange(len(moved)), reach)
            distances = np.arange(1, len(which) + 1) - (np.cumsum(reach) - reach)[which]
        movers, steps = moved[which], steps[which]
        directions: Indices = np.sign(steps)
        others = movers + directions * distances
        own, opposing = np.abs(steps), -directions * moves[others]
        # When both move equally far, the pair belongs to the one that moves forwards.
        found = np.flatnonzero((own + opposing > distances) & (own + (directions > 0) > opposing))
        return self._items[movers[found]], self._items[others[found]]
