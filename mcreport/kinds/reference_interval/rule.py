"""The verdict from the count outside: EP28's rule for 20 and 20 + 20, and ours for any other number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import bdtrc

from mcreport.kinds.verdicts import Verdict

# EP28's set, and the share that a correct interval leaves outside.
SET_SIZE = 20
SHARE_OUTSIDE = 0.05
# These round tail probabilities give EP28's counts at 20: two pass, and five fail.
PASSING_TAIL, FAILING_TAIL = 0.10, 0.01


@lru_cache(maxsize=256)
def critical_counts(n: int) -> tuple[int, int]:
    """The most outside that pass, which is never over a tenth, and the fewest that fail outright."""
    n = max(n, SET_SIZE)
    more_than = bdtrc(np.arange(n + 1), n, SHARE_OUTSIDE)
    return min(int((more_than > PASSING_TAIL).sum()), n // 10), int((more_than >= FAILING_TAIL).sum()) + 1


@dataclass(frozen=True)
class Count:
    """The samples in a set, and how many lie outside the interval.

    `doubtful` samples may be outside. They count against an acceptance, but not towards a rejection.
    """

    n: int
    outside: int
    doubtful: int = 0

    @classmethod
    def pooled(cls, counts: Sequence["Count"]) -> "Count":
        return cls(sum(c.n for c in counts), sum(c.outside for c in counts), sum(c.doubtful for c in counts))

    @property
    def allowed(self) -> int:
        return critical_counts(self.n)[0]

    def verdict(self, *, second: bool = False) -> Verdict:
        """The verdict on this count alone. A second set is rejected as soon as too many are outside."""
        passing, failing = critical_counts(self.n + self.doubtful)
        if self.outside >= (passing + 1 if second else failing):
            return "not-accepted"
        passes = self.n >= SET_SIZE and self.outside + self.doubtful <= self.allowed
        return "accepted" if passes else "inconclusive"


@dataclass(frozen=True)
class Ruling:
    """A verdict and the `count` that decided it: of `all` the samples, or the `first` or `second` set."""

    verdict: Verdict
    count: Count
    basis: str = "all"


def judge(sets: Sequence[Count]) -> Ruling:
    """The verdict on one or more sets of samples.

    A second set decides only where the first called for it. Otherwise every sample counts.
    """
    everything = Count.pooled(sets)
    together = Ruling(everything.verdict(), everything)
    if len(sets) < 2:
        return together
    first, second, later = sets[0], sets[1], Count.pooled(sets[1:])
    if first.verdict() == "not-accepted":
        return Ruling("not-accepted", first, "first")
    if first.outside <= first.allowed:
        return together
    # Further sets cannot rescue a second that failed, or anything would pass in the end.
    deciding = second if second.verdict(second=True) == "not-accepted" else later
    return Ruling(deciding.verdict(second=True), deciding, "second")
