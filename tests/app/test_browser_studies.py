"""Each kind of study in Chromium, from the empty page to its verdict or its report."""

import io
import tomllib

import openpyxl
import pytest

import mcreport
from mcreport.api.workspace.sections import TITLES
from mcreport.app.vocabulary import VERDICTS
from tests.app.browsing import BOTH, CURRENT, NEW, needs_chromium
from tests.commands import run
from tests.record.signers import PASSPHRASE, make_key
from tests.studies import EXAMPLES

pytestmark = needs_chromium
CHANGEOVER = EXAMPLES / "changeover"
MARKUP = "<img src=x onerror=alert(1)> & <b>co</b>"
WATCH_PROGRESS = """window.steps = new Set(); const notice = document.getElementById("notice");
    new MutationObserver(() => notice.querySelector("progress") && steps.add(notice.textContent))
        .observe(notice, { childList: true })"""
# The cells to type, and the same as settings.
CRITERIA = {
    "precision": (
        {"Claimed repeatability CV (%)": "0.4", "Claimed within-laboratory CV (%)": "0.56"},
        "claimed_repeatability_cv = 0.4\nclaimed_within_lab_cv = 0.56",
    ),
    "linearity": ({"Allowable nonlinearity": "1.5%"}, 'allowable_nonlinearity = "1.5%"'),
    "reference-interval": ({"Reference interval": "141 to 145"}, "reference_interval = [141, 145]"),
    "comparability": (
        {"Decision limits": "130; 150", "Allowable bias": "1.5%"},
        'limits = [130, 150]\nallowable = "1.5%"',
    ),
    "detection-limits": (
        {"Claimed LoB": "11.5", "Claimed LoD": "28.75"},
        "claimed_lob = 11.5\nclaimed_lod = 28.75",
    ),
    "carry-over": ({"Allowable carry-over": "1%"}, 'allowable_carry_over = "1%"'),
}


def rows_of(path, *analytes):
    heading, *rows = (EXAMPLES / path).read_text("utf-8").splitlines(keepends=True)
    return heading + "".join(row for row in rows if {*analytes} & {*row.split(",")})


def changeover_exports():
    """Four of the thirty analytes, as the report is computed three times. Creatinine's units differ."""
    lines = (CHANGEOVER / "old.csv").read_bytes().splitlines(keepends=True)
    rows = [line for line in lines[3:] if line.split(b";")[3] in (b"NA", b"K", b"GLU", b"CREA")]
    book = openpyxl.load_workbook(CHANGEOVER / "new.xlsx")
    for cell in reversed(book.active[3][3:]):
        if cell.value not in ("Na", "K", "GLUC", "CREA"):
            book.active.delete_cols(cell.column)
    book.save(stream := io.BytesIO())
    return b"".join(lines[:3] + rows), stream.getvalue()


def by_hand(folder, section, content, settings):
    (folder / "results.csv").write_text(content, "utf-8")
    (folder / "study.toml").write_text(f'[{section}]\nfiles = ["results.csv"]\n{settings}', "utf-8")
    return mcreport.analyse(folder)


def assert_shown(tab, found):
    verdict, statement = tab.texts("main .box > *")[:2]
    assert verdict[2:] == VERDICTS[found.verdict][2] != "Not assessed"
    assert statement == " ".join(found.statement.split())


def test_the_changeover_from_two_exports_to_a_signed_and_verified_report(tab, tmp_path):
    page = tab.page
    old, new = changeover_exports()
    tab.start()
    tab.drop(CURRENT, "old.csv", old)
    assert "Now the other method's export" in tab.text()
    tab.drop(NEW, "new.xlsx", new)
    tab.press("Reruns: the last")
    tab.press("Multiply by")
    assert tab.text("#found") == "4 analytes"
    tab.audit()

    tab.follow("Next: criteria")
    given = tomllib.loads((CHANGEOVER / "study.toml").read_text("utf-8"))["analytes"]
    block = [
        [own["comparative"]["code"], own["unit"], "; ".join(map(str, own["limits"])), own["allowable"]]
        for own in (given["Glucose"], given["Potassium"], given["Sodium"])
    ]
    tab.field("Name of NA").focus()
    tab.paste(block)
    assert tab.text("#tally").startswith("3 of 4")
    assert tab.field("K: Allowable bias").input_value() == "0.15"
    tab.press("Confirm and see")
    tab.audit()
    tab.press("Approve")
    with page.expect_navigation():
        page.locator("#analytes").get_by_text("K", exact=True).click()

    spot = page.locator('.plot circle[data-sample="004141"]').first
    spot.hover()
    assert tab.text(".tip").startswith("004141\n")
    current, new = tab.texts("tr:has(th:text-is('004141')) td")[:2]
    assert current in tab.text(".tip") and new in tab.text(".tip")
    spot.click()
    tab.press("Exclude", refused="reason")
    tab.fill("Reason to exclude", "Haemolysed in storage")
    tab.press("Exclude")
    assert "004141: Haemolysed in storage" in tab.text()
    page.get_by_label("Approved with conditions").check()
    tab.press("Record the decision", refused="condition")
    tab.fill("Reason or conditions", MARKUP)
    tab.press("Record the decision")

    tab.follow("Next: report")
    tab.field("Laboratory").fill("Core laboratory")
    page.evaluate(WATCH_PROGRESS)
    tab.press("Build the report")
    assert page.evaluate("steps.size") > 2
    report_id, report = tab.text("#report-id"), page.frame_locator("iframe").locator("body")
    report.get_by_text("Core laboratory").first.wait_for()
    for words in (report_id, "Haemolysed in storage", MARKUP):
        assert words in report.text_content()

    tab.unfold("Sign…")
    tab.press("Sign the PDF", refused="Choose your key file")
    page.get_by_label("Your key file").set_input_files(make_key(tmp_path, "Laboratory director").p12)
    tab.press("Sign the PDF", refused="what your signature means")
    page.get_by_label("Meaning").select_option("approved")
    tab.fill("Its passphrase", "wrong")
    tab.press("Sign the PDF", refused="passphrase")
    tab.audit()
    tab.fill("Its passphrase", PASSPHRASE)
    tab.press("Sign the PDF")
    assert tab.text("#reports small") == "Signed"
    pdf = tab.download("Download PDF")

    tab.follow("Verify a report")
    tab.drop("The report's PDF", "notes.pdf", "Not a PDF", refused="is not a PDF")
    tab.drop("The report's PDF", "cut.pdf", pdf[:2000])
    assert "cut.pdf" in tab.text("#outcome .box.bad")
    tab.drop("The report's PDF", "signed.pdf", pdf)
    assert report_id in tab.text("#outcome .box.good") and "Laboratory director" in tab.text("#outcome")
    tab.audit()
    built = run("build", tab.folder, "--out", tmp_path / "again", "--format", "html")
    assert report_id in built.out


@pytest.mark.parametrize("kind", CRITERIA)
def test_an_experiment_gets_the_verdict_of_the_same_settings_typed_by_hand(tab, tmp_path, kind):
    cells, settings = CRITERIA[kind]
    content = rows_of(f"verification/{kind}.csv", "Sodium")
    tab.start(TITLES[kind])
    tab.drop("results", "results.csv", content)
    tab.follow("Next: criteria")
    for label, words in {"Unit": "mmol/L", **cells}.items():
        tab.type_in(f"Sodium: {label}", words)
    tab.press("Confirm and see")
    tab.follow("Sodium")
    settings = f'[analytes.Sodium]\nunit = "mmol/L"\n{settings}'
    (expected,) = by_hand(tmp_path, kind.replace("-", "_"), content, settings).experiments
    assert_shown(tab, expected)


def test_qualitative_tests_get_the_verdicts_of_the_same_settings_typed_by_hand(tab, tmp_path):
    content = rows_of("qualitative/results.csv", "HBsAg", "Urine hCG")
    tab.start()
    tab.drop(BOTH, "results.csv", content)
    tab.follow("Next: criteria")
    tab.type_in("HBsAg: Minimum positive agreement (%)", "90")
    tab.type_in("HBsAg: Minimum negative agreement (%)", "99")
    tab.type_in("Urine hCG: Range for C50", "12 to 25")
    tab.press("Confirm and see")
    settings = (
        "[analytes.HBsAg]\nminimum_agreement = { positive = 90, negative = 99 }\n"
        '[analytes."Urine hCG"]\nclaim = { c50 = [12, 25] }'
    )
    first, second = by_hand(tmp_path, "data", content, settings).analytes
    for expected in (first, second):
        tab.follow(expected.name)
        assert_shown(tab, expected)


def test_several_experiments_make_one_report_without_an_excluded_result(tab):
    settings = "\n".join(
        ['[analytes.Sodium]\nunit = "mmol/L"', CRITERIA["precision"][1], CRITERIA["linearity"][1]]
    )
    tab.open_with(rows_of("verification/precision.csv", "Sodium"), kind="precision", settings=settings)
    tab.unfold("Add an experiment")
    tab.press(TITLES["linearity"])
    tab.audit()
    tab.drop("results", "line.csv", rows_of("verification/linearity.csv", "Sodium"))
    tab.follow("Next: criteria")
    tab.press("Confirm and see")
    tab.follow("Sodium")
    tab.unfold("Results, and excluding one")
    tab.fill("Row in the file", "99")
    tab.fill("Reason to exclude", "Bubble in the cup")
    tab.press("Exclude", refused="99")
    tab.fill("Row in the file", "2")
    tab.page.locator("select[name=column]").first.select_option("Replicate 2")
    tab.press("Exclude")
    assert "excluded (was 131.1): Bubble in the cup" in tab.text()
    tab.audit()
    tab.follow("Next: report")
    tab.press("Build the report")
    report = tab.page.frame_locator("iframe").locator("body")
    report.get_by_text("Sodium").first.wait_for()
    assert "Sodium: 1 result excluded" in report.text_content()
    assert "excluded (was 131.1): Bubble in the cup" in (tab.folder / "report/data.csv").read_text("utf-8")
    assert TITLES["precision"] in report.text_content() and TITLES["linearity"] in report.text_content()
    tab.field("Specimen").fill("Serum")
    tab.page.keyboard.press("Tab")
    tab.settle()
    assert "has changed since it was built" in tab.text("#reports") and "Sign…" not in tab.text("#reports")
