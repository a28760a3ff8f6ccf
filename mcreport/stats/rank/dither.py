"""Noise for the bootstrap of coarsely rounded results, whose median slope would stick to whole steps."""

import math

import numpy as np
from scipy import special

from mcreport.stats.fits import Line
from mcreport.stats.pairs import Floats
from mcreport.stats.rank.points import Points
from mcreport.stats.rank.rules import Rule
from mcreport.stats.rounding import binary_errors

# Copies are made until there are this many of them, or this many pairs in all. A judgement: more
# copies cancel more of the noise, and each takes as long as the first.
MOST_COPIES, COPIED_PAIRS = 4, 600
# A few results with a further digit do not undo the ties among the rest.
SHARE_ON_STEP = 0.8
# The SD of a normal distribution, in median absolute deviations.
MAD_TO_SD = 1.4826


def coarse_step(points: Points, line: Line) -> float | None:
    """The rounding step, if it exceeds SD/√n, the precision that the study could otherwise reach."""
    residuals = np.abs(points.y - line.a - line.b * points.x)
    # Results with no scatter at all are more likely a copied column than a perfect method.
    # Their interval keeps its zero width, on which nothing is accepted.
    if (residuals <= 2 * (binary_errors(points.y) + abs(line.b) * binary_errors(points.x))).all():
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


def dithered_copies(
    points: Points, step: float, slope: float, rule: Rule, rng: np.random.Generator
) -> list[Points]:
    """Copies of the points with normal noise added, stratified so that it nearly cancels over the copies."""
    sds = step * _dither_sds(points.n, slope, rule)
    copies = min(MOST_COPIES, math.ceil(COPIED_PAIRS / points.n))
    strata = rng.permuted(np.tile(np.arange(copies), (2, points.n, 1)), axis=2)
    noise = special.ndtri((strata + rng.random(strata.shape)) / copies) * sds[:, None, None]
    return [Points(points.x + dx, points.y + dy) for dx, dy in noise.transpose(2, 0, 1)]
