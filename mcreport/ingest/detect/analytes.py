"""Grouping series into analytes, naming them, and converting their units."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest.detect.draft import DraftSeries
from mcreport.ingest.detect.headings import shared_name
from mcreport.ingest.mapping import NEITHER, ROLES, X, Y
from mcreport.ingest.pairing.panel import Panel
from mcreport.ingest.values.factors import HBA1C, HBA1C_EQUATION, unit_factor
from mcreport.ingest.values.names import matching_keys, name_key
from mcreport.ingest.values.units import unit_key
from mcreport.study.settings import Study

# Two methods can agree to the last decimal on fewer samples than this.
_BEYOND_CHANCE = 5
_PERSON = re.compile(r"[A-Z][^\W\d]+(?:,? [A-Z][^\W\d]+){1,2}")
_IS_HBA1C = re.compile(r"a1c")
# A column that is equal in both exports for this share of the samples was copied, not measured. A judgement.
_SAME_IN_BOTH = 0.95


def _rename(series: DraftSeries, name: str) -> None:
    series.scale = replace(series.scale, analyte=name)


def name_lone_analyte(
    found: list[DraftSeries], labels: tuple[str, str], study: Study, fallback: str
) -> list[str]:
    """Give every unnamed series an analyte's name, and return notes on what was assumed.

    With one column of results for each method, a heading may name the method and not the analyte.
    """
    notes, config = [], found[0].draft.table.config
    lone = sorted(series.axis for series in found if series.axis != NEITHER) == [X, Y]
    names = list(dict.fromkeys(series.scale.analyte for series in found if series.scale.analyte))
    by_row = any(series.key.label for series in found)
    if lone and not (by_row and len(names) > 1):
        known = [name for name in names if config.knows_analyte(name)]
        # Naming a column in each export says that the two are to be compared.
        if len(known) < 2 or all(config.named):
            if len({name_key(name) for name in names}) > 1:
                notes.append(f"{listed(list(map(repr, names)))} were taken to be one analyte.")
            shared = known or (names if len(set(map(name_key, names))) == 1 else [])
            for series in found:
                _rename(series, shared[0] if shared and (by_row or len(study.analytes) != 1) else "")
    if len(study.analytes) == 1:
        (name,) = study.analytes
    else:
        name = shared_name(*labels) or fallback
        name = name.capitalize() if name.islower() else name
    for series in found:
        _rename(series, series.scale.analyte or name)
    return notes


def hide_stray_names(found: list[DraftSeries]) -> None:
    """Rename a one-row analyte that looks like a person's name, so that it is not printed."""
    uses = Counter(series.scale.analyte for series in found)
    for series in found:
        label, table = series.key.label, series.draft.table
        if (
            len(series.rows) == 1
            and _PERSON.fullmatch(label)
            and not table.config.knows_analyte(label)
            and uses[label] == len(series.draft.layout.series) == 1
        ):
            _rename(series, f"Test in row {table.cells.numbers[series.rows[0]]}")


def by_analyte(found: list[DraftSeries], study: Study) -> dict[str, list[DraftSeries]]:
    """Group the series under the study's analyte names: by the method's code, or else by name."""
    spellings = [[each.scale.analyte for each in found if each.axis == axis] for axis in (X, Y, NEITHER)]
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
                hint(
                    f"The study file gives the {role} code {given[twice]!r}",
                    f"The {role} method's code {given[twice]!r} is given",
                )
                + " to two analytes. Correct one."
            )
    grouped: dict[str, list[DraftSeries]] = {}
    for series in sorted(found, key=lambda series: series.axis):
        written, axis = series.scale.analyte, series.axis
        key = keys[written]
        if axis == NEITHER:
            name = coded[X].get(key) or coded[Y].get(key) or names.setdefault(key, written)
        elif not (name := coded[axis].get(key, "")):
            name = names.setdefault(key, written)
            # The study has given this name to another of the method's tests.
            if name in codes[axis] and keys[codes[axis][name]] in map(keys.get, spellings[axis]):
                name = f"{written} ({ROLES[axis]})"
        own = grouped.setdefault(name, [])
        if axis != NEITHER and (twin := next((other for other in own if other.axis == axis), None)):
            raise InputError(
                f"{name} is both in {twin.draft.table.place} and in {series.draft.table.place}. Keep "
                f"one, or name the sheet to read"
                + hint(' in the study file, as sheet = "..." under [data]')
                + "."
            )
        _rename(series, name)
        own.append(series)
    return grouped


def is_context(panel: Panel, own: list[DraftSeries]) -> bool:
    """Whether a supposed analyte is really an age, a weight or a patient number, and must be dropped.

    Such a column has an unknown heading and no unit, and is the same in both exports or holds whole numbers
    in one only.
    """
    name, found = own[0].scale.analyte, []
    if own[0].draft.table.config.knows_analyte(name) or any(series.columns.stated for series in own):
        return False
    for part in panel.parts[name]:
        values = part.values[:, 0]
        measured = ~np.isnan(values)
        if (
            not part.table.is_wide
            or part.series.units
            or part.series.calls
            or not measured.any()
            or part.sides.any()
        ):
            return False
        if (values[measured] % 1).any() and (len(own) == 1 or measured.sum() < _BEYOND_CHANCE):
            return False
        found.append((panel.identities.of_samples(part)[measured], values[measured]))
    (samples, values), (others, theirs) = found[0], found[-1]
    _, here, there = np.intersect1d(samples, others, return_indices=True)
    return len(here) > 0 and bool(np.mean(values[here] == theirs[there]) >= _SAME_IN_BOTH)


def convert_hba1c(panel: Panel, own: list[DraftSeries]) -> bool:
    """Convert HbA1c between % and mmol/mol by the IFCC-NGSP master equation. Returns whether it did."""
    name = own[0].scale.analyte
    differing = panel.unit(name).differing
    if not differing or not any(
        _IS_HBA1C.search(name_key(each)) for series in own for each in (name, series.columns.label)
    ):
        return False
    stated = unit_key(panel.study.analyte(name).unit or differing[X])
    for series in own:
        if series.axis != NEITHER and (equation := HBA1C.get((unit_key(differing[series.axis]), stated))):
            series.scale = replace(series.scale, factor=equation[0], offset=equation[1])
            series.note(f"HbA1c was converted by the master equation: {HBA1C_EQUATION}.")
            return True
    return False


def ask_of_units(name: str, units: tuple[str, str]) -> list[Question]:
    """Offer the known conversion between the two methods' units, if there is one."""
    equation = HBA1C.get((unit_key(units[Y]), unit_key(units[X])))
    factor = unit_factor(name, units[Y], units[X])
    if equation:
        text, keys = (
            f"They are HbA1c: {HBA1C_EQUATION}",
            dict(zip(("factor", "offset"), equation, strict=True)),
        )
    elif factor:
        text, keys = f"Multiply by {factor:g}", {"factor": factor}
    else:
        return []
    question = (
        f"The results for {name} are in different units. How are those in {units[Y]} turned into {units[X]}?"
    )
    return [Question(question, [Answer(text, {"analytes": {name: {"candidate": keys}}})])]
