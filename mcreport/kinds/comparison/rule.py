"""The deciding rule, on arrays, so that the verdict, its forecast and a plan all apply the same one.

A band is an array of the bias and the two ends of its interval, along the first dimension.
"""

from collections.abc import Iterable

import numpy as np

from mcreport.stats.pairs import Floats, Mask

# The regression's interval counts in full until the data favour a bend by more than this factor.
BENT = 20
# An end that equals the allowance in decimal must not be moved across it by binary noise.
_NOISE = 1 + 1e-12


def yielding(line: Floats, curve: Floats, straightness: Floats) -> Floats:
    """The regression's band, moved towards the curve as far as the data contradict a straight line."""
    return line + (1 - np.minimum(1, BENT * straightness)) * (curve[0] - line[0])


def spanning(bias: Floats, bands: Iterable[Floats]) -> Floats:
    """The narrowest band that holds them all. One with no interval leaves it with none."""
    stacked = np.array(list(bands))
    return np.array([bias, stacked[:, 1].min(axis=0), stacked[:, 2].max(axis=0)])


def inside(low: Floats | float, high: Floats | float, allowable: Floats | float) -> Mask:
    """Whether the whole interval is within ± `allowable`."""
    return np.asarray(np.maximum(np.negative(low), high) <= allowable * _NOISE)


def outside(low: Floats | float, high: Floats | float, allowable: Floats | float) -> Mask:
    """Whether the whole interval is beyond ± `allowable`."""
    return np.asarray(np.maximum(low, np.negative(high)) > allowable * _NOISE)
