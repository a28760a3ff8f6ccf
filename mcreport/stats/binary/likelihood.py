"""The likelihood, for many sets of parameters at once, in coordinates that have no bounds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcreport.stats.binary.counts import Counts
from mcreport.stats.binary.model import Model, link_quantile, log_link
from mcreport.stats.pairs import Floats

Value = Floats | float
# The bound on asinh a, asinh b and ln b, which prevents overflow. A curve this steep is a step.
STEEPEST = 30.0


class Shape(NamedTuple):
    """The parameters of one curve, or of many.

    η = a + b·x on the standardised axis. Arrays have a last axis of length 1, to meet the levels.

    A constant Berkson error only rescales a and b, so they are then those of the curve as observed.
    """

    a: Floats
    b: Floats
    false_positive: Value
    false_negative: Value
    tau: Value


def angle(share: Value) -> Floats:
    """The angle whose squared sine is this share."""
    return np.arcsin(np.sqrt(np.clip(share, 0, 1)))


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The binomial likelihood of a model for these counts.

    `counts` has its levels as x = (w − centre)/spread.

    A point holds asinh a, asinh b, and an angle for each estimated rate and for τ. The squared sine of an
    angle is the share of its range that the parameter takes, so a bound is an ordinary smooth maximum.
    """

    model: Model
    counts: Counts
    centre: float
    spread: float

    def standardised(self, levels: Floats) -> Floats:
        """The x of each level."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return ((np.log10(levels) if self.model.log else levels) - self.centre) / self.spread

    def level(self, x: float) -> float:
        """The level at x: the inverse of `standardised`."""
        w = self.centre + self.spread * x
        with np.errstate(over="ignore"):
            return float(np.power(10.0, w) if self.model.log else w)

    @property
    def greatest_tau(self) -> float:
        # An error with a stated SD needs ν > 2.
        return 0.5 if self.model.berkson else 1.0

    def tails(self, angles: Floats, through: float | None = None) -> tuple[Value, Value, Value]:
        """ε₀, ε₁ and τ. The rates add up to less than 1, and let the curve pass `through` any rate given."""
        shares = (np.sin(angles[..., i, None]) ** 2 for i in range(angles.shape[-1]))
        given_low, given_high = self.model.rates
        low = next(shares) * (through or 1 - (given_high or 0)) if given_low is None else given_low
        high = next(shares) * (1 - (through or low)) if given_high is None else given_high
        if self.model.link == "probit":
            return low, high, 0.0
        return low, high, 1 / self.model.df if self.model.df else next(shares) * self.greatest_tau

    def angles(self, shape: Shape, through: float | None = None) -> Floats:
        """The inverse of `tails`."""
        shares = {
            "false_positive": shape.false_positive / (through or 1 - (self.model.rates[1] or 0)),
            "false_negative": shape.false_negative / np.maximum(1 - (through or shape.false_positive), 1e-12),
            "df": shape.tau / self.greatest_tau,
        }
        return np.concatenate([shape.b[..., :0], *(angle(shares[n]) for n in self.model.estimated[2:])], -1)

    def shape(self, points: Floats) -> Shape:
        """The curve at each point of the search's coordinates."""
        line = np.sinh(np.minimum(np.maximum(points[..., :2], -STEEPEST), STEEPEST))
        return Shape(line[..., :1], line[..., 1:], *self.tails(points[..., 2:]))

    def point(self, shape: Shape) -> Floats:
        """The inverse of `shape`."""
        return np.concatenate([np.arcsinh(shape.a), np.arcsinh(shape.b), self.angles(shape)], -1)

    def divisor(self, b: Floats, tau: Value, x: Value) -> Value:
        """√(1 + β₁²s²) for a Berkson error that is proportional to the level."""
        if not (cv := self.model.proportional_sd):
            return 1.0
        return np.sqrt(1 + (1 - 2 * tau) * (cv * b * (x + self.centre / self.spread)) ** 2)

    def attenuation(self, b: Floats, tau: Value) -> Value:
        """√(1 − b²s²), by which a constant Berkson error has shrunk η; 0 if it explains all spread."""
        if not (sd := self.model.constant_sd):
            return 1.0
        return np.sqrt(np.maximum(1 - (1 - 2 * tau) * (b * sd / self.spread) ** 2, 0))

    def log_probabilities(self, shape: Shape, x: Floats) -> tuple[Floats, Floats]:
        """ln p and ln(1 − p)."""
        eta = (shape.a + shape.b * x) / self.divisor(shape.b, shape.tau, x)
        positive, negative = log_link(eta, shape.tau)
        if not self.model.misclassified:
            return positive, negative
        with np.errstate(divide="ignore"):
            span = np.log(np.maximum(1 - shape.false_positive - shape.false_negative, 1e-300))
            return (
                np.logaddexp(np.log(shape.false_positive), span + positive),
                np.logaddexp(np.log(shape.false_negative), span + negative),
            )

    def penalty(self, shape: Shape, positive: Floats, negative: Floats) -> Floats:
        """½ ln det I of the probit, less a constant, given ln p and ln(1 − p) at the levels of `counts`."""
        x = self.counts.level
        weight = np.exp(-((shape.a + shape.b * x) ** 2) - positive - negative)
        weight = weight * self.counts.total + 1e-150
        total = weight.sum(-1)
        lever = x - ((weight @ x) / total)[..., None]
        return 0.5 * np.log(total * (weight * lever**2).sum(-1))

    def plain(self, shape: Shape) -> Floats:
        """The log-likelihood ℓ, without any penalty."""
        positive, negative = self.log_probabilities(shape, self.counts.level)
        return positive @ self.counts.positives + negative @ self.counts.negatives

    def objective(self, shape: Shape) -> Floats:
        """What is maximised: ℓ, with Jeffreys' penalty if the model has it."""
        positive, negative = self.log_probabilities(shape, self.counts.level)
        value = positive @ self.counts.positives + negative @ self.counts.negatives
        return value + self.penalty(shape, positive, negative) if self.model.penalised else value

    def height(self, q: float, tails: tuple[Value, Value, Value], corrected: bool) -> Floats:
        """The argument of F at which the hit rate is q."""
        low, high, tau = tails
        if corrected or not self.model.misclassified:
            return link_quantile(q, tau)
        return link_quantile(np.clip((q - low) / np.maximum(1 - low - high, 1e-15), 1e-15, 1 - 1e-15), tau)

    def crossing(self, shape: Shape, q: float, corrected: bool) -> Floats:
        """The x at which the hit rate is q, or NaN if it never is."""
        a, b, low, high, tau = shape
        z = self.height(q, (low, high, tau), corrected)
        with np.errstate(divide="ignore", invalid="ignore"):
            if corrected:
                kept = self.attenuation(b, tau)
                return np.where(kept > 0, (z * kept - a) / b, np.nan)
            x = (z - a) / b
            if cv := self.model.proportional_sd:
                # β₀ + u = z·√(1 + c²u²) with u = β₁w. Squaring adds a root of the wrong sign.
                origin, c2 = self.centre / self.spread, cv**2 * (1 - 2 * tau)
                intercept = a - b * origin
                u = (z * np.sqrt(1 + c2 * (intercept**2 - z**2)) - intercept) / (1 - c2 * z**2)
                x = np.where((c2 * z**2 < 1) | (intercept * z > 0), u / b - origin, np.nan)
        return np.where((low < q) & (q < 1 - high), x, np.nan)

    def natural(self, points: Floats) -> Floats:
        """The estimated parameters as they are reported, but with τ for the degrees of freedom."""
        a, b, low, high, tau = self.shape(points)
        kept = self.attenuation(b, tau)
        kept = np.where(kept > 0, kept, np.nan)
        values: dict[str, Value] = {
            "intercept": (a - b * self.centre / self.spread) / kept,
            "slope": b / self.spread / kept,
            "false_positive": low,
            "false_negative": high,
            "df": tau,
        }
        return np.concatenate([values[name] for name in self.model.estimated], -1)
