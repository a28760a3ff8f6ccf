"""Imprecision from replicates. A row holds one sample's results, padded with NaN."""

import numpy as np

from mcreport.stats.pairs import Floats, Precision
from mcreport.stats.spread import fit_spread


def within_variances(replicates: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the variance and its degrees of freedom, for each sample with two results or more."""
    counts = np.isfinite(replicates).sum(axis=1)
    several, df = replicates[counts > 1], counts[counts > 1] - 1.0
    means = np.nansum(several, axis=1) / (df + 1)
    return means, np.nansum((several - means[:, None]) ** 2, axis=1) / df, df


def share_in_mean(replicates: Floats | None) -> float:
    """The share of one result's variance that is left in a sample's mean."""
    return 1.0 if replicates is None else float(np.mean(1 / np.isfinite(replicates).sum(axis=1).clip(1)))


def averaged_out(replicates: Floats) -> float:
    """The within-sample variance that a mean of replicates has lost."""
    _, variances, df = within_variances(replicates)
    return float(np.average(variances, weights=df) * (1 - share_in_mean(replicates))) if len(df) else 0.0


def repeatability(methods: list[Floats]) -> list[tuple[Precision, float]]:
    """Each method's profile for a single result, with its degrees of freedom.

    The methods share one shape, so that their ratio is one number and rests on all the samples.
    """
    found = [within_variances(replicates) for replicates in methods]
    levels = np.concatenate([means for means, _, _ in found])
    relative = np.concatenate([variances / variances.mean() for _, variances, _ in found])
    # Equal replicates are common after rounding, and say only that the variance is small.
    shape = fit_spread(levels, np.sqrt(relative), floor=float(relative[relative > 0].min())).profile
    scales = [
        np.average(variances / shape.variance(means), weights=df) ** 0.5 for means, variances, df in found
    ]
    return [
        (Precision(float(scale * shape.sd), float(scale * shape.cv)), float(df.sum()))
        for scale, (_, _, df) in zip(scales, found, strict=True)
    ]
