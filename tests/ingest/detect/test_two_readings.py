"""Simulated files that a guess would misread. Expected values are those typed in."""

import pytest

from mcreport.errors import InputError
from tests.ingest.panels import read, text
from tests.ingest.questions import answered, asked, read_under
from tests.ingest.simulated import (
    HIGH,
    IDS,
    NEW,
    NEW_2,
    OLD,
    OLD_2,
    PAIRS,
    PAIRS_2,
    pairs,
    panel,
    plain,
    table,
    workbook,
    zipped,
)

READS_HIGH = zipped(OLD, HIGH)
FIRST, SECOND = ([each + step * (at % 3) for at, each in enumerate(HIGH)] for step in (-1, 1))
OTHER_IDS = [f"B{5003 + 11 * at}" for at in range(24)]


def test_earlier_result_does_not_replace_the_analytes(tmp_path):
    old = table("Sample ID|Creatinine", IDS, OLD)
    new = table("Sample ID|Last value|Creatinine", IDS, NEW, HIGH)
    assert pairs(read(tmp_path, old, new)) == READS_HIGH


def test_two_columns_of_results_in_a_long_export(tmp_path):
    old = table("Sample ID|Test|Result", IDS, "CREA", OLD)
    new = table("Sample ID|Test|Reported|Result", IDS, "CREA", HIGH, NEW)
    assert pairs(answered(tmp_path, old, new, choose="Reported")) == READS_HIGH


def test_duplicates_beside_a_mean_are_not_compared_with_each_other(tmp_path):
    rows = table("Sample|Target average|Run 1|Run 2", IDS, OLD, FIRST, SECOND)
    assert pairs(answered(tmp_path, rows, choose="x: 'Target average'; y: 'Run 1' and")) == READS_HIGH


def test_duplicates_beside_a_sites_results_are_not_compared_with_each_other(tmp_path):
    rows = table("Sample|County Infirmary|Result 1|Result 2", IDS, OLD, FIRST, SECOND)
    assert pairs(read(tmp_path, rows)) == READS_HIGH


@pytest.mark.parametrize("heading", ["Loaner", "Loan unit"])
def test_third_column_of_results(tmp_path, heading):
    rows = table(f"Sample|Old|New|{heading}", IDS, OLD, NEW, HIGH)
    answers = asked(tmp_path, rows).answers
    found = [pairs(read_under(tmp_path, [rows], each.settings)) for each in answers]
    assert READS_HIGH in found and PAIRS in found


def test_columns_that_disagree_are_not_averaged(tmp_path):
    rows = table("Sample|Reference|Candidate 1|Candidate 2", IDS, OLD, HIGH, [round(0.85 * v) for v in NEW])
    assert pairs(answered(tmp_path, rows, choose="Only 'Candidate 1'")) == READS_HIGH


def test_rows_pasted_twice_and_sorted(tmp_path):
    rows = [["Reference", "Candidate"], *map(list, sorted(PAIRS * 2))]
    assert pairs(answered(tmp_path, rows, choose="count once")) == PAIRS
    assert pairs(answered(tmp_path, rows, choose="different sample")) == sorted(PAIRS * 2)


@pytest.mark.parametrize("filler", [0, -1, 999])
def test_run_of_placeholders(tmp_path, filler):
    rows = plain() + [[each, filler, filler] for each in OTHER_IDS[:9]]
    assert pairs(answered(tmp_path, rows, choose="No result")) == PAIRS


def test_rows_hidden_by_a_filter(tmp_path):
    def hide(sheet):
        for row in range(2, 26, 3):
            sheet.row_dimensions[row].hidden = True

    shown = sorted((OLD[at], NEW[at]) for at in range(24) if at % 3)
    assert pairs(answered(tmp_path, workbook(plain(), hide), choose="only the rows that show")) == shown


def test_blocks_under_titles_with_headings_repeated(tmp_path):
    rows = [["Marker one"], *plain(), [], ["Marker two"], *table("Sample|Old|New", IDS, OLD_2, NEW_2)]
    dataset = answered(tmp_path, rows, choose="Analytes")
    assert panel(dataset) == {"Marker one": PAIRS, "Marker two": PAIRS_2}


def test_labels_along_which_the_differences_split(tmp_path):
    tubes, results = ["Heparin"] * 24 + ["EDTA"] * 24, NEW + HIGH
    rows = table("Sample|Old|New|Additive", IDS + OTHER_IDS, OLD + [v + 1 for v in OLD], results, tubes)
    assert answered(tmp_path, rows, choose="Subgroups").analytes[0].groups == {"Additive": tubes}


def test_very_many_sites_are_still_subgroups(tmp_path):
    sites = [f"Clinic {at // 6}" for at in range(96)]
    old = [each + shift for shift in range(4) for each in OLD]
    new = [each + shift for shift in range(4) for each in (HIGH if shift == 3 else NEW)]
    rows = table("Site|Sample|Old|New", sites, [f"B{at + 100}" for at in range(96)], old, new)
    assert read(tmp_path, rows).analytes[0].groups == {"Site": sites}


def test_people_in_a_control_group(tmp_path):
    ids = [f"{kind}-{at:02}" for at in range(1, 13) for kind in ("PT", "CTRL")]
    assert pairs(answered(tmp_path, table("Sample|Old|New", ids, OLD, NEW), choose="Patients'")) == PAIRS


def test_two_lists_side_by_side_in_different_orders(tmp_path):
    rows = table("Barcode|Reference|Tube ID|Candidate", IDS, OLD, IDS[1:] + IDS[:1], NEW[1:] + NEW[:1])
    assert pairs(answered(tmp_path, rows, choose="By ID")) == PAIRS


def test_point_that_groups_thousands(tmp_path):
    old, new = ([4 * each for each in values] for values in (OLD, NEW))
    written = ([f"{each:,}".replace(",", ".") for each in values] for values in (old, new))
    content = text(table("Sample|Old|New", IDS, *written), ";")
    assert pairs(answered(tmp_path, content, choose="The comma")) == zipped(old, new)


def test_triplicates_under_merged_ids(tmp_path):
    def merge(sheet):
        for row in range(2, 74, 3):
            sheet.merge_cells(f"A{row}:A{row + 2}")

    rows = [[id_, x + step, y - step] for id_, x, y in plain()[1:] for step in (-1, 0, 1)]
    assert pairs(answered(tmp_path, workbook([plain()[0], *rows], merge), choose="Replicates")) == PAIRS


def test_counter_beside_a_real_id(tmp_path):
    numbers = [640100 + 17 * (at * 7 % 24) for at in range(24)]
    old = table("Sample #|MRN|Result", range(1, 25), numbers, OLD)
    new = table("Sample #|MRN|Result", range(1, 25), numbers[::-1], NEW[::-1])
    assert pairs(answered(tmp_path, old, new, choose="MRN")) == PAIRS


def test_candidates_export_given_first(tmp_path):
    files = table("Sample|Candidate", IDS, NEW), table("Sample|Reference", IDS, OLD)
    assert pairs(answered(tmp_path, *files, choose="b.csv")) == PAIRS


def test_code_for_no_result_that_could_be_a_result(tmp_path):
    old, new = [3, 25, 410, 2900, 7600, 1600, 5200, 97400], [4, 24, 422, 2850, 7790, 1630, 5110, 99999]
    rows = table("Sample|Old|New", IDS[:8], old, new)
    assert pairs(answered(tmp_path, rows, choose="is a result")) == zipped(old, new)


def test_greek_headings_in_a_stated_encoding(tmp_path):
    names = ("Παλαιός αναλυτής", "Καινούργιος αναλυτής")
    dataset = read(
        tmp_path, text(table("|".join(["Δείγμα", *names]), IDS, OLD, NEW)).encode("cp1253"), encoding="cp1253"
    )
    assert (dataset.x_label, dataset.y_label, pairs(dataset)) == (*names, PAIRS)


def test_format_that_shows_a_limit(tmp_path):
    def show(sheet):
        sheet["C13"].number_format = '">"0'

    (analyte,) = read(tmp_path, workbook(plain(), show)).analytes
    assert (analyte.y.value.tolist(), analyte.y.side.tolist()) == (NEW, [0] * 11 + [1] + [0] * 12)


def test_percent_format_in_one_column(tmp_path):
    def show(sheet):
        for cell in sheet["C"][1:]:
            cell.number_format = "0.0%"

    rows = table("Sample|Old (%)|New", IDS, OLD_2, [each / 100 for each in NEW_2])
    dataset = read(tmp_path, workbook(rows, show))
    assert (pairs(dataset), dataset.analytes[0].unit) == (PAIRS_2, "%")


def test_xml_under_a_tables_extension(tmp_path):
    with pytest.raises(InputError, match="XML spreadsheet"):
        read(tmp_path, '<?xml version="1.0"?>\n<Workbook><Worksheet><Table/></Worksheet></Workbook>')


def test_formulas_with_no_stored_value(tmp_path):
    rows = table("Sample|Old|New", IDS, [f"={each}*1" for each in OLD], NEW)
    with pytest.raises(InputError, match="formula"):
        read(tmp_path, {"Data": rows})


def test_hba1c_in_two_exports_with_different_units(tmp_path):
    """By the master equation, NGSP % = 0.09148 × IFCC + 2.152."""
    old = table("Sample|HbA1c (mmol/mol)", IDS[:4], [31, 53, 75, 108])
    new = table("Sample|HbA1c (%)", IDS[:4], [5.0, 7.1, 9.0, 12.1])
    (analyte,) = read(tmp_path, old, new).analytes
    assert analyte.unit == "mmol/mol"
    assert (0.09148 * analyte.y.value + 2.152).tolist() == pytest.approx([5.0, 7.1, 9.0, 12.1], abs=0.005)
