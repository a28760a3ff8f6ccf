"""Which subgroups get marks of their own in the plots."""

import numpy as np

from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.comparison.subgroups import UNNAMED
from mcreport.stats.pairs import Mask

MOST_MARKS = 6


def marked_groups(analyte: AnalyteResult) -> dict[str, Mask]:
    """The samples of each subgroup that gets its own mark, by its name in the key.

    Only one factor is marked: one that differs, if any does.

    Where there are too many, those that differ or fail come first, and the rest share the last mark.
    """
    if not analyte.subgroups:
        return {}
    notable = [
        (each.values["factor"], each.values["subgroup"])
        for each in analyte.concerns
        if each.code == "subgroups-differ"
    ]
    notable += [(each.factor, each.name) for each in analyte.subgroups if each.verdict == "not-accepted"]
    factor = notable[0][0] if notable else analyte.subgroups[0].factor
    labels = np.array([label or UNNAMED for label in analyte.samples.data.groups[factor]])
    names = [each.name for each in analyte.subgroups if each.factor == factor]
    if len(names) <= MOST_MARKS:
        return {f"{factor}: {name}": labels == name for name in names}
    names = sorted(names, key=lambda name: (factor, name) not in notable)[: MOST_MARKS - 1]
    rest = {f"Any other {factor}": ~np.isin(labels, names)}
    return {f"{factor}: {name}": labels == name for name in names} | rest
