"""Expected cells are those typed into each simulated file."""

import hashlib

import pandas as pd
import pytest

from mcreport.errors import InputError
from mcreport.ingest.files.data_file import open_bytes, open_file, open_frame
from mcreport.ingest.values.cells import STORED_NUMBER

BODY = "".join(f"S{row},{row}.5,{row}.7\n" for row in range(40))
WESTERN = [
    "Sample,Old (µmol/L),New (µmol/L)",
    "N° échantillon,Paramètre,Résultat",
    "Probe,Gerät alt,Größe",
    "Näyte,Määritys,Tulos",
    "ID,T (°C),y",
    "ID,10³/mm³,y",
    "ID,é,y",
]
UNICODE = ["ID,x,≤5", "ID,μL,y", "γGT,x,y", "Проба,Старый,Новый", "样本号,结果,单位", "Próbka,Stężenie,y"]


def grid(content, **stated):
    return open_bytes(content if isinstance(content, bytes) else content.encode(), "a.xls", **stated).grids[0]


def test_file_is_named_hashed_and_can_be_gone_through_twice(tmp_path):
    (path := tmp_path / "data.csv").write_bytes(data := b"id;x\r\n\r\nS1;1,5\r\n")
    file = open_file(path)
    (only,) = file.grids
    assert (file.name, file.sha256) == ("data.csv", hashlib.sha256(data).hexdigest())
    assert (only.name, only.place, only.separator, only.encoding) == ("", "data.csv", ";", "utf_8")
    assert list(only.content.rows) == list(only.content.rows) == [["id", "x"], [], ["S1", "1,5"]]
    with pytest.raises(InputError, match="Cannot read"):
        open_file(tmp_path / "absent.csv")


def test_stated_separator_outranks_the_hint():
    assert list(grid("sep=;\n1,2;3\n").content.rows) == [["1,2", "3"]]
    assert list(grid("sep=;\n1,2;3\n", separator=",").content.rows) == [["1", "2;3"]]


def test_frame():
    frame = pd.DataFrame({"x": [1.5, None]}, index=pd.Index(["A", "B"], name="id"))
    rows = open_frame(frame).grids[0].content.rows
    assert list(rows) == [["id", "x"], ["A", STORED_NUMBER + "1.5"], ["B", ""]]


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        *((line, "cp1252") for line in WESTERN),
        *((line, encoding) for line in WESTERN + UNICODE for encoding in ("utf_8", "utf_8_sig", "utf_16")),
        ("Проба,Старый,Новый", "cp1251"),
        ("№ пробы,Метод А,Метод Б", "cp1251"),
        ("Sample ID,WBC(10^3/μL),PLT(10^3/μL)", "gbk"),
        ("样本号,结果,单位", "gbk"),
    ],
)
def test_headings_are_readable_and_stay_so_under_the_name_found(line, encoding):
    data = f"{line}\n{BODY}".encode(encoding)
    for each in (found := grid(data), grid(data, encoding=found.encoding)):
        assert next(iter(each.content.rows)) == line.split(",")


@pytest.mark.parametrize(("cell", "encoding"), [("≤5", "utf_8"), ("5 µg/L", "utf_8"), ("5 µg/L", "cp1252")])
def test_one_sign_far_down(cell, encoding):
    rows = list(grid(f"id,x,y\n{BODY * 50}S,{cell},1\n".encode(encoding)).content.rows)
    assert rows[-1][1] == cell


@pytest.mark.parametrize(
    ("word", "encoding"), [("Stężenie", "cp1250"), ("結果", "cp932"), ("µ", "utf-16-le")]
)
def test_stated_encoding(word, encoding):
    found = grid(f"{word},x\n".encode(encoding), encoding=encoding)
    assert (list(found.content.rows), found.encoding) == ([[word, "x"]], encoding)


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"id,x\nS1,5 \xb5g\n", "utf_8", "a.xls, line 2, is not text in the encoding 'utf_8'"),
        ("µ".encode("utf_8_sig"), "cp1252", "marked as Unicode"),
        (b"id,x", "utf_16", "lacks the byte-order mark"),
        (b"id,x", "klingon", "not an encoding"),
        (b"id,x", "hex", "not an encoding"),
        (b"id\0\0x", None, "neither a workbook nor text"),
    ],
)
def test_bytes_that_do_not_fit(data, encoding, message):
    with pytest.raises(InputError, match=message):
        grid(data, encoding=encoding)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<html>\n<body><table>", "HTML"),
        ("\ufeff\r\n<TABLE border=1><tr>", "HTML"),
        ("<!DOCTYPE html><html>".encode("utf_16"), "HTML"),
        (
            '<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n<Workbook a="b">',
            "SpreadsheetML",
        ),
        ('<?xml version="1.0"?><results/>', "is XML"),
        ("<results>\n <result>5</result>", "is XML"),
        ("H|\\^&|||BENCH\rP|1\r", "ASTM"),
        ("\x05\x021H|\\^&|||BENCH\r\x0341\r\n", "ASTM"),
        ("10:02:11 RX <STX>1H|\\^&|||BENCH<CR>", "ASTM"),
        ("O|1|S1\nR|1|^^^ALT|23.4|U/L\n", "ASTM"),
        ("MSH|^~\\&|LAB\rOBX|1|NM|GLU^Glucose||5.5\r", "HL7"),
        ("\x0bMSH|^~\\&|LAB\r\x1c\r", "HL7"),
        (b"%PDF-1.7\n\x81\x98\xff\0", "PDF"),
        ('[\n {"id": "S1", "x": 1}]', "JSON"),
    ],
)
def test_other_formats_are_named(content, name):
    with pytest.raises(InputError, match=rf"a\.xls .*{name}.* CSV"):
        grid(content)


@pytest.mark.parametrize("start", ["<ID>,<x>,<y>", "<0.5,1,2", "H|L|N", "[Results]", "{id},x,y", "R|1|2"])
def test_tables_are_not_taken_for_them(start):
    assert len(list(grid(f"{start}\n{BODY}").content.rows)) == 41
