"""A method's error variance at any level, from a precision study."""

from dataclasses import dataclass, field

import numpy as np

from mcreport.kinds.section import Measured
from mcreport.stats.pairs import Floats


@dataclass(frozen=True)
class MeasuredAtLevels(Measured):
    """Measured imprecision, with the SDs that its profiles were fitted to at the rising `means`."""

    means: Floats = field(compare=False)
    repeatability_sds: Floats = field(compare=False)
    within_lab_sds: Floats = field(compare=False)


def _variances(means: Floats, sds: Floats, level: Floats) -> list[Floats]:
    """Variances between the levels as measured, and beyond them at a constant SD and a constant CV."""
    constant = np.interp(level, means, sds) ** 2
    if means[0] <= 0:
        return [constant]
    return [constant, constant * (level / np.clip(level, means[0], means[-1])) ** 2]


def error_variances(measured: Measured, level: Floats, share: float) -> tuple[Floats, Floats, Floats]:
    """The least, the likeliest and the most error variance, before allowing for the study's size.

    A comparison made in one run has only the repeatability, and one over many days all of the
    within-laboratory imprecision. Averaging replicates leaves `share` of the repeatability's variance.
    """
    least, most = [measured.repeatability.variance(level)], [measured.within_lab.variance(level)]
    if isinstance(measured, MeasuredAtLevels):
        least += _variances(measured.means, measured.repeatability_sds, level)
        most += _variances(measured.means, measured.within_lab_sds, level)
    likeliest, highest = (
        np.maximum(each - (1 - share) * least[0], share * each) for each in (most[0], np.max(most, axis=0))
    )
    return np.minimum(share * np.min(least, axis=0), likeliest), likeliest, highest
