"""Bringing both methods' results to the analyte's unit. Nothing is converted without a stated factor."""

import re
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from mcreport.display import as_given, listed
from mcreport.errors import InputError
from mcreport.ingest.censoring import settle_limits
from mcreport.ingest.layout import ROLES
from mcreport.ingest.parts import Part
from mcreport.ingest.values.names import name_key
from mcreport.ingest.values.units import is_unit, unit_key
from mcreport.study.settings import Analyte, Study

_SINGLY_CHARGED = re.compile(r"na|k|cl|li|t?co2|hco3|sodium|potassium|chloride|lithium|bicarbonate")


def _times(values: NDArray[np.float64], factor: float) -> NDArray[np.float64]:
    """In decimal, because rank fits decide ties on decimal values and 1.1 × 3 is not 3.3 in binary."""
    distinct, places = np.unique(values, return_inverse=True)
    exact = Decimal(repr(factor))
    return np.array([float(Decimal(repr(value)) * exact) for value in distinct.tolist()])[places]


def convert(part: Part, settings: Analyte, study: Study) -> None:
    """Apply the method's factor, then its measuring interval, which is in the analyte's unit."""
    role = ROLES[part.axis]
    assay = getattr(settings, role)
    if assay.factor:
        for results in part.results:
            results.value[:] = _times(results.value, assay.factor)
        part.sd = None if part.sd is None else _times(part.sd, assay.factor)
        written = f", written in {part.units[0]}," if part.units else ""
        part.notes.append(
            f"The {role} method's results{written} were multiplied by {as_given(assay.factor)}."
        )
    interval = assay.measuring_interval or getattr(study, role).measuring_interval
    patients = np.flatnonzero(~part.control)
    for results in part.results:
        try:
            settle_limits(part.export.table, results, part.rows, patients, interval, role, part.notes)
        except InputError as error:
            part.problem = part.problem or str(error)


def common_unit(name: str, parts: list[Part], settings: Analyte) -> tuple[str, str]:
    """The unit of the converted results, and why there is none if they disagree."""

    def distinct(units: list[str]) -> list[str]:
        found: dict[str, str] = {}
        for unit in units:
            key = unit_key(unit)
            found.setdefault(
                key.replace("eq/", "mol/") if _SINGLY_CHARGED.fullmatch(name_key(name)) else key, unit
            )
        # In capitals µmol/L starts with a Greek Mu, which would print as if it were MMOL/L.
        return [unit.replace("\u039c", "µ") for unit in found.values()]

    for part in parts:
        if len(units := distinct(part.units)) > 1:
            return "", (
                f"The {ROLES[part.axis]} method's results for {name} are in different units, "
                f"{listed(units)}. Convert them to one unit."
            )
    unconverted = [part for part in parts if part.units and not getattr(settings, ROLES[part.axis]).factor]
    units = distinct([part.units[0] for part in unconverted])
    if len(units) > 1:
        return units[0], (
            f"The results for {name} are in different units, {listed(units)}. In the study file, give the "
            f'number that turns {units[1]} into {units[0]} as factor under [analytes."{name}".candidate].'
        )
    if units and is_unit(settings.unit) and len(distinct([*units, settings.unit])) > 1:
        return units[0], (
            f"The results for {name} are in {units[0]}, but its unit in the study is {settings.unit}. "
            f'Correct the unit, or give a factor under [analytes."{name}".{ROLES[unconverted[0].axis]}].'
        )
    return (units[0] if units else ""), ""
