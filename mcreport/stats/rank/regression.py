"""The three rank regressions. Each takes median(y − b·x) as its intercept."""

import numpy as np

from mcreport.errors import NotApplicable
from mcreport.stats.fits import Line
from mcreport.stats.pairs import Options, Pairs
from mcreport.stats.rank.analytical import with_rank_interval
from mcreport.stats.rank.bootstrap import with_bootstrap
from mcreport.stats.rank.points import Points
from mcreport.stats.rank.rules import EQUIVARIANT, PASSING_BABLOK, THEIL_SEN, Rule
from mcreport.stats.rank.selection import RankedSlopes


def passing_bablok(pairs: Pairs, interval: str, options: Options) -> Line:
    """The median of the slopes other than −1, shifted up by the number of them below −1.

    Passing and Bablok (1983), J Clin Chem Clin Biochem 21:709.
    """
    return _fit(PASSING_BABLOK, pairs, interval, options)


def passing_bablok_equivariant(pairs: Pairs, interval: str, options: Options) -> Line:
    """The median absolute slope, with the sign of Kendall's tau.

    Bablok, Passing, Bender and Schneider (1988), J Clin Chem Clin Biochem 26:783.
    """
    return _fit(EQUIVARIANT, pairs, interval, options)


def theil_sen(pairs: Pairs, interval: str, options: Options) -> Line:
    """The median slope between points with different x. Sen (1968), J Am Stat Assoc 63:1379."""
    return _fit(THEIL_SEN, pairs, interval, options)


def _fit(rule: Rule, pairs: Pairs, interval: str, options: Options) -> Line:
    points = Points(pairs.x, pairs.y)
    if not points.sloping_pairs:
        raise NotApplicable(
            "These results do not determine a line: the comparative results are all the same."
        )
    slopes = RankedSlopes(points, rule)
    line = Line(*slopes.line())
    if np.isnan(line.b):
        raise NotApplicable(
            "These results do not determine a line: the median slope is vertical. "
            "Add samples over a wider range."
        )
    if interval == "analytical":
        return with_rank_interval(line, points, slopes)
    if interval in ("bootstrap", "bca"):
        return with_bootstrap(line, points, rule, interval, options)
    return line
