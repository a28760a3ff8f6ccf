"""Random numbers made from PCG64's raw output, which NumPy keeps stable as it does not its distributions."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats


def uniforms(bits: np.random.PCG64, shape: tuple[int, ...]) -> Floats:
    """In [0, 1), from the top 53 bits of each word."""
    return (bits.random_raw(math.prod(shape)) >> np.uint64(11)).reshape(shape) * 2.0**-53


def _distribution(total: float, p: float) -> tuple[int, Floats]:
    """The lowest count worth considering, and B(y) from there on. Less than 10⁻²⁰ lies beyond each end."""
    reach = 10 * math.sqrt(total * p * (1 - p)) + 35
    lowest = max(int(total * p - reach), 0)
    y = np.arange(lowest, min(total * p + reach, total))
    return lowest, np.asarray(special.betainc(total - y, y + 1, 1 - p), dtype=np.float64)


def simulated_positives(bits: np.random.PCG64, total: Floats, p: Floats, sets: int) -> Iterator[Floats]:
    """Binomial counts for each level, one set at a time, by inverting the distribution function."""
    several = np.flatnonzero(total != 1)
    counts = uniforms(bits, (len(several), sets))
    for row, level in zip(counts, several, strict=True):
        lowest, cumulative = _distribution(total[level], p[level])
        row[:] = lowest + np.searchsorted(cumulative, row, side="right")
    # Single results can be very many, and need no table.
    for column in counts.T:
        drawn = (uniforms(bits, p.shape) >= 1 - p).astype(float)
        drawn[several] = column
        yield drawn
