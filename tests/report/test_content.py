"""What the report says, for ordinary and degenerate studies."""

import re
from dataclasses import replace
from math import inf, nan

import numpy as np
import pypdf
import pytest

import mcreport
from mcreport.kinds.comparison import listing
from mcreport.kinds.comparison.line_facts import line_facts
from mcreport.kinds.digits import shown
from mcreport.stats.fits import Estimate
from tests.report.documents import JUDGED, analyte, pdf_pages, rendered, results_of, squeezed, text_of
from tests.studies import EXAMPLES


def page_text(results, folder):
    return text_of(rendered(results, folder) / "report.html")


@pytest.mark.parametrize("example", ["clean", "censored", "failing"])
def test_page_one_stands_alone_even_on_letter_paper(example, tmp_path):
    results = mcreport.analyse(EXAMPLES / example)
    results = replace(results, study=results.study.model_copy(update={"paper": "letter"}))
    path = rendered(results, tmp_path, formats=["pdf"]) / "report.pdf"
    first, found = squeezed(pdf_pages(path)[0]), results.analytes[0]
    equation = line_facts(found).equation
    expected = [results.comparative, results.candidate, found.statement, *found.findings, *found.to_settle]
    assert [item for item in [*expected, "Figure 1.", equation] if squeezed(item) not in first] == []
    second = squeezed(pdf_pages(path)[1])
    assert "Approvedby" in first or ("Approvedby" in second and "Thresholdandsource" in second)
    assert list(pypdf.PdfReader(path).pages[0].mediabox[2:]) == [612, 792]
    if example == "censored":
        text = squeezed(text_of(path))
        labelled = [
            fit.label for fit in found.fits.values() if squeezed(f"{fit.label} Complete pairs only") in text
        ]
        assert labelled == [fit.label for fit in found.fits.values() if fit.complete_pairs_only] != []


@pytest.mark.parametrize(
    ("data", "settings", "expected"),
    [
        (analyte(), {}, "Not assessed"),
        (analyte(), {"limits": [0, 5, 7, 9, 11, 500]}, "At 500: "),
        (analyte(pairs=([1, 2], [1, 2])), JUDGED, "No line could be fitted"),
        (analyte(pairs=([1, nan], [nan, 2])), JUDGED, "0 pairs analysed, of 2 samples read"),
        (analyte(pairs=([5] * 25, range(25))), JUDGED, "Not fitted"),
        (analyte(sd=0), JUDGED, "Inconclusive"),
        (analyte(), {**JUDGED, "regression": "deming", "interval": "none"}, "no interval"),
    ],
    ids=["no limits", "no allowance", "two pairs", "no pairs", "one level", "no scatter", "no interval"],
)
def test_a_degenerate_study_still_gets_a_clean_report(data, settings, expected, tmp_path):
    text = page_text(results_of(data, settings={"Test": settings}), tmp_path)
    assert expected in text
    assert not re.findall(r"\bnan\b|\binf\b|None(?! flagged)|:::|\||\{|\\|\*|\(\)", text)


@pytest.mark.parametrize("fixed", [{}, {"regression": "passing-bablok"}])
def test_page_one_has_the_regression_s_own_bias_beside_the_deciding_one(fixed, tmp_path):
    results = results_of(analyte(), settings={"Test": JUDGED | fixed})
    first = squeezed(pdf_pages(rendered(results, tmp_path, formats=["pdf"]) / "report.pdf")[0])
    found = results.analytes[0]
    for limit, line in zip(found.limits, found.fits[found.primary].limits, strict=True):
        own, deciding = (shown(each.bias, limit.allowable, like=limit.bias) for each in (line, limit))
        assert own != deciding
        assert squeezed(own.estimate + own.interval + deciding.estimate + deciding.interval) in first
    assert ("Passing-Bablok,fixedinadvance" in first) == bool(fixed)
    assert "Adashmarks" not in first


def test_a_held_back_limit_has_a_dash_that_the_key_explains(tmp_path):
    text = page_text(results_of(analyte(n=12, sd=0.05), settings={"Test": JUDGED}), tmp_path)
    assert text.count("10% – ▲ Inconclusive") == 2
    assert "A dash marks a limit held back" in text


@pytest.mark.parametrize("limits", [[5, 15], [4, 8, 12, 16], [4, 6, 8, 10, 12, 16]])
def test_the_appendix_folds_has_one_table_of_fits_and_gives_no_verdict(limits, tmp_path):
    results = results_of(analyte(n=12, sd=0.02), settings={"Test": JUDGED | {"limits": limits}})
    (found,), text = results.analytes, page_text(results, tmp_path)
    assert (found.verdict, found.fits[found.primary].verdict) == ("inconclusive", "accepted")
    assert "Accepted" not in text and ", inside" in text
    folds = re.findall(r"<details>(.*?)</details>", (tmp_path / "report.html").read_text("utf-8"), re.S)
    titles = [re.search(r"<h3>(\S+?)[ <]", fold)[1] for fold in folds]
    assert titles == ["Checks", "Fits", "Cross-checks", "Differences", "Figures"]
    assert folds[1].count("<table>") == 1 and folds[1].count("<tr>") == len(found.fits) + 1


def test_an_unbounded_interval_is_shown_as_such(tmp_path):
    results = results_of(analyte(), settings={"Test": JUDGED})
    found = results.analytes[0]
    limits = (replace(found.limits[0], bias=Estimate(0.1, -0.2, inf), outcome=None), found.limits[1])
    assert "−0.20 to +∞" in page_text(replace(results, analytes=(replace(found, limits=limits),)), tmp_path)


@pytest.mark.parametrize("stated", [True, False])
def test_the_rule_on_outcome_c_is_printed_when_it_is_set(stated, tmp_path):
    results = results_of(analyte(), settings={"Test": JUDGED}, accept_outcome_c=stated)
    first = pdf_pages(rendered(results, tmp_path, formats=["pdf"]) / "report.pdf")[0]
    assert ("outcomeCalsopasses" in squeezed(first)) == stated


def test_a_large_study_lists_only_what_was_flagged_or_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ROWS", 2)
    exclusions = [{"sample": f"S{i}", "reason": "Clotted"} for i in (11, 12, 13)]
    text = page_text(results_of(analyte(), settings={"Test": {**JUDGED, "exclusions": exclusions}}), tmp_path)
    assert re.findall(r"\bS\d+", text) == ["S11", "S12"]
    assert "1 more" in text
    assert "With the excluded samples" in text


def test_the_listing_keeps_typed_digits_and_censoring():
    data = analyte(pairs=([0.5, 1.25, 300, 4], [0.5, 1.3, 310.5, nan]))
    data = replace(data, x=replace(data.x, side=np.array([-1, 0, 0, 0])))
    rows = listing.all_rows(results_of(data).analytes[0].samples)
    assert [(row.x, row.y, row.difference) for row in rows] == [
        ("<0.5", "0.5", "–"),
        ("1.25", "1.3", "+0.05"),
        ("300.00", "310.5", "+10.50"),
        ("4.00", "–", "–"),
    ]


def test_a_curved_study_never_credits_the_line(tmp_path):
    x = np.linspace(1, 20, 60).round(2)
    y = (x - 0.01 * x**2 + np.random.default_rng(1).normal(0, 0.1, 60)).round(2)
    data = replace(analyte(pairs=(x, y)), time=np.arange(60.0) % 7)
    results = results_of(data, settings={"Test": {**JUDGED, "total_allowable_error": "19%"}})
    text, outside = page_text(results, tmp_path), results.analytes[0].total_error.outside
    expected = [
        "no line describes the bias",
        "none of the regressions describes the bias",
        "error ratio, 0.0100",
        "error ratio, 100",
        "order of measurement",
    ]
    expected += [
        "What changes for patients",
        f"{60 - len(outside)} of 60 samples",
        f"Outside it: {outside[0]}",
    ]
    assert [words for words in expected if words not in text] == []
    assert not re.findall(r"model decides|\(decides\)|solid line is the primary|matters little", text)
