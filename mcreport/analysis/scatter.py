"""The scatter about the line, held against the imprecision that should explain it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcreport.analysis.diagnosis import Diagnosis
from mcreport.analysis.imprecision import Imprecision, imprecision_of
from mcreport.display import as_given, significant, with_unit
from mcreport.stats.pairs import Floats, Pairs
from mcreport.stats.rounding import rounding_variance
from mcreport.study.settings import Analyte

ALPHA = 0.05
CLEARLY = 0.01
# A long-term CV is often twice what one run shows, so a statement must be well beyond that to be doubted.
OVERSTATED_FROM = 3
_ROLES = ("comparative", "candidate")


@dataclass(frozen=True)
class Excess:
    """`ratio` is the scatter over the combined imprecision, as SDs. It is tested against 1 and against 2."""

    ratio: float
    p: float
    p_twice: float

    @property
    def fails(self) -> bool:
        return self.p_twice < ALPHA


def _shares(pairs: Pairs, found: Diagnosis, known: Imprecision, *, stated: bool) -> dict[int, Floats]:
    """What each method's imprecision adds to the variance of a residual, by axis."""
    a, b = found.line.a, found.line.b
    if pairs.x_sd is not None and pairs.y_sd is not None:
        return {0: (b * pairs.x_sd) ** 2, 1: pairs.y_sd**2}
    profiles = known.stated if stated else dict(enumerate(known.profiles or ()))
    return {
        axis: profile.variance(a + b * found.level) if axis else b * b * profile.variance(found.level)
        for axis, profile in profiles.items()
    }


def excess_scatter(pairs: Pairs, found: Diagnosis, known: Imprecision) -> Excess | None:
    """None where the imprecision is not known, or is zero."""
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
    p, p_twice = (float(special.fdtrc(df, min(known.df, 1e9), ratio / f)) for f in (1, 4))
    return Excess(ratio**0.5, p, p_twice)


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
    if not times:
        return None
    in_data = pairs.x_sd is not None
    phrases, cleared = list(known.overstated), {}
    for axis, role in enumerate(_ROLES):
        assay = getattr(settings, role)
        if axis in times:
            parts = [f"SD of {with_unit(as_given(assay.sd), settings.unit)}"] if assay.sd else []
            parts += [f"CV of {as_given(assay.cv_percent)}%"] if assay.cv_percent else []
            what = "SD in the data file" if in_data else f"stated {' with '.join(parts)}"
            phrases.append(f"the {role} method's {what} is {significant(times[axis], 2)} times the scatter")
        if axis not in known.stated or (axis in times and not in_data):
            cleared[role] = assay.model_copy(update={"sd": None, "cv_percent": None})
    pairs = replace(pairs, x_sd=None, y_sd=None)
    rest = imprecision_of(pairs, settings.model_copy(update=cleared), known.replicates)
    return pairs, replace(rest, overstated=tuple(phrases))
