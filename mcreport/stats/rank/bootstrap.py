"""Bootstrap intervals that hold for coarsely rounded results and for large studies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from scipy import special

from mcreport.stats.fits import Line, Uncertainty
from mcreport.stats.pairs import Floats, Options
from mcreport.stats.rank.points import Points, fuzz
from mcreport.stats.rank.resamples import RankEstimator, Resamples
from mcreport.stats.rank.rules import Rule
from mcreport.stats.rank.selection import RankedSlopes
from mcreport.stats.resampling import Bootstrap, bootstrap_draws, refit_without_each

MOST_RESAMPLED = 1200
# Dithered copies are made until there are this many of them, or this many pairs in all.
MOST_COPIES, COPIED_PAIRS = 4, 600
SUBSETS, SUBSET_SIZE = 25, 250
# A few results with a further digit do not undo the ties among the rest.
SHARE_ON_STEP = 0.8
MAD_TO_SD = 1.4826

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
    """The mean line of several copies of the points, in which most of their dither cancels."""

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
    rng = np.random.default_rng([options.seed, 1])  # A stream apart from that of the resamples.
    step = _coarse_step(points, line)
    copies = _dithered(points, step * _dither_sds(points.n, line.b, rule), rng) if step else [points]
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


def _coarse_step(points: Points, line: Line) -> float | None:
    """The rounding step, if it exceeds SD/√n, the precision that the study could otherwise reach."""
    residuals = np.abs(points.y - line.a - line.b * points.x)
    # Results with no scatter at all are more likely a copied column than a perfect method.
    # Their interval keeps its zero width, on which nothing is accepted.
    if (residuals <= 2 * (fuzz(points.y) + abs(line.b) * fuzz(points.x))).all():
        return None
    step = _usual_step(points) or points.step
    return step if step and step > MAD_TO_SD * np.median(residuals) / np.sqrt(points.n) else None


def _usual_step(points: Points) -> float | None:
    """The largest small multiple of a usual gap between results that most of both methods keep to."""
    gaps, offsets = [], []
    for results, groups in (points.x, points.x_groups), (points.y, points.y_groups):
        _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        gaps.append(np.diff(results[first]))
        commonest = sizes.argmax()
        offsets.append(results[groups != commonest] - results[first[commonest]])
    usual = np.quantile(np.concatenate(gaps), [0.25, 0.5], method="lower")
    for step in np.unique(np.outer(usual, [1, 2, 3, 6, 10]))[::-1]:
        on_step = [np.abs(each / step - np.rint(each / step)) < 1e-4 for each in offsets]
        if all(each.sum() >= SHARE_ON_STEP * len(each) for each in on_step):
            return float(step)
    return None


def _dither_sds(n: int, slope: float, rule: Rule) -> Floats:
    """The SDs of the noise for x and y, in rounding steps.

    Its variance is that of the rounding, 1/12, times ∛n/3: what is left of the median's pull towards
    whole steps must shrink along with the interval. It is shared between x and y as the method
    assumes of their errors, or it would tilt the line.
    """
    sd = np.sqrt(max(1, np.cbrt(n) / 3) / 12)
    if not rule.symmetric:
        return sd * np.array([0, np.hypot(1, slope)])
    return sd * np.clip(abs(slope), 0.25, 4) ** np.array([-0.5, 0.5])


def _dithered(points: Points, sds: Floats, rng: np.random.Generator) -> list[Points]:
    """Copies with normal noise, of which each result draws once from each equally likely stratum."""
    copies = min(MOST_COPIES, math.ceil(COPIED_PAIRS / points.n))
    strata = rng.permuted(np.tile(np.arange(copies), (2, points.n, 1)), axis=2)
    noise = special.ndtri((strata + rng.random(strata.shape)) / copies) * sds[:, None, None]
    return [Points(points.x + dx, points.y + dy) for dx, dy in noise.transpose(2, 0, 1)]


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
