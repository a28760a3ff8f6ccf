"""The step to which results were rounded, read from the results in whatever unit they come."""

import zlib

import numpy as np

from mcreport.stats.pairs import Floats, Pairs


def rounding_step(values: Floats) -> float:
    """The greatest common divisor of the gaps between values; 0 if under a millionth of their range."""
    span = float(np.ptp(values)) if len(values) else 0.0
    noise = 1e-13 * float(np.abs(values).max(initial=0))
    gaps = np.diff(np.sort(values))
    gaps = remainders = gaps[gaps > noise]
    step = 0.0
    while len(remainders):
        step = float(remainders.min())
        if step < 1e-6 * span:
            return 0.0
        remainders = np.abs(gaps - np.round(gaps / step) * step)
        remainders = remainders[remainders > 1e-3 * step]
    return span / round(span / step) if step else 0.0


def common_step(pairs: Pairs) -> float:
    """One step for both methods, since one alone may take only a few nominal levels."""
    return rounding_step(np.concatenate([pairs.x, pairs.y]))


def rounding_variance(pairs: Pairs) -> float:
    """What rounding both results adds to the variance of their difference."""
    return common_step(pairs) ** 2 / 6


def dithered(pairs: Pairs, seed: int) -> Pairs:
    """Each result moved at random within its rounding step, which breaks the ties that rounding made."""
    # One fixed pattern of noise would favour the same false alarm in every study of a given size.
    pattern = zlib.crc32(np.argsort(pairs.y, kind="stable").astype("<i8").tobytes())
    noise = common_step(pairs) * np.random.default_rng([seed, pattern]).uniform(-0.5, 0.5, (2, len(pairs)))
    return Pairs.quantified(pairs.x + noise[0], pairs.y + noise[1])
