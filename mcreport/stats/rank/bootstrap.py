"""Bootstrap intervals that hold for coarsely rounded results and for large studies."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.fits import Line, Uncertainty
from mcreport.stats.pairs import Floats, Options
from mcreport.stats.rank.points import Points, fuzz, middle_value
from mcreport.stats.rank.resamples import RankEstimator
from mcreport.stats.rank.rules import Rule
from mcreport.stats.rank.selection import RankedSlopes
from mcreport.stats.resampling import Bootstrap, bootstrap_counts, bootstrap_lines, refit_without_each

MOST_RESAMPLED = 1200
MOST_COPIES = 4
SUBSETS, SUBSET_SIZE = 25, 250
# A few results with a further digit do not undo the ties among the rest.
SHARE_ON_STEP = 0.75
MAD_TO_SD = 1.4826

DITHERED = (
    "The results are rounded coarsely for their scatter, which ties many slopes. For the interval alone, "
    "each result was moved at random by up to half a rounding step."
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
        return np.mean([estimator.lines(counts) for estimator in self._estimators], axis=0)

    def leave_one_out(self) -> Floats:
        return refit_without_each(self)


def with_bootstrap(line: Line, points: Points, rule: Rule, interval: str, options: Options) -> Line:
    rng = np.random.default_rng([options.seed, 1])  # A stream apart from that of the resamples.
    step = _coarse_step(points, line)
    notes = [DITHERED] if step else []
    if points.n > MOST_RESAMPLED:
        notes.append(SUBSAMPLED)
        centre = np.array([line.a, line.b])
        if step:
            points = next(iter(_dithered(points, step, 1, rng)))
            slopes = RankedSlopes(points, rule)
            b = slopes.sign * slopes.median
            centre = np.array([points.intercepts(np.array([b]))[0], b])
        inner = Bootstrap(line.a, line.b, centre + _subsampled_errors(points, rule, options.resamples, rng))
    else:
        copies = [points]
        if step:
            copies = _dithered(points, step, min(MOST_COPIES, MOST_RESAMPLED // points.n), rng)
        estimator = MeanOfCopies(copies, rule)
        a, b = estimator.lines(np.ones((1, points.n)))[0] if step else (line.a, line.b)
        left_out = estimator.leave_one_out() if interval == "bca" else None
        inner = Bootstrap(a, b, bootstrap_lines(estimator, options), left_out)
    return Line(line.a, line.b, Enclosing(line.a, line.b, inner), tuple(notes))


def _coarse_step(points: Points, line: Line) -> float | None:
    """The rounding step, if it exceeds SD/√n, the precision that the study could otherwise reach."""
    step = _usual_step(points.x, points.y) or points.step
    scatter = MAD_TO_SD * np.median(np.abs(points.y - line.a - line.b * points.x))
    return step if step and step > scatter / np.sqrt(points.n) else None


def _usual_step(x: Floats, y: Floats) -> float | None:
    """The usual gap between neighbouring results, if most results of both methods keep to it."""
    gaps = np.concatenate(
        [np.diff(each)[np.diff(each) > 2 * fuzz(each)[1:]] for each in map(np.sort, (x, y))]
    )
    if not gaps.size:
        return None
    step = middle_value(gaps)
    for results in x, y:
        steps = (results - middle_value(results)) / step
        if np.mean(np.abs(steps - np.rint(steps)) < 1e-4) < SHARE_ON_STEP:
            return None
    return step


def _dithered(points: Points, step: float, copies: int, rng: np.random.Generator) -> list[Points]:
    """Each result is uniform over its rounding interval, and its copies are spread evenly over that."""
    strata = rng.permuted(np.tile(np.arange(copies), (2, points.n, 1)), axis=2)
    shifts = step * ((strata + rng.random(strata.shape)) / copies - 0.5)
    return [Points(points.x + dx, points.y + dy) for dx, dy in shifts.transpose(2, 0, 1)]


def _subsampled_errors(points: Points, rule: Rule, resamples: int, rng: np.random.Generator) -> Floats:
    """Bootstrap errors of (a, b) in subsets of m pairs, times √(m/n) (Politis, Romano and Wolf 1999)."""
    errors = []
    for share in np.array_split(np.arange(resamples), SUBSETS):
        rows = rng.choice(points.n, SUBSET_SIZE, replace=False)
        counts = np.vstack([np.ones(SUBSET_SIZE), *bootstrap_counts(rng, len(share), SUBSET_SIZE)])
        lines = RankEstimator(Points(points.x[rows], points.y[rows]), rule).lines(counts)
        errors.append(lines[1:] - lines[0])
    return np.concatenate(errors) * np.sqrt(SUBSET_SIZE / points.n)
