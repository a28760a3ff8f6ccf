"""Each layout of a panel, in one file or two, against the numbers typed in."""

import pytest

from mcreport.errors import InputError
from mcreport.ingest.reader import open_files, propose
from mcreport.study.settings import Study
from tests.ingest.glucose import xlsx
from tests.ingest.panels import (
    IDS,
    NEW,
    OLD,
    assert_panel,
    long,
    ods,
    paired,
    read,
    sheet_each,
    stacked,
    text,
    wide,
    with_columns,
    xls,
)
from tests.ingest.questions import answered, asked, offered, read_under

FLAGGED = [
    ["Sample ID", "Na", "Flag", "Unit", "K", "Flag", "Unit"],
    *(
        [id_, na, "", "mmol/L", *((1.5, "<") if k == "<1.5" else (k, "H")), "mmol/L"]
        for id_, na, k in wide(OLD)[1:]
    ),
]
LONG_FLAGGED = [["Sample ID", "Test", "Result", "Unit", "Ref low", "Ref high", "Flag"]] + [
    [id_, name, *((1.5, "mmol/L", 3, 5, "<") if value == "<1.5" else (value, "mmol/L", 3, 5, ""))]
    for id_, name, value in long(OLD)[1:]
]
CONTEXT = {
    "Age": [61, 47, 83, 29],
    "Alter (Jahre)": [61, 47, 83, 29],
    "Rack": [5, 5, 9, 2],
    "Pos": [3, 1, 2, 5],
    "Patient No": [4411, 9021, 1873, 5520],
    "Fall": [81230044, 20931177, 55102938, 70019283],
    "Date": ["2025-03-14"] * 4,
}
OLD_EXPORTS = {
    "wide": wide(OLD),
    "long": long(OLD),
    "wide with flags and units": FLAGGED,
    "long with flags and ranges": LONG_FLAGGED,
    "title and units row": [
        ["Lab", "Central"],
        ["Serial", 4711],
        [],
        wide(OLD)[0],
        ["", "mmol/L", "mEq/L"],
        *wide(OLD)[1:],
    ],
    "units row in brackets": [wide(OLD)[0], ["", "(units)", "(units)"], *wide(OLD)[1:]],
    "row of dashes": [wide(OLD)[0], ["", "-", "-"], *wide(OLD)[1:]],
    "long under a title": [["Lab", "Central"], ["Serial", 4711], [], *long(OLD)],
    "context columns": with_columns(wide(OLD), **CONTEXT),
    "long with context": with_columns(long(OLD), **{key: cells * 2 for key, cells in CONTEXT.items()}),
    "German": text(long(OLD, ("Probennummer", "Analyt", "Ergebnis")), ";", ","),
    "French": text(long(OLD, ("N° échantillon", "Paramètre", "Résultat")), ";", ",").encode("cp1252"),
    "Spanish": text(long(OLD, ("Nº de muestra", "Prueba", "Resultado")), "\t").encode("utf-16"),
    "unknown headings": long(OLD, ("Sample", "Bepaling", "Uitslag")),
    "replicate columns": wide(
        {1: OLD["Na"], 2: OLD["Na"], 3: OLD["K"], 4: OLD["K"]}, header=("ID", "Na 1", "Na 2", "K 1", "K 2")
    ),
    "numbered rows": with_columns(long(OLD) + long(OLD)[1:], Replicate=[1] * 8 + [2] * 8),
    "mean under an unknown label": [*wide(OLD), ["Gemiddelde", 140.25, 4.32]],
    "long with means": [*long(OLD), ["Gemiddelde", "Na", 140.25], ["Gemiddelde", "K", 4.32]],
    "sheet per analyte": sheet_each(OLD, header=["Result"]),
    "xls": xls(Export=wide(OLD)),
    "ods": ods(Export=long(OLD)),
}
NEW_EXPORTS = {
    "long": long(NEW),
    "shuffled, zeros dropped": {"Data": [["Barcode", "NA+", " k "], *wide(NEW, list(map(int, IDS)))[:0:-1]]},
}
ONE_FILE = {
    "suffixes": paired("Na_old", "Na_new", "K_old", "K_new"),
    "prefixes": paired("Reference Na", "Test Na", "Reference K", "Test K"),
    "analysers' names": paired("Na Alpha 500", "Na Beta", "K Alpha 500", "K Beta"),
    "two header rows": [["", "Na", "", "K", ""], *paired("Old", "New", "Old", "New")],
    "methods over analytes": [
        ["", "New", "", "Old", ""],
        *wide(dict(enumerate([*NEW.values(), *OLD.values()])), header=["Sample", *["Na", "K"] * 2]),
    ],
    "long with a method": stacked(long),
    "wide with a method": stacked(wide),
    "method under an unknown heading": stacked(long, "Toestel"),
    "instruments in order": stacked(wide, names=("Alpha", "Beta")),
    "sheet per analyte": {"Notes": [["Simulated"]], **sheet_each(NEW, OLD, header=["New", "Old"])},
    "sheet per analyte, xls": xls(**sheet_each(OLD, NEW, header=["Alpha", "Beta"])),
    "sheet per method, ods": ods(New=long(NEW), Old=wide(OLD)),
    "sheet per instrument": xlsx(Alpha=wide(OLD), Beta=wide(NEW)),
}


def assert_stated_alike(folder, *contents):
    """The settings that are proposed for files just read give the same pairs, and no question."""
    paths = [folder / name for name in ("a.csv", "b.csv")[: len(contents)]]
    proposal = propose(open_files(paths, Study()), Study())
    assert proposal.settings and not proposal.questions
    assert_panel(read(folder, *contents, **proposal.settings))


@pytest.mark.parametrize("new", NEW_EXPORTS)
@pytest.mark.parametrize("old", OLD_EXPORTS)
def test_two_files(tmp_path, old, new):
    assert_panel(read(tmp_path, OLD_EXPORTS[old], NEW_EXPORTS[new]))
    assert_stated_alike(tmp_path, OLD_EXPORTS[old], NEW_EXPORTS[new])


@pytest.mark.parametrize("layout", ONE_FILE)
def test_one_file(tmp_path, layout):
    dataset = read(tmp_path, ONE_FILE[layout])
    assert_panel(dataset)
    guessed = any("was taken as the comparative" in note for note in dataset.notes)
    assert guessed == ("Alpha" in dataset.x_label)
    assert_stated_alike(tmp_path, ONE_FILE[layout])


@pytest.mark.parametrize(
    "content",
    [
        stacked(long, names=("Beta", "Alpha")),
        {"Beta": wide(NEW), "Alpha": wide(OLD)},
        [[row[0], *row[2:0:-1], *row[:2:-1]] for row in paired("Na Alpha", "Na Beta", "K Alpha", "K Beta")],
    ],
)
def test_x_and_y_can_name_the_methods(tmp_path, content):
    dataset = read(tmp_path, content, x="alpha", y="beta")
    assert_panel(dataset)
    assert not dataset.notes


def test_one_analyte_in_each_file(tmp_path):
    for header in ("Result", "Beta"):
        dataset = read(tmp_path, "ID,Urea\nA1,4.5\nA2,6\n", f"ID,{header}\na 2,6.5\nA1,4.25\n")
        (analyte,) = dataset.analytes
        assert (analyte.name, analyte.y.value.tolist()) == ("Urea", [4.25, 6.5])


def test_tests_with_odd_names_are_kept_apart(tmp_path):
    header = "ID,IgG1,IgG2,NEUT#,NEUT%,RDW-CV,RDW-SD,Ca,Ca++\n"
    body = "A1,6.1,2.9,4.4,61.5,13.1,44.2,2.3,1.2\nA2,7.3,3.3,3.9,55.1,12.4,41.9,2.4,1.3\n"
    dataset = read(tmp_path, header + body, header + body + "\n")
    assert [each.y.value[0] for each in dataset.analytes] == [6.1, 2.9, 4.4, 61.5, 13.1, 44.2, 2.3, 1.2]


def test_unknown_analyte_column_is_not_pooled(tmp_path):
    rows = [["Sample", "Bepaling", "x", "y"]]
    rows += [
        [f"S{name}{at}", name, size + at, size + at + 0.5]
        for name, size in (("P", 10), ("Q", 90))
        for at in range(5)
    ]
    question = asked(tmp_path, rows)
    assert offered(question, "analyte")[0] == "Bepaling"
    found = [len(read_under(tmp_path, [rows], each.settings).analytes) for each in question.answers]
    assert found == [2, 1], repr(question)


@pytest.mark.parametrize(
    ("contents", "key", "choices"),
    [
        ([wide(OLD) + wide(OLD)[1:2], wide(NEW)], "repeats", ("last", "first", "replicates")),
        (["ID;Na\nA1;1,234\n", wide(NEW)], "decimal", (".", ",")),
        ([wide(OLD)], "x", ("Na", "K")),
        ([{"Sheet1": wide(OLD), "Sheet2": wide(OLD)}, wide(NEW)], "sheet", ("Sheet1", "Sheet2")),
    ],
)
def test_question_offers_the_choices(tmp_path, contents, key, choices):
    question = asked(tmp_path, *contents)
    assert tuple(offered(question, key)) == choices, repr(question)


def test_counter_pairs_only_when_confirmed(tmp_path):
    files = wide(OLD, [1, 2, 3, 4], ("No", "Na", "K")), wide(NEW, [1, 2, 3, 4])
    assert offered(asked(tmp_path, *files), "sample") == [["No", "Sample ID"]]
    assert_panel(answered(tmp_path, *files, choose="'No'"), ["1", "2", "3", "4"])


def test_exports_with_no_id_in_common_list_their_columns(tmp_path):
    with pytest.raises(InputError, match=r"a.csv are 'Sample ID', 'Na' and 'K'.*sample = "):
        read(tmp_path, wide(OLD, ["A1", "A2", "A3", "A4"]), wide(NEW))


def test_settings_for_each_file(tmp_path):
    old, new = "Tag;Na\nA1;1,234\n", "Mark;Na\nA1;1,234\n"
    (analyte,) = read(tmp_path, old, new, decimal=[",", "."], sample=["Tag", "Mark"]).analytes
    assert (analyte.x.value[0], analyte.y.value[0]) == (1.234, 1234)
    assert_panel(read(tmp_path, {"Sheet1": wide(NEW), "Sheet2": long(OLD)}, sheet=["Sheet2", "Sheet1"]))
