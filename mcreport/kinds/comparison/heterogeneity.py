"""Tests of whether the bias differs between sites, lots or matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mcreport.display import p_value, significant
from mcreport.ingest.dataset import AnalyteData
from mcreport.kinds.comparison.diagnosis import Diagnosis
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import Pooling
from mcreport.kinds.findings import Finding
from mcreport.stats.pairs import Floats, Indices, Mask
from mcreport.stats.wald import two_sided_p

# The significance level, after Bonferroni's correction: a judgement.
ALPHA = 0.01
# A subgroup needs this many pairs to have a line and a scatter of its own.
FEWEST_IN_GROUP = 3
# At most this many subgroups of a factor get a finding, to keep the report short.
MOST_NAMED = 5
_FORMS = ("amount", "percent", "slope")


@dataclass(frozen=True, order=True)
class _Contrast:
    """One subgroup against the rest. `misfit` is the sum of squares that this form of difference leaves."""

    misfit: float
    p: float
    size: float
    name: str
    form: str


def _welch(z: Floats, u: Floats, inside: Mask) -> tuple[float, float, float]:
    """Regress z on u, with separate variances inside and outside (Welch): the misfit, p and coefficient."""
    total = u @ u
    size = (u @ z) / total
    left = z - size * u
    sides = inside, ~inside
    dfs = np.array([side.sum() * (1 - 3 / len(z)) - (u[side] @ u[side]) / total for side in sides])
    parts = np.array([(left[side] @ left[side]) * (u[side] @ u[side]) for side in sides]) / dfs
    if not parts.sum() > 0:
        return 0.0, float(size == 0), float(size)
    df = parts.sum() ** 2 / np.sum(parts**2 / dfs)
    return float(left @ left), two_sided_p(abs(size) * total / parts.sum() ** 0.5, df), float(size)


def _contrasts(
    found: Diagnosis, labels: NDArray[np.str_], used: Mask, names: list[str]
) -> Iterator[_Contrast]:
    """Test each subgroup against the rest for a difference in amount, in percent and in slope."""
    level, sd, labels = found.level[used], found.sd[used], labels[used]
    if not np.ptp(level) or not (sd > 0).all():
        return
    # A shared curve is taken out first, or subgroups at different levels would differ by its bend.
    basis = np.linalg.qr(np.vander((level - level.mean()) / np.ptp(level), 3) / sd[:, None])[0]
    z = found.residual[used] - basis @ (basis.T @ found.residual[used])
    for name in names:
        inside = labels == name
        centred = level - np.average(level[inside], weights=sd[inside] ** -2)
        for form, shape in zip(_FORMS, (1.0, level, centred), strict=True):
            shift = inside * shape / sd
            u = shift - basis @ (basis.T @ shift)
            if u @ u > 1e-9 * (shift @ shift):
                yield _Contrast(*_welch(z, u, inside), name, form)


def _finding(evidence: Evidence, factor: str, found: _Contrast, rest: list[str], p: float) -> Finding:
    other = f"{factor} {rest[0]}" if len(rest) == 1 else "the others"
    way = "higher" if found.size > 0 else "lower"
    if found.form == "slope":
        said = f"the slope is {significant(abs(found.size), 2)} {way}"
    elif found.form == "percent":
        said = f"the candidate reads {significant(100 * abs(found.size), 2)}% {way}"
    else:
        said = f"the candidate reads {evidence.amount(abs(found.size))} {way}"
    text = (
        f"The subgroups differ: for {factor} {found.name}, {said} than for {other} ({p_value(p)}). "
        "Find why before relying on the pooled bias."
    )
    size = found.size * (100 if found.form == "percent" else 1)
    values = {"factor": factor, "subgroup": found.name, "form": found.form, "difference": size, "p": p}
    return Finding("subgroups-differ", "particular", text, values)


def _comparable(evidence: Evidence, found: Diagnosis, labels: NDArray[np.str_]) -> tuple[Mask, list[str]]:
    """The pairs that take part, and the subgroups that have enough of them."""
    group = np.unique(labels, return_inverse=True)[1]
    # A lone outlier says nothing of its subgroup, but a small subgroup may be flagged whole.
    mostly_flagged = np.bincount(group, found.flagged) >= np.bincount(group) / 2
    usable = evidence.pairs.complete & (~found.flagged | mostly_flagged[group]) & (labels != "")
    present, counts = np.unique(labels[usable], return_counts=True)
    # Smallest first, so that of two subgroups the smaller is named.
    order = np.argsort(counts, stable=True)
    return usable, [str(present[at]) for at in order if counts[at] >= FEWEST_IN_GROUP]


def _adjusted(
    found: Diagnosis, labels: NDArray[np.str_], usable: Mask, names: list[str], factors: int
) -> list[_Contrast]:
    """Each subgroup against the rest, with Bonferroni's p."""
    if len(names) < 2:
        return []
    tried = names if len(names) > 2 else names[:1]
    tests = len(tried) * len(_FORMS) * factors
    contrasts = _contrasts(found, labels, usable & np.isin(labels, names), tried)
    return [replace(each, p=min(each.p * tests, 1.0)) for each in contrasts]


def pooling_tests(data: AnalyteData, evidence: Evidence, rows: Indices) -> Iterator[Pooling]:
    """A test of pooling for each factor that divides the pairs. `rows` are their places in `data`."""
    for factor, of_sample in data.groups.items():
        labels = np.array([of_sample[row] or "" for row in rows])
        if len(set(labels)) < 2:
            continue
        if (found := evidence.diagnosis) is None:
            yield Pooling(factor, np.nan, ALPHA, ())
            continue
        usable, names = _comparable(evidence, found, labels)
        contrasts = _adjusted(found, labels, usable, names, len(data.groups))
        p = min((each.p for each in contrasts), default=np.nan)
        yield Pooling(factor, p, ALPHA, tuple(sorted(names)) if contrasts else ())


def subgroup_differences(data: AnalyteData, evidence: Evidence, rows: Indices) -> Iterator[Finding]:
    """A finding for the subgroup that differs most, then for the same among the rest.

    `rows` are the pairs' places in `data`.
    """
    if (found := evidence.diagnosis) is None:
        return
    for factor, of_sample in data.groups.items():
        labels = np.array([of_sample[row] or "" for row in rows])
        usable, names = _comparable(evidence, found, labels)
        for _ in range(MOST_NAMED):
            contrasts = _adjusted(found, labels, usable, names, len(data.groups))
            if (best := min((each for each in contrasts if each.p < ALPHA), default=None)) is None:
                break
            names.remove(best.name)
            yield _finding(evidence, factor, best, names, best.p)
