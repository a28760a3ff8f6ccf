"""A small simulated study. Expected values throughout are the numbers typed into each file."""

import io

import numpy as np
import openpyxl

from mcreport.ingest.reader import read_files
from mcreport.study.settings import Study

IDS = ["S1", "S2", "S3", "S4", "S5"]
X = [0.5, 1.25, 12.5, 140.0, 1234.5]
Y = [0.62, 1.3, 12.125, 151.0, 1000.0]
HEADER = "sample,x,y\n"
BODY = "S1,<0.5,0.62\nS2,1.25,1.3\nS3,12.5,12.125\nS4,140,151\nS5,1234.5,>1000\n"
CLEAN = HEADER + BODY


def read(folder, content, analytes=None, **data):
    path = folder / "glucose.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_files([path], Study(data=data, analytes=analytes or {}))


def xlsx(cells=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for address, value in (cells or {}).items():
            sheet[address] = value
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def assert_clean(dataset, ids=IDS):
    (analyte,) = dataset.analytes
    assert analyte.sample == ids
    assert analyte.status == ["paired"] * 5
    np.testing.assert_array_equal([analyte.x.value, analyte.y.value], [X, Y])
    np.testing.assert_array_equal([analyte.x.side, analyte.y.side], [[-1, 0, 0, 0, 0], [0, 0, 0, 0, 1]])
