"""The binary regression models, and their probit and t links."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats


@dataclass(frozen=True)
class Model:
    """A model for the probability p of a positive result.

    p = ε₀ + (1 − ε₀ − ε₁)·F((β₀ + β₁w)/√(1 + β₁²s(w)²)), where w is the level or its log₁₀.

    F is Φ or the t distribution with `df` degrees of freedom. ε₀ is `false_positive` and ε₁
    `false_negative`, both 0 unless `misclassified`. A rate or `df` of None is estimated. s is the scale
    of the Berkson error, from `berkson_sd` (in the unit of w) or `berkson_cv` (a fraction). Under the t
    link the error shares its χ² divisor with the response, so s = SD·√((ν − 2)/ν).
    `penalised` adds Jeffreys' penalty, and is for the plain probit.
    """

    link: Literal["probit", "t"] = "probit"
    log: bool = True
    penalised: bool = False
    df: float | None = 4.0
    misclassified: bool = False
    false_positive: float | None = None
    false_negative: float | None = None
    berkson_sd: float | None = None
    berkson_cv: float | None = None

    @property
    def rates(self) -> tuple[float | None, float | None]:
        """ε₀ and ε₁, each None if it is estimated."""
        return (self.false_positive, self.false_negative) if self.misclassified else (0.0, 0.0)

    @property
    def berkson(self) -> bool:
        return bool(self.berkson_sd or self.berkson_cv)

    @property
    def constant_sd(self) -> float:
        """The SD of a Berkson error that is constant in w, or 0."""
        if self.log and self.berkson_cv:
            return float(np.sqrt(np.log1p(self.berkson_cv**2)) / np.log(10))
        return self.berkson_sd or 0.0

    @property
    def proportional_sd(self) -> float:
        """The CV of a Berkson error that is proportional to w, or 0."""
        return 0.0 if self.log else self.berkson_cv or 0.0

    @property
    def estimated(self) -> tuple[str, ...]:
        """The names of the estimated parameters, in the order of their coordinates."""
        free = {
            "false_positive": self.rates[0] is None,
            "false_negative": self.rates[1] is None,
            "df": self.link == "t" and self.df is None,
        }
        return ("intercept", "slope", *(name for name in free if free[name]))


def _degrees(tau: Floats | float) -> Floats:
    return 1 / np.maximum(tau, 1e-12)


def log_link(eta: Floats, tau: Floats | float) -> tuple[Floats, Floats]:
    """ln F(η) and ln F(−η), each exact far into its tail. τ = 1/ν, and τ = 0 is the probit."""
    if isinstance(tau, float) and tau == 0:
        return special.log_ndtr(eta), special.log_ndtr(-eta)
    size = np.abs(eta)
    if isinstance(tau, float) and tau == 0.25:
        # The usual ν = 4 has a closed form, which is many times quicker.
        root = np.sqrt(4 + size**2)
        tail = (2 / (root * (root + size))) ** 2 * (2 + size / root)
    else:
        tail = special.stdtr(_degrees(tau), -size)
    small, large = np.log(np.maximum(tail, 1e-300)), np.log1p(-tail)
    return np.where(eta < 0, small, large), np.where(eta < 0, large, small)


def link_quantile(p: Floats | float, tau: Floats | float) -> Floats:
    """F⁻¹(p), with τ as in `log_link`."""
    if isinstance(tau, float) and tau == 0:
        return np.asarray(special.ndtri(p))
    return np.asarray(special.stdtrit(_degrees(tau), p))
