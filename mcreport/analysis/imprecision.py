"""What is known of the two methods' analytical errors, and the error ratio that follows."""

from dataclasses import dataclass

import numpy as np

from mcreport.stats.pairs import Floats, Options, Pairs, Precision
from mcreport.study.settings import Analyte, Assay


@dataclass(frozen=True)
class Imprecision:
    """`profiles` describe one analysed result of x and of y; `df` is how well they are known."""

    options: Options
    source: str
    profiles: tuple[Precision, Precision] | None = None
    df: float = np.inf
    assumed: bool = False


def _stated(assay: Assay, replicates: Floats | None) -> Precision | None:
    if assay.sd is None and assay.cv_percent is None:
        return None
    shrink = (
        1.0 if replicates is None else float(np.mean(1 / np.isfinite(replicates).sum(axis=1).clip(1)) ** 0.5)
    )
    return Precision(shrink * (assay.sd or 0), shrink * (assay.cv_percent or 0) / 100)


def imprecision_of(
    pairs: Pairs, settings: Analyte, replicates: tuple[Floats | None, Floats | None]
) -> Imprecision:
    if pairs.x_sd is not None and pairs.y_sd is not None:
        ratio = (np.median(pairs.x_sd) / np.median(pairs.y_sd)) ** 2 if np.median(pairs.y_sd) else 0
        if ratio:
            return Imprecision(Options(float(ratio)), "from the median SDs in the data file")
    x, y = _stated(settings.comparative, replicates[0]), _stated(settings.candidate, replicates[1])
    if x and y and len(pairs):
        middle = np.median(np.abs([pairs.x, pairs.y]), axis=1) if x.sd or y.sd else np.ones(2)
        vx, vy = x.variance(middle)[0], y.variance(middle)[1]
        if vx and vy:
            # An SD alone or a CV alone gives the ratio, but says too little about the profile's shape.
            shaped = (x.sd or y.sd) and (x.cv or y.cv)
            options = Options(float(vx / vy), (x, y) if shaped else None)
            return Imprecision(options, "from the imprecision in the study file", (x, y))
    return Imprecision(Options(), "assumed, as the imprecision of both methods was not given", assumed=True)
