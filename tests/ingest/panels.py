"""A simulated panel of two analytes in every layout. Expected values are the numbers typed here."""

import io

import pandas as pd
import xlwt

from mcreport.ingest.reader import read_files
from mcreport.study.settings import Study
from tests.ingest.glucose import xlsx

IDS = ["0071", "0093", "0118", "0240"]
OLD = {"Na": [131, 140, 152, 138], "K": [3.1, 4.25, 5.6, "<1.5"]}
NEW = {"Na": [132, 139, 155, 137], "K": [3.2, 4.4, 5.5, 1.7]}


def wide(results, ids=IDS, header=("Sample ID", "Na", "K")):
    return [list(header), *map(list, zip(ids, *results.values(), strict=True))]


def long(results, header=("Sample ID", "Test", "Result")):
    rows = [[id_, name, values[at]] for at, id_ in enumerate(IDS) for name, values in results.items()]
    return [list(header), *rows]


def paired(*header):
    return wide(dict(enumerate([OLD["Na"], NEW["Na"], OLD["K"], NEW["K"]])), header=("Sample", *header))


def stacked(layout, heading="Instrument", names=("new", "old")):
    old, new = layout(OLD), layout(NEW)
    rows = {"old": old[1:], "new": new[1:], "Alpha": old[1:], "Beta": new[1:]}
    return [[heading, *old[0]], *([name, *row] for name in names for row in rows[name])]


def with_columns(rows, **columns):
    extra = [list(columns), *zip(*columns.values(), strict=True)]
    return [[*row, *cells] for row, cells in zip(rows, extra, strict=True)]


def sheet_each(*methods, header):
    return {
        name: wide(dict(enumerate(each[name] for each in methods)), header=("Sample", *header))
        for name in OLD
    }


def text(rows, separator=",", decimal="."):
    return "".join(separator.join(map(str, row)).replace(".", decimal) + "\n" for row in rows)


def xls(**sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, cells in enumerate(rows):
            for column, value in enumerate(cells):
                sheet.write(row, column, value)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def ods(**sheets):
    with pd.ExcelWriter(stream := io.BytesIO(), engine="odf") as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return stream.getvalue()


def read(folder, *contents, analytes=None, **data):
    """Each content is bytes, text, a list of rows or a dictionary of sheets."""
    paths = [folder / name for name in ("a.csv", "b.csv")[: len(contents)]]
    for path, content in zip(paths, contents, strict=True):
        content = xlsx(**content) if isinstance(content, dict) else content
        content = text(content) if isinstance(content, list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_files(paths, Study(data=data, analytes=analytes or {}))


def assert_panel(dataset, ids=IDS):
    assert [analyte.name for analyte in dataset.analytes] == ["Na", "K"]
    for analyte in dataset.analytes:
        assert (analyte.sample, analyte.status, analyte.problem) == (ids, ["paired"] * 4, "")
        for readings, results in ((analyte.x, OLD), (analyte.y, NEW)):
            found = [
                f"<{v}" if side < 0 else v for v, side in zip(readings.value, readings.side, strict=True)
            ]
            assert found == results[analyte.name]
