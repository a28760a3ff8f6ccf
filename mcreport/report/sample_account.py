"""A panel's samples that were left out or flagged, as lists of IDs by status and reason."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from mcreport.kinds.comparison.listing import importance, remarked
from mcreport.report.ranking import Chapter

# The most IDs listed for one status of one analyte. The rest are in data.csv.
MOST_IDS = 100


@dataclass
class Group:
    """The samples of one status and reason. Analytes with the very same `ids` share an entry."""

    status: str
    reason: str
    count: int = 0
    ids: dict[tuple[str, ...], list[Chapter]] = field(default_factory=dict)


def grouped_samples(chapters: Sequence[Chapter]) -> tuple[list[Group], list[tuple[Chapter, int]]]:
    """The groups, and for each analyte whose lists were cut short, how many more it has."""
    groups: dict[tuple[str, str], Group] = {}
    cut_short = []
    for chapter in chapters:
        samples = chapter.analyte.samples
        seen: Counter[str] = Counter()
        lists: dict[tuple[str, str], list[str]] = {}
        for row in remarked(samples):
            status = samples.status[row]
            seen[status] += 1
            if seen[status] <= MOST_IDS:
                lists.setdefault((status, samples.remark[row]), []).append(samples.data.sample[row])
        for key, ids in lists.items():
            group = groups.setdefault(key, Group(*key))
            group.count += len(ids)
            group.ids.setdefault(tuple(ids), []).append(chapter)
        if more := seen.total() - sum(map(len, lists.values())):
            cut_short.append((chapter, more))
    return sorted(groups.values(), key=lambda group: (importance(group.status), -group.count)), cut_short
