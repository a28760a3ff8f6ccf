"""The Tobit posterior, by Gibbs sampling of the censored results (Chib 1992).

The prior is flat in a, b and ln σ, so with nothing censored the intervals are those of least squares.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.censored.newton import Maximum
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats
from mcreport.stats.tobit.convergence import convergence
from mcreport.stats.tobit.likelihood import Likelihood

CHAINS = 16
# The chains are checked at each of these lengths, less the first fifth as warm-up.
SWEEPS = (600, 1200, 2400, 4800)
LARGEST_R_HAT = 1.01
FEWEST_EFFECTIVE = 1000


@dataclass(frozen=True, eq=False)
class Posterior:
    """Draws, with equal-tailed intervals. `r_hat` and `effective_size` are the worst parameter's."""

    centre: float
    heights: Floats
    slopes: Floats
    log_scales: Floats
    r_hat: float
    effective_size: float

    def slope_bounds(self) -> tuple[float, float]:
        low, high = np.quantile(self.slopes, [TAIL, 1 - TAIL])
        return low, high

    def height_bounds(self, levels: Floats) -> tuple[Floats, Floats]:
        ends = [np.quantile(self.heights + self.slopes * (x - self.centre), [TAIL, 1 - TAIL]) for x in levels]
        low, high = np.reshape(ends, (-1, 2)).T
        return low, high

    @property
    def details(self) -> dict[str, float]:
        return {
            "posterior_median_intercept": float(np.median(self.heights - self.slopes * self.centre)),
            "posterior_median_slope": float(np.median(self.slopes)),
            "posterior_median_scale": float(np.exp(np.median(self.log_scales))),
            "r_hat": self.r_hat,
            "effective_sample_size": self.effective_size,
            "draws": len(self.slopes),
        }


def sample_posterior(likelihood: Likelihood, maximum: Maximum, seed: int) -> Posterior:
    sweeps = _sweeps(likelihood, maximum, np.random.default_rng(seed))
    drawn: list[Floats] = []
    for length in SWEEPS:
        drawn.extend(islice(sweeps, length - len(drawn)))
        kept = np.stack(drawn[length // 5 :], axis=1)
        r_hats, sizes = np.transpose([convergence(parameter) for parameter in kept])
        if r_hats.max() < LARGEST_R_HAT and sizes.min() >= FEWEST_EFFECTIVE:
            heights, slopes, log_scales = kept.reshape(3, -1)
            return Posterior(
                likelihood.centre, heights, slopes, log_scales, float(r_hats.max()), float(sizes.min())
            )
    raise NotApplicable(
        "The Bayesian Tobit fit did not converge, which happens when nearly all results are censored. "
        "Use the profile interval, or add samples that the candidate method can quantify."
    )


def normal_above(bounds: Floats, rng: np.random.Generator) -> Floats:
    """Standard normal draws above each bound, by inversion on the log scale, which holds in any tail."""
    log_tail = special.log_ndtr(-bounds) - rng.standard_exponential(bounds.shape)
    return -np.asarray(special.ndtri_exp(log_tail), dtype=float)


def _sweeps(likelihood: Likelihood, maximum: Maximum, rng: np.random.Generator) -> Iterator[Floats]:
    """Height, slope and ln σ, with a column per chain.

    Results are held as distances from the best line, and a line as its `effects` on an orthonormal basis.
    """
    best, censored = maximum.point.theta, likelihood.censored
    residuals = likelihood.y - best[:2] @ likelihood.design
    basis, triangle = np.linalg.qr(likelihood.design.T)
    to_line = np.linalg.inv(triangle)
    known = residuals[~censored]
    known_effects, known_squares = (known @ basis[~censored])[:, None], known @ known
    basis, limits, side = basis[censored], residuals[censored, None], likelihood.side[censored, None]

    # Chains start twice as widely spread as the posterior, so that a failure to mix shows.
    offset = 2 * np.linalg.cholesky(maximum.covariance) @ rng.standard_normal((3, CHAINS))
    effects, sigma = triangle @ offset[:2], np.exp(best[2] + offset[2])
    while True:
        mean, signed_sd = basis @ effects, side * sigma
        hidden = mean + signed_sd * normal_above((limits - mean) / signed_sd, rng)
        fitted = known_effects + basis.T @ hidden
        squares = known_squares + (hidden * hidden).sum(axis=0) - (fitted * fitted).sum(axis=0)
        sigma = np.sqrt(squares / rng.chisquare(len(residuals) - 2, CHAINS))
        effects = fitted + sigma * rng.standard_normal((2, CHAINS))
        yield np.vstack([best[:2, None] + to_line @ effects, np.log(sigma)])
