"""From exports to a data set: which parts are one analyte, and what the reader has to say of the whole."""

import numpy as np

from mcreport.display import counted, listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.calls import read_calls
from mcreport.ingest.columns import matching, sample_needed
from mcreport.ingest.conversion import common_unit, convert
from mcreport.ingest.dataset import AnalyteData, Dataset, Source
from mcreport.ingest.headings import shared_name
from mcreport.ingest.identities import Identities
from mcreport.ingest.layout import NEITHER, ROLES, X, Y
from mcreport.ingest.needs import NothingComparable
from mcreport.ingest.pairs import paired
from mcreport.ingest.parts import Export, Part, mark_unrequested
from mcreport.ingest.values.names import matching_keys, name_key
from mcreport.study.settings import Analyte, Study

# Two methods can agree to the last decimal on fewer samples than this.
_BEYOND_CHANCE = 5


def read_panel(
    exports: list[Export], labels: tuple[str, str], study: Study, name: str, sources: tuple[Source, ...]
) -> Dataset:
    """`name` is the analyte's if neither the tables nor the study have a better one."""
    place = listed([source.name for source in sources]) or exports[0].table.place
    for heading in study.data.subgroups or ():
        if not any(matching(export.table, heading) for export in exports):
            raise InputError(
                f"There is no column {heading!r} in {place}, which was given for subgroups. "
                f"The columns are {exports[-1].table.heading_list()}."
            )
    parts = [part for export in exports for part in export.parts() if len(part.positions)]
    notes = _name_lone_analyte(parts, labels, study, name)
    grouped = _by_analyte(parts, study)
    limits.enforce(len(grouped), limits.MAX_ANALYTES, "analytes", place)
    identities = Identities(parts)
    context = [name for name, own in grouped.items() if _is_context(name, own, identities)]
    if 0 < len(context) < len(grouped):
        grouped = {name: own for name, own in grouped.items() if name not in context}
        notes.append(
            "Not read as analytes, as they have no unit and are the same in both exports, or are whole "
            f"numbers in one only: {listed(list(map(repr, context)), most=40)}. To read one, give it a "
            "section in the study file."
        )
    for export in exports:
        if export.layout.is_wide:
            mark_unrequested(export, [part for own in grouped.values() for part in own])
    analytes = [_analyte(name, own, study, identities) for name, own in grouped.items()]
    notes += _notes(exports, identities.private)
    dataset = Dataset(analytes, *labels, sources, tuple(dict.fromkeys(notes)))
    if not any("paired" in analyte.status for analyte in analytes):
        raise _nothing_usable(place, exports, dataset)
    return dataset


def _name_lone_analyte(parts: list[Part], labels: tuple[str, str], study: Study, fallback: str) -> list[str]:
    """With one column of results for each method, a heading may name the method and not the analyte."""
    notes = []
    lone = sorted(part.axis for part in parts if part.axis != NEITHER) == [X, Y]
    names = list(dict.fromkeys(part.name for part in parts if part.name))
    if lone and not any(part.export.layout.analyte and part.name and len(names) > 1 for part in parts):
        known = [name for name in names if parts[0].export.hints.knows_analyte(name)]
        # Naming a column in each export says that the two are to be compared.
        told = study.data.x and study.data.y
        if len(known) < 2 or told:
            if len({name_key(name) for name in names}) > 1:
                notes.append(f"{listed(list(map(repr, names)))} were taken to be one analyte.")
            shared = known or (names if len(set(map(name_key, names))) == 1 else [])
            keep = any(part.export.layout.analyte for part in parts) or len(study.analytes) != 1
            for part in parts:
                part.name = shared[0] if shared and keep else ""
    if len(study.analytes) == 1:
        (name,) = study.analytes
    else:
        name = shared_name(*labels) or fallback
        name = name.capitalize() if name.islower() else name
    for part in parts:
        part.name = part.name or name
    return notes


def _by_analyte(parts: list[Part], study: Study) -> dict[str, list[Part]]:
    """Under the study's name for each: by the method's code if it has one, and otherwise by name."""
    spellings = [[part.name for part in parts if part.axis == axis] for axis in (X, Y, NEITHER)]
    codes = [
        {name: code for name, analyte in study.analytes.items() if (code := getattr(analyte, role).code)}
        for role in ROLES
    ]
    keys = matching_keys([*spellings, study.analytes, *(each.values() for each in codes)], name_key)
    names = {keys[name]: name for name in study.analytes}
    coded = [{keys[code]: name for name, code in each.items()} for each in codes]
    for role, given, distinct in zip(ROLES, codes, coded, strict=True):
        if len(distinct) < len(given):
            twice = next(name for name in given if name not in distinct.values())
            raise InputError(
                f"The study file gives the {role} code {given[twice]!r} to two analytes. Correct one."
            )
    grouped: dict[str, list[Part]] = {}
    for part in sorted(parts, key=lambda part: part.axis):
        key, axis = keys[part.name], part.axis
        if axis == NEITHER:
            name = coded[X].get(key) or coded[Y].get(key) or names.setdefault(key, part.name)
        elif not (name := coded[axis].get(key, "")):
            name = names.setdefault(key, part.name)
            # The study has given this name to another of the method's tests.
            if name in codes[axis] and keys[codes[axis][name]] in map(keys.get, spellings[axis]):
                name = f"{part.name} ({ROLES[axis]})"
        own = grouped.setdefault(name, [])
        if axis != NEITHER and (twin := next((other for other in own if other.axis == axis), None)):
            raise InputError(
                f"{name} is both in {twin.export.table.place} and in {part.export.table.place}. Keep one, "
                'or name the sheet to read in the study file, as sheet = "..." under [data].'
            )
        own.append(part)
    return grouped


def _is_context(name: str, parts: list[Part], identities: Identities) -> bool:
    """An age, a weight or a patient number under an unknown heading, which must not reach the report."""
    found = []
    for part in parts:
        results = part.results[0]
        measured = ~np.isnan(results.value)
        if not part.export.layout.is_wide or part.units or part.export.hints.knows_analyte(name):
            return False
        if not measured.any() or results.side.any():
            return False
        if (results.value[measured] % 1).any() and (len(parts) == 1 or measured.sum() < _BEYOND_CHANCE):
            return False
        found.append(dict(zip(identities.of_samples(part)[measured], results.value[measured], strict=True)))
    same = [found[0][sample] == value for sample, value in found[-1].items() if sample in found[0]]
    return sum(same) >= 0.95 * len(same) > 0


def _analyte(name: str, parts: list[Part], study: Study, identities: Identities) -> AnalyteData:
    settings = study.analytes.get(name, Analyte())
    compared = [part for part in parts if part.axis != NEITHER]
    read_calls(name, compared, settings)
    numeric = [part for part in compared if not part.calls]
    for part in numeric:
        convert(part, settings, study)
    unit, problem = common_unit(name, numeric, settings)
    found_problems = [part.unreadable for part in compared] + [part.problem for part in compared]
    problem = next(filter(None, found_problems), problem)
    if len(compared) == 1:
        found, other = ROLES[compared[0].axis], ROLES[1 - compared[0].axis]
        problem = (
            f"{name} has results by the {found} method only. If the {other} method calls it something else, "
            f'give that as code under [analytes."{name}".{other}] in the study file.'
        )
    elif not compared:
        problem = f"{name} has results by neither of the two methods."
    return paired(name, unit, problem, parts, identities)


def _notes(exports: list[Export], private: bool) -> list[str]:
    notes: list[str] = []
    for export in exports:
        own = [*export.table.notes, *export.samples.notes, *filter(None, [export.times.note])]
        notes += export.layout.notes
        notes += [f"{export.table.place}: {note}" for note in own] if len(exports) > 1 else own
    if controls := sum(int(export.samples.control.sum()) for export in exports):
        notes.append(
            f"Set aside as controls or calibrators: {counted(controls, 'row')}. "
            "To use them, put keep_controls = true under [data] in the study file."
        )
    unnamed = [export for export in exports if not export.layout.sample]
    if private or any(heading.is_personal for export in unnamed for heading in export.table.headings):
        notes.append("Samples are numbered in file order, because names and patient numbers are not printed.")
    return notes


def _nothing_usable(place: str, exports: list[Export], dataset: Dataset) -> InputError:
    analytes, labels = dataset.analytes, (dataset.x_label, dataset.y_label)
    problems = list(dict.fromkeys(analyte.problem for analyte in analytes if analyte.problem))
    statuses = {status for analyte in analytes if not analyte.problem for status in analyte.status}
    if "unmatched" in statuses and "no-result" not in statuses:
        return sample_needed(exports[-1].table, f"In {place}, no sample ID has results by both methods.")
    if problems and not statuses:
        more = f" So it is for {counted(len(problems) - 3, 'more analyte')}." if len(problems) > 3 else ""
        lead = "" if len(problems) == 1 and place in problems[0] else f"Nothing in {place} can be compared. "
        return NothingComparable(lead + " ".join(problems[:3]) + more, dataset)
    remedy = (
        "To use rows that look like controls, put keep_controls = true under [data] in the study file."
        if "control" in statuses
        else "Check the data, or name other columns with --x and --y."
    )
    return InputError(
        f"There is no sample with a result in both {labels[X]!r} and {labels[Y]!r} in {place}. {remedy}"
    )
