"""Qualitative analytes made from counts, and a simulated panel that mixes them with a quantitative one."""

import numpy as np

from mcreport.ingest.dataset import EQUIVOCAL, INVALID, NEGATIVE, POSITIVE, AnalyteData, MethodResults
from tests.report.documents import JUDGED, analyte, results_of

LEVELS = (0.25, 0.5, 1, 2, 4, 8)
GRADED, SEPARATED = (1, 4, 10, 16, 19, 20), (0, 0, 9, 20, 20, 20)
_CALLS = {"+": POSITIVE, "-": NEGATIVE, "?": EQUIVOCAL, "!": INVALID}


def _called(name, x, y, *, x_calls, sides=None, samples=()):
    n, quantified = len(x), np.zeros(len(x), dtype=np.int8)
    return AnalyteData(
        name,
        "",
        [*samples, *(f"S{at}" for at in range(len(samples) + 1, n + 1))],
        MethodResults(
            np.array(x, float), quantified if sides is None else np.array(sides, np.int8), calls=x_calls
        ),
        MethodResults(np.array(y, float), quantified, calls=True),
        ["no-result" if call == INVALID else "paired" for call in y],
        ["y: invalid" if call == INVALID else "" for call in y],
    )


def dilutions(name="Virus", positives=GRADED, levels=LEVELS, more=()):
    """20 replicates at each level. `more` holds further results as (level, side, call)."""
    rows = [(w, 0, "+-"[at >= hits]) for w, hits in zip(levels, positives, strict=True) for at in range(20)]
    x, sides, calls = zip(*rows, *more, strict=True)
    return _called(name, x, [_CALLS[call] for call in calls], x_calls=False, sides=sides)


def crossed(name="Antigen", cells=None, samples=()):
    """`cells` counts each pair of calls, the comparative method's first."""
    cells = cells or {"+-": 2, "-+": 1, "++": 58, "--": 99, "+?": 1, "-!": 2}
    x, y = zip(*([_CALLS[c] for c in pair] for pair, n in cells.items() for _ in range(n)), strict=True)
    return _called(name, x, y, x_calls=True, samples=samples)


def mixed_panel():
    return results_of(
        analyte("Sodium"),
        dilutions(more=[(0, 0, "-")] * 5 + [(0.1, -1, "-"), (1, 0, "?"), (2, 0, "!")]),
        crossed(),
        crossed("Unjudged"),
        settings={
            "Sodium": JUDGED,
            "Virus": {
                "unit": "IU/mL",
                "claim": {"c95": 2, "c50": [0.5, 2]},
                "curve": {"berkson_cv_percent": 10},
            },
            "Antigen": {"minimum_agreement": {"positive": 90, "negative": 90}},
        },
    )
