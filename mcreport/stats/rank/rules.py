"""The rules by which each rank regression counts and ranks the slopes between points."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.pairs import Floats
from mcreport.stats.rank.points import JUST_ABOVE, Cut, Points
from mcreport.stats.rank.ties import tied_pairs


@dataclass(frozen=True)
class Rule:
    """How one method ranks slopes. Its estimate is their median, and they run upwards from `floor`.

    A `symmetric` method treats x and y alike: it ranks vertical pairs as infinite slopes, and
    fits (x, −y) when Kendall's tau is negative. An `absolute` one ranks the sizes of the slopes.
    """

    floor: float
    symmetric: bool
    absolute: bool = False

    def ranked(self, slopes: Floats) -> Floats:
        """The value at which each slope is ranked, or NaN if it is left out."""
        if self.absolute:
            return np.abs(slopes)
        if not self.symmetric:
            return np.where(np.isinf(slopes), np.nan, slopes)
        # Moving the K slopes below −1 to the top is the 1983 paper's shift of the median by K.
        return np.where(slopes < self.floor, np.inf, np.where(slopes == self.floor, np.nan, slopes))

    def total(self, points: Points) -> int:
        """The number of ranked slopes."""
        if not self.symmetric:
            return points.sloping_pairs
        left_out = points.identical_pairs if self.absolute else tied_pairs(points.sum_groups)
        return points.n * (points.n - 1) // 2 - left_out

    def start(self, cut: Cut) -> Cut:
        """The lower end of the range of slopes that are ranked below `cut`."""
        return Cut(-cut.slope, -cut.side) if self.absolute else Cut(self.floor, JUST_ABOVE)


PASSING_BABLOK = Rule(floor=-1.0, symmetric=True)
EQUIVARIANT = Rule(floor=0.0, symmetric=True, absolute=True)
THEIL_SEN = Rule(floor=-np.inf, symmetric=False)
