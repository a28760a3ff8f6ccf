"""Subgroups in the results and the report."""

import numpy as np
import pytest
from scipy.stats import fisher_exact

import mcreport
from mcreport.kinds.comparison.figures.groups import marked_groups
from mcreport.kinds.comparison.qualitative.pooling import exact_p
from mcreport.report.figure_files import draw_figures
from tests.report.documents import pdf_pages, rendered, squeezed, text_of
from tests.report.test_figures import texts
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


def built(folder):
    results = mcreport.analyse(folder)
    (folder / "report").mkdir()
    return results.analytes[0], text_of(rendered(results, folder / "report") / "report.html")


@pytest.mark.parametrize("limits", ["[]", "[5, 15]", "[4, 8, 12, 16]"])
def test_the_report_has_the_rows_the_test_the_marks_and_the_column(tmp_path, limits):
    x, y = simulated(90, cv=0.02)
    settings = f'limits = {limits}\nallowable = "10%"' * (limits != "[]")
    found, text = built(study(tmp_path, x, y * np.where(SITES == "Seattle", 1.08, 1), analyte=settings))
    assert "Pooling by Site is not supported" in text and "S2 Seattle" in text
    assert all(f"{group.r:.3f}" in text for group in found.subgroups) and "|" not in text
    (figures,) = draw_figures(mcreport.analyse(tmp_path), tmp_path / "report")
    for name in ("scatter", "differences", "ratios", "ranked"):
        assert {f"Site: {site}" for site in SITES} <= set(texts(tmp_path / "report" / figures[name].path))


def test_of_many_subgroups_one_that_differs_keeps_its_own_mark(tmp_path):
    x, y = simulated(90, cv=0.02)
    sites = np.resize([f"Ward {letter}" for letter in "ABCDEFGHI"], 90)
    (found,) = mcreport.analyse(study(tmp_path, x, y * np.where(sites == "Ward I", 1.1, 1), sites)).analytes
    groups = marked_groups(found)
    assert list(groups)[::5] == ["Site: Ward I", "Any other Site"]
    assert (sum(groups.values()) == 1).all()


@pytest.mark.parametrize(("missed", "verdict"), [(0, "accepted"), (2, "accepted"), (10, "inconclusive")])
def test_only_a_subgroup_that_fails_holds_back_a_qualitative_test(tmp_path, missed, verdict):
    sites, x = ["Core"] * 600 + ["Ward"] * 40, ["Positive", "Negative"] * 310 + ["Positive"] * 20
    y = x[: len(x) - missed] + ["Negative"] * missed
    found, text = built(study(tmp_path, x, y, sites, "minimum_agreement = { positive = 90 }"))
    assert found.qualitative.claims[0].found.low > 90 and found.verdict == verdict
    assert [(each.name, each.n) for each in found.qualitative.subgroups] == [("Core", 600), ("Ward", 40)]
    assert f"{30 - missed}/30 = " in text and "|" not in text
    assert ("not met for Site Ward" in found.statement) == (verdict == "inconclusive")
    # SciPy's test of the positives, doubled because the negatives are tested too.
    p = min(2 * fisher_exact([[300, 0], [30 - missed, missed]]).pvalue, 1)
    assert found.pooling[0].p == pytest.approx(p)
    assert f"Pooling by Site is not {'supported' if p < 0.01 else 'ruled out'}" in text
    assert ("The results differ by Site" in text) == (p < 0.01)


def test_subgroups_against_levels_have_their_own_c50_if_they_can(tmp_path):
    level = np.tile(np.repeat([1, 2, 4, 8, 16], 20), 2)
    hits = np.tile(np.arange(20), 10) < np.repeat([1, 10, 19, 20, 20, 0, 1, 10, 19, 20], 20)
    sites, calls = ["Core"] * 100 + ["Ward"] * 100, np.where(hits, "Positive", "Negative")
    found, text = built(
        study(
            tmp_path,
            [*level, 4, 4],
            [*calls, "Positive", "Equivocal"],
            [*sites, "A", "B"],
            "claim = { c95 = 20 }",
        )
    )
    groups = {each.name: each for each in found.qualitative.subgroups}
    assert [groups[name].levels["c50"].estimate for name in ("Core", "Ward")] == pytest.approx(
        [2, 4], rel=0.1
    )
    assert "70/100" in text and "Site: B" in text
    assert "Pooling by Site is not supported" in text and "It leaves out A and B" in text


def test_the_stratified_test_is_the_exact_mantel_haenszel_test():
    # R 4.5.3, mantelhaen.test(exact = TRUE), on the penicillin rabbits of Mantel 1963.
    cells = [0, 0, 6, 5, 3, 0, 3, 6, 6, 2, 0, 4, 5, 6, 1, 0, 2, 5, 0, 0]
    cell = np.repeat(np.arange(20), cells)
    cured, at_once, strata = cell % 4 < 2, cell % 2 == 0, [cell // 4 == dose for dose in range(5)]
    assert exact_p(cured, at_once, strata) == pytest.approx(0.0399449035813)
    assert np.isnan(exact_p(cured, at_once, [at_once, ~at_once]))


def test_three_sites_stand_on_page_one_with_the_plots(tmp_path):
    x, y = simulated(90, cv=0.02)
    built(study(tmp_path, x, y * np.where(SITES == "Seattle", 1.08, 1)))
    first = squeezed(pdf_pages(tmp_path / "report/report.pdf")[0])
    expected = ["Figure 1.", "Bias at 15", "Pooling by Site is not supported", "The subgroups differ"]
    assert [words for words in expected if squeezed(words) not in first] == []
