"""A ratio between the methods that looks more like two units than like a bias."""

import numpy as np

from mcreport.display import as_given, hint, significant
from mcreport.kinds.findings import Finding
from mcreport.stats.pairs import Pairs

SUSPICIOUS_RATIO = 1.8
TOLERANCE = 1.15

# From molar masses. Where a factor belongs to one analyte, it is offered as an example.
_FACTORS = {
    **{10.0**power: "a change of prefix, as from g/dL to g/L" for power in (1, 2, 3, 4, 6)},
    18.02: "glucose in mg/dL against mmol/L",
    88.4: "creatinine in µmol/L against mg/dL, or triglycerides in mg/dL against mmol/L",
    38.67: "cholesterol in mg/dL against mmol/L",
    17.1: "bilirubin in µmol/L against mg/dL",
    60: "an enzyme in U/L against µkat/L, or urate in µmol/L against mg/dL",
    12.87: "free thyroxine in pmol/L against ng/dL",
    27.59: "cortisol in nmol/L against µg/dL",
    6.006: "urea in mg/dL against mmol/L",
    5.585: "iron in µg/dL against µmol/L",
    4.008: "calcium in mg/dL against mmol/L",
    3.097: "phosphate in mg/dL against mmol/L",
    2.801: "urea nitrogen in mg/dL against mmol/L",
    2.431: "magnesium in mg/dL against mmol/L",
    2: "mEq/L against mmol/L, or D-dimer in FEU against DDU",
}


def unit_mistake(pairs: Pairs, analyte: str) -> Finding | None:
    used = pairs.complete & (pairs.x > 0) & (pairs.y > 0)
    if used.sum() < 3:
        return None
    ratio = float(np.median(pairs.y[used] / pairs.x[used]))
    size = max(ratio, 1 / ratio)
    if size < SUSPICIOUS_RATIO:
        return None
    near = [factor for factor in _FACTORS if 1 / TOLERANCE < size / factor < TOLERANCE]
    near.sort(key=lambda factor: (analyte.casefold()[:3] not in _FACTORS[factor], abs(np.log(size / factor))))
    like = f" That is close to {as_given(near[0])}, the factor for {_FACTORS[near[0]]}." if near else ""
    said = (
        f"The candidate's results are about {significant(size)} times "
        f"{'higher' if ratio > 1 else 'lower'} than the comparative method's, which looks like a unit "
        f"mistake.{like} If the units differ, give that method's factor"
        + hint(" in the study file", " for converting them")
        + "."
    )
    return Finding("unit-mistake", "particular", said, {"ratio": ratio})
