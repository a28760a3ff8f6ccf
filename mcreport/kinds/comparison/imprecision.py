"""What is known of the two methods' analytical errors, and the error ratio that follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from mcreport.display import hint
from mcreport.kinds.comparison.measured_imprecision import error_variances
from mcreport.kinds.section import Measured
from mcreport.stats.fits import TAIL
from mcreport.stats.pairs import Floats, Options, Pairs, Precision
from mcreport.stats.replicates import repeatability, share_in_mean, within_variances
from mcreport.study.settings import Analyte, Assay

# Either method may be ten times as imprecise as the other: any ratio that could have been stated.
UNKNOWN_RATIOS = (0.01, 100.0)
# Samples with replicates, for their SD to be used. A judgement.
FEWEST_REPLICATED = 10
# Stands for the infinite df of a stated imprecision, in the F distribution.
ENDLESS_DF = 1e9
ROLES = ("comparative", "candidate")

Replicates = tuple[Floats | None, Floats | None]


@dataclass(frozen=True)
class Imprecision:
    """Both methods' imprecision, and the error ratio in `options`.

    `profiles` describe one analysed result of x and of y, and `df` how well they are known.

    Where the error ratio is uncertain, `plausible` holds its lowest and highest credible value.
    `stated` has the study file's profiles by axis, and `overstated` a phrase for each statement set aside.
    `studied` is all that a precision study measured, by role, and `measured` the part in use, by axis.
    Where that is of one method and the other is unknown, there are no `profiles`, and
    `remainder_taken` says whether the ratio has yet been found from the scatter.
    """

    options: Options
    source: str
    profiles: tuple[Precision, Precision] | None = None
    df: float = np.inf
    plausible: tuple[float, float] | None = None
    stated: dict[int, Precision] = field(default_factory=dict, compare=False)
    overstated: tuple[str, ...] = ()
    replicates: Replicates = field(default=(None, None), compare=False)
    studied: Mapping[str, Measured] = field(default_factory=dict, compare=False)
    measured: Mapping[int, Measured] = field(default_factory=dict, compare=False)
    remainder_taken: bool = False

    @property
    def lone_axis(self) -> int | None:
        """The method that was measured, if nothing is known of the other."""
        return None if self.profiles else next(iter(self.measured), None)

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


def imprecision_of(
    pairs: Pairs,
    settings: Analyte,
    replicates: Replicates = (None, None),
    studied: Mapping[str, Measured] | None = None,
) -> Imprecision:
    """The imprecision from the best source: the data's SDs, the settings, a study or replicates."""
    if not len(pairs):
        return _ASSUMED
    single = _stated((settings.comparative, settings.candidate))
    stated = {axis: _of_mean(profile, replicates[axis]) for axis, profile in single.items()}
    best = _best_known(pairs, settings, replicates, studied or {})
    return replace(best, stated=stated, replicates=replicates, studied=studied or {})


def _from_precision_study(
    pairs: Pairs,
    others: dict[int, tuple[Precision, float]],
    measured: dict[int, Measured],
    replicates: Replicates,
) -> Imprecision:
    """`others` has the method that was not measured, if there is one."""
    middle = np.median(np.abs([pairs.x, pairs.y]), axis=1)
    profiles, variances, dfs, origins = [], [], [], []
    for axis, role in enumerate(ROLES):
        if study := measured.get(axis):
            profiles.append(_of_mean(study.within_lab, replicates[axis]))
            variances.append(
                np.array(error_variances(study, middle, share_in_mean(replicates[axis])))[:, axis]
            )
            dfs.append(study.df)
        else:
            profiles.append(_of_mean(others[axis][0], replicates[axis]))
            variances.append(np.full(3, profiles[axis].variance(middle)[axis]))
            dfs.append(min(others[axis][1], ENDLESS_DF))
            origins.append(
                f" and the {role} method's {'replicates' if dfs[axis] < ENDLESS_DF else 'stated imprecision'}"
            )
    x, y = variances
    if not x[1] * y[1]:
        return _ASSUMED
    ratio = float(x[1] / y[1])
    with np.errstate(divide="ignore"):
        low, high = x[[0, 2]] / y[[2, 0]] / special.fdtri(dfs[0], dfs[1], [1 - TAIL, TAIL])
    plausible = (
        max(float(low), min(UNKNOWN_RATIOS[0], ratio)),
        min(float(high), max(UNKNOWN_RATIOS[1], ratio)),
    )
    source = f"from the precision study{''.join(origins)}"
    return Imprecision(
        Options(ratio), source, (profiles[0], profiles[1]), min(dfs), plausible, measured=measured
    )


def _best_known(
    pairs: Pairs, settings: Analyte, replicates: Replicates, studied: Mapping[str, Measured]
) -> Imprecision:
    if (
        pairs.x_sd is not None
        and pairs.y_sd is not None
        and np.median(pairs.x_sd) * np.median(pairs.y_sd) > 0
    ):
        ratio = float(np.median(pairs.x_sd) / np.median(pairs.y_sd)) ** 2
        return Imprecision(Options(ratio), "from the median SDs in the data file")
    known = _single_results((settings.comparative, settings.candidate), replicates)
    measured = {axis: studied[role] for axis, role in enumerate(ROLES) if role in studied}
    if len({*known, *measured}) < 2:
        # One method's statement gives no ratio, so it must not displace what was measured.
        return replace(_ASSUMED, measured=measured, df=min((m.df for m in measured.values()), default=np.inf))
    stated = _stated((settings.comparative, settings.candidate))
    if unstated := {axis: each for axis, each in measured.items() if axis not in stated}:
        return _from_precision_study(pairs, known, unstated, replicates)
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
            Options(ratio, (x, y) if shaped else None),
            "from the " + hint("imprecision in the study file", "stated imprecision"),
            (x, y),
        )
    low, high = ratio / special.fdtri(min(x_df, ENDLESS_DF), min(y_df, ENDLESS_DF), [1 - TAIL, TAIL])
    return Imprecision(
        Options(ratio), "estimated from the replicates", (x, y), min(x_df, y_df), (float(low), float(high))
    )
