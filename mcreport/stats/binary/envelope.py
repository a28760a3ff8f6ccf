"""Randomised quantile residuals (Dunn and Smyth 1996), with a simulated envelope and a global test."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.stats.binary.counts import Counts, binomial_log_likelihood
from mcreport.stats.binary.curve import Curve
from mcreport.stats.binary.draws import simulated_positives, uniforms
from mcreport.stats.binary.newton import Rows, maximise
from mcreport.stats.pairs import Floats

# With the observed set these make 200, so the fifth from each end bounds a 95% band.
SIMULATIONS = 199
OUTSIDE = 5
# Deviances this close are tied, within the precision of the refits. A tie counts against rejection.
TIED_DEVIANCE = 0.01
# Judgements: more levels than this are binned, with at least this many results to a bin on average.
MOST_GROUPS = 20
RESULTS_PER_BIN = 5
# A refit averages the curve over this many cells of each bin, in place of all its levels.
CELLS_PER_BIN = 4


@dataclass(frozen=True, eq=False)
class Envelope:
    """Sorted residuals against normal quantiles, with a pointwise 95% band.

    A right model often leaves the band somewhere. The verdict on the fit is `p`: the rank of the deviance
    among those of the simulated data sets.
    """

    expected: Floats
    observed: Floats
    low: Floats
    high: Floats
    p: float


def _groups(counts: Counts, p: Floats) -> tuple[Rows, Rows]:
    """The first level of each cell, and the first cell of each group.

    Residuals of single results show almost nothing, so many levels are binned. Half the bins are spread by
    the number of results and half by their variance, which puts more of them where the curve rises.
    """
    if len(p) <= MOST_GROUPS:
        return np.arange(len(p)), np.arange(len(p))
    bins = int(np.clip(counts.total.sum() // RESULTS_PER_BIN, 1, MOST_GROUPS))
    variance = counts.total * (p * (1 - p) + 1e-12)
    share = (counts.total / counts.total.sum() + variance / variance.sum()) / 2
    cells, first = np.unique(np.floor((share.cumsum() - share / 2) * bins * CELLS_PER_BIN), return_index=True)
    return first, np.unique(cells // CELLS_PER_BIN, return_index=True)[1]


def _refitted(curve: Curve, cells: Counts, groups: Rows, positives: Floats) -> Floats:
    """The probability in each group, after fitting the model to each row of `positives`."""
    likelihood = replace(curve.peak.likelihood, counts=cells)
    total = np.add.reduceat(cells.total, groups)

    def pooled(logs: Floats) -> Floats:
        return np.maximum(np.add.reduceat(np.exp(logs) * cells.total, groups, axis=-1) / total, 1e-300)

    def objective(points: Floats, rows: Rows) -> Floats:
        shape, y = likelihood.shape(points), positives[rows, None]
        positive, negative = likelihood.log_probabilities(shape, cells.level)
        value = (y * np.log(pooled(positive)) + (total - y) * np.log(pooled(negative))).sum(-1)
        return value + likelihood.penalty(shape, positive, negative) if curve.model.penalised else value

    starts = np.tile(curve.peak.modes[0], (len(positives), 1))
    points, _ = maximise(objective, starts, tolerance=1e-3, iterations=25)
    return pooled(likelihood.log_probabilities(likelihood.shape(points), cells.level)[0]).clip(max=1 - 1e-16)


def residual_envelope(counts: Counts, curve: Curve, seed: int) -> Envelope:
    """Test the curve's fit against simulated data sets, and give the envelope of its residuals.

    r = Φ⁻¹(B(y − 1) + U·b(y)) for each level or bin, beside those of 199 simulated and refitted sets.

    A bin is taken as binomial at its mean probability. The simulated sets are drawn level by level and then
    binned and fitted exactly as the observed one is, so the envelope and the test allow for that.
    """
    counts, random = counts.grouped(), np.random.PCG64(seed)
    p = curve.probability(counts.level).clip(0, 1)
    first, groups = _groups(counts, p)
    x = curve.peak.likelihood.standardised(counts.level)
    moment, hits, size = np.add.reduceat([x * counts.total, counts.positives, counts.total], first, axis=1)
    drawn = simulated_positives(random, counts.total, p, SIMULATIONS)
    y = np.array([np.add.reduceat(row, first[groups]) for row in (counts.positives, *drawn)])
    n = np.add.reduceat(size, groups)
    fitted = _refitted(curve, Counts(moment / size, hits, size), groups, y)

    below = np.where(y > 0, special.betainc(n - y + 1, np.maximum(y, 1), 1 - fitted), 0)
    up_to = np.where(y < n, special.betainc(np.maximum(n - y, 1), y + 1, 1 - fitted), 1)
    uniform = below + uniforms(random, y.shape) * (up_to - below)
    residuals = np.sort(special.ndtri(uniform.clip(1e-15, 1 - 1e-15)), axis=1)
    simulated = np.sort(residuals[1:], axis=0)
    deviance = 2 * (binomial_log_likelihood(y, n, y / n) - binomial_log_likelihood(y, n, fitted)).sum(1)
    expected = special.ndtri((np.arange(len(n)) + 0.625) / (len(n) + 0.25))
    as_large = float(np.mean(deviance >= deviance[0] - TIED_DEVIANCE))
    return Envelope(expected, residuals[0], simulated[OUTSIDE - 1], simulated[-OUTSIDE], as_large)
