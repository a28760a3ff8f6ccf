"""The limits that the data themselves give. They inform the reader; the verdict is against the claims."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mcreport.kinds.detection_limits.samples import Sample
from mcreport.kinds.detection_limits.statistics import Profile, fit_profile, multiplier, pooled, rank_lob

# In percent: the conventional goal, used where none is stated.
USUAL_LOQ_CV = 20.0
# With fewer results, a 95th percentile or an SD is too rough to print. Both are a judgement.
FEWEST_BLANKS = 20
FEWEST_FOR_AN_SD = 5


@dataclass(frozen=True)
class Blanks:
    """The blanks' statistics, with the LoB by rank (`lob`) and from their mean and SD."""

    n: int
    mean: float
    sd: float
    lob: float
    parametric_lob: float


@dataclass(frozen=True)
class Detection:
    """The estimated LoD, and the samples and pooled SD that gave it."""

    samples: tuple[str, ...]
    pooled_sd: float
    df: int
    lod: float


@dataclass(frozen=True)
class Quantitation:
    """The precision profile and the estimated LoQ.

    `loq` is where the profile reaches `cv_percent`, and NaN unless that is `within` the samples' means.
    """

    cv_percent: float
    profile: Profile
    lowest: float
    highest: float
    reached: Literal["below", "within", "above"]
    loq: float


def blanks_of(samples: Sequence[Sample]) -> Blanks:
    """Estimates the LoB from the blanks."""
    blanks = [each for each in samples if each.blank and each.n]
    if not blanks:
        return Blanks(0, math.nan, math.nan, math.nan, math.nan)
    value, side = (
        np.concatenate([each.value for each in blanks]),
        np.concatenate([each.side for each in blanks]),
    )
    value, side = value[np.isfinite(value)], side[np.isfinite(value)]
    plain, enough = len(value) > 1 and not side.any(), len(value) >= FEWEST_BLANKS
    mean, sd = (float(value.mean()), float((value - value[0]).std(ddof=1))) if plain else (math.nan, math.nan)
    lobs = (rank_lob(value, side), mean + multiplier(len(value) - len(blanks)) * sd)
    return Blanks(len(value), mean, sd, *(lobs if enough else (math.nan, math.nan)))


def _measured(samples: Sequence[Sample]) -> list[Sample]:
    lows = (each for each in samples if not each.blank and each.n >= FEWEST_FOR_AN_SD)
    return sorted((each for each in lows if each.cv_percent > 0), key=lambda each: each.mean)


def detection_of(samples: Sequence[Sample], lob: float) -> Detection | None:
    """Estimates the LoD, from the low samples up to five times the LoB or twice the lowest of them."""
    lows = _measured(samples)
    if not lows or math.isnan(lob):
        return None
    lows = [each for each in lows if each.mean <= max(5 * lob, 2 * lows[0].mean)]
    dfs = [each.n - 1 for each in lows]
    sd = pooled([each.sd for each in lows], dfs)
    return Detection(tuple(each.title for each in lows), sd, sum(dfs), lob + multiplier(sum(dfs)) * sd)


def quantitation_of(samples: Sequence[Sample], cv_percent: float | None) -> Quantitation | None:
    """Estimates the LoQ from a precision profile. None without three levels over a twofold range."""
    lows = _measured(samples)
    if len({(each.name, each.assigned) for each in lows}) < 3 or lows[-1].mean < 2 * lows[0].mean:
        return None
    profile = fit_profile(*np.array([(each.mean, each.sd, each.n - 1) for each in lows]).T)
    goal, lowest, highest = cv_percent or USUAL_LOQ_CV, lows[0].mean, lows[-1].mean
    level = profile.level_of(goal)
    if lowest <= level <= highest:
        return Quantitation(goal, profile, lowest, highest, "within", level)
    return Quantitation(goal, profile, lowest, highest, "below" if level < lowest else "above", math.nan)
