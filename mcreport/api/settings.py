"""Merging the spreadsheet of criteria into the study, and checking allowances' units against the data."""

from collections.abc import Iterable, Mapping

from mcreport.display import as_given, listed
from mcreport.errors import InputError
from mcreport.ingest.values.units import is_unit, unit_key
from mcreport.study.allowance import Allowance, describe_clia
from mcreport.study.allowance_text import allowance_parts
from mcreport.study.clia import CliaLimit
from mcreport.study.clia_units import MEASURED_IN, Span
from mcreport.study.reader import Overrides, given, overlaid
from mcreport.study.settings import Analyte, Study


def with_sheet(study: Study, rows: Mapping[str, Analyte], place: str) -> Study:
    """The spreadsheet's analytes, with the study file's own keys laid over them."""
    by_name = {name.casefold(): (name, row) for name, row in rows.items()}
    for name, own in study.analytes.items():
        _, row = by_name.get(name.casefold(), (name, Analyte()))
        if own.unit and row.unit and unit_key(own.unit) != unit_key(row.unit):
            raise InputError(
                f"{place} gives the settings for {name} in {row.unit}, but its unit in the study file is "
                f"{own.unit}. Use one unit in both."
            )
        by_name[name.casefold()] = name, overlaid(row, given(own), f"[analytes.{name}] over {place}")
    return study.model_copy(update={"analytes": dict(by_name.values())})


def overridden(study: Study, rows: Mapping[str, Analyte], place: str) -> list[str]:
    """A note where the study file has changed what the spreadsheet would judge by."""
    sheet = {name.casefold(): row for name, row in rows.items()}
    names = [
        name
        for name, own in study.analytes.items()
        if (row := sheet.get(name.casefold()))
        and any(getattr(own, key) != getattr(row, key) for key in {"limits", "allowable"} & given(row).keys())
    ]
    return (
        [f"The study file overrides the limits or allowance in {place} for {listed(names)}."] if names else []
    )


def without_unused_rows(
    study: Study, stated: Study, names: Iterable[str], place: str
) -> tuple[Study, list[str]]:
    """The study without the spreadsheet's analytes that have no data, and a note on them.

    One spreadsheet can serve the whole laboratory, so such a row is no error.
    """
    wanted = {name.casefold() for name in (*stated.analytes, *names)}
    kept = {name: analyte for name, analyte in study.analytes.items() if name.casefold() in wanted}
    unused = [name for name in study.analytes if name not in kept]
    notes = [f"{place} has rows for analytes that are not in the data: {listed(unused)}."] if unused else []
    return study.model_copy(update={"analytes": kept}), notes


def _among(unit: str, units: str | Span) -> bool:
    if isinstance(units, str):
        return unit_key(unit) == unit_key(units)
    (base, _, power), (wanted, _, low), (_, _, high) = (unit_key(u).partition(" ") for u in (unit, *units))
    return base == wanted and bool(power) and int(low) <= int(power) <= int(high)


def unit_fits(limit: CliaLimit, unit: str) -> bool:
    """Whether a CLIA limit applies to results in this unit.

    A percentage holds in any unit of that analyte, and where the unit is not known.
    """
    if limit.units:
        return any(_among(unit, each) for each in limit.units)
    known = is_unit(unit.strip()) or unit_key(unit) in ("inr", "ratio", "ph")
    return not known or any(_among(unit, each) for each in MEASURED_IN[limit.name])


def _unit_problem(written: str, unit: str) -> str:
    """Why an allowance written like this cannot be used on results in this unit, or nothing."""
    allowance = Allowance.parse(written)
    if unit_key(unit) == "%" and [part.suffix for part in allowance_parts(written)] == [" %"]:
        size = as_given(allowance.percent)
        return (
            f"can be read in two ways, because the results are in %. Write {size} for that many percentage "
            f'points, or "{size}%" with no space for a percentage of the level'
        )
    if not allowance.unit or unit_key(allowance.unit) == unit_key(unit):
        return ""
    if unit:
        return f"is in {allowance.unit}, but the results are in {unit}. State the allowance in {unit}"
    return (
        f"is in {allowance.unit}, but the unit of the results is not known. State it as unit for this "
        f"analyte or, if the results are in {allowance.unit}, write the allowance without its unit"
    )


def check_allowance_units(study: Study, units: Mapping[str, str], overrides: Overrides) -> None:
    """Refuse an allowance, from CLIA or written out, whose unit is not that of the results."""
    problems = []
    for name, unit in units.items():
        analyte = overrides.on_analyte(study.analyte(name))
        for spec in analyte.allowance_specs():
            if isinstance(spec, str) and (problem := _unit_problem(spec, unit)):
                problems.append(f"{name}: the allowance '{spec}' {problem}.")
        for derivation in analyte.derivations():
            if not (limit := derivation.clia_limit) or unit_fits(limit, unit):
                continue
            if not limit.units:
                problems.append(
                    f"{name}: the CLIA limit is for {limit.name}, which is never measured in {unit}. "
                    "Name the right entry, correct the unit, or state the allowance yourself."
                )
            else:
                percent = f'"{as_given(derivation.allowance().percent)}%"'
                remedy = (
                    f"the results are in {unit}. State the allowance in {unit} yourself"
                    + (f", or use the percentage alone, {percent}" if limit.percent else "")
                    if unit
                    else "the unit of the results is not known. State it as unit for this analyte"
                )
                problems.append(
                    f"{name}: the CLIA limit for {limit.name} is {describe_clia(limit)}, but {remedy}."
                )
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
