"""Bootstrap intervals for the rank regressions, with subsampling for large studies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from mcreport.stats.fits import Line, Uncertainty
from mcreport.stats.pairs import Floats, Options
from mcreport.stats.rank.dither import coarse_step, dithered_copies
from mcreport.stats.rank.points import Points
from mcreport.stats.rank.resamples import RankEstimator, Resamples
from mcreport.stats.rank.rules import Rule
from mcreport.stats.rank.selection import RankedSlopes
from mcreport.stats.resampling import Bootstrap, bootstrap_draws, refit_without_each

# Refitting resamples takes n² time and memory, so above this many pairs subsets are resampled instead.
MOST_RESAMPLED = 1200
# A judgement, checked by simulating the coverage.
SUBSETS, SUBSET_SIZE = 25, 250

DITHERED = (
    "The results are rounded coarsely for their scatter, which ties many slopes. For the interval alone, "
    "random noise about the size of the rounding was added to them."
)
SUBSAMPLED = (
    f"With more than {MOST_RESAMPLED:,} pairs, the interval is a subsampling interval: the percentile "
    f"bootstrap of {SUBSETS} random subsets of {SUBSET_SIZE} pairs, scaled to the size of the study."
)


@dataclass(frozen=True)
class Enclosing:
    """Intervals widened, where need be, to hold the line y = a + b·x."""

    a: float
    b: float
    inner: Uncertainty

    def slope_bounds(self) -> tuple[float, float]:
        low, high = self.inner.slope_bounds()
        return min(low, self.b), max(high, self.b)

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        low, high = self.inner.height_bounds(levels)
        height = self.a + self.b * levels
        return np.minimum(low, height), np.maximum(high, height)


class MeanOfCopies:
    """Fits the mean line of several dithered copies of the points, in which most of the noise cancels."""

    def __init__(self, copies: list[Points], rule: Rule) -> None:
        self.n = copies[0].n
        self._estimators = [RankEstimator(copy, rule) for copy in copies]

    def lines(self, counts: Floats) -> Floats:
        return self.lines_of(Resamples.from_counts(counts))

    def lines_of(self, resamples: Resamples) -> Floats:
        return np.mean([estimator.lines_of(resamples) for estimator in self._estimators], axis=0)

    def leave_one_out(self) -> Floats:
        return refit_without_each(self)


@lru_cache(maxsize=1)
def shared_resamples(seed: int, resamples: int, n: int) -> list[Resamples]:
    """The sample itself, then its resamples. Kept, because every rank regression of n pairs has the same."""
    return list(_sample_and_resamples(np.random.default_rng(seed), resamples, n))


def _sample_and_resamples(rng: np.random.Generator, resamples: int, n: int) -> Iterator[Resamples]:
    """Batches of bootstrap resamples. The first row of the first batch is the sample itself."""
    draws = bootstrap_draws(rng, resamples, n)
    yield Resamples(np.vstack([np.arange(n), *islice(draws, 1)]), n)
    yield from (Resamples(drawn, n) for drawn in draws)


def with_bootstrap(line: Line, points: Points, rule: Rule, interval: str, options: Options) -> Line:
    """Add a percentile or BCa interval to the line, and a note if it was dithered or subsampled."""
    rng = np.random.default_rng([options.seed, 1])  # A stream apart from that of the resamples.
    step = coarse_step(points, line)
    copies = dithered_copies(points, step, line.b, rule, rng) if step else [points]
    notes = [DITHERED] if step else []
    if points.n > MOST_RESAMPLED:
        notes.append(SUBSAMPLED)
        a, b = RankedSlopes(copies[0], rule).line() if step else (line.a, line.b)
        errors = _subsampled_errors(copies[0], rule, options.resamples, rng)
        inner = Bootstrap(a, b, np.array([a, b]) + errors)
    else:
        estimator = MeanOfCopies(copies, rule)
        left_out = estimator.leave_one_out() if interval == "bca" else None
        batches = shared_resamples(options.seed, options.resamples, points.n)
        lines = np.concatenate([estimator.lines_of(batch) for batch in batches])
        a, b = lines[0] if step else (line.a, line.b)
        inner = Bootstrap(a, b, lines[1:], left_out)
    return Line(line.a, line.b, Enclosing(line.a, line.b, inner), tuple(notes))


def _subsampled_errors(points: Points, rule: Rule, resamples: int, rng: np.random.Generator) -> Floats:
    """Bootstrap errors of (a, b) in subsets of m pairs, times √(m/n) (Politis, Romano and Wolf 1999)."""
    errors = []
    for share in np.array_split(np.arange(resamples), SUBSETS):
        rows = rng.choice(points.n, SUBSET_SIZE, replace=False)
        estimator = RankEstimator(Points(points.x[rows], points.y[rows]), rule)
        batches = _sample_and_resamples(rng, len(share), SUBSET_SIZE)
        lines = np.concatenate([estimator.lines_of(batch) for batch in batches])
        errors.append(lines[1:] - lines[0])
    return np.concatenate(errors) * np.sqrt(SUBSET_SIZE / points.n)
