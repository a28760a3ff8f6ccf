"""Groups results into people, partitions and sets, and places each against the interval."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from mcreport.ingest.entries import Entries
from mcreport.kinds.reference_interval.detail import Place, Sample
from mcreport.kinds.reference_interval.rule import SET_SIZE, Count
from mcreport.kinds.reference_interval.settings import Limits

_SEXES = {
    **dict.fromkeys(
        [
            "f",
            "w",
            "female",
            "females",
            "woman",
            "women",
            "weiblich",
            "frau",
            "frauen",
            "femme",
            "femmes",
            "féminin",
        ],
        "f",
    ),
    **dict.fromkeys(
        ["m", "male", "males", "man", "men", "männlich", "mann", "männer", "homme", "hommes", "masculin"], "m"
    ),
}
_ORDINALS = {
    word: number
    for number, words in enumerate(("first initial i erste premier", "second repeat ii zweite deuxième"), 1)
    for word in words.split()
}


@dataclass
class Person:
    """One donor.

    `entries` are the positions of their results, in file order.
    """

    set: str
    entries: list[int]


@dataclass
class Sorted:
    """The people of each stated partition, and the rows that gave no sample of their own."""

    people: dict[str, list[Person]]
    missing: list[int] = field(default_factory=list)
    repeated: list[int] = field(default_factory=list)
    unplaced: list[int] = field(default_factory=list)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _partition_of(label: str, stated: Collection[str]) -> str | None:
    if "" in stated:
        return ""
    same = [name for name in stated if _folded(name) == label]
    if not same and label in _SEXES:
        same = [name for name in stated if _SEXES.get(_folded(name)) == _SEXES[label]]
    return same[0] if len(same) == 1 else None


def label_of(entries: Entries, key: str, position: int) -> str:
    """One entry's label under `key`, or "" if there is no such column."""
    return entries.labels[key][position].strip() if key in entries.labels else ""


def sort_entries(entries: Entries, stated: Collection[str]) -> Sorted:
    """Assigns each entry to a person in one of the `stated` partitions."""
    found = Sorted({name: [] for name in stated})
    known: dict[tuple[object, ...], Person] = {}
    for position, row in enumerate(map(int, entries.row)):
        label, stage, sample = (
            _folded(label_of(entries, k, position)) for k in ("partition", "set", "sample")
        )
        name = _partition_of(label, stated)
        if not math.isfinite(entries.value[position]):
            found.missing.append(row)
        elif name is None:
            found.unplaced.append(row)
        else:
            # Results side by side are one person's, unless their columns are known to be partitions.
            keys: list[tuple[object, ...]] = [(name or _SEXES.get(label), stage, row, sample)]
            keys += [(name or _SEXES.get(label, label), stage, sample)] if sample else []
            if person := next((known[key] for key in keys if key in known), None):
                person.entries.append(position)
                found.repeated.append(row)
            else:
                person = Person(stage, [position])
                found.people[name].append(person)
            known.update(dict.fromkeys(keys, person))
    return found


def _place(value: float, side: int, limits: Limits | None, floor: float) -> Place:
    """`floor` is the least that a result can be."""
    if limits is None:
        return "not-judged"
    lower = -math.inf if limits.lower is None else limits.lower
    upper = math.inf if limits.upper is None else limits.upper
    # A conversion of units must not push a result off its limit.
    value = next((limit for limit in (lower, upper) if math.isclose(value, limit, rel_tol=1e-12)), value)
    if side < 0:
        return (
            "below" if value <= lower else "inside" if lower <= floor and value <= upper else "undetermined"
        )
    if side > 0:
        return (
            "above"
            if value >= upper
            else "inside"
            if upper == math.inf and value >= lower
            else "undetermined"
        )
    return "below" if value < lower else "above" if value > upper else "inside"


def placed(entries: Entries, people: Sequence[Person], limits: Limits | None) -> list[Sample]:
    """Each person's first result, placed inside, below or above the limits."""
    floor = -math.inf if (entries.value < 0).any() else 0.0
    samples = []
    for person in people:
        first, *repeats = (
            Sample(
                label_of(entries, "sample", i),
                int(entries.row[i]),
                float(entries.value[i]),
                int(entries.side[i]),
                _place(float(entries.value[i]), int(entries.side[i]), limits, floor),
            )
            for i in person.entries
        )
        differs = first.place == "inside" and any(each.place != "inside" for each in repeats)
        samples.append(replace(first, repeat_outside=True) if differs else first)
    return samples


def count_of(samples: Sequence[Sample]) -> Count:
    """Counts the samples that are outside, and those that may be."""
    undetermined = sum(each.place == "undetermined" for each in samples)
    doubtful = undetermined + sum(each.repeat_outside for each in samples)
    return Count(len(samples) - undetermined, sum(each.outside for each in samples), doubtful)


def _set_number(label: str) -> int | None:
    if digits := re.fullmatch(r"\D*(\d{1,6})(\.0)?\D*", label):
        return int(digits[1])
    return next((_ORDINALS[word] for word in label.split() if word in _ORDINALS), None)


def in_sets(people: Sequence[Person], samples: Sequence[Sample]) -> tuple[list[list[Sample]], bool]:
    """The sets, and whether they were taken from the order of the file.

    A short set is filled from the next.
    """
    labels = list(dict.fromkeys(person.set for person in people))
    # Only a second set need be marked. Other gaps leave the sets unknown.
    if "" in labels and [_set_number(label) for label in labels if label] != [2]:
        values = [each.value for each in samples]
        first = count_of(samples[:SET_SIZE])
        by_size = values in (sorted(values), sorted(values, reverse=True))
        if len(samples) == 2 * SET_SIZE and first.outside > first.allowed and not by_size:
            return [list(samples[:SET_SIZE]), list(samples[SET_SIZE:])], True
        return [list(samples)], False
    if all(_set_number(label) is not None for label in labels if label):
        labels.sort(key=lambda label: _set_number(label) or 0)
    members: dict[str, list[Sample]] = {label: [] for label in labels}
    for person, sample in zip(people, samples, strict=True):
        members[person.set].append(sample)
    sets: list[list[Sample]] = [[]]
    for group in members.values():
        if count_of(sets[-1]).n >= SET_SIZE:
            sets.append([])
        sets[-1] += group
    return sets, False
