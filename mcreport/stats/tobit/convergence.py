"""Convergence diagnostics for Markov chains: R-hat and effective sample size (Vehtari et al. 2021)."""

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats


def convergence(draws: Floats) -> tuple[float, float]:
    """Rank-normalised split R-hat and bulk effective sample size, from a column of draws per chain.

    R-hat is the larger of those for the draws and for their distances from the median.
    """
    half = len(draws) // 2
    halves = np.hstack([draws[:half], draws[-half:]])
    bulk, folded = _normal_scores(halves), _normal_scores(np.abs(halves - np.median(halves)))
    r_hat = max(np.sqrt(pooled / within) for within, pooled in map(_variances, (bulk, folded)))
    return float(r_hat), _effective_size(bulk)


def _normal_scores(draws: Floats) -> Floats:
    scores = np.empty(draws.size)
    scores[draws.argsort(axis=None)] = special.ndtri((np.arange(draws.size) + 5 / 8) / (draws.size + 1 / 4))
    return scores.reshape(draws.shape)


def _variances(draws: Floats) -> tuple[float, float]:
    """The variance within chains, and that with the variance between them added."""
    within = draws.var(axis=0, ddof=1).mean()
    return within, within * (1 - 1 / len(draws)) + draws.mean(axis=0).var(ddof=1)


def _effective_size(draws: Floats) -> float:
    """The number of independent draws that the chains are worth.

    Autocorrelations are summed in pairs for as long as those are positive (Geyer 1992).
    """
    length, (within, pooled) = len(draws), _variances(draws)
    power = np.abs(np.fft.rfft(draws - draws.mean(axis=0), 2 * length, axis=0)) ** 2
    covariance = np.fft.irfft(power.mean(axis=1))[: length - length % 2] / (length - 1)
    sums = (1 - (within - covariance) / pooled).reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(sums).clip(min=0).sum() - 1
    return float(draws.size / max(time, 1))
