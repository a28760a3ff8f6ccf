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

# The chains share each NumPy call, so many cost little more than one.
CHAINS = 16
# The chains are checked at each of these lengths, less the first fifth as warm-up.
SWEEPS = (400, 800, 1600, 3200)
# The limit that Vehtari et al. (2021) recommend.
LARGEST_R_HAT = 1.01
# A judgement, above their minimum of 400, since the interval rests on the tails.
FEWEST_EFFECTIVE = 1000
# Of the t distribution that proposes jumps: its tails must outweigh the posterior's.
JUMP_DF = 5


@dataclass(frozen=True, eq=False)
class Posterior:
    """The posterior distribution of the line and of ln σ.

    Draws, with equal-tailed intervals. `r_hat` and `effective_size` are the worst parameter's.
    """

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
    """Run the chains until they converge, or raise NotApplicable."""
    sweeps = _Sampler(likelihood, maximum, np.random.default_rng(seed)).sweeps()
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


class _Sampler:
    """The Markov chains, advanced together.

    A state has a column per chain: height and slope less their best values, and σ over its best value.
    """

    def __init__(self, likelihood: Likelihood, maximum: Maximum, rng: np.random.Generator) -> None:
        self.rng, self.best, self.m = rng, maximum.point.theta, likelihood.m
        self.root = np.linalg.cholesky(maximum.covariance)
        self.unroot = np.linalg.inv(self.root)
        sigma, self.censored = np.exp(self.best[2]), likelihood.censored
        self.residuals = ((likelihood.y - self.best[:2] @ likelihood.design) / sigma)[:, None]
        self.design, self.side = likelihood.design.T / sigma, likelihood.side[self.censored, None]
        self.basis, triangle = np.linalg.qr(self.design)
        self.to_line = np.linalg.inv(triangle)

    def sweeps(self) -> Iterator[Floats]:
        """Height, slope and ln σ after each sweep."""
        # Chains start twice as widely spread as the posterior, so that a failure to mix shows.
        state = 2 * self.root @ self.rng.standard_normal((3, CHAINS))
        state[2] = np.exp(state[2])
        while True:
            state = self._gibbs(self._jump(state))
            yield self.best[:, None] + np.vstack([state[:2], np.log(state[2])])

    def _gibbs(self, state: Floats) -> Floats:
        """Draw the censored results given the line, then σ and the line given all results."""
        mean, signed_sd = self.design[self.censored] @ state[:2], self.side * state[2]
        filled = self.residuals.repeat(CHAINS, axis=1)
        bounds = (self.residuals[self.censored] - mean) / signed_sd
        filled[self.censored] = mean + signed_sd * normal_above(bounds, self.rng)
        effects = self.basis.T @ filled
        squares = (filled * filled).sum(axis=0) - (effects * effects).sum(axis=0)
        sigma = np.sqrt(squares / self.rng.chisquare(len(filled) - 2, CHAINS))
        return np.vstack([self.to_line @ (effects + sigma * self.rng.standard_normal((2, CHAINS))), sigma])

    def _jump(self, state: Floats) -> Floats:
        """A Metropolis step, without which the chains crawl when most results are censored.

        The proposal is a t distribution in (line/σ, 1 − 1/σ), where the likelihood is log-concave
        (Olsen 1978).
        """
        step = self.root @ self.rng.standard_normal((3, CHAINS))
        step /= np.sqrt(self.rng.chisquare(JUMP_DF, CHAINS) / JUMP_DF)
        proposed = np.where(step[2] < 1, np.vstack([step[:2], np.ones(CHAINS)]) / (1 - step[2]), state)
        gain = self._log_weight(proposed) - self._log_weight(state)
        return np.where(gain > -self.rng.standard_exponential(CHAINS), proposed, state)

    def _log_weight(self, state: Floats) -> Floats:
        """ln(posterior/proposal). In the proposal's terms the prior is σ³."""
        sigma = state[2]
        z = (self.residuals - self.design @ state[:2]) / sigma
        posterior = special.log_ndtr(-self.side * z[self.censored]).sum(axis=0)
        posterior -= (z[~self.censored] ** 2).sum(axis=0) / 2 + (self.m - 3) * np.log(sigma)
        distance = ((self.unroot @ np.vstack([state[:2] / sigma, 1 - 1 / sigma])) ** 2).sum(axis=0)
        return np.asarray(posterior + (JUMP_DF + 3) / 2 * np.log1p(distance / JUMP_DF), dtype=float)
