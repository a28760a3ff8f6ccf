"""Mappings written by hand, against the headings of simulated files. Expected values are those typed in."""

from mcreport.ingest.files.data_file import open_file
from mcreport.ingest.mapping import (
    Flags,
    Mapping,
    Region,
    ResultColumn,
    ResultSet,
    Scale,
    SeriesKey,
    TableMapping,
)
from mcreport.ingest.measurements import Status
from mcreport.ingest.read.reader import read

CONTENT = """Sample,Old,New
Old,New,Reference,Sample ID,Comment
QC1,1.040,7,9999,
Mean,2.500,8,12,H
A3,3.000,9,13,E
A4,4.000,10,14,
A5,5.000,11,15,
A6,6.000,12,16,
"""


def test_headings_and_labels_count_for_nothing(tmp_path):
    (path := tmp_path / "data.csv").write_text(CONTENT)
    file = open_file(path, None, None)
    flags = Flags(4, "flag", {"": "use", "H": "faulty", "E": "use"})
    results = (
        ResultSet((ResultColumn(1, decimal=","),), "comparative"),
        ResultSet((ResultColumn(3, flags=(flags,)),), "candidate"),
    )
    table = TableMapping(
        0,
        file.grids[0].name,
        Region(header_row=2, last_row=7),
        results,
        sample=0,
        skipped=frozenset({6}),
        controls=frozenset({7}),
    )
    series = {SeriesKey(0, at, "", each.method): Scale("Marker") for at, each in enumerate(results)}
    found = read([file], Mapping((table,), series, ("Left", "Right")))
    assert found.row.tolist() == [3, 4, 5, 7] * 2
    assert found.sample.tolist() == ["QC1", "Mean", "A3", "A5"] * 2
    assert found.method.tolist() == ["comparative"] * 4 + ["candidate"] * 4
    assert found.analyte.tolist() == ["Marker"] * 8
    assert found.value[found.status == Status.RESULT].tolist() == [1040, 2500, 3000, 9999, 13]
    assert found.status[[3, 5, 7]].tolist() == [Status.CONTROL, Status.NO_RESULT, Status.CONTROL]

    only = {SeriesKey(0, 0, "", "comparative"): Scale("Marker", missing=(2500,), factor=2, offset=1)}
    found = read([file], Mapping((table,), only, ("Left", "Right")))
    assert found.value[found.status == Status.RESULT].tolist() == [2081, 6001]
