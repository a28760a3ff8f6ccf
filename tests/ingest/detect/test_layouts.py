"""Which column and which row is what."""

import numpy as np
import pandas as pd
import pytest

from mcreport.errors import InputError
from mcreport.ingest.reader import read_files, read_frame
from mcreport.study.settings import Study
from tests.ingest.glucose import BODY, CLEAN, HEADER, assert_clean, read
from tests.ingest.questions import offered

NUMBERED = ["1", "2", "3", "4", "5"]
INTERVAL = {"Glucose": {"comparative": {"measuring_interval": (0.5, 2000)}}}


@pytest.mark.parametrize(
    "header", ["y,x", "New,Old", "Test,Reference", "Candidate method,Comparative method"]
)
def test_roles_outrank_order(tmp_path, header):
    dataset = read(tmp_path, f"{header}\n1.5,2.5\n3.5,4.5\n")
    assert dataset.analytes[0].x.value.tolist() == [2.5, 4.5] and not dataset.notes


def test_otherwise_the_left_column_is_x_and_a_note_says_so(tmp_path):
    dataset = read(tmp_path, "ID,urea Alpha,urea Beta\n" + BODY)
    assert_clean(dataset)
    assert dataset.analytes[0].name == "Urea"
    assert dataset.notes[0].startswith("'urea Alpha' was taken as the comparative")


@pytest.mark.parametrize("heading", ["Barcode", "Tube no", "Lfd", ""])
def test_numeric_ids_are_not_results(tmp_path, heading):
    assert_clean(read(tmp_path, f"{heading},Alpha,Beta\n" + BODY.replace("S", "")), NUMBERED)
    with pytest.raises(InputError):
        read(tmp_path, f"{heading},Alpha\n1,5.5\n2,6.5\n3,7.5\n")


def test_three_methods_need_naming(tmp_path):
    content = "A,B,C\n1.5,2.5,3.5\n4.5,5.5,6.5\n"
    with pytest.raises(InputError, match="--x") as error:
        read(tmp_path, content)
    (question,) = error.value.questions
    assert {*offered(question, "x"), *offered(question, "y")} == {"A", "B", "C"}
    assert read(tmp_path, content, x="c", y="A").analytes[0].x.value.tolist() == [3.5, 6.5]


@pytest.mark.parametrize("heading", ["Patient name", "MRN", "Patient ID", "Sample"])
def test_names_are_never_printed(tmp_path, heading):
    body = "".join(
        f"Secret Person{letter}{line[2:]}\n" for letter, line in zip("abcde", BODY.split(), strict=True)
    )
    dataset = read(tmp_path, f"{heading},x,y\n{body}")
    assert_clean(dataset, NUMBERED)
    assert "Secret" not in repr(dataset)
    for content, data in ((body + body, {"sample": heading}), (body.replace("1.25", "Secret Person"), {})):
        with pytest.raises(InputError) as error:
            read(tmp_path, f"{heading},x,y\n{content}", **data)
        assert "Secret" not in str(error.value)


def test_controls_and_codes_keep_their_rows(tmp_path):
    content = HEADER + "007,1,2\nQC1,5,5\nQC1,5,6\n008,QNS,9.99E+99\n"
    (analyte,) = read(tmp_path, content).analytes
    assert analyte.sample == ["007", "QC1", "QC1", "008"]
    assert analyte.status == ["paired", "control", "control", "no-result"]
    assert analyte.remark[3] == "x: QNS; y: 9.99E+99"
    assert read(tmp_path, content, keep_controls=True, repeats="last").analytes[0].status[1] == "paired"


@pytest.mark.parametrize(
    ("rule", "x", "y"),
    [("first", [1, 5], [2, 6]), ("last", [3, 5], [2, 6]), ("replicates", [2, 5], [2, 6])],
)
def test_repeated_rows_need_a_rule(tmp_path, rule, x, y):
    content = HEADER + "A1,1,2\nA2,5,6\na1,3,\n"
    with pytest.raises(InputError, match=r"is in rows 2 and 4.*repeats") as error:
        read(tmp_path, content)
    assert rule in offered(error.value.questions[0], "repeats")
    (analyte,) = read(tmp_path, content, repeats=rule).analytes
    assert (analyte.x.value[:2].tolist(), analyte.y.value[:2].tolist()) == (x, y)
    assert analyte.status == ["paired"] * 2 + ["excluded"] * (rule != "replicates")


def test_partly_censored_replicates_are_a_bound(tmp_path):
    (analyte,) = read(tmp_path, "x1,x2,y1,y2\n<1,2,3,5\n4,,6,8\n<1,>9,1,1\n").analytes
    np.testing.assert_array_equal(analyte.x.value, [1.5, 4, np.nan])
    np.testing.assert_array_equal(analyte.x.replicates[:2], [[np.nan, 2], [4, np.nan]])
    assert analyte.x.side.tolist() == [-1, 0, 0] and analyte.y.value.tolist() == [4, 7, 1]


def test_standard_deviations(tmp_path):
    (analyte,) = read(tmp_path, "x,y,y_sd,x_sd\n1,2,0.2,0.1\n").analytes
    assert (analyte.x.sd[0], analyte.y.sd[0]) == (0.1, 0.2)


@pytest.mark.parametrize(
    "content",
    [
        "x,y,x_censored,y_censored\n0.5,1.5,1,0\n2,3,0,0\n",
        "Old,Flag,New,Flag\n0.5,<,1.5,\n2,H,3,\n",
        ",Old,,New\n<,0.5,,1.5\n,2,,3\n",
        "Old,New,Old flag\n0.2,1.5,<0.5\n2,3,\n",
    ],
)
def test_flag_columns(tmp_path, content):
    (analyte,) = read(tmp_path, content).analytes
    assert (analyte.x.value.tolist(), analyte.x.side.tolist()) == ([0.5, 2], [-1, 0])
    assert not analyte.y.side.any()


@pytest.mark.parametrize("content", ["x,y\n<LoQ,1\nND,2\n3,3\n", "x,x flag,y\n0.1,<,1\n0.3,<,2\n3,,3\n"])
def test_unstated_limit_comes_from_the_study(tmp_path, content):
    with pytest.raises(InputError, match="measuring_interval"):
        read(tmp_path, content)
    (analyte,) = read(tmp_path, content, INTERVAL).analytes
    assert (analyte.x.value.tolist(), analyte.x.side.tolist()) == ([0.5, 0.5, 3], [-1, -1, 0])


def test_flag_of_neither_method_is_refused(tmp_path):
    with pytest.raises(InputError, match="not which method's"):
        read(tmp_path, "x,y,flag\n1,2,<\n3,4,\n")


def test_analytes_are_never_pooled(tmp_path):
    content = (
        "analyte,sample,x,y,unit\nNA,1,140,141,mmol/L\nGlu,1,90,91,mg/dL\nna ,2,150,151,mmol/l\nK,1,QNS,4,\n"
    )
    found = [(each.name, each.unit, each.status) for each in read(tmp_path, content).analytes]
    assert found == [("NA", "mmol/L", ["paired"] * 2), ("Glu", "mg/dL", ["paired"]), ("K", "", ["no-result"])]


def test_unit_must_be_the_studys(tmp_path):
    content = "sample,x (ng/mL),y (µg/L)\n" + BODY
    assert read(tmp_path, content, {"Ferritin": {"unit": "ug/L"}}).analytes[0].name == "Ferritin"
    with pytest.raises(InputError, match="study is pmol/L"):
        read(tmp_path, content, {"Ferritin": {"unit": "pmol/L"}})


def test_frame(tmp_path):
    read(tmp_path, CLEAN)
    dataset = read_frame(pd.read_csv(tmp_path / "glucose.csv", index_col="sample"), Study())
    assert_clean(dataset)
    assert dataset.analytes[0].name == "Analyte"


def test_three_files_or_a_missing_one(tmp_path):
    with pytest.raises(InputError, match="3 data files"):
        read_files([tmp_path / "a", tmp_path / "b", tmp_path / "c"], Study())
    with pytest.raises(InputError, match="Cannot read"):
        read_files([tmp_path / "a"], Study())
