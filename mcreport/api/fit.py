"""`mcreport.fit`: one regression on two columns of results."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from mcreport.api.threads import one_thread
from mcreport.display import counted
from mcreport.errors import InputError
from mcreport.ingest.values.cells import read_values
from mcreport.stats.fits import Fit
from mcreport.stats.methods import fit_pairs
from mcreport.stats.pairs import Floats, Options, Pairs

# A judgement: fewer cannot place the ends of a 95% interval, and more only take longer.
RESAMPLES = range(99, 100_001)


def _same_labels_in_another_order(x: Any, y: Any) -> bool:
    if not (hasattr(x, "iloc") and hasattr(y, "iloc")) or x.index.equals(y.index):
        return False
    return set(x.index) == set(y.index)


def _sds(values: Any, label: str, n: int) -> Floats:
    sds = read_values([values] * n if np.ndim(values) == 0 else values, label)
    if len(sds.value) != n or sds.side.any() or (sds.value < 0).any():
        raise InputError(f"{label} must be one SD, or one for each of the {n} pairs, none below zero.")
    return sds.value


@one_thread()
def fit(
    x: Any,
    y: Any,
    method: str = "deming",
    *,
    interval: str | None = None,
    error_ratio: float = Options.error_ratio,
    resamples: int = Options.resamples,
    seed: int = Options.seed,
    x_sd: Any = None,
    y_sd: Any = None,
) -> Fit:
    """Fit the line y = a + b·x, and return a `Fit`: its slope, intercept and biases, with 95% intervals.

    x and y are arrays, lists or Series, paired by position, and may hold strings such as "<0.5".
    Pairs with a missing result are left out, and the fit's `notes` say so. `error_ratio` is
    var(x error)/var(y error). `x_sd` and `y_sd` are per-point SDs for `general-deming`. `interval` names
    how the intervals are found, and `resamples` and `seed` are for those that resample.

    Raises `InputError` for bad input, and `NotApplicable` if the method cannot be used on these data.

    By hand, the least-squares slope here is Sxy/Sxx = 9.9/10, and the line passes through (3, 3.06):

    >>> import mcreport
    >>> line = mcreport.fit([1, 2, 3, 4, 5], [1.1, 2.0, 3.2, 3.9, 5.1], "ols")
    >>> print(f"{line.slope.estimate:.2f}, {line.bias_at(3).estimate:.2f}")
    0.99, 0.06
    """
    if not (isinstance(error_ratio, Real) and 0 < error_ratio < np.inf):
        raise InputError(
            f"error_ratio is var(x error)/var(y error) and must be above zero, not {error_ratio}."
        )
    if resamples not in RESAMPLES:
        raise InputError(f"resamples must be from {RESAMPLES[0]} to {RESAMPLES[-1]:,}, not {resamples}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number, zero or more, not {seed}. Every fit is seeded.")
    if _same_labels_in_another_order(x, y):
        raise InputError(
            "x and y are paired by position, but their indexes differ in order. Align them first."
        )
    xs, ys = read_values(x, "x"), read_values(y, "y")
    n = len(xs.value)
    if len(ys.value) != n:
        raise InputError(f"x has {n} results and y has {len(ys.value)}. Give one of each for every sample.")
    pairs = Pairs(xs.value, ys.value, xs.side, ys.side)
    present = ~np.isnan(xs.value + ys.value)
    if x_sd is not None or y_sd is not None:
        if method != "general-deming" or x_sd is None or y_sd is None:
            raise InputError("x_sd and y_sd are for general-deming, which needs both or neither.")
        sds = _sds(x_sd, "x_sd", n), _sds(y_sd, "y_sd", n)
        if (absent := np.flatnonzero(present & np.isnan(sds).any(axis=0))).size:
            raise InputError(f"The pair at position {absent[0]} has results but no SD. Give both of its SDs.")
        pairs = replace(pairs, x_sd=sds[0], y_sd=sds[1])
    options = Options(float(error_ratio), resamples=int(resamples), seed=seed)
    result = fit_pairs(pairs if present.all() else pairs.take(present), method, interval, options)
    if result.n == n:
        return result
    note = f"Left out for a missing result: {counted(n - result.n, 'pair')}."
    return replace(result, line=replace(result.line, notes=(*result.notes, note)))
