"""Subgroups in the results and the report."""

import numpy as np
import pytest

import mcreport
from tests.studies import simulated

SITES = np.resize(["Boston", "Dallas", "Seattle"], 90)
JUDGED = 'limits = [5, 15]\nallowable = "10%"\nregression = "ols"'


def study(folder, x, y, sites=SITES, analyte=JUDGED):
    rows = "".join(f"S{at},{site},{a},{b}\n" for at, (site, a, b) in enumerate(zip(sites, x, y, strict=True)))
    (folder / "pairs.csv").write_text("sample,Site,x,y\n" + rows, encoding="utf-8")
    (folder / "study.toml").write_text(f"[analytes.Test]\n{analyte}\n", encoding="utf-8")
    return folder


def test_a_subgroup_has_its_own_range_line_and_r(tmp_path):
    x, y = simulated(90, cv=0.02)
    y = y * np.where(SITES == "Seattle", 1.08, 1)
    (found,) = mcreport.analyse(study(tmp_path, x, y)).analytes
    for group in found.subgroups:
        own = x[group.name == SITES], y[group.name == SITES]
        assert (group.low, group.high) == pytest.approx((own[0].min(), own[0].max()))
        assert (group.slope.estimate, group.intercept.estimate) == pytest.approx(np.polyfit(*own, 1))
        assert group.r == pytest.approx(np.corrcoef(*own)[0, 1])
    (test,) = found.pooling
    (named,) = (each for each in found.concerns if each.code == "subgroups-differ")
    assert test.p <= named.values["p"] < test.alpha


def test_like_sites_may_be_pooled_and_a_tiny_one_takes_no_part(tmp_path):
    (found,) = mcreport.analyse(study(tmp_path, *simulated(90, cv=0.02), ["Ward", *SITES[1:]])).analytes
    (test,) = found.pooling
    assert test.p > test.alpha and test.compared == ("Boston", "Dallas", "Seattle")
