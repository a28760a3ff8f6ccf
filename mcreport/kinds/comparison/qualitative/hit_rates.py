"""A qualitative method's results at known levels, counted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcreport.ingest.dataset import EQUIVOCAL, POSITIVE
from mcreport.kinds.comparison.qualitative.results import HitRate
from mcreport.stats.binary import Counts
from mcreport.stats.pairs import QUANTIFIED, Floats, Mask, Sides
from mcreport.stats.proportions import Proportion, wilson

# With more levels than this, hit rates are given in so many bins. A judgement.
MOST_LEVELS, BINS = 20, 10


@dataclass(frozen=True, eq=False)
class Responses:
    """The positive, negative and equivocal calls, each with its level.

    One entry for each result. A `side` other than zero makes the level a limit.
    """

    level: Floats
    side: Sides
    call: Floats
    log_scale: bool

    @property
    def modelled(self) -> Mask:
        return (self.side == QUANTIFIED) & ((self.level > 0) | (not self.log_scale))

    def counts(self, equivocal_as: float | None = None) -> Counts:
        call = (
            self.call if equivocal_as is None else np.where(self.call == EQUIVOCAL, equivocal_as, self.call)
        )
        used = self.modelled & (call != EQUIVOCAL)
        levels, group = np.unique(self.level[used], return_inverse=True)
        return Counts(levels, *(np.bincount(group, each).astype(float) for each in (call[used], None)))

    def hits(self, chosen: Mask) -> Proportion:
        return wilson(int(np.sum(self.call[chosen] == POSITIVE)), int(np.sum(self.call[chosen] != EQUIVOCAL)))

    def _groups(self) -> Iterator[Mask]:
        for kind in (self.modelled, *(~self.modelled & (self.side == side) for side in (-1, 0, 1))):
            tops = np.unique(self.level[kind])
            if len(tops) > MOST_LEVELS:
                tops = np.unique(np.quantile(self.level[kind], np.arange(1, BINS + 1) / BINS, method="lower"))
            place = np.searchsorted(tops, self.level)
            yield from (kind & (place == at) for at in range(len(tops)))

    def _rate(self, group: Mask) -> HitRate:
        levels, first = self.level[group], int(group.argmax())
        low, middle, high = map(float, np.quantile(levels, [0, 0.5, 1]))
        equivocal = int(np.sum(self.call[group] == EQUIVOCAL))
        return HitRate(
            middle, low, high, int(self.side[first]), bool(self.modelled[first]), self.hits(group), equivocal
        )

    def hit_rates(self) -> tuple[HitRate, ...]:
        return tuple(sorted(map(self._rate, self._groups()), key=lambda rate: (rate.level, rate.side)))
