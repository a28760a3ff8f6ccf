"""What is known of the two methods' analytical errors, and the error ratio that follows."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Options, Pairs, Precision
from mcreport.stats.replicates import repeatability, share_in_mean, within_variances
from mcreport.study.settings import Analyte, Assay

# Either method may be ten times as imprecise as the other: any ratio that could have been stated.
UNKNOWN_RATIOS = (0.01, 100.0)
FEWEST_REPLICATED = 10

Replicates = tuple[Floats | None, Floats | None]


@dataclass(frozen=True)
class Imprecision:
    """`profiles` describe one analysed result of x and of y, and `df` how well they are known.

    Where the error ratio is uncertain, `plausible` holds its lowest and highest credible value.
    `stated` has the study file's profiles by axis, and `overstated` a phrase for each statement set aside.
    """

    options: Options
    source: str
    profiles: tuple[Precision, Precision] | None = None
    df: float = np.inf
    plausible: tuple[float, float] | None = None
    stated: dict[int, Precision] = field(default_factory=dict, compare=False)
    overstated: tuple[str, ...] = ()
    replicates: Replicates = field(default=(None, None), compare=False)

    def widened(self) -> "Imprecision":
        """For scatter that the imprecision does not explain, which may lie in either method."""
        ends = (*UNKNOWN_RATIOS, *(self.plausible or ()), self.options.error_ratio)
        return replace(self, plausible=(min(ends), max(ends)))


_ASSUMED = Imprecision(
    Options(), "assumed, as the imprecision of both methods is not known", plausible=UNKNOWN_RATIOS
)


def _stated(assays: tuple[Assay, Assay]) -> dict[int, Precision]:
    return {
        axis: Precision(assay.sd or 0, (assay.cv_percent or 0) / 100)
        for axis, assay in enumerate(assays)
        if assay.sd or assay.cv_percent
    }


def _of_mean(single: Precision, replicates: Floats | None) -> Precision:
    shrink = share_in_mean(replicates) ** 0.5
    return Precision(single.sd * shrink, single.cv * shrink)


def _single_results(
    assays: tuple[Assay, Assay], replicates: Replicates
) -> dict[int, tuple[Precision, float]]:
    """The profile and its degrees of freedom for each method: as stated, else from replicates."""
    stated = {axis: (profile, np.inf) for axis, profile in _stated(assays).items()}
    replicated = {}
    for axis, rows in enumerate(replicates):
        if axis not in stated and rows is not None:
            variances = within_variances(rows)[1]
            if len(variances) >= FEWEST_REPLICATED and variances.max() > 1e-24 * np.nanmax(rows**2):
                replicated[axis] = rows
    if not replicated:
        return stated
    return stated | dict(zip(replicated, repeatability(list(replicated.values())), strict=True))


def imprecision_of(pairs: Pairs, settings: Analyte, replicates: Replicates = (None, None)) -> Imprecision:
    if not len(pairs):
        return _ASSUMED
    single = _stated((settings.comparative, settings.candidate))
    stated = {axis: _of_mean(profile, replicates[axis]) for axis, profile in single.items()}
    return replace(_best_known(pairs, settings, replicates), stated=stated, replicates=replicates)


def _best_known(pairs: Pairs, settings: Analyte, replicates: Replicates) -> Imprecision:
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
    x, y = (_of_mean(known[axis][0], replicates[axis]) for axis in (0, 1))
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
