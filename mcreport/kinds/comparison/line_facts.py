"""What is printed with a scatter plot: the equation, r, n and the range."""

from dataclasses import dataclass

import numpy as np

from mcreport.display import MISSING, as_given, fixed, with_unit
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.digits import shown


@dataclass(frozen=True)
class LineFacts:
    """The texts beside a scatter plot. `r` and `range`, which is of x, are those of the complete pairs."""

    slope: str = MISSING
    intercept: str = MISSING
    equation: str = ""
    r: str = MISSING
    range: str = ""


def line_facts(analyte: AnalyteResult) -> LineFacts:
    """Formats the primary line's equation, r and the range."""
    if analyte.unusable or analyte.qualitative:
        return LineFacts()
    data, facts = analyte.samples.data, {}
    if fit := analyte.fits.get(analyte.primary or ""):
        slope, intercept = shown(fit.slope, signed=False).estimate, shown(fit.intercept).estimate
        term = f"− {intercept[1:]}" if intercept.startswith("−") else f"+ {intercept.removeprefix('+')}"
        facts = {"slope": slope, "intercept": intercept, "equation": f"y = {slope}x {term}"}
    complete = analyte.samples.analysed & (data.x.side == 0) & (data.y.side == 0)
    x, y = data.x.value[complete], data.y.value[complete]
    if len(x):
        low, high = (as_given(float(f"{end:.6g}")) for end in (x.min(), x.max()))
        facts["range"] = with_unit(f"{low} to {high}", analyte.unit)
    if len(x) > 2 and np.ptp(x) and np.ptp(y):
        facts["r"] = fixed(float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1]), 4)
    return LineFacts(**facts)
