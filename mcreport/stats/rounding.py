"""Finds the step to which results were rounded, in whatever unit they come.

`rounding_step` estimates it for variances and dithering, and forgives results that were converted and
rounded again. `exact_step` forgives only binary rounding, because results are replaced by multiples of it.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from mcreport.stats.pairs import Floats, Pairs

# Relative error left by parsing, averaging replicates and converting the unit, with a margin.
BINARY_ERROR = 8 * float(np.finfo(float).eps)
# Values that differ by less than this share of the largest are equal: a looser margin on the same error.
SAME_VALUE = 1e-13
# A value within this share of a step of the grid is on it, and a step under this share of the
# range counts as no rounding. Both are judgements.
ON_GRID, FINEST_STEP = 1e-3, 1e-6


def middle_value(values: Floats) -> float:
    """The upper median, which is always one of the values."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def typical_size(values: Floats) -> float:
    """The median size of the values other than zero."""
    sizes = np.abs(values[values != 0])
    return middle_value(sizes) if sizes.size else 0.0


def binary_errors(values: Floats) -> Floats:
    """How far each value may lie from its decimal. A mean near zero has the error of its replicates."""
    return BINARY_ERROR * (np.abs(values) + typical_size(values))


def decimal_places(values: Floats, most: int) -> int:
    """The number of decimal places that the values use, or `most` if that is fewer."""
    enough = (places for places in range(most) if np.allclose(values.round(places), values, 1e-12, 0))
    return next(enough, most)


def _denominators(value: float) -> Iterator[int]:
    """The denominators of ever closer fractions: the convergents of the value's continued fraction."""
    numerator, denominator = value.as_integer_ratio()
    previous, current, rest = 0, 1, numerator % denominator
    while rest:
        (whole, rest), denominator = divmod(denominator, rest), rest
        previous, current = current, whole * current + previous
        yield current


def common_denominator(values: Floats, most: int, errors: Floats | None = None) -> int | None:
    """The least k, up to `most`, for which every value is a multiple of 1/k.

    Each value may be out by its error or, without `errors`, by `ON_GRID` of the step 1/k.
    """

    def excess(k: int, at: int | slice) -> Floats:
        multiples = values[at] * k
        return np.asarray(
            np.abs(multiples - np.rint(multiples)) - (ON_GRID if errors is None else errors[at] * k)
        )

    k = 1
    while (missed := excess(k, slice(None)) > 0).any():
        at = int(missed.argmax())
        finer = (k * each for each in _denominators(float(values[at] * k)))
        k = next((each for each in finer if each > most or excess(each, at) <= 0), most + 1)
        if k > most:
            return None
    return k


def exact_step(x: Floats, y: Floats) -> float | None:
    """The largest step of which all differences within x, and within y, are whole multiples."""
    offsets = np.abs(np.concatenate([x - middle_value(x), y - middle_value(y)]))
    errors = 2 * np.concatenate([binary_errors(x), binary_errors(y)])
    span, span_error = offsets.max(), errors[offsets.argmax()]
    if span <= span_error:
        return None
    shares = offsets / span
    errors = (errors + shares * span_error) / span
    # With more steps than this, several fractions would lie within the error of a share.
    steps = common_denominator(shares, max(1, int(errors.max() ** -0.5)), errors)
    return float(span / steps) if steps else None


def rounding_step(values: Floats) -> float:
    """The greatest common divisor of the gaps between values, by Euclid's algorithm; 0 if there is none."""
    span = float(np.ptp(values)) if len(values) else 0.0
    gaps = np.diff(np.sort(values))
    gaps = remainders = gaps[gaps > SAME_VALUE * float(np.abs(values).max(initial=0))]
    step = 0.0
    while len(remainders):
        step = float(remainders.min())
        if step < FINEST_STEP * span:
            return 0.0
        remainders = np.abs(gaps - np.round(gaps / step) * step)
        remainders = remainders[remainders > ON_GRID * step]
    return span / round(span / step) if step else 0.0


def common_step(pairs: Pairs) -> float:
    """The rounding step of both methods together, since one alone may take only a few nominal levels."""
    return rounding_step(np.concatenate([pairs.x, pairs.y]))


def rounding_variance(pairs: Pairs) -> float:
    """The variance that rounding both results adds to their difference: 2·step²/12."""
    return common_step(pairs) ** 2 / 6


def dithered(pairs: Pairs, seed: int) -> Pairs:
    """Move each result at random within its rounding step, to break the ties that rounding made."""
    # One fixed pattern of noise would favour the same false alarm in every study of a given size.
    pattern = zlib.crc32(np.argsort(pairs.y, kind="stable").astype("<i8").tobytes())
    noise = common_step(pairs) * np.random.default_rng([seed, pattern]).uniform(-0.5, 0.5, (2, len(pairs)))
    return Pairs.quantified(pairs.x + noise[0], pairs.y + noise[1])
