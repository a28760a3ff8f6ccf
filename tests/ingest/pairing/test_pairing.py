"""Pairing, converting and accounting for the rows of two exports. Expected values are those typed in."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcreport.errors import InputError
from mcreport.ingest import limits
from tests.ingest.detect.test_forms import EDITS, edited
from tests.ingest.panels import NEW, OLD, assert_panel, long, paired, read, stacked, text, wide, with_columns


def test_every_row_has_an_entry(tmp_path):
    old = "ID,Result\nQC1,5\nA1,1\nA2,QNS\nA3,3\nA1,1.5\n,9\nA5,-999\n"
    new = "ID,Result\nQC1,5\nA4,4\nA2,2\nA1,1.25\nA5,5\n"
    dataset = read(tmp_path, old, new, repeats="last")
    (analyte,) = dataset.analytes
    assert list(zip(analyte.sample, analyte.status, strict=True)) == [
        ("QC1", "control"),
        ("A1", "paired"),
        ("A2", "no-result"),
        ("A3", "unmatched"),
        ("Row 7", "unmatched"),
        ("A5", "no-result"),
        ("QC1", "control"),
        ("A4", "unmatched"),
        ("A1", "excluded"),
    ]
    assert analyte.x.value[[1, -1]].tolist() == [1.5, 1] and analyte.remark[5] == "x: -999"
    assert [source.rows for source in dataset.sources] == [7, 5]


def test_empty_cell_of_a_wide_export_is_no_rerun(tmp_path):
    old = "ID,Na,K\nA1,140,\nA1,,4.5\nA2,135,\nA3,150,\n"
    sodium, potassium = read(tmp_path, old, "ID,Na,K\nA1,141,4.4\nA2,136,3.9\nA3,151,\n").analytes
    assert sodium.status == ["paired"] * 3
    assert (potassium.status, potassium.remark[1]) == (["paired", "no-result"], "x: empty")


def test_zeros_are_kept_where_they_tell_samples_apart(tmp_path):
    (analyte,) = read(tmp_path, "ID,Result\n007,1\n7,2\n08,3\n", "ID,Result\n7,2.5\n8,3.5\n").analytes
    np.testing.assert_array_equal(analyte.y.value, [np.nan, 2.5, 3.5])


def test_rounded_barcodes_and_one_file_twice_are_refused(tmp_path):
    with pytest.raises(InputError, match="rounded the sample ID"):
        read(tmp_path, "ID,Na\n1.23457E+11,140\n", "ID,Na\n1.23457E+11,141\n")
    with pytest.raises(InputError, match="same file"):
        read(tmp_path, wide(OLD), wide(OLD))


@pytest.mark.parametrize(
    ("heading", "ids"),
    [
        ("Patient name", [f"Secret {each}" for each in ("Aa", "Bb", "Cc", "Dd")]),
        ("MRN", [770011, 770952, 770403, 770274]),
    ],
)
def test_pairing_by_patient_shows_codes(tmp_path, heading, ids):
    old, new = (wide(each, ids, (heading, "Na", "K")) for each in (OLD, NEW))
    dataset = read(tmp_path, old, new[:1] + new[:0:-1])
    assert_panel(dataset, ["1", "2", "3", "4"])
    with pytest.raises(InputError, match="repeats") as error:
        read(tmp_path, old + old[1:2], new)
    assert str(ids[0]) not in repr(dataset) + str(error.value)


@pytest.mark.parametrize("in_both", [True, False])
def test_age_under_an_unknown_heading_is_no_analyte(tmp_path, in_both):
    old, new = (with_columns(wide(each), Leeftijd=[61, 47, 83, 29]) for each in (OLD, NEW))
    dataset = read(tmp_path, old, new if in_both else wide(NEW))
    assert_panel(dataset)
    assert "'Leeftijd'" in dataset.notes[0]


def test_many_analytes_with_numbers_for_codes(tmp_path):
    codes = range(101, 171)
    old = [
        ["Sample ID", "Test", "Result"],
        *([id_, code, code + 0.5] for id_ in ("A1", "A2") for code in codes),
    ]
    new = [["Sample ID", *codes], *([id_, *(code + 0.25 for code in codes)] for id_ in ("A1", "A2"))]
    found = [(each.name, each.x.value[0], each.y.value[1]) for each in read(tmp_path, old, new).analytes]
    assert found == [(str(code), code + 0.5, code + 0.25) for code in codes]


def test_codes_map_tests_to_analytes(tmp_path):
    new = wide(NEW, header=("ID", "SOD (mmol/L)", "K"))
    sodium, potassium, sod = read(tmp_path, long(OLD), new).analytes
    assert set(sodium.status + sod.status) == {"unmatched"} and not potassium.problem
    assert "code" in sodium.problem and sod.y.value.tolist() == NEW["Na"]
    assert_panel(read(tmp_path, long(OLD), new, analytes={"Na": {"candidate": {"code": "sod"}}}))


def test_factor_is_exact_and_reaches_limits_and_replicates(tmp_path):
    old = "ID,Result (mg/L)\nA1,3.3\nA2,1\nA3,1\n"
    new = "ID,Result 1 (g/L),Result 2 (g/L)\nA1,1.1,1.1\nA2,<0.1,<0.1\nA3,ND,ND\n"
    assay = {"factor": 3, "measuring_interval": (0.6, 9)}
    (analyte,) = read(tmp_path, old, new, analytes={"P": {"candidate": assay}}).analytes
    assert (analyte.y.value.tolist(), analyte.y.side.tolist()) == ([3.3, 0.3, 0.6], [0, -1, -1])
    assert analyte.y.replicates[0].tolist() == [3.3, 3.3]
    assert analyte.unit == "mg/L" and "multiplied by 3" in analyte.notes[0]


def test_unusable_analytes_leave_the_rest(tmp_path):
    old = "ID,HCG,Glu (mg/dL),Ferr (ng/mL),WBC (10^9/L),TSH,Urea\n"
    old += "A1,POS,90,20,5.5,<LoQ,1.2.3\nA2,NEG,99,30,6.5,2.5,4.5\n"
    new = "ID,HCG,Glu (mmol/L),Ferr (µg/L),WBC (K/uL),TSH,Urea\n"
    new += "A1,POS,5,21,5.4,0.1,3.5\nA2,NEG,5.5,31,6.6,2.4,4.4\n"
    found = {analyte.name: analyte for analyte in read(tmp_path, old, new).analytes}
    assert [name for name, analyte in found.items() if "paired" in analyte.status] == ["HCG", "Ferr", "WBC"]
    for name, cause in (
        ("Glu", "mg/dL and mmol/L"),
        ("TSH", "measuring_interval"),
        ("Urea", "a.csv, row 2, column 'Urea': the text there is not a result"),
    ):
        assert cause in found[name].problem
    assert "1.2.3" not in found["Urea"].problem
    with pytest.raises(InputError, match="factor"):
        read(tmp_path, "ID,Glu (mg/dL)\nA1,90\n", "ID,Glu (mmol/L)\nA1,5\n")


def test_words_in_the_first_rows_of_a_long_export(tmp_path):
    words = [[f"H{at}", "HCG", "Indeterminate"] for at in range(70)]
    old, new = ([rows[0], *words, *rows[1:]] for rows in (long(OLD), long(NEW)))
    assert [analyte.y.calls for analyte in read(tmp_path, old, new).analytes] == [True, False, False]


def test_subgroups_and_time(tmp_path):
    ids, values = [f"S{at}" for at in range(6)], {"Result": [4.5, 9.5, 1.5, 7.5, 3.5, 5.5]}
    old = with_columns(
        wide(values, ids, ("ID", "Result")),
        Site=["North", "South", "north"] + ["South"] * 3,
        Shift=list("ababab"),
    )
    new = with_columns(wide(values, ids[::-1], ("ID", "Result")), Lot=["A1"] * 6, Run=range(1, 7))
    (analyte,) = read(tmp_path, old, new).analytes
    assert analyte.groups == {"Site": ["North", "South", "North", "South", "South", "South"]}
    assert analyte.time.tolist() == [6, 5, 4, 3, 2, 1]
    assert list(read(tmp_path, old, new, subgroups=["shift"]).analytes[0].groups) == ["Shift"]
    with pytest.raises(InputError, match="no column 'Ward'"):
        read(tmp_path, old, new, subgroups=["Ward"])


def test_third_method_is_listed(tmp_path):
    rows = [*stacked(wide, names=("Alpha", "Beta")), ["Gamma", "0071", 130, 3]]
    with pytest.raises(InputError, match=r"'Gamma'.*--x"):
        read(tmp_path, rows)
    assert read(tmp_path, rows, x="Alpha", y="Beta").analytes[0].status == ["paired"] * 4 + ["excluded"]


@pytest.mark.parametrize("layout", [wide, long])
@pytest.mark.parametrize(("limit", "size"), [("MAX_ANALYTES", 1), ("MAX_PAIRS", 3), ("MAX_ROWS", 3)])
def test_limits(tmp_path, monkeypatch, layout, limit, size):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match=f"limit of {size} "):
        read(tmp_path, layout(OLD), layout(NEW))


ROWS = st.lists(st.integers(1, 6), min_size=1, max_size=10)


@given(ROWS, ROWS)
def test_rows_reconcile(tmp_path_factory, old, new):
    files = (
        [["ID", "Result"], *([f"S{id_}", at + shift] for at, id_ in enumerate([0, *ids]))]
        for ids, shift in ((old, 0.5), (new, 0.25))
    )
    dataset = read(tmp_path_factory.getbasetemp(), *files, repeats="first")
    counts = Counter(dataset.analytes[0].status)
    assert counts["paired"] == len({0, *old} & {0, *new})
    assert (
        counts.total() + counts["paired"]
        == sum(source.rows for source in dataset.sources)
        == len(old + new) + 2
    )


def damaged(*layouts):
    return st.builds(edited, st.sampled_from(list(map(text, layouts))), EDITS)


@settings(max_examples=300)
@given(
    st.tuples(st.binary() | damaged(wide(OLD), long(OLD)), damaged(wide(NEW), long(NEW)) | st.binary())
    | st.tuples(damaged(wide(OLD), long(OLD)), damaged(wide(NEW), long(NEW)))
    | st.tuples(damaged(stacked(long), stacked(wide), paired("Na_old", "Na_new", "K_old", "K_new")))
)
def test_any_bytes_end_in_data_or_a_message(tmp_path_factory, contents):
    try:
        dataset = read(tmp_path_factory.getbasetemp(), *contents, repeats="last")
    except InputError as error:
        assert ".csv" in str(error)
    else:
        for analyte in dataset.analytes:
            assert np.isfinite(
                (analyte.x.value + analyte.y.value)[np.array(analyte.status) == "paired"]
            ).all()
