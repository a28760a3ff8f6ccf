"""Expected values are those typed into each cell."""

import io
import random

import openpyxl
import pytest

from mcreport.api import criteria
from mcreport.api.init.comparison import initialise
from mcreport.errors import InputError
from mcreport.ingest.settings_sheet import read_settings_sheet
from mcreport.ingest.settings_sheet.reader import nested
from mcreport.study.cells.table import COLUMNS, TESTS
from mcreport.study.data_settings import DataSettings
from mcreport.study.reader import read_toml
from mcreport.study.settings import Analyte, Study

EVERY = criteria.columns_for(TESTS)


def typed(**texts):
    return criteria.row_changes("Glucose", Analyte(), "mg/dL", texts)


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("limits", "0,5; 126", [0.5, 126]),
        ("allowable", "50% of CLIA", {"clia": "Glucose", "fraction": 0.5}),
        ("allowable", "CVi 5,3, CVg 8", {"cvi": 5.3, "cvg": 8}),
        ("reference_interval", "135–145", [135, 145]),
        ("reference_interval", "f: <5; m: -2 to 3", {"f": {"upper": 5}, "m": [-2, 3]}),
        ("trueness_target", "Low: 3 ± 0.1", {"Low": {"value": 3, "uncertainty": 0.1}}),
    ],
)
def test_a_cell_is_read(key, text, value):
    assert typed(**{key: text}) == ({COLUMNS[key].path: value}, {})


@pytest.mark.parametrize(
    ("good", "key", "text"),
    [
        *(({"specimen": "Serum"}, "limits", text) for text in ("70,126", "1,200", "1.200", "70 126")),
        *(({}, "allowable", text) for text in ("0.2 mmol/L", "50% of CLIA Sodium", "CLIA", "0")),
        ({"limits": "1; 2"}, "allowable", "1; 2; 3"),
        ({"limits": "0"}, "allowable", "5%"),
        ({"claimed_lob": "2"}, "claimed_lod", "1"),
        ({"claimed_repeatability_cv": "2"}, "claimed_within_lab_cv", "Low: 1"),
        ({}, "claimed_within_lab_cv", "Low: 1.5, High: 1.2"),
        ({}, "reference_interval", "-5 -2"),
    ],
)
def test_a_mistake_is_at_its_cell_and_the_others_are_kept(good, key, text):
    changes, mistakes = typed(**good, **{key: text})
    assert (changes, list(mistakes)) == (typed(**good)[0], [key])
    assert "_" not in mistakes[key]


def random_analyte(rng):
    def number():
        return rng.choice([rng.randint(1001, 9999) / 1000, rng.random() + 1e-9, 1200.0, 1e-7])

    def words():
        return "".join(rng.choices([*"ab;:–'=\n1, ", "1.250"], k=4)) + "z"

    peers = {"value": number(), "sd": number(), "laboratories": 30}
    allowances = [
        f"{number():.7f}% or 3 mg/dL",
        number(),
        {"cvi": number(), "cvg": 8},
        {"clia": "GLU", "fraction": 0.07},
    ]
    values = {
        "unit": "mg/dL",
        "limits": [number(), -number()],
        "allowable": rng.choice([*allowances, rng.sample(allowances, 2)]),
        "allowable_source": words(),
        "candidate_lot": words(),
        "candidate_cv": number(),
        "candidate_measuring_interval": [-number(), number()],
        "positive_words": [words(), "R+"],
        "claimed_within_lab_cv": rng.choice([number(), {words(): number()}]),
        "trueness_target": rng.choice([peers, {"Low": peers, "High": {"value": 1, "uncertainty": number()}}]),
        "reference_interval": rng.choice([{"upper": number()}, {"f": [0, number()], "m": {"lower": 1}}]),
    }
    return Analyte.model_validate(nested(values))


def test_every_value_is_read_back_from_the_grid_and_the_workbook():
    rng = random.Random(1)
    analytes = {f"=A{number}": random_analyte(rng) for number in range(60)}
    workbook = criteria.criteria_workbook(analytes, ["comparison"])
    imported = criteria.imported_changes(workbook, "limits.xlsx")
    for name, analyte in analytes.items():
        values = {each.path: value for each in COLUMNS.values() if (value := each.value(analyte)) is not None}
        texts = {column.key: criteria.cell_text(column, name, analyte) for column in EVERY}
        assert criteria.row_changes(name, Analyte(), "", texts) == (values, {})
        assert imported[name] == values
    cells = [
        cell for row in openpyxl.load_workbook(io.BytesIO(workbook)).active for cell in row if cell.value
    ]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}


def test_every_heading_names_its_own_column():
    assert criteria.imported_changes(criteria.criteria_workbook({"A": Analyte()}, TESTS), "a") == {"A": {}}


def test_clia_is_offered_only_where_it_fits():
    assert criteria.clia_text("X1", "mg/dL", 0.5, ["GLU"]) == "50% of CLIA Glucose"
    assert criteria.clia_text("Glucose", "mmol/L", 0.5) == ""
    analyte = Analyte(allowable={"clia": "Glucose", "fraction": 0.5})
    assert [note for column in EVERY if (note := criteria.cell_note(column, analyte))] == ["4% or 3 mg/dL"]
    assert criteria.has_criteria(analyte, ["linearity"])
    assert not criteria.has_criteria(analyte, ["comparison"])


def test_init_writes_a_sheet_that_nothing_overrides(tmp_path):
    data, sheet = tmp_path / "data.csv", tmp_path / "limits.xlsx"
    data.write_text(
        "analyte,unit,sample,x,y\n" + "".join(f"Glucose,mg/dL,S{i},{70 + i},{71 + i}\n" for i in range(12))
    )
    path, _ = initialise([data], tmp_path, DataSettings(), 0.5, sheet=sheet)
    study = read_toml(path, Study)
    assert (study.analytes_from, study.analytes) == ("limits.xlsx", {"Glucose": Analyte()})
    row = Analyte(unit="mg/dL", allowable={"clia": "Glucose", "fraction": 0.5})
    assert read_settings_sheet(sheet)[0] == {"Glucose": row}
    with pytest.raises(InputError, match="never overwrites"):
        initialise([data], tmp_path / "other", DataSettings(), None, sheet=sheet)
