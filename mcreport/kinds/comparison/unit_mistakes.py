"""A ratio between the methods that looks more like two units than like a bias."""

import numpy as np

from mcreport.display import as_given, hint, significant
from mcreport.ingest.values.factors import quoted_factor
from mcreport.kinds.findings import Finding
from mcreport.stats.pairs import Pairs

# Just under 2, the smallest of the factors below.
SUSPICIOUS_RATIO = 1.8
# A ratio within this factor of a known conversion is said to be close to it. A judgement.
TOLERANCE = 1.15

# From molar masses. Where a factor belongs to one analyte, it is offered as an example.
_FACTORS = {
    **{10.0**power: "a change of prefix, as from g/dL to g/L" for power in (1, 2, 3, 4, 6)},
    quoted_factor("Glucose", "mmol/L", "mg/dL"): "glucose in mg/dL against mmol/L",
    quoted_factor("Creatinine", "mg/dL", "µmol/L"): (
        "creatinine in µmol/L against mg/dL, or triglycerides in mg/dL against mmol/L"
    ),
    quoted_factor("Total cholesterol", "mmol/L", "mg/dL"): "cholesterol in mg/dL against mmol/L",
    quoted_factor("Total bilirubin", "mg/dL", "µmol/L"): "bilirubin in µmol/L against mg/dL",
    60: "an enzyme in U/L against µkat/L, or urate in µmol/L against mg/dL",
    quoted_factor("Free thyroxine", "ng/dL", "pmol/L"): "free thyroxine in pmol/L against ng/dL",
    quoted_factor("Cortisol", "µg/dL", "nmol/L"): "cortisol in nmol/L against µg/dL",
    quoted_factor("Urea", "mmol/L", "mg/dL"): "urea in mg/dL against mmol/L",
    quoted_factor("Iron", "µmol/L", "µg/dL"): "iron in µg/dL against µmol/L",
    quoted_factor("Calcium", "mmol/L", "mg/dL"): "calcium in mg/dL against mmol/L",
    quoted_factor("Phosphorus", "mmol/L", "mg/dL"): "phosphate in mg/dL against mmol/L",
    quoted_factor("Urea nitrogen", "mmol/L", "mg/dL"): "urea nitrogen in mg/dL against mmol/L",
    quoted_factor("Magnesium", "mmol/L", "mg/dL"): "magnesium in mg/dL against mmol/L",
    2: "mEq/L against mmol/L, or D-dimer in FEU against DDU",
}


def unit_mistake(pairs: Pairs, analyte: str) -> Finding | None:
    """A finding if the median ratio of the results suggests two different units."""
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
