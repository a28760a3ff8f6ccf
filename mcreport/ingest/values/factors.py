"""The factor between two units of concentration, from prefixes and molar masses and never from the data."""

from decimal import ROUND_HALF_UP, Context

from mcreport.ingest.values.units import unit_key
from mcreport.study.clia import find_clia

# g/mol, by CLIA name if there is one. Urea nitrogen is that of N₂, and triglycerides that of triolein.
_MOLAR_MASSES = {
    "Glucose": 180.16,
    "Creatinine": 113.12,
    "Urea": 60.06,
    "Urea nitrogen": 28.014,
    "Uric acid": 168.11,
    "Total bilirubin": 584.66,
    "Calcium": 40.078,
    "Magnesium": 24.305,
    "Phosphorus": 30.974,
    "Iron": 55.845,
    "Triglycerides": 885.4,
    "Cortisol": 362.46,
    "Testosterone": 288.42,
    **dict.fromkeys(("Total cholesterol", "HDL cholesterol", "LDL cholesterol"), 386.65),
    **dict.fromkeys(("Thyroxine", "Free thyroxine"), 776.87),
}
# The factor and the offset, from one unit to the other, by the IFCC-NGSP master equation.
HBA1C = {("mmol/mol", "%"): (0.09148, 2.152), ("%", "mmol/mol"): (10.9314, -23.5243)}
HBA1C_EQUATION = "NGSP % = 0.09148 × IFCC + 2.152"
# A katal is a mole a second, and a unit a micromole a minute.
_UNITS_PER_KATAL = 6e7


def unit_factor(analyte: str, unit: str, wanted: str) -> float | None:
    """The factor that converts `unit` to `wanted`, to five digits, or None if it is not known.

    >>> unit_factor("Glucose", "mmol/L", "mg/dL")
    18.016
    """
    limit = find_clia(analyte)
    return _factor(_MOLAR_MASSES.get(limit.name) if limit else None, unit, wanted)


def quoted_factor(substance: str, unit: str, wanted: str) -> float:
    """The factor between a molar and a mass unit as tables quote it: to four digits, halves rounded up."""
    factor = _factor(_MOLAR_MASSES[substance], unit, wanted)
    return float(Context(prec=4, rounding=ROUND_HALF_UP).create_decimal(repr(factor)))


def _factor(mass: float | None, unit: str, wanted: str) -> float | None:
    (base, _, power), (wanted_base, _, wanted_power) = (
        unit_key(each).partition(" ") for each in (unit, wanted)
    )
    if not power or not wanted_power:
        return None
    between = {(base, base): 1, ("kat/l", "u/l"): _UNITS_PER_KATAL, ("u/l", "kat/l"): 1 / _UNITS_PER_KATAL}
    if mass:
        between |= {("mol/l", "g/l"): mass, ("g/l", "mol/l"): 1 / mass}
    scale = between.get((base, wanted_base))
    return float(f"{scale * 10.0 ** (int(power) - int(wanted_power)):.5g}") if scale else None
