"""Simulated studies for the tests."""

from pathlib import Path

import numpy as np

import mcreport

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "data"
PUBLIC_REFERENCE = ROOT.parent / "shared" / "reference"


def simulated(n=60, a=0.0, b=1.0, sd=0.0, cv=0.0, seed=0, true=None):
    rng = np.random.default_rng(seed)
    true = rng.uniform(1, 20, n) if true is None else true
    x, y = (rng.normal(mean, np.hypot(sd, cv * mean)) for mean in (true, a + b * true))
    return x, y


def write_study(folder, x, y, analyte="", top=""):
    """A study of samples S1, S2, ... `analyte` and `top` are lines of TOML."""
    rows = "".join(f"S{i},{one},{other}\n" for i, (one, other) in enumerate(zip(x, y, strict=True), 1))
    (folder / "pairs.csv").write_text("sample,x,y\n" + rows, encoding="utf-8")
    (folder / "study.toml").write_text(f"{top}\n[analytes.Test]\n{analyte}\n", encoding="utf-8")
    return folder


def analysed(folder, x, y, analyte="", top="", **options):
    return mcreport.analyse(write_study(folder, x, y, analyte, top), **options).analytes[0]
