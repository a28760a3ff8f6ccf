"""The pairs of items that two orders put opposite ways round, without looking at all pairs."""

from collections.abc import Iterator

import numpy as np

from mcreport.stats.pairs import Indices
from mcreport.stats.rank.points import places


class Inversions:
    def __init__(self, first: Indices, second: Indices) -> None:
        self._items = first
        self._targets = places(second)[first]
        self._moves = self._targets - np.arange(len(first))

    def count(self) -> int:
        return sum(int(np.abs(moves, out=moves).sum()) for _, moves in self._merges()) // 2

    def count_by_item(self) -> Indices:
        """How many inversions each item takes part in."""
        n = len(self._items)
        by_target = sum(np.bincount(targets, np.abs(moves))[:n] for targets, moves in self._merges())
        return np.asarray(by_target, dtype=np.intp)[self._targets[places(self._items)]]

    def _merges(self) -> Iterator[tuple[Indices, Indices]]:
        """Merge sort. In each round an item moves by one place for each item that it is inverted with."""
        n = len(self._items)
        rounds = (n - 1).bit_length()
        here = np.arange(1 << rounds)
        targets = np.concatenate([self._targets, here[n:]])
        for done in range(rounds):
            keys = targets << rounds | here
            keys.reshape(-1, 2 << done).sort()
            targets = keys >> rounds
            yield targets, (keys & (len(here) - 1)) - here

    def pairs(self, rng: np.random.Generator, share: float = 1.0) -> tuple[Indices, Indices]:
        """Every inverted pair, or a sample that holds each with probability `share`.

        Of two inverted items, the one that moves further finds the other within twice its move.
        That leaves at most four candidates for each inversion (Diaconis and Graham 1977).
        """
        n, moves = len(self._items), self._moves
        reach = np.minimum(2 * np.abs(moves), np.where(moves > 0, np.arange(n)[::-1], np.arange(n)))
        if share < 1:
            movers = np.repeat(np.arange(n), (reach * share + rng.random(n)).astype(np.intp))
            distances = (rng.random(len(movers)) * reach[movers]).astype(np.intp) + 1
        else:
            movers = np.repeat(np.arange(n), reach)
            distances = np.arange(1, len(movers) + 1) - (np.cumsum(reach) - reach)[movers]
        directions = np.sign(moves)[movers]
        others = movers + directions * distances
        own, opposing = directions * moves[movers], -directions * moves[others]
        # When both move equally far, the pair belongs to the one that moves forwards.
        found = np.flatnonzero((own + opposing > distances) & (own + (directions > 0) > opposing))
        return self._items[movers[found]], self._items[others[found]]
