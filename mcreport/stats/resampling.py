"""The jackknife and the bootstrap, for any estimator of a line.

A resample is a row of counts, one per pair: all ones is the sample itself, a single zero leaves
one pair out, and a multinomial draw is a bootstrap resample.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.fits import TAIL, Line, Uncertainty
from mcreport.stats.pairs import Floats, Indices, Options
from mcreport.stats.wald import Satterthwaite, Wald, Z

# Counts per batch: small enough to stay in the processor's cache.
BATCH_CELLS = 1 << 17
# Above this many pairs, an iterated estimator's jackknife keeps the weights of the full fit. That
# costs O(n) where refitting costs O(n²), and one pair among so many hardly moves the weights.
MOST_REFITS = 2000
# An iterated line has settled when it changes by less than this share: far below any reported digit.
SETTLED = 1e-12
# Rounds before half steps begin, and before a line is given up. Both are judgements.
FULL_STEPS, MOST_ROUNDS = 30, 500


class Estimator(Protocol):
    """Fits a line y = a + b·x to any resample of n pairs."""

    @property
    def n(self) -> int: ...

    def lines(self, counts: Floats) -> Floats:
        """A row (a, b) for each row of counts; NaN where a resample determines no line."""

    def leave_one_out(self) -> Floats:
        """A row (a, b) for each pair left out. `refit_without_each` is the plain way."""


class WeightedEstimator(Estimator, Protocol):
    """An estimator that weights its pairs, as Satterthwaite's degrees of freedom require."""

    def design(self) -> tuple[Floats, Floats]:
        """Each pair's level and its weight in the full fit."""


def batches(total: int, n: int, cells: int = BATCH_CELLS) -> Iterator[slice]:
    """Split `total` rows of n cells each into runs of about `cells` cells."""
    size = max(1, cells // n)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def refit_without_each(estimator: Estimator) -> Floats:
    """A row (a, b) for each pair left out, by refitting the others."""

    def counts(left_out: slice) -> Floats:
        ones = np.ones((left_out.stop - left_out.start, estimator.n))
        np.fill_diagonal(ones[:, left_out.start :], 0)
        return ones

    return np.concatenate([estimator.lines(counts(rows)) for rows in batches(estimator.n, estimator.n)])


def iterate_lines(
    step: Callable[[Floats, Floats], Floats], start: Floats, counts: Floats, scale: float
) -> Floats:
    """Repeat `step(lines, counts)` until each resample's line settles; NaN for one that does not.

    The change is judged relative to the line itself and to `scale`, a typical size of y.
    """
    lines = np.broadcast_to(start, (len(counts), 2)).copy()
    moving = np.arange(len(counts))
    for attempt in range(MOST_ROUNDS):
        before = lines[moving]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            after = step(before, counts)
            unsettled = (np.abs(after - before) > SETTLED * (np.abs(after) + np.array([scale, 1]))).any(
                axis=1
            )
            # Half steps end an oscillation between two lines.
            lines[moving] = after if attempt < FULL_STEPS else (before + after) / 2
        if not unsettled.any():
            return lines
        if not unsettled.all():
            moving, counts = moving[unsettled], counts[unsettled]
    lines[moving] = np.nan
    return lines


def bootstrap_draws(rng: np.random.Generator, resamples: int, n: int) -> Iterator[Indices]:
    """Batches of bootstrap resamples, each a row of the n pairs that were drawn."""
    return (rng.integers(n, size=(rows.stop - rows.start, n)) for rows in batches(resamples, n))


def bootstrap_counts(rng: np.random.Generator, resamples: int, n: int) -> Iterator[Floats]:
    """The same batches, with each resample as a row of counts."""
    for draws in bootstrap_draws(rng, resamples, n):
        draws += n * np.arange(len(draws))[:, None]
        yield np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)


def bootstrap_lines(estimator: Estimator, options: Options) -> Floats:
    """A row (a, b) for each bootstrap resample."""
    resamples = bootstrap_counts(np.random.default_rng(options.seed), options.resamples, estimator.n)
    return np.concatenate([estimator.lines(counts) for counts in resamples])


def jackknife(a: float, b: float, left_out: Floats) -> Wald:
    """Tukey's standard errors about the full-data estimate, with t on n − 2 degrees of freedom."""
    n = len(left_out)
    if not np.isfinite(left_out).all():
        return Wald(a, b, 0.0, np.inf, np.inf, n - 2)
    da, db = ((left_out - left_out.mean(axis=0)) * np.sqrt((n - 1) / n)).T
    centre = -(da @ db) / (db @ db) if db.any() else 0.0
    return Wald(a, b, centre, float(np.linalg.norm(da + centre * db)), float(np.linalg.norm(db)), n - 2)


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Percentile intervals or, given the leave-one-out lines, BCa intervals (Efron 1987).

    A resample with no line counts against both ends, so failures can only widen the interval.
    """

    a: float
    b: float
    lines: Floats
    left_out: Floats | None = None

    def slope_bounds(self) -> tuple[float, float]:
        low, high = self._bounds(np.array([[0.0, 1.0]]))
        return low[0], high[0]

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        return self._bounds(np.column_stack([np.ones(len(levels)), levels]))

    def _bounds(self, contrasts: Floats) -> tuple[Floats, Floats]:
        draws = np.sort(contrasts @ self.lines[np.isfinite(self.lines).all(axis=1)].T)
        total, failed = len(self.lines), len(self.lines) - draws.shape[1]
        tails = np.full((2, len(contrasts)), TAIL)
        if self.left_out is not None and draws.size:
            tails = self._corrected_tails(contrasts, draws, self.left_out)
        ranks = np.maximum(np.floor(tails * (total + 1) + 1e-9).astype(int), 1) - failed
        padded = np.pad(draws, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        low, high = np.clip(ranks, 0, draws.shape[1])
        rows = np.arange(len(contrasts))
        return padded[rows, low], padded[rows, -1 - high]

    def _corrected_tails(self, contrasts: Floats, draws: Floats, left_out: Floats) -> Floats:
        estimates = (contrasts @ [self.a, self.b])[:, None]
        # Ties with the estimate count half, as they are common for medians of rounded results.
        tied = np.abs(draws - estimates) <= 1e-9 * np.ptp(draws, axis=1, keepdims=True)
        below = np.where(tied, 0.5, draws < estimates).mean(axis=1)
        z0 = special.ndtri(np.clip(below, 0.5 / draws.shape[1], 1 - 0.5 / draws.shape[1]))
        left_out = left_out[np.isfinite(left_out).all(axis=1)]
        influence = contrasts @ (left_out.mean(axis=0) - left_out).T
        spread = 6 * (influence**2).sum(axis=1) ** 1.5
        acceleration = (influence**3).sum(axis=1) / np.where(spread > 0, spread, 1)
        low, high = (z0 + (z0 + z) / (1 - acceleration * (z0 + z)) for z in (-Z, Z))
        return special.ndtr([low, -high])


def resampled_line(estimator: WeightedEstimator, interval: str, options: Options) -> Line:
    """Fit the line and its jackknife or bootstrap interval. Any other `interval` gives the line alone."""
    a, b = map(float, estimator.lines(np.ones((1, estimator.n)))[0])
    if not np.isfinite([a, b]).all():
        raise NotApplicable("These results do not determine a line: they show no common trend.")
    uncertainty: Uncertainty
    if interval == "jackknife":
        uncertainty = jackknife(a, b, estimator.leave_one_out())
    elif interval == "satterthwaite":
        uncertainty = Satterthwaite(jackknife(a, b, estimator.leave_one_out()), *estimator.design())
    elif interval in ("bootstrap", "bca"):
        left_out = estimator.leave_one_out() if interval == "bca" else None
        uncertainty = Bootstrap(a, b, bootstrap_lines(estimator, options), left_out)
    else:
        return Line(a, b)
    return Line(a, b, uncertainty)
