"""The ways in which laboratories lay out an experiment. All data are made up."""

import csv

import numpy as np
import pandas
import pytest

from mcreport.errors import InputError
from mcreport.ingest.reader import read_files
from mcreport.study.settings import Study
from tests.ingest.experiments.reading import listing, read, workbook
from tests.studies import PUBLIC_REFERENCE

DAYS = ["1 5.1", "1 5.2", "2 5.3", "2 5.4", "3 5.5", "3 5.7"]
BODY = "1,5.1,5.2\n2,5.3,5.4\n3,5.5,5.7\n"
WIDE = "Day,Rep 1,Rep 2\n" + BODY
HIGH = WIDE.replace("5.", "9.")
BY_DAY = {
    "days down": WIDE,
    "days across": "Replicate,Day 1,Day 2,Day 3\n1,5.1,5.3,5.5\n2,5.2,5.4,5.7\n",
    "no labels": "Day 1,Day 2,Day 3\n5.1,5.3,5.5\n5.2,5.4,5.7\n",
    "numbered days across": "Day,1,2,3\nRep 1,5.1,5.3,5.5\nRep 2,5.2,5.4,5.7\n",
    "spanning day": ",Day,,\nReplicate,1,2,3\n1,5.1,5.3,5.5\n2,5.2,5.4,5.7\n",
    "spanning replicate": ",Replicate,\nDay,1,2\n" + BODY,
    "dates across": "Rep,2025-03-01,2025-03-02,2025-03-04\n1,5.1,5.3,5.5\n2,5.2,5.4,5.7\n",
    "empty corner": ",R1,R2\nDay 1,5.1,5.2\nDay 2,5.3,5.4\nDay 3,5.5,5.7\n",
    "title": "Precision study\nOperator: AB\n\n" + WIDE.replace("\n2,", "\n\n2,"),
    "statistics": "Day,Rep 1,Rep 2,Mean,SD,CV %\n1,5.1,5.2,5.15,0.07,1.4\n2,5.3,5.4,5.35,0.07,1.3\n"
    "3,5.5,5.7,5.6,0.14,2.5\nn,3,3,,,\nMean,5.3,5.43,,,\nSD,0.2,0.25,,,\nReviewed by the director\n",
    "German": "Tag;Messung 1;Messung 2\n" + BODY.replace(",", ";").replace(".", ","),
    "written once": "Day,Result\n1,5.1\n,5.2\n2,5.3\n,5.4\n3,5.5\n,5.7\n",
    "times": "Date,Operator,Result\n"
    "01/03/2025 08:00,AB,5.1\n01/03/2025 15:10,AB,5.2\n02/03/2025 08:00,CD,5.3\n"
    "02/03/2025 09:00,CD,5.4\n03/03/2025 08:00,AB,5.5\n03/03/2025 23:59,AB,5.7\n",
    "titled days": "Day 1\nRep,Result\n1,5.1\n2,5.2\nDay 2\n1,5.3\n2,5.4\nDay 3\n1,5.5\n2,5.7\n",
    "other figures": WIDE + "Total CV (%),2.3,\nTarget,5,\n",
    "barcodes": "Sample ID,Analysed on,Result\n"
    + "".join(f"A{at},2025-03-0{each[0]},{each[2:]}\n" for at, each in enumerate(DAYS)),
    "page break": WIDE.replace("3,5.5", "Day,Rep 1,Rep 2\n3,5.5"),
    "template": "Day,Rep 1,Rep 2,Rep 3\n1,5.1,5.2,\n2,5.3,5.4,\n3,5.5,5.7,\n4,,,\n5,,,\n",
    "units row": "Day,Rep 1,Rep 2\n,mmol/L,mmol/L\n" + BODY,
}
LEVELS = [
    f"Level {level} {each.replace('5.', digit)}" for level, digit in ((1, "5."), (2, "9.")) for each in DAYS
]
BY_LEVEL = {
    "blocks": f"Level 1\n{WIDE}Mean,5.3,5.4\n\nLevel 2\n{HIGH}Mean,9.3,9.4\n",
    "one header": f"Day,Rep 1,Rep 2\nLevel 1\n{BODY}Level 2\n{BODY.replace('5.', '9.')}",
    "corner": "Level 1,Rep 1,Rep 2\nDay 1,5.1,5.2\nDay 2,5.3,5.4\nDay 3,5.5,5.7\n\n"
    "Level 2,Rep 1,Rep 2\nDay 1,9.1,9.2\nDay 2,9.3,9.4\nDay 3,9.5,9.7\n",
    "two rows": ",Level 1,,Level 2,\nDay,Rep 1,Rep 2,Rep 1,Rep 2\n1,5.1,5.2,9.1,9.2\n2,5.3,5.4,9.3,9.4\n"
    "3,5.5,5.7,9.5,9.7\n",
    "side by side": "Level 1,,,,Level 2,,\nDay,Rep 1,Rep 2,,Day,Rep 1,Rep 2\n1,5.1,5.2,,3,9.5,9.7\n"
    "2,5.3,5.4,,2,9.3,9.4\n3,5.5,5.7,,1,9.1,9.2\n",
    "written once": "Level,Day,Rep 1,Rep 2\nLevel 1,1,5.1,5.2\n,2,5.3,5.4\n,3,5.5,5.7\n,Mean,5.3,5.4\n"
    "Level 2,1,9.1,9.2\n,2,9.3,9.4\n,3,9.5,9.7\n",
}
RUNS = "1,1.5,2.5,3.5,4.5\n2,5.5,6.5,7.5,8.5\n"


def entries(experiment, *factors):
    return sorted(each.removeprefix("Data ") for each in listing(experiment, *factors))


@pytest.mark.parametrize("text", BY_DAY.values(), ids=BY_DAY)
def test_days(tmp_path, text):
    experiment = read(tmp_path, text)
    assert entries(experiment, "day") == DAYS
    assert entries(read(tmp_path, text, **experiment.mapping), "day") == DAYS


@pytest.mark.parametrize("text", BY_LEVEL.values(), ids=BY_LEVEL)
def test_levels(tmp_path, text):
    experiment = read(tmp_path, text)
    assert entries(experiment, "level", "day") == LEVELS
    assert entries(read(tmp_path, text, **experiment.mapping), "level", "day") == LEVELS


@pytest.mark.parametrize(
    "text",
    [
        ",Run 1,,Run 2,\nDay,Rep 1,Rep 2,Rep 1,Rep 2\n" + RUNS,
        "Day,Run 1,,Run 2,\n,Rep 1,Rep 2,Rep 1,Rep 2\n" + RUNS,
        ",Run 1,,Run 2,\nDay,1,2,1,2\n" + RUNS,
        "Day,Run1_Rep1,Run1_Rep2,Run2_Rep1,Run2_Rep2\n" + RUNS,
        "Day 1 Run 1,Day 1 Run 2,Day 2 Run 1,Day 2 Run 2\n1.5,3.5,5.5,7.5\n2.5,4.5,6.5,8.5\n",
    ],
)
def test_runs(tmp_path, text):
    expected = [f"{at // 4 + 1} {at // 2 % 2 + 1} {at + 1.5}" for at in range(8)]
    assert entries(read(tmp_path, text), "day", "run") == expected


def test_a_long_export(tmp_path):
    experiment = read(
        tmp_path,
        "Sample ID,Test,QC level,Date,Result,Unit,Flag,Rack\nA1,GLU,QC1,2025-03-01,5.1,mmol/L,,7\n"
        "A2,GLU,QC1,2025-03-02,5.2,mmol/L,E,8\nA3,sodium,QC1,2025-03-01,140,mmol/L,H,9\n"
        "A4,Sodium,qc2,2025-03-02,<100,mmol/L,,3\nA5,Sodium,QC2,2025-03-02,QNS,mmol/L,,3\n",
        study={"analytes": {"Glucose": {"candidate": {"code": "GLU"}}, "Sodium": {}}},
    )
    assert listing(experiment, "level", "day") == [
        "Glucose QC1 1 5.1", "Glucose QC1 2 nan", "Sodium QC1 1 140", "Sodium qc2 2 100", "Sodium qc2 2 nan",
    ]  # fmt: skip
    glucose, sodium = experiment.analytes
    assert (glucose.unit, glucose.remark[1], sodium.remark[2]) == ("mmol/L", "flagged E", "QNS")
    assert (sodium.side.tolist(), sodium.row, experiment.sources[0].rows) == ([0, -1, 0], [4, 5, 6], 5)
    roles = " ".join(each.role for each in experiment.columns)
    assert roles == "ignore analyte level day result unit flag ignore"


def test_analytes_in_columns_blocks_sheets_and_files(tmp_path):
    expected = [f"Na {each}" for each in DAYS] + [f"K {each.replace('5.', '9.')}" for each in DAYS]
    columns = "Day,Na,K\n" + "".join(f"{day[0]},{day[2:]},9{day[3:]}\n" for day in DAYS)
    for name, text in (("Na", WIDE), ("K", HIGH)):
        (tmp_path / f"{name}.csv").write_text(text)
    for data in (
        columns,
        f"Analyte: Na\n{WIDE}\nAnalyte: K\n{HIGH}",
        f"Our laboratory\n\nNa (mmol/L)\n{WIDE}\nK (mmol/L)\n{HIGH}",
        workbook(tmp_path, {"Notes": "Run in March", "Na": WIDE, "K": HIGH}),
        [tmp_path / "Na.csv", tmp_path / "K.csv"],
        pandas.read_csv(pandas.io.common.StringIO(columns)),
    ):
        assert listing(read(tmp_path, data), "day") == expected


def test_an_analyte_over_its_levels(tmp_path):
    text = f"Sodium\nLevel 1\n{WIDE}\nLevel 2\n{HIGH}"
    assert listing(read(tmp_path, text), "level", "day") == [f"Sodium {each}" for each in LEVELS]
    both = f"{text}\n{text.replace('Sodium', 'Urea')}"
    assert listing(read(tmp_path, both), "level", "day")[12:] == [f"Urea {each}" for each in LEVELS]


def test_a_sheet_for_each_experiment(tmp_path):
    pairs = "Sample,Old,New\n" + "".join(f"S{at},{at}.1,{at}.2\n" for at in range(1, 9))
    line = "Expected,Result\n1,1.1\n2,2.1\n3,2.9\n"
    paths = workbook(tmp_path, {"Patients": pairs, "Glucose precision": WIDE, "Linearity": line})
    assert listing(read(tmp_path, paths), "day") == [f"Glucose {each}" for each in DAYS]
    assert read(tmp_path, paths, "linearity").analytes[0].labels == {"assigned": ["1", "2", "3"]}
    assert [len(each.sample) for each in read_files(paths, Study()).analytes] == [8]
    with pytest.raises(InputError, match="none that is named for this one"):
        read(tmp_path, paths, "comparability")
    assert len(read(tmp_path, paths, "comparability", sheet="patients").analytes[0].value) == 16


@pytest.mark.parametrize(
    "text",
    [
        "Level,Assigned,Rep 1,Rep 2,Mean,Recovery %\nL1,10,9,11,10,100\nL2,150,149,148,148.5,99\n",
        "Level,L1,L2\nAssigned,10,150\nRep 1,9,149\nRep 2,11,148\n",
        "Expected;Measured\n10,0;9\n10,0;11\n150,0;149\n150,0;148\n",
        "Target: 10\nRep,Result\n1,9\n2,11\n\nTarget: 150\nRep,Result\n1,149\n2,148\n",
    ],
)
def test_assigned_values(tmp_path, text):
    assert entries(read(tmp_path, text, "linearity"), "assigned") == ["10 11", "10 9", "150 148", "150 149"]


def test_fractions(tmp_path):
    for text in ("Fraction,Result\n0,1\n25%,2\n1/2,3\n1,5\n", "% High,Result\n0,1\n25,2\n50,3\n100,5\n"):
        assert read(tmp_path, text, "linearity").analytes[0].labels["fraction"] == ["0", "0.25", "0.5", "1"]


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("Main1,Main2,ED,Satellite", "Data Main1 1,Data Main2 1.1,Data ED 1.2,Data Satellite 1.3"),
        ("Lot 55123,New lot,Age,Mean", "Data Lot 55123 1,Data New lot 1.1"),
        ("Old rep 1,Old rep 2,New rep 1,New rep 2", "Data Old 1,Data Old 1.1,Data New 1.2,Data New 1.3"),
        ("Na_main,Na_ED,K_main,K_ED", "Na main 1,Na ED 1.1,K main 1.2,K ED 1.3"),
        ("Analyser 1,Analyser 2,Diff,Bias %", "Data Analyser 1 1,Data Analyser 2 1.1"),
    ],
)
def test_instruments_across(tmp_path, headings, expected):
    experiment = read(tmp_path, f"Sample,{headings}\nS1,1,1.1,1.2,1.3\n", "comparability")
    assert listing(experiment, "method") == expected.split(",")


def test_one_column_and_partitions_across(tmp_path):
    assert listing(read(tmp_path, "Sodium\n140\n141\n139\n", "reference-interval"))[0] == "Sodium 140"
    experiment = read(tmp_path, "Male,Female\n14.1,12.2\n15.0,13.1\n14.4,12.9\n", "reference-interval")
    assert entries(experiment, "partition")[::3] == ["Female 12.2", "Male 14.1"]


def test_unrelated_columns_and_reshaping_change_nothing(tmp_path):
    rng = np.random.default_rng(7)
    unrelated = {
        "Operator": lambda: rng.choice(["AB", "CD"]),
        "Age": lambda: rng.integers(20, 90),
        "Rack": lambda: rng.integers(1, 999),
        "Comment": lambda: rng.choice(["", "fine"]),
        "Temperature": lambda: round(rng.normal(21), 1),
        "Patient name": lambda: rng.choice(["Ann Lee", "Bo Chan"]),
    }
    for _ in range(12):
        days, replicates = rng.integers(2, 7, 2)
        values = (rng.normal(1, 0.03, (2, days, replicates)) * 10.0 ** rng.integers(0, 4)).round(2)
        cells = [(("Low", "High")[a], b + 1, c + 1, value) for (a, b, c), value in np.ndenumerate(values)]
        long = pandas.DataFrame(cells, columns=["Level", "Day", "Rep", "Result"])
        shapes = [long.sample(frac=1, random_state=1)]
        for across in ("Rep", "Day", "Level"):
            down = [each for each in ("Level", "Day", "Rep") if each != across]
            wide = long.pivot(index=down, columns=across, values="Result")
            shapes.append(wide.add_prefix("" if across == "Level" else f"{across} ").reset_index())
        for frame in shapes:
            for name in rng.choice(list(unrelated), 3, replace=False):
                column = [unrelated[name]() for _ in range(len(frame))]
                frame.insert(int(rng.integers(frame.shape[1] + 1)), name, column)
            text = frame.to_csv(index=False, **({"sep": ";", "decimal": ","} if rng.random() < 0.5 else {}))
            expected = sorted(f"{level} {day} {value:g}" for level, day, _, value in cells)
            assert entries(read(tmp_path, text), "level", "day") == expected, text


def test_thirteen_constant_digits_survive(tmp_path):
    values = read(tmp_path, "Day,Result\n1,1000000000000.4\n1,1000000000000.3\n").analytes[0].value
    assert values.tolist() == [1000000000000.4, 1000000000000.3]


@pytest.mark.public_data
@pytest.mark.parametrize(
    "path", sorted((PUBLIC_REFERENCE / "verification").glob("*.csv")), ids=lambda p: p.stem
)
def test_reference_files_are_read_as_the_csv_module_reads_them(tmp_path, path):
    kinds = ("precision", "linearity", "reference-interval", "detection-limits")
    kind = next((each for each in kinds if path.stem.startswith(each)), "comparability")
    (found,) = read(tmp_path, [path], kind).analytes
    assert found.value.tolist() == [
        float(row["result"]) for row in csv.DictReader(path.read_text().splitlines())
    ]


def test_headings_that_could_be_labels(tmp_path):
    lab = read(tmp_path, "Sample,Lab,POCT\n1,1.1,1.2\n2,2.1,2.2\n", "comparability")
    assert entries(lab, "method") == ["Lab 1.1", "Lab 2.1", "POCT 1.2", "POCT 2.2"]
    counted = read(tmp_path, "Sample,Level 1,Level 2\n1,1.1,9.2\n2,1.2,9.3\n")
    assert counted.analytes[0].labels == {"level": ["Level 1", "Level 2"] * 2}
    named = read(tmp_path, "Level,L1,L2\nAssigned,10,150\nRep 1,9,149\nRep 2,11,148\n", "linearity")
    assert named.analytes[0].labels["level"] == ["L1", "L2"] * 2
    pool = read(tmp_path, "Material,Day,Run,Result\nPool,1,2,2\nPool,1,2,3\n")
    assert entries(pool, "level", "day", "run") == ["Pool 1 2 2", "Pool 1 2 3"]


def test_captions_above_the_header(tmp_path):
    (found,) = read(tmp_path, f"Analyte,Zonulin\nUnit,ng/mL\n\n{WIDE}").analytes
    assert (found.analyte, found.unit) == ("Zonulin", "ng/mL")
