"""Each method's imprecision across the levels, for the other experiments to use."""

from collections.abc import Sequence

import numpy as np

from mcreport.kinds.comparison.measured_imprecision import MeasuredAtLevels
from mcreport.kinds.precision.materials import Material
from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Floats, Precision

# A material with fewer is not used in other experiments. A judgement.
FEWEST_DAYS = 3


def fit_profile(means: Floats, sds: Floats, df: Floats) -> Precision:
    """Fits variance = sd² + (cv·level)² by the χ² likelihood. One level is taken to have a constant CV."""
    if not sds.all():
        return Precision()
    if means.min() <= 0 and len(means) == 1:
        return Precision(float(sds[0]))
    top = np.abs(means).max() or 1.0
    # The constant part's share of the variance at the top level; the first of equal fits is taken.
    shares = np.r_[0, 1 / (1 + np.geomspace(1e8, 1e-3, 500)), 1][int(means.min() <= 0) :]
    shapes = shares[:, None] + (1 - shares[:, None]) * (means / top) ** 2
    scales = (sds**2 / shapes) @ df / df.sum()
    deviance = np.log(scales[:, None] * shapes) @ df
    best = int(np.argmax(deviance <= deviance.min() + 1e-9))
    share, scale = shares[best], scales[best]
    return Precision(float(np.sqrt(scale * share)), float(np.sqrt(scale * (1 - share)) / top))


def _usable(material: Material) -> bool:
    summary = material.whole.summary
    return (
        summary.days >= FEWEST_DAYS
        and summary.within_lab_sd.estimate > 0
        and not material.with_status("censored")
    )


def _measured(materials: Sequence[Material]) -> Measured:
    """Repeatability serves as the least error there can be, so it has no outlier, and is 0 if unknown."""
    rows = []
    for material in materials:
        whole, typical = material.whole.summary, (material.trimmed or material.whole).summary
        least = np.nan_to_num(typical.repeatability_sd.estimate)
        rows.append(
            (whole.mean, least, typical.repeatability_df, whole.within_lab_sd.estimate, whole.within_lab_df)
        )
    means, least, least_df, most, df = np.array(sorted(rows)).T
    return MeasuredAtLevels(
        fit_profile(means, least, least_df), fit_profile(means, most, df), float(df.min()), means, least, most
    )


def measured_in(materials: Sequence[Material]) -> dict[str, Measured]:
    """Each method's measured imprecision, by role. A role that two instruments share gets none."""
    found = {}
    for role in ("comparative", "candidate"):
        own = [each for each in materials if each.role == role and _usable(each)]
        if len({each.method for each in own}) == 1:
            found[role] = _measured(own)
    return found
