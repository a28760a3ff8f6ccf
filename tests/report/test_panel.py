"""The panel report: its order, links and accounting. All data here are simulated."""

import re
from dataclasses import replace
from math import nan
from statistics import correlation

import pypdf
import pytest

from mcreport.kinds.comparison.line_facts import line_facts
from mcreport.kinds.findings import Finding
from mcreport.report import attention, overview, sample_account
from mcreport.report.figure_files import draw_figures, draw_overview
from mcreport.report.ranking import worst_first
from mcreport.stats.fits import Estimate
from tests.report.documents import (
    ENGINES,
    JUDGED,
    analyte,
    pdf_pages,
    rendered,
    results_of,
    squeezed,
    text_of,
)
from tests.report.test_figures import assert_legible, texts

AWKWARD = '- {{< env HOME >}} a|b](#x) *c* <b>#read("x") {#id}'
SITE = "1. {{< env HOME >}} |$x$| ]"
NOTE = "The left column was taken as x."
SOURCE = "Half of *a* | stated <limit>"
ORDER = ["Far", "Off", "Few", "Empty", "Open", AWKWARD, "Rescued", "Close"]


def with_statuses(data, **statuses):
    """The first samples get these statuses, so many of each."""
    first = [status.replace("_", "-") for status, count in statuses.items() for _ in range(count)]
    remarks = [f"why {status}" for status in first]
    return replace(data, status=first + data.status[len(first) :], remark=remarks + data.remark[len(first) :])


def sourced(found):
    return replace(found, limits=tuple(replace(limit, allowable_source=SOURCE) for limit in found.limits))


def at_two_sites(data):
    return replace(data, groups={"Site": [SITE, "North"] * (len(data.sample) // 2)})


@pytest.fixture(scope="module")
def results():
    rescued = analyte("Rescued", sd=0.05, b=1.03)
    rescued.y.value[:12] *= 2
    settings = {name: JUDGED for name in ORDER if name != "Open"}
    settings["Rescued"] = JUDGED | {
        "exclusions": [{"sample": f"S{i}", "reason": "Clot"} for i in range(1, 13)]
    }
    found = results_of(
        with_statuses(analyte("Close", sd=0.05), control=2, unmatched=3),
        analyte("Off", sd=0.05, b=1.2),
        analyte("Open"),
        at_two_sites(analyte(AWKWARD, n=60, sd=0.05, b=1.06)),
        replace(analyte("Empty", pairs=([1, 2], [nan, nan])), problem="The candidate has no results."),
        rescued,
        with_statuses(analyte("Far", sd=0.05, b=0.6), control=2, no_result=1),
        analyte("Few", n=12, sd=0.05),
        settings=settings,
        notes=(NOTE,),
    )
    return replace(
        found, analytes=tuple(map(sourced, found.analytes)), sources=(replace(found.sources[0], rows=1274),)
    )


@pytest.fixture(scope="module", params=ENGINES)
def report(results, request, tmp_path_factory):
    return rendered(results, tmp_path_factory.mktemp("panel"), request.param)


def test_the_order_is_by_verdict_and_then_by_reach(results):
    assert [chapter.analyte.name for chapter in worst_first(results.analytes)] == ORDER


def test_the_worst_limit_is_the_one_that_sets_the_verdict(results):
    close = results.analytes[0]
    held = replace(close.limits[0], verdict="inconclusive", allowable=1, bias=Estimate(0, -0.1, 0.1))
    wide = replace(close.limits[1], allowable=1, bias=Estimate(-0.5, -0.9, -0.1))
    assert worst_first([replace(close, limits=(wide, held))])[0].worst_limit is held


def test_page_one_has_the_counts_the_notes_and_what_rests_on_exclusions(report):
    first = squeezed(pdf_pages(report / "report.pdf")[0])
    expected = [
        "3 accepted, 1 inconclusive, 2 not accepted, 1 not assessed, 1 unusable",
        "The acceptance depends on exclusions for Rescued.",
        NOTE,
    ]
    assert [words for words in expected if squeezed(words) not in first] == []
    text = text_of(report / "report.html")
    assert text.replace("under “Approved by”", "").count("Approved by") == 1
    assert text.partition("Needs attention")[2].lstrip().startswith("Finding Analytes Not accepted.")
    assert text.count("What to do Check the units, calibration and lots.") == 2


def test_each_html_link_leads_to_its_chapter(report):
    page = " ".join((report / "report.html").read_text("utf-8").split())
    headings = dict(re.findall(r'<h2 id="(analyte-\d+)"[^>]*>(.*?)</h2>', page))
    links = re.findall(r'<a href="#(analyte-\d+)">(.*?)</a>', page[page.index('id="summary"') :])
    assert len(headings) == len(ORDER)
    assert [anchor for anchor, _ in links[: len(ORDER)]] == list(headings)
    assert [name for anchor, name in links if name[:1].isalpha() and headings[anchor] != name] == []


def test_the_pdf_s_links_bookmarks_and_page_numbers_agree(report):
    reader = pypdf.PdfReader(report / "report.pdf")
    marks = [mark for mark in reader.outline[1] if not isinstance(mark, list) and mark.title in ORDER]
    assert [mark.title for mark in marks] == ORDER
    starts = [reader.get_destination_page_number(mark) for mark in marks]
    opening = squeezed("".join(pdf_pages(report / "report.pdf")[: starts[0]]))
    assert all(
        squeezed(f"{name} p. {start + 1}") in opening for name, start in zip(ORDER, starts, strict=True)
    )
    targets = {
        reader.get_destination_page_number(reader.named_destinations[link.get_object()["/Dest"]])
        for page in reader.pages[: starts[0]]
        for link in page.get("/Annots", [])
        if link.get_object()["/Subtype"] == "/Link"
    }
    assert targets == set(starts)
    assert starts[-1] - starts[0] <= len(ORDER) - 1


@pytest.mark.parametrize("extension", ["pdf", "html"])
def test_every_sample_is_accounted_for(report, extension):
    text = squeezed(text_of(report / f"report.{extension}"))
    expected = [
        "Close 40 35 3 0 2 0",
        "Far 40 37 0 1 2 0",
        "Empty 2 0 0 2 0 0",
        "Rescued 40 28 0 0 0 12",
        "Total 274 252 3 3 4 12",
        "1,274 rows of pairs.csv",
        "Control why control 4 Far, Close: S1, S2",
        "Unmatched why unmatched 3 Close: S3, S4, S5",
    ]
    assert [words for words in expected if squeezed(words) not in text] == []


@pytest.mark.parametrize("extension", ["pdf", "html"])
def test_names_and_sources_stay_text(report, extension):
    text = squeezed(text_of(report / f"report.{extension}"))
    expected = [f"Site: {SITE} ✓ Accepted 30", f"{AWKWARD} ✓ Accepted", f"Source of the allowance: {SOURCE}"]
    assert [words for words in expected if squeezed(words) not in text] == []


def test_thresholds_are_given_once_and_an_unusable_analyte_gets_a_few_lines(report, results):
    text = text_of(report / "report.html")
    assert text.count(results.analytes[0].checks["linearity"].threshold) == 1
    chapter = re.search(r"Empty ⊘ Unusable The candidate has no results\.(.*?) Open ", text)
    assert len(chapter[1]) < 100
    assert not re.findall(r"\bnan\b|\binf\b|None(?! flagged)|:::|\(\)|\.mc-", text)


def test_a_shared_finding_is_said_once_and_an_unfamiliar_one_is_kept(results):
    new = Finding("new", "particular", "Something new.")
    analytes = [replace(found, concerns=(*found.concerns, new)) for found in results.analytes[:2]]
    concerns = attention.concerns(worst_first([*analytes, results.analytes[6]]))
    said = [(each.sentence, [chapter.analyte.name for chapter in each.chapters]) for each in concerns]
    assert ("Something new.", ["Off", "Close"]) in said
    assert ("Some samples could not be compared, for want of a result.", ["Far", "Close"]) in said


def test_a_held_back_limit_has_a_dash_and_each_chapter_has_the_regression_s_own_bias(report, results):
    text = text_of(report / "report.html")
    assert re.search(r"Few ▲ Inconclusive 12 5 mg/L [^±]*±[\d.]+ – ", text)
    assert "A dash marks a limit held back" in text
    assert text.count("Regression’s own bias") == sum(
        bool(found.limits) and not found.unusable for found in results.analytes
    )


def test_the_appendix_has_every_check_and_model_and_folds_away(report, results):
    folds = re.findall(r"<details>(.*?)</details>", (report / "report.html").read_text("utf-8"), re.S)
    assert len(folds) == len(ORDER) - 1
    far, fold = results.analytes[6], " ".join(folds[0].split())
    assert re.match(r"\s*<summary>\s*<h3>Far", fold)
    expected = [*(fit.label for fit in far.fits.values()), *(check.title for check in far.checks.values())]
    assert [words for words in [*expected, "outside at 5 and 15"] if words not in fold] == []


def test_only_an_analyte_in_doubt_gets_the_strip_of_further_plots(results, tmp_path):
    drawn = {a.name: each for a, each in zip(results.analytes, draw_figures(results, tmp_path), strict=True)}
    assert {"Residual (SD)", "Ratio (y / x)", "Rank of the mean"} <= set(
        texts(tmp_path / drawn["Off"]["strip"].path)
    )
    close = results.analytes[0]
    for status in ("pass", "warn"):
        checked = replace(close, checks={"range": replace(close.checks["range"], status=status)})
        figures = draw_figures(replace(results, analytes=(checked, close)), tmp_path)[0]
        assert ("strip" in figures) == (status == "warn")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("count", "shared"), [(2, False), (8, True)])
def test_a_sign_off_that_opens_a_page_shares_it(results, count, shared, engine, tmp_path):
    clear = replace(results.analytes[0], concerns=(), checks={})
    panel = replace(results, analytes=tuple(replace(clear, name=f"Test {at}") for at in range(count)))
    pages = pdf_pages(rendered(panel, tmp_path, engine, ["pdf"]) / "report.pdf")
    (signed,) = (squeezed(page) for page in pages if "Approved by" in page)
    assert ("Backtothesummary" in signed, "worstfirst" in signed) == (shared, not shared)


def test_the_summary_has_the_line_and_the_correlation(report, results):
    close = results.analytes[0]
    facts, data, used = line_facts(close), close.samples.data, close.samples.analysed
    assert facts.r == f"{correlation(data.x.value[used].tolist(), data.y.value[used].tolist()):.4f}"
    assert f"{facts.slope} {facts.intercept} {facts.r}" in text_of(report / "report.html")


def test_a_long_list_is_cut_short_and_says_so(results, tmp_path, monkeypatch):
    monkeypatch.setattr(sample_account, "MOST_IDS", 5)
    text = text_of(rendered(results, tmp_path, formats=["html"]) / "report.html")
    assert "Rescued: S1, S2, S3, S4, S5 " in text
    assert "Rescued has 7 more. data.csv" in text


def test_the_chart_has_every_judged_analyte_in_order_and_all_figures_are_legible(
    results, tmp_path, monkeypatch
):
    monkeypatch.setattr(overview, "MOST_ROWS", 4)
    parts = draw_overview(results, tmp_path)
    names = [[text for text in texts(tmp_path / part.path) if text in ORDER] for part in parts]
    assert names == [["Far", "Off", "Few"], ["Rescued", "Close"]]
    assert "2 of the analytes" in parts[0].caption
    for figure in [*parts, *(f for figures in draw_figures(results, tmp_path) for f in figures.values())]:
        assert_legible(figure, tmp_path)


def test_a_single_analyte_shows_its_subgroups_and_the_allowance_s_source(results, tmp_path):
    alone = replace(results, analytes=results.analytes[3:4])
    text = text_of(rendered(alone, tmp_path) / "report.html")
    assert [
        words for words in (f"Site: {SITE}", "Site: North", SOURCE, "1,274 rows") if words not in text
    ] == []


def test_a_panel_of_degenerate_analytes_still_gets_a_clean_report(tmp_path):
    found = results_of(
        analyte("Two", pairs=([1, 2], [1, 2])),
        analyte("Level", pairs=([5] * 25, range(25))),
        analyte("Exact", sd=0),
        analyte("Many"),
        settings={**dict.fromkeys(["Two", "Level", "Exact", "Absent"], JUDGED), "Many": {"limits": range(7)}},
    )
    text = text_of(rendered(found, tmp_path) / "report.html")
    assert "1 unusable" in text
    assert not re.findall(r"\bnan\b|\binf\b|None(?! flagged)|:::|\||\{|\\|\*|\(\)", text)
