"""Simulated counts at each level. Expected results are the counts typed into each file."""

from collections import Counter

import pandas
import pytest

from mcreport.errors import InputError
from mcreport.ingest.dataset import CALLS
from mcreport.ingest.reader import read_frame
from mcreport.study.settings import Study
from tests.ingest.glucose import read, xlsx

ROWS = [(0, 0, 20), (2.5, 11, 20), (5, 19, 20), (10, 24, 24)]
EXPECTED = +Counter(
    {(level, "positive"): hits for level, hits, _ in ROWS}
    | {(level, "negative"): n - hits for level, hits, n in ROWS}
)


def tally(analyte):
    return Counter(zip(analyte.x.value.tolist(), map(CALLS.get, analyte.y.value.tolist()), strict=True))


def text(header, row):
    return (
        header + "\n" + "".join(row.format(x=x, k=k, n=n, m=n - k, p=100 * k / n) + "\n" for x, k, n in ROWS)
    )


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("level,positives,total", "{x},{k},{n}"),
        ("Concentration (IU/mL);Replicates;No. detected;Hit rate (%)", "{x};{n};{k};{p}"),
        ("x,n,hits", "{x},{n},{k}"),
        ("Dose,Positive,Negative", "{x},{k},{m}"),
        ("hCG (IU/L),Reactive,Non-reactive,Tested", "{x},{k},{m},{n}"),
        ("Level,Conc,Pos,N", "1,{x},{k},{n}"),
        ("Copies/mL,Detected,Not detected", "{x},{k},{m}"),
        ("Level,Detected/tested", "{x},{k}/{n}"),
        ("Study of detection\n\nDilution,Result", "{x},{k} / {n} ({p:.0f}%)"),
        ("x,y", "{x},{k}/{n}"),
        ("mean_dose,tumours,non_tumours", "{x},{k},{m}"),
    ],
)
@pytest.mark.parametrize("blank", ["0", "Blank"])
def test_forms(tmp_path, header, row, blank):
    dataset = read(tmp_path, text(header, row).replace("\n0", "\n" + blank))
    (analyte,) = dataset.analytes
    assert tally(analyte) == EXPECTED and set(analyte.status) == {"paired"}
    assert dataset.sources[0].rows == len(set(analyte.sample)) == 4


def test_frames_and_workbooks(tmp_path):
    header = ["level", "positives", "total"]
    book = xlsx(Data=[header, *ROWS, ["Total", 54, 84]])
    assert (
        tally(read_frame(pandas.DataFrame(ROWS, columns=header, dtype=float), Study()).analytes[0])
        == EXPECTED
    )
    dataset = read(tmp_path, book)
    assert tally(dataset.analytes[0]) == EXPECTED and dataset.analytes[0].sample[-1] == "Row 5"
    assert "row 6" in dataset.notes[-1]


def test_analytes_equivocal_and_invalid(tmp_path):
    rows = "Analyte,Level,Unit,Positives,Equivocal,Invalid,{}\nA,5,IU/L,6,1,2,10\nB,5,ng/L,1,,,2\n"
    for total, negatives in (("Total", 1), ("Valid", 3)):
        first, second = read(tmp_path, rows.format(total)).analytes
        assert tally(first) == {
            (5, "positive"): 6,
            (5, "equivocal"): 1,
            (5, "invalid"): 2,
            (5, "negative"): negatives,
        }
        assert (first.status.count("no-result"), second.unit, second.sample) == (2, "ng/L", ["Row 3"] * 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("level,positives,total\n1,2,20\n2,21,20", "row 3.*more than the total"),
        ("level,positives,total\n1,2,20\n2,0.95,20", "row 3.*not a count"),
        ("level,positives,total\n1,2,20\n2,-1,20", "row 3.*not a count"),
        ("level,positives,total\n1,2,20\n2,,20", "row 3.*not a count"),
        ("level,positives,total\n1,2,20\n,3,20", "row 3.*no level"),
        ("level,positives,negatives,total\n1,2,17,20", "row 2.*do not add up"),
        ("level,hits\n1,2/20\n2,19/20\n3,20-Dec", "row 4.*19/20"),
        ("level,positives,total\n1,2,99999999999", "200,000 pairs"),
        ("dilution,positives,total\n1:100,2,20\n1:10,19,20", "row 2.*not a concentration"),
        ("dilution,result\n1:100,NEG\n1:10,POS", "row 2.*not a concentration"),
        ("concentration,positives\n1,2\n2,19\n4,20", "counts or hit rates"),
        ("concentration,hit rate\n1,0.1\n2,0.95\n4,1", "counts or hit rates"),
        ("conc,r,n\n1,2,20\n2,19,20\n4,20,20", "counts or hit rates"),
        ("level,old positives,new positives,total\n1,3,4,20\n2,10,12,20", "counts or hit rates"),
        ("dose,dead,alive\n1,3,17\n2,10,10\n4,19,1", "counts or hit rates"),
        ("level,old,new\n1,3/20,4/20\n2,10/20,12/20", "more than one set"),
        ("positives,total\n2,20\n19,20", "levels"),
        ("target,level,positives,total\nq,1,2,20\nz,1,3,20", "analyte"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_rack_position_is_no_count(tmp_path):
    for header in ("N,Pos,Old,New", "N,Pos,Alpha,Beta"):
        (analyte,) = read(tmp_path, header + "\n1,1,1.5,1.6\n2,2,2.5,2.6\n3,1,3.5,3.7\n").analytes
        assert analyte.y.value.tolist() == [1.6, 2.6, 3.7]
