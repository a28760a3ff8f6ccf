"""Agreement between two methods that report positive or negative."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcreport.stats.fits import Estimate
from mcreport.stats.proportions import Proportion, wilson
from mcreport.stats.wald import Z


@dataclass(frozen=True)
class TwoByTwo:
    """The percent agreements, Cohen's kappa and McNemar's test of a 2 × 2 table.

    `positive` is the candidate's agreement among the comparative method's positives, and so on.

    `mcnemar_p` is the exact, two-sided test that the two kinds of discordance are equally likely.
    """

    positive: Proportion
    negative: Proportion
    overall: Proportion
    kappa: Estimate
    mcnemar_p: float


def _kappa(table: np.ndarray) -> Estimate:
    """Cohen's kappa, with the standard error of Fleiss, Cohen and Everitt (1969).

    That is zero when no pair disagrees, which would claim certainty, so there is then no interval.
    """
    n = table.sum()
    p = table / max(n, 1)
    rows, columns = p.sum(axis=1), p.sum(axis=0)
    chance = float(rows @ columns)
    if not n or chance == 1:
        return Estimate(np.nan)
    kappa = (float(p.trace()) - chance) / (1 - chance)
    influence = np.eye(2) - (1 - kappa) * (columns[:, None] + rows)
    variance = float(np.sum(p * (influence - np.sum(p * influence)) ** 2) / (n * (1 - chance) ** 2))
    if variance < 1e-20:
        return Estimate(kappa)
    return Estimate(kappa, max(kappa - Z * variance**0.5, -1.0), min(kappa + Z * variance**0.5, 1.0))


def two_by_two(both_positive: int, x_only: int, y_only: int, both_negative: int) -> TwoByTwo:
    """The agreement statistics of a 2 × 2 table.

    `x_only` counts the samples that only the comparative method calls positive.
    """
    discordant = x_only + y_only
    return TwoByTwo(
        positive=wilson(both_positive, both_positive + x_only),
        negative=wilson(both_negative, both_negative + y_only),
        overall=wilson(both_positive + both_negative, both_positive + both_negative + discordant),
        kappa=_kappa(np.array([[both_positive, x_only], [y_only, both_negative]])),
        mcnemar_p=min(1.0, 2 * float(special.bdtr(min(x_only, y_only), discordant, 0.5))),
    )
