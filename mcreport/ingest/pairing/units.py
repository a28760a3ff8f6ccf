"""The one unit of an analyte's results."""

import re
from typing import NamedTuple

from mcreport.display import hint, listed
from mcreport.ingest.measurements import Series
from mcreport.ingest.values.names import name_key
from mcreport.ingest.values.units import is_unit, unit_key

_SINGLY_CHARGED = re.compile(r"c?(?:na|k|cl|li|t?co2|hco3)|sodium|potassium|chloride|lithium|bicarbonate")


class CommonUnit(NamedTuple):
    """An analyte's unit, or the `problem` that leaves it without one.

    `differing` are the two methods' units, where a factor would mend it.
    """

    unit: str
    problem: str = ""
    differing: tuple[str, str] | None = None


def distinct_units(name: str, *units: str) -> list[str]:
    """One spelling of each different unit. For a singly charged ion, mEq is mmol."""
    found: dict[str, str] = {}
    for unit in units:
        key = unit_key(unit)
        found.setdefault(
            key.replace("eq/", "mol/") if _SINGLY_CHARGED.fullmatch(name_key(name)) else key, unit
        )
    # In capitals µmol/L starts with a Greek Mu, which would print as if it were MMOL/L.
    return [unit.replace("\u039c", "µ") for unit in found.values()]


def common_unit(name: str, series: list[Series], stated: str) -> CommonUnit:
    """The unit that the series share.

    `series` are the numeric ones, the comparative method's first, and `stated` is the study's unit.
    """

    for each in series:
        if len(units := distinct_units(name, *each.units)) > 1:
            problem = (
                f"The {each.method} method's results for {name} are in different units, {listed(units)}."
            )
            return CommonUnit("", f"{problem} Convert them to one unit.")
    unconverted = [each for each in series if each.units and not each.converted]
    units = distinct_units(name, *(each.units[0] for each in unconverted))
    if len(units) > 1:
        problem = (
            f"The results for {name} are in different units, {listed(units)}. "
            + hint("In the study file, give", "Give")
            + f" the number that turns {units[1]} into {units[0]}"
            + hint(f' as factor under [analytes."{name}".candidate]')
            + "."
        )
        return CommonUnit(units[0], problem, (units[0], units[1]))
    if units and is_unit(stated) and len(distinct_units(name, *units, stated)) > 1:
        problem = (
            f"The results for {name} are in {units[0]}, but its unit in the study is {stated}. "
            f"Correct the unit, or give a factor"
            + hint(
                f' under [analytes."{name}".{unconverted[0].method}]',
                f" for the {unconverted[0].method} method",
            )
            + "."
        )
        return CommonUnit(units[0], problem)
    return CommonUnit(units[0] if units else "")
