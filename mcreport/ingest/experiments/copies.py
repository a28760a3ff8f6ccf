"""Results that were pasted again, and people who gave several samples: neither is further evidence."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from mcreport.display import counted, hint, listed
from mcreport.errors import Cells
from mcreport.ingest.detect.config import data_answer
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.observations import Observation, grouped
from mcreport.ingest.experiments.roles import BlockPlan

# A repeated run is asked about if chance would give it less often than this. A judgement.
_BY_CHANCE = 1e-5
# A shorter run is too short to tell from chance. A judgement.
_SHORTEST_RUN = 3
# Each run is compared with this many earlier ones at most, to bound the work.
_MOST_TRIED = 8
# A column with fewer different entries is not taken to name people. A judgement.
_FEWEST_PEOPLE = 4
# Two normal results agree to one step with a chance of step / (2√π SD), and an SD is 1.48 MADs.
_SPREAD = 2 * math.sqrt(math.pi) * 1.48


def _chances(context: ReadContext, observations: list[Observation]) -> dict[Observation, float]:
    """The logarithm of the chance that each result is matched by another of its material."""
    keys = ["level", "assigned", "fraction", *["sample"] * ("method" in context.factors)]
    values = sorted({each.value for each in observations})
    gap = min((high - low for low, high in pairwise(values)), default=1.0)
    found = {}
    for own in grouped(observations, lambda each: tuple(map(each.labels.get, keys))).values():
        counts = Counter(each.value for each in own)
        places = next((at for at in range(9) if all(round(each, at) == each for each in counts)), 9)
        middle = median(each.value for each in own)
        spread = _SPREAD * median(abs(each.value - middle) for each in own)
        least = min(1.0, max(gap, 10.0**-places) / spread) if spread else 1.0
        for each in own:
            found[each] = math.log(max(least, (counts[each.value] - 2) / len(own), 1e-6))
    return found


def _repeated_runs(
    observations: list[Observation], chances: dict[Observation, float]
) -> Iterator[Observation]:
    """Those that repeat earlier results, in the same order, for longer than chance allows."""
    values = [each.value for each in observations]
    starts: dict[tuple[float, ...], list[int]] = {}
    end = 0
    for at in range(len(values) - _SHORTEST_RUN + 1):
        earlier = starts.setdefault(tuple(values[at : at + _SHORTEST_RUN]), [])
        if at >= end and earlier:
            length = max(_common_length(values, first, at) for first in earlier)
            run, end = observations[at : at + length], at + length
            # A pattern that recurs within the run is evidence only once.
            steps = {tuple(values[i : i + 2]): chances[observations[i]] for i in range(at, end)}
            unlikely = sum(steps.values()) < math.log(2 * _BY_CHANCE / len(values) ** 2)
            if unlikely and len({each.value for each in run}) >= _SHORTEST_RUN:
                yield from run
        if len(earlier) < _MOST_TRIED:
            earlier.append(at)


def _common_length(values: list[float], first: int, second: int) -> int:
    length = 0
    while second + length < len(values) and values[first + length] == values[second + length]:
        length += 1
    return length


def find_copies(context: ReadContext, observations: list[Observation]) -> None:
    """Ask about, and exclude, results pasted again: a block below itself, or a column beside itself."""
    if context.settings.identical_rows == "all":
        return
    copies: list[Observation] = []
    measured = [
        each for each in observations if math.isfinite(each.value) and not (each.side or each.exclusion)
    ]
    for own in grouped(measured, lambda each: each.analyte).values():
        if context.layout.people:
            # The rule for repeated samples covers those that keep their ID.
            people = grouped(own, lambda each: (*each.labels.items(), "sample" in each.labels or each.row))
            own = [each[0] for each in people.values()]
        chances = _chances(context, own)
        columns = grouped(own, lambda each: (each.part, each.heading)).values()
        down = [each for column in columns for each in column]
        found = {*_repeated_runs(own, chances), *_repeated_runs(down, chances)}
        copies += [each for each in own if each in found]
    if copies and not context.settings.identical_rows:
        places, marked = [], []
        for place, own in grouped(copies, lambda each: each.part.plan.block.table.place).items():
            marked.append(Cells(place, sorted({each.row for each in own})))
            rows = list(map(str, marked[-1].rows))
            places.append(f"{place}, row{'s' * (len(rows) > 1)} {listed(rows)}")
        context.ask(
            f"{counted(len(copies), 'result')} repeat earlier ones in the same order, as if pasted again "
            f"({'; '.join(places[:5])}). Were they measured separately?",
            data_answer("No: they are copies, and are excluded", identical_rows="once"),
            data_answer("Yes: each is a measurement of its own", identical_rows="all"),
            cells=marked[0],
        )
    for observation in copies:
        observation.exclusion = "a copy of earlier results"


def join_people(context: ReadContext, plan: BlockPlan, observations: list[Observation]) -> None:
    """Give rows that agree in every name, patient number and birth date the first one's sample ID."""
    table = plan.block.table
    columns = [each for each in plan.free if each.names_patient or each.is_birth_date]
    # A hospital number is a person's, but a hospital is not.
    columns = [each for each in columns if each.words not in (("hospital",), ("client",))]
    if not context.layout.people or not any(each.names_patient for each in columns):
        return
    cells = [table.labels(each).tolist() for each in columns]
    people = grouped(observations, lambda each: tuple(own[each.position].casefold() for own in cells))
    if len(people) < _FEWEST_PEOPLE:
        return
    joined = False
    for person, own in people.items():
        for same in grouped(own, lambda each: each.analyte).values():
            if any(person) and len({each.labels.get("sample") or each.row for each in same}) > 1:
                joined, name = True, same[0].labels.get("sample") or f"row {same[0].row}"
                for observation in same:
                    observation.labels["sample"] = name
    if joined:
        context.notes.append(
            f"{table.place}: rows that agree in {table.title(*columns)} are taken to be one "
            "person's."
            + hint(
                ' If they are not, give those columns the role "ignore" under [data.columns] in the '
                "study file."
            )
        )
