"""What is known of the two methods' analytical errors, and the error ratio that follows."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Options, Pairs, Precision
from mcreport.stats.replicates import repeatability, share_in_mean, within_variances
from mcreport.study.settings import Analyte, Assay

# Either method may be twice as imprecise as the other.
UNKNOWN_RATIOS = (0.25, 4.0)
FEWEST_REPLICATED = 10


@dataclass(frozen=True)
class Imprecision:
    """`profiles` describe one analysed result of x and of y, and `df` how well they are known.

    Where the error ratio is uncertain, `plausible` holds its lowest and highest credible value.
    """

    options: Options
    source: str
    profiles: tuple[Precision, Precision] | None = None
    df: float = np.inf
    plausible: tuple[float, float] | None = None


_ASSUMED = Imprecision(
    Options(), "assumed, as the imprecision of both methods is not known", plausible=UNKNOWN_RATIOS
)


def _single_results(
    assays: tuple[Assay, Assay], replicates: tuple[Floats | None, Floats | None]
) -> dict[int, tuple[Precision, float]]:
    """The profile and its degrees of freedom for each method: as stated, else from replicates."""
    stated = {
        axis: (Precision(assay.sd or 0, (assay.cv_percent or 0) / 100), np.inf)
        for axis, assay in enumerate(assays)
        if assay.sd or assay.cv_percent
    }
    replicated = {}
    for axis, rows in enumerate(replicates):
        if axis not in stated and rows is not None:
            variances = within_variances(rows)[1]
            if len(variances) >= FEWEST_REPLICATED and variances.max() > 1e-24 * np.nanmax(rows**2):
                replicated[axis] = rows
    if not replicated:
        return stated
    return stated | dict(zip(replicated, repeatability(list(replicated.values())), strict=True))


def imprecision_of(
    pairs: Pairs, settings: Analyte, replicates: tuple[Floats | None, Floats | None] = (None, None)
) -> Imprecision:
    if not len(pairs):
        return _ASSUMED
    if (
        pairs.x_sd is not None
        and pairs.y_sd is not None
        and np.median(pairs.x_sd) * np.median(pairs.y_sd) > 0
    ):
        ratio = float(np.median(pairs.x_sd) / np.median(pairs.y_sd)) ** 2
        return Imprecision(Options(ratio), "from the median SDs in the data file")
    known = _single_results((settings.comparative, settings.candidate), replicates)
    if len(known) < 2:
        return _ASSUMED
    shrink = [share_in_mean(rows) ** 0.5 for rows in replicates]
    x, y = (Precision(known[axis][0].sd * shrink[axis], known[axis][0].cv * shrink[axis]) for axis in (0, 1))
    middle = np.median(np.abs([pairs.x, pairs.y]), axis=1)
    vx, vy = x.variance(middle)[0], y.variance(middle)[1]
    if not vx * vy:
        return _ASSUMED
    ratio, x_df, y_df = float(vx / vy), known[0][1], known[1][1]
    if min(x_df, y_df) == np.inf:
        # An SD alone or a CV alone gives the ratio, but says too little about the profile's shape.
        shaped = (x.sd or y.sd) and (x.cv or y.cv)
        return Imprecision(
            Options(ratio, (x, y) if shaped else None), "from the imprecision in the study file", (x, y)
        )
    low, high = ratio / special.fdtri(min(x_df, 1e9), min(y_df, 1e9), [1 - TAIL, TAIL])
    return Imprecision(
        Options(ratio), "estimated from the replicates", (x, y), min(x_df, y_df), (float(low), float(high))
    )
