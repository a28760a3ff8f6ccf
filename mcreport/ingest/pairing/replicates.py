"""Combining one sample's replicates, in columns or in repeated rows, into one result."""

import numpy as np
from numpy.typing import NDArray

from mcreport.ingest.dataset import EQUIVOCAL, INVALID, NEGATIVE, MethodResults


def averaged(
    values: NDArray[np.float64], sides: NDArray[np.int8], sd: NDArray[np.float64] | None
) -> MethodResults:
    """The mean of each row of replicates, gaps left out.

    With a limit in place of a result the mean is a bound: <0.5 and 0.7 average to <0.6. Dropping the
    censored replicate instead would bias the mean away from the limit. A set with limits on both sides
    has no bound, and so no result. Censored replicates say nothing of imprecision, so are NaN in
    `replicates`.
    """
    if values.shape[1] == 1:
        return MethodResults(values[:, 0], sides[:, 0], None, sd)
    count = np.sum(~np.isnan(values), axis=1)
    below, above = (sides < 0).any(axis=1), (sides > 0).any(axis=1)
    # About the largest, so that equal replicates give back exactly their value.
    origin = np.fmax.reduce(values, axis=1)
    mean = origin + np.nansum(values - origin[:, None], axis=1) / np.maximum(count, 1)
    mean[below & above] = np.nan
    side = np.subtract(above, below, dtype=np.int8)
    return MethodResults(mean, side, np.where(sides == 0, values, np.nan), sd)


def agreed(calls: NDArray[np.float64]) -> NDArray[np.float64]:
    """One call from each row of replicates: equivocal where the valid ones differ."""
    valid = np.where(calls >= NEGATIVE, calls, np.nan)
    low, high = np.fmin.reduce(valid, axis=1), np.fmax.reduce(valid, axis=1)
    nothing = np.where((calls == INVALID).any(axis=1), INVALID, np.nan)
    return np.where(np.isnan(low), nothing, np.where(low == high, low, EQUIVOCAL))


def merged(
    values: NDArray[np.float64],
    sides: NDArray[np.int8],
    sd: NDArray[np.float64] | None,
    members: NDArray[np.intp],
) -> MethodResults:
    """One method's result for each sample. `members` has each sample's positions, padded with −1."""
    present = (members >= 0) & ~np.isnan(np.fmax.reduce(values, axis=1))[members]
    if sd is not None and members.shape[1] == 1:
        sd = np.where(members[:, 0] >= 0, sd[members[:, 0]], np.nan)
    elif sd is not None:
        squares = np.where(present, sd[members] ** 2, 0).sum(axis=1)
        sd = np.where(present.any(axis=1), np.sqrt(squares) / np.maximum(present.sum(axis=1), 1), np.nan)
    shape = len(members), members.shape[1] * values.shape[1]
    return averaged(
        np.where(present[..., None], values[members], np.nan).reshape(shape),
        (sides[members] * present[..., None]).reshape(shape),
        sd,
    )
