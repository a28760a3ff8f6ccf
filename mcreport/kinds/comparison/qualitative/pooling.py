"""Whether a qualitative test behaves alike at every site, lot or matrix."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcreport.display import p_value
from mcreport.ingest.dataset import NEGATIVE, POSITIVE, AnalyteData
from mcreport.kinds.comparison.heterogeneity import ALPHA, FEWEST_IN_GROUP
from mcreport.kinds.comparison.results import Pooling
from mcreport.kinds.findings import Finding
from mcreport.stats.pairs import Mask


def exact_p(positive: Mask, inside: Mask, strata: Sequence[Mask]) -> float:
    """The two-sided p for the positives inside a subgroup, given each stratum's margins.

    NaN with nothing to compare.

    With one stratum this is Fisher's exact test, and with more the exact Mantel-Haenszel test.
    """
    from scipy.stats import hypergeom

    shared = [each for each in strata if (each & inside).any() and (each & ~inside).any()]
    if not shared:
        return np.nan
    chances, observed = np.ones(1), 0
    for stratum in shared:
        drawn, hits = int((stratum & inside).sum()), int((stratum & positive).sum())
        own = hypergeom.pmf(np.arange(min(drawn, hits) + 1), int(stratum.sum()), hits, drawn)
        chances = np.convolve(chances, own)
        observed += int((stratum & inside & positive).sum())
    return min(float(chances[chances <= chances[observed] * (1 + 1e-7)].sum()), 1.0)


def _comparisons(data: AnalyteData, usable: Mask) -> list[list[Mask]]:
    """The strata of each test: positive and negative agreement apart, or all the levels together."""
    if data.x.calls:
        return [[usable & (data.x.value == call)] for call in (POSITIVE, NEGATIVE)]
    known = usable & (data.x.side == 0)
    levels, counts = np.unique(data.x.value[known], return_counts=True)
    return [[known & (data.x.value == level) for level in levels[counts > 1]]]


def pooling_tests(data: AnalyteData, used: Mask, equivocal: Mask) -> Iterator[Pooling]:
    """Tests each subgroup against the rest, and gives Bonferroni's p for each factor."""
    positive = data.y.value == POSITIVE
    for factor, of_sample in data.groups.items():
        labels = np.array([label or "" for label in of_sample])
        if len(set(labels[used])) < 2:
            continue
        called = used & ~equivocal & (labels != "")
        present, counts = np.unique(labels[called], return_counts=True)
        names = present[counts >= FEWEST_IN_GROUP].tolist()
        comparisons = _comparisons(data, called & np.isin(labels, names))
        found = {name: [exact_p(positive, labels == name, each) for each in comparisons] for name in names}
        compared = tuple(name for name in names if np.isfinite(found[name]).any())
        # Of two subgroups, each one's test is the other's.
        tried = [
            p for name in compared[: 1 if len(compared) == 2 else None] for p in found[name] if np.isfinite(p)
        ]
        p = min(min(tried) * len(tried) * len(data.groups), 1.0) if tried else np.nan
        yield Pooling(factor, p, ALPHA, compared)


def about_pooling(tests: Sequence[Pooling]) -> Iterator[Finding]:
    """A finding for each factor whose subgroups differ."""
    for test in tests:
        if test.p < test.alpha:
            text = (
                f"The results differ by {test.factor} ({p_value(test.p)}). "
                "Find why before relying on the pooled figures."
            )
            yield Finding("subgroups-differ", "particular", text, {"factor": test.factor, "p": test.p})
