"""The scatter about the line, held against the imprecision that should explain it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.display import as_given, significant, with_unit
from mcreport.kinds.comparison.diagnosis import Diagnosis
from mcreport.kinds.comparison.imprecision import (
    ENDLESS_DF,
    ROLES,
    UNKNOWN_RATIOS,
    Imprecision,
    imprecision_of,
)
from mcreport.kinds.comparison.measured_imprecision import error_variances
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Options, Pairs
from mcreport.stats.replicates import share_in_mean
from mcreport.stats.rounding import rounding_variance
from mcreport.study.settings import Analyte

# The conventional levels, at which a test warns and at which its result is taken as clear.
ALPHA = 0.05
CLEARLY = 0.01
# A long-term CV is often twice what one run shows, so a statement must be well beyond that to be doubted.
OVERSTATED_FROM = 3
# A variance found by subtraction is rough, so the ratio that is fitted with stays within this factor of 1.
ROUGH_RATIO = 10


@dataclass(frozen=True)
class Excess:
    """The scatter over the combined imprecision, as a `ratio` of SDs, tested against 1 and against 2."""

    ratio: float
    p: float
    p_twice: float

    @property
    def fails(self) -> bool:
        return self.p_twice < ALPHA


def _measured_shares(found: Diagnosis, known: Imprecision, axis: int, replicated_as: int) -> Floats:
    """The least, the likeliest and the most that a measured method adds to the variance of a residual."""
    a, b = found.line.a, found.line.b
    level, share = (
        a + b * found.level if axis else found.level,
        share_in_mean(known.replicates[replicated_as]),
    )
    return np.array(error_variances(known.measured[axis], level, share)) * (1 if axis else b * b)


def _shares(pairs: Pairs, found: Diagnosis, known: Imprecision, *, stated: bool) -> dict[int, Floats]:
    """What each method's imprecision adds to the variance of a residual, by axis."""
    a, b = found.line.a, found.line.b
    if pairs.x_sd is not None and pairs.y_sd is not None:
        return {0: (b * pairs.x_sd) ** 2, 1: pairs.y_sd**2}
    profiles = known.stated if stated else dict(enumerate(known.profiles or ()))
    shares = {
        axis: profile.variance(a + b * found.level) if axis else b * b * profile.variance(found.level)
        for axis, profile in profiles.items()
    }
    if stated:
        return shares
    if (lone := known.lone_axis) is not None:
        return {axis: _measured_shares(found, known, lone, axis)[2] for axis in (0, 1)}
    return shares | {axis: _measured_shares(found, known, axis, axis)[2] for axis in known.measured}


def excess_scatter(pairs: Pairs, found: Diagnosis, known: Imprecision) -> Excess | None:
    """Tests the scatter against the imprecision. None where that is not known, or is zero."""
    if not (shares := _shares(pairs, found, known, stated=False)):
        return None
    expected = shares[0] + shares[1] + rounding_variance(pairs.take(found.typical))
    used = found.typical & (expected > 0)
    if (df := int(used.sum()) - 2) < 1:
        return None
    residual = found.residual * found.sd
    if found.curvature_p < CLEARLY:
        residual = residual - found.departure.estimate(found.level)
    ratio = float(np.sum(residual[used] ** 2 / expected[used]) / df)
    p, p_twice = (float(special.fdtrc(df, min(known.df, ENDLESS_DF), ratio / f)) for f in (1, 4))
    return Excess(ratio**0.5, p, p_twice)


def with_remainder(found: Diagnosis, known: Imprecision) -> Imprecision | None:
    """Where one method was measured, estimates the other's variance as the scatter that is left.

    That only caps the other's share: what is left may also be the measured method's interferences.
    """
    if (axis := known.lone_axis) is None or known.remainder_taken:
        return None
    shares = _measured_shares(found, known, axis, axis)[:2, found.typical]
    if (df := int(found.typical.sum()) - 2) < 1 or not found.line.b > 0:
        return None
    # Weighted as the fit is, so that the samples count as they do for the slope.
    weights = found.sd[found.typical] ** -2.0
    scatter = float(np.sum(found.residual[found.typical] ** 2) / df)
    least, likeliest = np.mean(shares * weights, axis=1).tolist()
    if not likeliest > 0:
        return None
    scale = found.line.b ** (-2 if axis else 2)
    other = float(np.clip((scatter / likeliest - 1) * scale, 1 / ROUGH_RATIO, ROUGH_RATIO))
    most = (scatter / least / special.fdtri(df, known.df, TAIL) - 1) * scale if least else np.inf
    most = float(np.clip(most, max(other, 1), UNKNOWN_RATIOS[1]))
    ratio, plausible = (
        (other, (UNKNOWN_RATIOS[0], most)) if axis else (1 / other, (1 / most, UNKNOWN_RATIOS[1]))
    )
    source = (
        f"from the precision study of the {ROLES[axis]} method, taking the {ROLES[1 - axis]} method's "
        "variance as the scatter that is left"
    )
    return replace(known, options=Options(ratio), source=source, plausible=plausible, remainder_taken=True)


def _overstatement(variance: Floats, found: Diagnosis) -> float | None:
    """How many times the scatter this one method's SD is, if that is far and significantly over twice."""
    if (df := int(found.typical.sum()) - 2) < 1:
        return None
    ratios = np.sort((variance / found.spread.profile.variance(found.level))[found.typical])
    # It must hold for three samples in four: an SD given in place of a CV is too high at one end only.
    least = ratios[len(ratios) // 4]
    far = least > OVERSTATED_FROM**2 and special.chdtr(df, df * 4 / least) < CLEARLY
    return float(np.median(ratios) ** 0.5) if far else None


def without_overstated(
    pairs: Pairs, settings: Analyte, found: Diagnosis, known: Imprecision
) -> tuple[Pairs, Imprecision] | None:
    """The pairs and imprecision had each implausible statement been left out; None if there is none."""
    shares = _shares(pairs, found, known, stated=True)
    times = {axis: factor for axis, share in shares.items() if (factor := _overstatement(share, found))}
    doubted = {
        ROLES[axis]: factor
        for axis in known.measured
        if (factor := _overstatement(_measured_shares(found, known, axis, axis)[0], found))
    }
    if not times and not doubted:
        return None
    in_data = pairs.x_sd is not None
    phrases, cleared = list(known.overstated), {}
    for axis, role in enumerate(ROLES):
        assay = getattr(settings, role)
        if axis in times:
            parts = [f"SD of {with_unit(as_given(assay.sd), settings.unit)}"] if assay.sd else []
            parts += [f"CV of {as_given(assay.cv_percent)}%"] if assay.cv_percent else []
            what = "SD in the data file" if in_data else f"stated {' with '.join(parts)}"
            phrases.append(f"the {role} method's {what} is {significant(times[axis], 2)} times the scatter")
        if axis not in known.stated or (axis in times and not in_data):
            cleared[role] = assay.model_copy(update={"sd": None, "cv_percent": None})
    phrases += [
        f"the {role} method's repeatability in the precision study is {significant(factor, 2)} times "
        f"the scatter"
        for role, factor in doubted.items()
    ]
    studied = {role: each for role, each in known.studied.items() if role not in doubted}
    pairs = replace(pairs, x_sd=None, y_sd=None)
    rest = imprecision_of(pairs, settings.model_copy(update=cleared), known.replicates, studied)
    return pairs, replace(rest, overstated=tuple(phrases))
