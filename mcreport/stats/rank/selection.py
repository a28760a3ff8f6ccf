"""Finds the slope at any rank, in O(n log n) expected time and O(n) memory.

Randomised selection (Matoušek 1991; Dillencourt, Mount and Netanyahu 1992): sample the slopes in a
bracket, narrow it by counting inversions, and list the slopes once few are left. Where the
slopes are evenly spread, interpolation does for a sample. Chance decides only how long it takes.
"""

from functools import cached_property, lru_cache

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.rank.inversions import Inversions
from mcreport.stats.rank.points import JUST_ABOVE, JUST_BELOW, Cut, Points
from mcreport.stats.rank.rules import Rule

# These constants affect the time alone, never the result.
# Slopes to sample in a round, and to list at the end, for each point.
SAMPLED, LISTED = 0.6, 3
# So few slopes are quicker to list than to narrow further.
ALWAYS_LISTED = 10_000
# Interpolation is tried this often for a rank, in brackets with at most this share of the slopes.
GUESSES, NARROW = 4, 0.05


def kendall_score(points: Points) -> int:
    """The number of concordant pairs of points, less the number of discordant ones."""
    falling = Inversions(np.arange(points.n), points.order_at(Cut(0.0, JUST_BELOW))).count()
    return points.sloping_pairs - points.level_pairs - 2 * falling


class RankedSlopes:
    """The slopes between points, in the order of a rule. If `sign` is −1 they are those of (x, −y)."""

    def __init__(self, points: Points, rule: Rule) -> None:
        self.rule = rule
        self.score = kendall_score(points) if rule.symmetric else 0
        self.sign = -1 if self.score < 0 else 1
        self.points = points.mirrored if self.sign < 0 else points
        self.total = rule.total(self.points)
        self._order_at = lru_cache(maxsize=16)(self.points.order_at)
        self._rng = np.random.default_rng(0)
        self._listed: dict[tuple[Cut, Cut], Floats] = {}
        self._few_ties = False
        ends = Cut(rule.floor, JUST_ABOVE), Cut(np.inf, JUST_BELOW)
        self._counts = {cut: self._count_below(cut) for cut in ends}

    @cached_property
    def median(self) -> float:
        """The median ranked slope, or NaN if there are no slopes."""
        return (self.at((self.total + 1) // 2) + self.at(self.total // 2 + 1)) / 2 if self.total else np.nan

    def line(self) -> tuple[float, float]:
        """The intercept and the slope, mirrored back. Both are NaN if the median is vertical."""
        b = self.median if np.isfinite(self.median) else np.nan
        return self.sign * self.points.intercept(b) + 0.0, self.sign * b + 0.0  # Adding 0 clears a −0.

    def below(self, cut: Cut) -> Inversions:
        """The pairs of points whose slopes are ranked below the cut."""
        return self._between(self.rule.start(cut), cut)

    def at(self, rank: int) -> float:
        """The slope at a rank counted from 1; beyond the finite slopes, the floor or infinity."""
        if rank <= self._counts[min(self._counts)]:
            return self.rule.floor
        if rank > self._counts[max(self._counts)]:
            return np.inf
        most_listed, guesses = max(LISTED * self.points.n, ALWAYS_LISTED), GUESSES
        while True:
            low, high = self._bracket(rank)
            if low.slope == high.slope:
                return low.slope
            size, place = self._counts[high] - self._counts[low], rank - self._counts[low] - 1
            if size <= most_listed:
                if (low, high) not in self._listed:
                    self._listed[low, high] = self._sorted_between(low, high, 1.0)
                return float(self._listed[low, high].take(place, mode="clip"))
            if guesses and self._few_ties and size < NARROW * self.total:
                guesses -= 1
                # Aiming a little beyond the rank brings in the further end of the bracket.
                aim = place + most_listed / 8 * (1 if place < size / 2 else -1)
                self._narrow(rank, Cut(low.slope + (high.slope - low.slope) * aim / size, JUST_BELOW))
                continue
            sample = self._sorted_between(low, high, max(SAMPLED * self.points.n, 1000) / size)
            centre, margin = place / size * len(sample), 1.25 * np.sqrt(len(sample))
            near = sample.take(np.arange(int(centre - margin), int(centre + margin) + 1), mode="clip")
            self._few_ties = len(np.unique(near)) > 0.8 * len(near)
            under, over = float(near[0]), float(near[-1])
            # Cutting on the inner side of each shrinks the bracket, however many slopes are tied.
            self._narrow(rank, Cut(under, JUST_ABOVE))
            self._narrow(rank, Cut(over, JUST_BELOW))
            if self._bracket(rank) == (low, high):  # What is left differs by binary rounding alone.
                return under

    def _narrow(self, rank: int, cut: Cut) -> None:
        low, high = self._bracket(rank)
        if low < cut < high:
            self._counts[cut] = self._count_below(cut)

    def _bracket(self, rank: int) -> tuple[Cut, Cut]:
        high = min(cut for cut, count in self._counts.items() if count >= rank)
        return max(cut for cut in self._counts if cut < high), high

    def _between(self, low: Cut, high: Cut) -> Inversions:
        return Inversions(self._order_at(low), self._order_at(high))

    def _count_below(self, cut: Cut) -> int:
        start = self.rule.start(cut)
        if start == cut:
            return 0
        if start.slope == cut.slope == 0:
            return self.points.level_pairs
        if start.slope == -np.inf and cut.slope == np.inf:
            return self.points.sloping_pairs
        return self.below(cut).count()

    def _sorted_between(self, low: Cut, high: Cut, share: float) -> Floats:
        spans = [(low, high)]
        if self.rule.absolute:
            spans.append((self.rule.start(high), self.rule.start(low)))
        slopes = [self.points.slopes(*self._between(*span).pairs(self._rng, share)) for span in spans]
        return np.sort(self.rule.ranked(np.concatenate(slopes)).clip(low.slope, high.slope))
