"""What an inspector asks for."""

import pytest

import mcreport
from mcreport.errors import InputError
from tests.report.documents import JUDGED, analyte, pdf_pages, rendered, results_of, squeezed, text_of
from tests.studies import simulated, write_study

STATED = {
    "tested": {"first_day": "2026-12-01", "last_day": "2026-12-14"},
    "specimen": "Serum",
    "candidate": {"serial_number": "SN*7", "lot": "R-1", "calibrator_lot": "C-2"},
}
OWN = JUDGED | {"allowable_source": "Our *policy*", "total_allowable_error": "20%", "candidate": {"sd": 0.2}}


def test_what_was_stated_is_on_page_one(tmp_path):
    results = results_of(analyte(), settings={"Test": OWN}, **STATED)
    first = squeezed(pdf_pages(rendered(results, tmp_path) / "report.pdf")[0])
    assert squeezed("Comparative method’s serial number,") in first
    wanted = ["2026-12-01 to 2026-12-14", "Specimen: Serum", "SN*7", "R-1", "C-2", "candidate SD 0.2 mg/L"]
    assert [
        words for words in [*wanted, "Checks that could not be made:"] if squeezed(words) not in first
    ] == []
    (found,) = results.analytes
    assert found.limits[0].allowable_source == found.total_error.source == "Our *policy*."


def test_a_panel_says_what_was_not_stated_and_what_sets_an_analyte_apart(tmp_path):
    own = JUDGED | {"specimen": "Urine", "candidate": {"calibrator_lot": "C-9"}}
    results = results_of(analyte("A"), analyte("B"), settings={"A": own, "B": JUDGED})
    text = text_of(rendered(results, tmp_path, formats=("html",)) / "report.html")
    wanted = [
        "Days of testing: not stated",
        "Serial number, reagent lot and calibrator lot of some analytes: not stated",
        "Specimen: Urine",
        "calibrator lot C-9",
        "Source of the allowable bias: not stated",
        "Drift (every analyte)",
    ]
    assert [words for words in wanted if words not in text] == []


def test_the_days_must_be_in_order(tmp_path):
    write_study(tmp_path, *simulated(), "", "tested = { first_day = 2026-12-02, last_day = 2026-12-01 }")
    with pytest.raises(InputError, match="last_day is before first_day"):
        mcreport.analyse(tmp_path)
