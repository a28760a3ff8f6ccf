"""Several analytes at once: subgroups, unit mistakes and analytes that cannot be compared."""

import pandas as pd
import pytest

import mcreport
from tests.studies import analysed, simulated


def test_biases_that_cancel_between_sites_are_not_accepted():
    sites = [("North", simulated(a=0.7, sd=0.1, seed=1)), ("South", simulated(a=-0.7, sd=0.1, seed=2))]
    frame = pd.concat(
        [pd.DataFrame({"Site": site, "x": x, "y": y}) for site, (x, y) in sites], ignore_index=True
    )
    result = mcreport.analyse(frame, limits=[10], allowable="0.5").analytes[0]
    assert [(each.name, each.n, each.verdict) for each in result.subgroups] == [
        ("North", 60, "not-accepted"),
        ("South", 60, "not-accepted"),
    ]
    assert (result.limits[0].outcome, result.verdict) == (None, "inconclusive")
    assert "Site North and Site South" in result.statement


@pytest.mark.parametrize(
    ("slope", "named"),
    [(88.4, "times higher.*creatinine"), (1 / 18.02, "times lower.*glucose"), (1000, "prefix")],
)
def test_a_ratio_like_a_unit_mistake_is_named(tmp_path, slope, named):
    assert pd.Series(analysed(tmp_path, *simulated(b=slope, cv=0.02)).findings).str.contains(named).any()


def test_an_ordinary_bias_is_no_unit_mistake(tmp_path):
    assert "unit" not in " ".join(analysed(tmp_path, *simulated(b=1.4, cv=0.02)).findings)


def test_an_analyte_that_cannot_be_compared_does_not_stop_the_rest(tmp_path):
    x, y = simulated(sd=0.1)
    good = pd.DataFrame({"analyte": "Good", "sample": range(60), "x": x, "y": y})
    pd.concat([good, good.assign(analyte="Failed", y="QNS")]).to_csv(tmp_path / "pairs.csv", index=False)
    rules = 'limits = [10]\nallowable = "0.5"\n'
    (tmp_path / "study.toml").write_text(
        "".join(f"[analytes.{name}]\n{rules}" for name in ("Good", "Failed", "Absent"))
    )
    found = {each.name: (each.verdict, bool(each.unusable)) for each in mcreport.analyse(tmp_path).analytes}
    assert found == {
        "Good": ("accepted", False),
        "Failed": ("inconclusive", True),
        "Absent": ("inconclusive", True),
    }
