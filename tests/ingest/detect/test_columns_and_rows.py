"""Simulated exports with awkward columns and rows. Expected values are those typed in."""

import pytest

from mcreport.errors import InputError
from tests.ingest.panels import read, text
from tests.ingest.questions import answered
from tests.ingest.simulated import (
    HIGH,
    IDS,
    NEW,
    NEW_2,
    OLD,
    OLD_2,
    PAIRS,
    PAIRS_2,
    exports,
    pairs,
    pairs_of,
    panel,
    plain,
    table,
    zipped,
)

BOTH = {"Creatinine": PAIRS, "Urea": PAIRS_2}
TESTS = ["Creatinine"] * 24 + ["Urea"] * 24


def test_absolute_counts_are_analytes(tmp_path):
    files = exports(lambda a, b: table("Specimen|PLT||MON#|", IDS, a, "10^9/L", b, "10^9/L"))
    assert panel(read(tmp_path, *files)) == {"PLT": PAIRS, "MON#": PAIRS_2}


@pytest.mark.parametrize("heading", ["Assay abbreviation", "Test long name"])
def test_tests_under_a_longer_heading_are_kept_apart(tmp_path, heading):
    files = exports(lambda a, b: table(f"Sample ID|{heading}|Result", IDS * 2, TESTS, a + b)[:30])
    assert panel(read(tmp_path, *files)) == {"Creatinine": PAIRS, "Urea": zipped(OLD_2[:5], NEW_2[:5])}


def test_rows_marked_as_calibrators_and_controls(tmp_path):
    ids, kinds = ["B9001", "B9002", "B9003", *IDS], ["Calibrator", "Calibrator", "QC", *["Patient"] * 24]
    files = exports(lambda a, _: table("Record type|Sample ID|Result", kinds, ids, [1, 500, 100, *a]))
    dataset = read(tmp_path, *files)
    assert pairs(dataset) == PAIRS and dataset.analytes[0].status.count("control") == 6


def test_marker_of_patients_is_not_the_id(tmp_path):
    files = exports(lambda a, b: table("Patient/QC|Specimen/QC ID|Assay|Result", "P", IDS * 2, TESTS, a + b))
    dataset = answered(tmp_path, *files, choose="Specimen/QC ID")
    assert panel(dataset) == BOTH and dataset.analytes[0].sample == IDS


def flagged(flag):
    headings = "Sample ID|Creatinine|Creatinine flag|Urea"
    return table(headings, IDS, OLD, "", OLD_2), table(headings, IDS, NEW, [flag, *[""] * 23], NEW_2)


def test_result_flagged_as_an_error_is_set_aside_and_listed(tmp_path):
    dataset = read(tmp_path, *flagged("Error"))
    assert panel(dataset) == {"Creatinine": zipped(OLD[1:], NEW[1:]), "Urea": PAIRS_2}
    assert "flagged" in dataset.analytes[0].remark[0]


def test_unknown_flag_is_a_question(tmp_path):
    dataset = answered(tmp_path, *flagged("Zq"), choose="aside")
    assert panel(dataset) == {"Creatinine": zipped(OLD[1:], NEW[1:]), "Urea": PAIRS_2}


def test_quantities_beside_a_detected_column_are_no_dilution_series(tmp_path):
    headings = "Specimen ID|Detected|Result|Valid"
    files = exports(lambda a, _: table(headings, IDS, "1", [f"{each} IU/mL" for each in a], "1"))
    dataset = read(tmp_path, *files)
    assert pairs(dataset) == PAIRS and dataset.analytes[0].unit == "IU/mL"


def test_sheet_of_another_experiment_is_no_analyte(tmp_path):
    precision = table("Day|Run 1|Run 2", [1, 2, 3, 4, 5], [99, 101, 100, 98, 102], [100, 99, 102, 99, 101])
    assert panel(read(tmp_path, {"Precision": precision, "Creatinine": plain()})) == {"Creatinine": PAIRS}


def test_analysers_judgement_is_no_analyte(tmp_path):
    judged, marks = ["Positive", "Negative", "Negative"] * 8, ["+", "", "", "-"] * 6
    headings = "Sample ID|PLT(10^3/uL)|PLT/M|Judgment|RET#(10^9/L)"
    files = exports(lambda a, b: table(headings, IDS, a, marks, judged, b))
    assert panel(read(tmp_path, *files)) == {"PLT": PAIRS, "RET#": PAIRS_2}


def test_model_number_heads_a_column(tmp_path):
    assert pairs(read(tmp_path, table("Accession|Bench|5800", IDS, OLD, NEW))) == PAIRS


def test_one_control_run_very_many_times(tmp_path):
    runs = [100 + at % 9 for at in range(130)]
    files = exports(lambda a, _: table("Sample ID|Result", ["CREA-QC-2"] * 130 + IDS, runs + a))
    dataset = read(tmp_path, *files)
    assert pairs(dataset) == PAIRS
    assert "CREA-QC-2" in dataset.analytes[0].sample and "260 rows" in " ".join(dataset.notes)


def test_column_exported_twice(tmp_path):
    files = exports(lambda a, b: table("Sample ID|Urea|Creatinine|Urea", IDS, b, a, b))
    assert panel(read(tmp_path, *files)) == BOTH


def test_table_of_results_among_others(tmp_path):
    def layout(results, _):
        curve = table("Standard|Signal|Nominal", ["Std1", "Std2", "Std3"], [0.1, 0.9, 2.2], [10, 100, 500])
        found = table("Sample ID|Test|Result", IDS, "Creatinine", results)
        return [["[Calibration]"], *curve, [], ["[Results]"], *found, [], ["[Log]"], ["Errors", "none"]]

    assert panel(read(tmp_path, *exports(layout))) == {"Creatinine": PAIRS}


def test_column_that_names_the_panel_is_not_the_analyte(tmp_path):
    headings = "Sample ID|Assay|Instrument|Creatinine|Urea"
    rows = table(headings, IDS * 2, "Renal profile", ["Old"] * 24 + ["New"] * 24, OLD + NEW, OLD_2 + NEW_2)
    assert panel(read(tmp_path, rows)) == BOTH


def test_units_in_a_stated_japanese_encoding(tmp_path):
    headings = "Sample ID|Creatinine(μmol/L)|Urea(mmol/L)|コメント"
    files = exports(lambda a, b: text(table(headings, IDS, a, b, "再検査は不要です")).encode("shift_jis"))
    dataset = read(tmp_path, *files, encoding="shift_jis")
    assert panel(dataset) == BOTH and dataset.analytes[0].unit in ("µmol/L", "μmol/L")


def test_peer_groups_sd_is_not_the_candidate(tmp_path):
    spread = [round(0.06 * each, 1) for each in OLD]
    first, second = ([each + step * (at % 3) for at, each in enumerate(NEW)] for step in (-1, 1))
    rows = table("Specimen|Mean|SD|Result 1|Result 2", IDS, OLD, spread, first, second)
    assert pairs(answered(tmp_path, rows, choose="x: 'Mean'; y: 'Result 1' and")) == PAIRS


def test_capture_of_messages_is_named(tmp_path):
    capture = "MSH|^~\\&|BENCH\rOBR|1|B2040\rOBX|1|NM|CREA^Creatinine||62|umol/L\r"
    with pytest.raises(InputError, match="HL7"):
        read(tmp_path, capture, plain())


def test_every_column_is_accounted_for(tmp_path):
    dataset = read(tmp_path, table("Sample|Comment|Old|New", IDS, "none", OLD, HIGH))
    found = [(each.position, each.heading, each.role) for each in dataset.columns]
    assert found == [(1, "Sample", "sample"), (2, "Comment", "ignore"), (3, "Old", "x"), (4, "New", "y")]
    assert pairs_of(dataset.analytes[0]) == zipped(OLD, HIGH)
