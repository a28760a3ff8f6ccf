"""The pairs of items that two orders put opposite ways round, without looking at all pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcreport.stats.pairs import Indices
from mcreport.stats.rank.points import places

# Runs of up to 2⁵ items are compared pair by pair, which is quicker than sorting so many short rows.
RUN_BITS = 5
# Pairs are sought for this many items at a time, which keeps the work in the processor's cache.
CACHED_ITEMS = 4096

Whole = NDArray[np.integer[Any]]


def _inversions_in_columns(values: Whole) -> Whole:
    """For each value, the number in its column with which it is out of order."""
    counts = np.zeros(values.shape, dtype=np.uint8)
    for gap in range(1, len(values)):
        inverted = (values[:-gap] > values[gap:]).view(np.uint8)
        counts[:-gap] += inverted
        counts[gap:] += inverted
    return counts


class Inversions:
    def __init__(self, first: Indices, second: Indices) -> None:
        self._items = first
        self._targets = places(second)[first]

    def count(self) -> int:
        return sum(int(passed.sum()) for _, passed in self._merges()) // 2

    def count_by_item(self) -> Indices:
        """How many inversions each item takes part in."""
        by_target = sum(np.bincount(targets.ravel(), passed.ravel()) for targets, passed in self._merges())
        return np.asarray(by_target, dtype=np.intp)[self._targets[places(self._items)]]

    def _merges(self) -> Iterator[tuple[Whole, Whole]]:
        """Merge sort: for each round, the targets and how many inverted items each of them passes."""
        n = len(self._items)
        bits = (n - 1).bit_length()
        runs = 1 << max(0, bits - RUN_BITS)
        padding = np.arange(n, n + -n % runs)
        targets: Whole = np.concatenate([self._targets, padding]).astype(np.uint32).reshape(runs, -1)
        yield targets.T, _inversions_in_columns(targets.T.copy())
        targets.sort()
        while len(targets) > 1:
            targets = targets.reshape(len(targets) // 2, -1)
            here = np.arange(targets.shape[1], dtype=np.int32)
            shift = (len(here) - 1).bit_length()
            # A key carries the item's place through the sort. Narrow keys sort twice as fast.
            keys: Whole = targets.astype(np.uint32 if bits + shift <= 32 else np.uint64, copy=False)
            keys <<= shift
            keys |= here.view(np.uint32)
            keys.sort()
            moves = (keys & ((1 << shift) - 1)).astype(np.int32)
            moves -= here
            keys >>= shift
            targets = keys
            yield targets.view(f"i{keys.itemsize}"), np.abs(moves, out=moves)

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
