"""Each key of the mapping, stated for a simulated file. Expected values are those typed in."""

import pytest

from tests.ingest.panels import read, text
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
    zipped,
)

BLOCKS = [plain()[0], ["First part", "", ""], *plain()[1:13], ["Second part", "", ""], *plain()[13:]]


def test_no_header_row(tmp_path):
    columns = {"#1": "sample", "#2": "x", "#3": "y"}
    assert pairs(read(tmp_path, plain()[1:], header_row=0, columns=columns)) == PAIRS


@pytest.mark.parametrize(("number", "expected"), [(1, PAIRS), (2, PAIRS_2)])
def test_table(tmp_path, number, expected):
    rows = [*plain(), [], [], *table("Tube|Reference|Candidate", IDS, OLD_2, NEW_2)]
    assert pairs(read(tmp_path, rows, table=number)) == expected


def test_columns_by_position(tmp_path):
    rows = table("Sample|Result|Result|Result", IDS, NEW, HIGH, OLD)
    assert pairs(read(tmp_path, rows, columns={"#2": "y", "#3": "ignore", "#4": "x"})) == PAIRS


def test_flags(tmp_path):
    new = table("Sample|Result|Flag", IDS, NEW, ["q1", "q2", "q3", "q4", *[""] * 20])
    flags = {"q1": "faulty", "q2": "below", "q3": "above", "q4": "use"}
    (analyte,) = read(tmp_path, table("Sample|Result", IDS, OLD), new, flags=flags).analytes
    assert analyte.status == ["no-result"] + ["paired"] * 23
    assert (analyte.y.value[1:].tolist(), analyte.y.side[1:4].tolist()) == (NEW[1:], [-1, 1, 0])


def test_cells(tmp_path):
    rows = table("Sample|Old|New", IDS, OLD, ["void 7", 555, "tiny", "huge", *NEW[4:]])
    cells = {"void*": "missing", "555": "missing", "tiny": "below", "huge": "above"}
    analytes = {"Creatinine": {"candidate": {"measuring_interval": (10, 900)}}}
    (analyte,) = read(tmp_path, rows, cells=cells, analytes=analytes).analytes
    assert analyte.status == ["no-result"] * 2 + ["paired"] * 22
    assert (analyte.y.value[2:].tolist(), analyte.y.side[2:5].tolist()) == ([10, 900, *NEW[4:]], [-1, 1, 0])


def test_controls(tmp_path):
    dataset = read(tmp_path, [*plain(), ["Z11", 90, 91], ["Z12", 300, 305]], controls={"Sample": ["Z1*"]})
    assert pairs(dataset) == PAIRS and dataset.analytes[0].status[24:] == ["control"] * 2


def test_skip(tmp_path):
    rows = table("Sample|Old|New|Stage", IDS, OLD, NEW, ["trial"] * 4 + ["study"] * 20)
    assert pairs(read(tmp_path, rows, skip={"Stage": ["trial"]})) == zipped(OLD[4:], NEW[4:])


def test_skip_rows(tmp_path):
    assert pairs(read(tmp_path, plain(), skip_rows=[2, 25])) == zipped(OLD[1:-1], NEW[1:-1])


def test_keep_rows(tmp_path):
    rows = [*plain(), ["Mean", 159, 161]]
    assert pairs(read(tmp_path, rows)) == PAIRS
    assert pairs(read(tmp_path, rows, keep_rows=[26])) == sorted([*PAIRS, (159, 161)])


def test_titles_as_analytes(tmp_path):
    expected = {"First part": zipped(OLD[:12], NEW[:12]), "Second part": zipped(OLD[12:], NEW[12:])}
    assert panel(read(tmp_path, BLOCKS, titles="analytes")) == expected


@pytest.mark.parametrize(
    ("titles", "groups"), [("subgroups", [["First part"] * 12 + ["Second part"] * 12]), ("ignore", [])]
)
def test_titles_within_one_analyte(tmp_path, titles, groups):
    dataset = read(tmp_path, BLOCKS, titles=titles)
    assert (pairs(dataset), list(dataset.analytes[0].groups.values())) == (PAIRS, groups)


def test_transposed(tmp_path):
    dataset = read(tmp_path, list(zip(*plain(), strict=True)), transposed=True)
    assert (pairs(dataset), dataset.analytes[0].sample) == (PAIRS, IDS)


@pytest.mark.parametrize(("first", "expected"), [("candidate", PAIRS), ("comparative", zipped(NEW, OLD))])
def test_first_file(tmp_path, first, expected):
    files = table("Sample|Result", IDS, NEW), table("Sample|Result", IDS, OLD)
    assert pairs(read(tmp_path, *files, first_file=first)) == expected


def test_sample_ids(tmp_path):
    words = [f"Placeholder {letter * 3}" for letter in "abcdefghijklmnopqrstuvwx"]
    printed = read(tmp_path, table("Sample|Old|New", words, OLD, NEW), sample_ids="print")
    assert (printed.analytes[0].sample, printed.code_samples) == (words, False)
    numbered = read(tmp_path, plain(), sample_ids="number")
    assert numbered.analytes[0].sample == [str(number) for number in range(1, 25)]
    assert read(tmp_path, plain(), sample_ids="code").code_samples
    assert not read(tmp_path, plain()).code_samples


def test_columns_aligned_with_spaces(tmp_path):
    content = "".join(f"{id_:<10}{x:>6}{y:>8}\n" for id_, x, y in plain())
    assert pairs(read(tmp_path, content, separator="spaces")) == PAIRS


def test_columns_divided_by_single_spaces(tmp_path):
    assert pairs(read(tmp_path, text(plain(), " "), separator="spaces")) == PAIRS


@pytest.mark.parametrize(("assay", "factor"), [({"offset": -3}, 1), ({"factor": 2, "offset": -3}, 2)])
def test_offset_is_added_after_the_factor(tmp_path, assay, factor):
    dataset = read(tmp_path, plain(), analytes={"Creatinine": {"candidate": assay}})
    assert pairs(dataset) == zipped(OLD, [factor * each - 3 for each in NEW])
