"""The pages of tests that report positive or negative. Data are simulated."""

import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcreport.cli.terminal import show_verdicts
from mcreport.kinds.comparison.qualitative.results import ClaimResult
from mcreport.kinds.digits import shown_claim
from mcreport.report.ranking import worst_first
from mcreport.stats.fits import Estimate
from tests.report.documents import ENGINES, Page, analyte, pdf_pages, rendered, results_of, squeezed
from tests.report.qualitative import GRADED, SEPARATED, crossed, dilutions, mixed_panel

HOSTILE = r"*a* | <b>#c</b> $d$ {{< env HOME >}} \e"


def words(folder):
    return " ".join("".join(Page(folder / "report.html").parts).split())


def against_levels(data, **settings):
    return results_of(data, settings={data.name: {"unit": "IU/mL", "claim": {"c95": 8}, **settings}})


def claim(key, found, lowest=None, highest=None):
    return ClaimResult(key, key, "", Estimate(*found), lowest, highest, "inconclusive", ())


@pytest.mark.parametrize(
    ("found", "text"),
    [
        (claim("positive", (96.7, 89.96, 99.1), 90), "96.70% 89.96% to 99.10% at least 90%"),
        (claim("overall", (99.99, 99.94, 99.998), 95), "99.990% 99.940% to 99.998% at least 95%"),
        (claim("c95", (300, 200, 500.04), None, 500), "300.00 200.00 to 500.04 at most 500"),
        (claim("c95", (3, 1.5, 4.26), None, 4.27), "3.00 1.50 to 4.26 at most 4.27"),
        (claim("c50", (50, 0.2, math.inf), 1, 90), "50.0 0.2 to ∞ within 1 to 90"),
        (claim("c50", (50, 1e-7, 1e42), 1, 90), "50 0 to ∞ within 1 to 90"),
    ],
)
def test_digits_of_a_claim(found, text):
    assert " ".join(vars(shown_claim(found)).values()) == text


@given(st.lists(st.floats(0.001, 99.999), min_size=4, max_size=4), st.sampled_from(["c95", "positive"]))
def test_rounding_keeps_each_end_on_its_side_of_the_requirement(numbers, key):
    bound, (low, estimate, high) = round(numbers[0], 3), sorted(numbers[1:])
    ends = shown_claim(claim(key, (estimate, low, high), bound)).interval.replace("%", "").split(" to ")
    for text, value in zip(ends, (low, high), strict=True):
        if abs(value - bound) > 1e-6:
            assert (float(text) < bound, float(text) > bound) == (value < bound, value > bound)


@pytest.mark.parametrize("engine", ENGINES)
def test_against_levels(engine, tmp_path):
    more = [(0, 0, "-")] * 5 + [(0.1, -1, "-"), (0, 0, "?"), (2, 0, "!")]
    results = against_levels(dilutions(more=more), curve={"berkson_cv_percent": 10})
    text = words(rendered(results, tmp_path, engine))
    first = squeezed(pdf_pages(tmp_path / "report.pdf")[0])
    # C95 is that of tests/stats/test_binary.py, widened as in test_misreading.py.
    # Shares are from R 4.5.3's prop.test(correct = FALSE).
    assert squeezed("C95 (IU/mL) 4.0 (2.4 to ∞) at most 8 ▲ Inconclusive") in first
    second = squeezed(pdf_pages(tmp_path / "report.pdf")[1])
    assert "Approvedby" in first or ("Approvedby" in second and "Thresholdandsource" in second)
    for part in (
        "1 equivocal and 1 invalid",
        "C5 5% 0.25 (0.13 to 0.38)",
        "4.0 (2.7 to 7.1)",
        "2 16 of 20 0 80.0% (58.4% to 91.9%)",
        "0 (blank) 0 of 5 1",
        "<0.1 0 of 1",
        "Samples with an equivocal result: S127.",
        "S128 2.00 invalid No result",
        "Firth D.",
    ):
        assert part in text
    for model in results.analytes[0].qualitative.detection.models.values():
        assert re.search(rf"{model.label} [^✓▲✗]* {model.aic:.1f} {model.bic:.1f} ", text)
    assert "corrected 3.8" in text and len(Page(tmp_path / "report.html").alts) == 2
    assert not re.search("Deming|Bland|Cohen|bias|nan", text.replace("Provenance", ""))


@pytest.mark.parametrize(
    ("data", "settings", "said"),
    [
        (dilutions(positives=SEPARATED), {"curve": {"model": "plain"}}, "(separation)"),
        (dilutions(positives=GRADED[::-1]), {}, "do not become more frequent"),
        (dilutions(positives=[0] * 6), {}, "could not be fitted"),
        (dilutions(positives=[0], levels=[0]), {}, "could not be fitted"),
    ],
)
def test_a_withheld_figure_is_a_dash(data, settings, said, tmp_path):
    results = against_levels(data, **settings)
    text = words(rendered(results, tmp_path, formats=["html"]))
    assert "C95 (IU/mL) – at most 8 ▲ Inconclusive" in text and said in text
    assert not re.search(r"C95 95% \d", text)


def test_a_nearly_flat_curve_prints_no_endless_number(tmp_path):
    results = against_levels(dilutions())
    (found,) = results.analytes
    endless = replace(found.qualitative.claims[0], found=Estimate(7e8, 3, 2e42))
    results = replace(
        results, analytes=(replace(found, qualitative=replace(found.qualitative, claims=(endless,))),)
    )
    text = words(rendered(results, tmp_path, formats=["html"]))
    assert "700000000 (3 to ∞) at most 8" in text


def test_a_continuous_comparator_on_a_linear_scale(tmp_path):
    more = [(at / 25 - 4, 0, "+-"[at * 37 % 200 > at]) for at in range(200)]
    results = against_levels(dilutions(positives=[], levels=[], more=more), curve={"scale": "linear"})
    text = words(rendered(results, tmp_path, formats=["html"]))
    assert "from −4.00 to −3.24" in text and "pooled" in text


@pytest.mark.parametrize("engine", ENGINES)
def test_against_another_method(engine, tmp_path):
    settings = {HOSTILE: {"minimum_agreement": {"positive": 90}}}
    results = results_of(crossed(HOSTILE, samples=[HOSTILE]), settings=settings)
    text = words(rendered(results, tmp_path, engine))
    for part in (
        "Positive agreement 96.7% (88.6% to 99.1%) at least 90% ▲ Inconclusive",  # R 4.5.3's prop.test
        "Candidate positive 58 0 1 59 Candidate equivocal 1 0 0 1 Candidate negative 2 0 99 101",
        "Total 61 0 100 161",
        "157 of 160 98.1%",
        "Cohen’s kappa",
        "McNemar’s exact test: p = 1.000",
        f"Negative Positive 2 {HOSTILE} and S2",
        "S3 negative positive",
    ):
        assert part in text
    assert not re.search("Deming|Firth|probit", text)
    assert squeezed(f"{HOSTILE} and S2") in squeezed("".join(pdf_pages(tmp_path / "report.pdf")))


def test_no_equivocal_row_without_equivocal_results(tmp_path):
    text = words(rendered(results_of(crossed(cells={"++": 30})), tmp_path, formats=["html"]))
    assert "Candidate positive 30 0 30 Candidate negative 0 0 0" in text
    assert "0 of 0 – " in text and "No sample is positive by one method" in text


def test_a_mixed_panel(tmp_path, capsys):
    results = mixed_panel()
    text = words(rendered(results, tmp_path, formats=["html"]))
    assert "1 accepted, 1 inconclusive, 1 not accepted, 1 not assessed" in text
    assert re.search(
        r"Virus ✗ Not accepted 127 C50 .* within 0.5 to 2 ✓ C95 \(IU/mL\) 4.0 \(2.4 to ∞\) at most 2 ✗ "
        r"Antigen ▲ Inconclusive .* Unjudged ○ Not assessed 161 Bias is .* Intercept r Sodium ✓ Accepted",
        text,
    )
    labels = ElementTree.parse(tmp_path / "source/figures/overview-1.svg").findall(".//{*}text")
    chart = " ".join("".join(label.itertext()) for label in labels)
    assert "Virus Not accepted (qualitative) Antigen Inconclusive (qualitative) Sodium" in chart
    assert all(name in text for name in ("Deming WE.", "Firth D.", "McNemar Q."))
    show_verdicts(results)
    assert "C95 (IU/mL) 4.0 (2.4 to ∞) at most 2 not-accepted" in " ".join(capsys.readouterr().out.split())


def test_a_dilution_series_takes_one_page_of_a_panel_and_the_rest_folds_away(tmp_path):
    pages = pdf_pages(rendered(mixed_panel(), tmp_path) / "report.pdf")
    (at,) = (at for at, page in enumerate(pages) if "C5, C50 and C95" in page and "Figure 2." in page)
    assert "Hit rates" not in pages[at] and "Antigen" in pages[at + 1]
    fold = re.search(r"<details>(.*?)</details>", (tmp_path / "report.html").read_text("utf-8"), re.S)[1]
    assert all(part in fold for part in ("Virus", "Hit rates", "Models side by side", "quantile residuals"))


def test_the_claim_that_is_missed_by_most_comes_first():
    lost = {"Near": 15, "Far": 30}
    results = results_of(
        *(crossed(name, {"++": 60 - n, "+-": n, "--": 40}) for name, n in lost.items()),
        settings={name: {"minimum_agreement": {"positive": 90}} for name in lost},
    )
    assert [chapter.analyte.name for chapter in worst_first(results.analytes)] == ["Far", "Near"]


def test_a_quantitative_report_has_no_qualitative_prose(tmp_path):
    text = words(rendered(results_of(analyte()), tmp_path, formats=["html"]))
    assert "Deming WE." in text and not re.search("Firth|McNemar|quivocal", text)
