"""The published calculations: EP06-style weighted lines through the means, and the 2003 polynomials."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.pairs import Floats


@dataclass(frozen=True)
class WeightedLine:
    """A line through the means under one choice of weights, with each level's deviation.

    `sigma` and `half_width_joint90` belong to the precision profile alone.
    """

    weights: str
    intercept: float
    slope: float
    deviation: tuple[float, ...]
    deviation_pct: tuple[float, ...]
    sigma: tuple[float, ...] = ()
    half_width_joint90: tuple[float, ...] = ()


@dataclass(frozen=True)
class Polynomial:
    """One polynomial fit.

    Coefficients start with the constant. `minus_line` is its distance from degree one at each level.
    """

    degree: int
    coefficients: tuple[float, ...]
    se: tuple[float, ...]
    p: tuple[float, ...]
    syx: float
    minus_line: tuple[float, ...]


def line_maker(x: Floats, weights: Floats) -> Floats:
    """The two rows that turn the means into the weighted line's intercept and slope."""
    shares = weights / weights.sum()
    centre = shares @ x
    slope = shares * (x - centre) / (shares @ (x - centre) ** 2)
    return np.array([shares - centre * slope, slope])


def percent_of(part: Floats, whole: Floats) -> Floats:
    """`part` in percent of the size of `whole`; NaN where that is zero."""
    return 100 * part / np.where(whole == 0, np.nan, np.abs(whole))


def weighted_lines(x: Floats, n: Floats, means: Floats, sds: Floats) -> tuple[WeightedLine, ...]:
    """The line under each published choice of weights.

    Levels are in rising order. A line is left out where one of its weights would be infinite.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        sigma = np.r_[sds[0], np.abs(means[1:] * (sds[1:] @ means[1:]) / (means[1:] @ means[1:]))]
        choices = {
            "unweighted": np.ones(len(x)),
            "n_over_level_variance": n / sds**2,
            "precision_profile": 1 / sigma**2,
            "n_over_expected_squared": n / x**2,
        }
    joint = special.ndtri((1 + 0.9 ** (1 / len(x))) / 2)
    lines = []
    for name, weights in choices.items():
        if np.isfinite(weights).all():
            intercept, slope = (line_maker(x, weights) @ means).tolist()
            fitted = intercept + slope * x
            columns = [means - fitted, percent_of(means - fitted, fitted)]
            columns += [sigma, joint * sigma / np.sqrt(n)] * (name == "precision_profile")
            lines.append(WeightedLine(name, intercept, slope, *(tuple(each.tolist()) for each in columns)))
    return tuple(lines)


def polynomials(x: Floats, results: list[Floats]) -> tuple[Polynomial, ...]:
    """Unweighted fits of degrees one to three to the single results, as far as the levels allow."""
    y, scale = np.concatenate(results), np.abs(x).max()
    fits: list[Polynomial] = []
    for degree in range(1, min(4, len(x), len(y) - 1)):
        at_levels = np.vander(x / scale, degree + 1, increasing=True)
        design = np.repeat(at_levels, [len(each) for each in results], axis=0)
        solver, df = np.linalg.pinv(design), len(y) - degree - 1
        scaled = solver @ y
        syx = float(np.linalg.norm(y - design @ scaled) / np.sqrt(df))
        # In an exact fit, the noise of binary arithmetic must not make a term significant.
        se = max(syx, 1e-11 * np.abs(y).max(), 1e-100) * np.linalg.norm(solver, axis=1)
        if degree == 1:
            line = at_levels @ scaled
        powers = scale ** np.arange(degree + 1)
        fits.append(
            Polynomial(
                degree,
                tuple((scaled / powers).tolist()),
                tuple((se / powers).tolist()),
                tuple((2 * special.stdtr(df, -np.abs(scaled / se))).tolist()),
                syx,
                tuple((at_levels @ scaled - line).tolist()),
            )
        )
    return tuple(fits)


def chosen_degree(fits: tuple[Polynomial, ...]) -> int:
    """The degree of the best polynomial, or 1 if no squared or cubed term is significant at 5%.

    The best is the significant curve with the least residual SD.
    """
    curved = [fit for fit in fits if any(p < 0.05 for p in fit.p[2:])]
    return min(curved, key=lambda fit: fit.syx).degree if curved else 1
