"""Run order and dates. The expected days are counted on the calendar."""

import datetime

import numpy as np
import pytest

import mcreport
from mcreport.errors import InputError
from tests.ingest.glucose import BODY, assert_clean, read
from tests.studies import simulated

DATES = [datetime.datetime(2025, *day, 14, 30) for day in [(2, 26), (2, 25), (3, 1), (3, 3), (3, 14)]]
DAYS = [1, 0, 4, 6, 17]
AMBIGUOUS = ["01/03/2025", "02/03/2025", "03/03/2025", "04/03/2025", "07/03/2025"]


def with_column(folder, heading, cells, **data):
    rows = "".join(f'{row},"{cell}"\n' for row, cell in zip(BODY.split(), cells, strict=True))
    dataset = read(folder, f"sample,x,y,{heading}\n{rows}", **data)
    assert_clean(dataset)
    return dataset.analytes[0].time, " ".join(dataset.notes)


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y"],
        *["%m/%d/%Y %I:%M %p", "%d.%m.%y", "%y-%m-%d", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%a %d %b %Y"],
        *["%d-%b", "%d/%m", "%d%m%Y"],
    ],
)
def test_dates_as_people_write_them(form, tmp_path):
    time, notes = with_column(tmp_path, "Date measured", [day.strftime(form) for day in DATES])
    assert (time.tolist(), notes) == (DAYS, "")


@pytest.mark.parametrize(
    ("heading", "cells", "settings", "expected"),
    [
        ("Analysis date", [45714.6 + day for day in DAYS], {}, DAYS),
        ("Run order", [20, 10, 30, 50, 40], {}, [2, 1, 3, 5, 4]),
        ("Run", ["R2", "R1", "R10", "R10", "R3"], {}, [2, 1, 4, 4, 3]),
        ("Day", [1, 1, 2, 5, 8], {}, [0, 0, 1, 4, 7]),
        ("Time", DATES, {}, DAYS),
        ("When", DATES, {"time": "when"}, DAYS),
        ("Date", AMBIGUOUS, {"date_order": "dmy"}, [0, 1, 2, 3, 6]),
        ("Date", AMBIGUOUS, {"date_order": "mdy"}, [0, 31, 59, 90, 181]),
        ("Date (dd/mm/yyyy)", AMBIGUOUS, {}, [0, 1, 2, 3, 6]),
        ("Date", [f"01/03/2025 {hour}:00" for hour in (6, 9, 12, 15, 18)], {}, np.arange(5) / 8),
    ],
)
def test_runs_serial_numbers_and_settings(heading, cells, settings, expected, tmp_path):
    assert with_column(tmp_path, heading, cells, **settings)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (AMBIGUOUS, "date_order"),
        (["13/03/2025", "03/14/2025", *AMBIGUOUS[2:]], "expected order"),
        (["2025-11-03", "2025-12-03", "13/03/2025", "14/03/2025", "15/03/2025"], "swapped"),
        ([f"19{year}-03-14" for year in (41, 55, 62, 78, 90)], "five years"),
        (["30-Dec", "31-Dec", "02-Jan", "03-Jan", "04-Jan"], "no year"),
        (list("abcde"), "neither dates"),
    ],
)
def test_doubtful_dates_are_not_guessed(cells, reason, tmp_path):
    time, notes = with_column(tmp_path, "Date", cells)
    assert time is None
    assert reason in notes


def test_a_gap_is_counted(tmp_path):
    time, notes = with_column(tmp_path, "Date", [*DATES[:4], "unknown"])
    np.testing.assert_array_equal(time, [*DAYS[:4], np.nan])
    assert "1 row" in notes


@pytest.mark.parametrize(
    "heading",
    ["DOB", "Date of birth", "BirthDate", "Geburtsdatum", "Collection date", "Order date", "Order no"],
)
def test_other_dates_are_never_taken(heading, tmp_path):
    assert with_column(tmp_path, heading, DATES) == (None, "")


@pytest.mark.parametrize("cells", [[930, 945, 1000, 1015, 1030], [f"1{hour}:30:00" for hour in range(5)]])
def test_a_time_of_day_alone_is_not_an_order(cells, tmp_path):
    assert with_column(tmp_path, "Time", cells) == (None, "")


def test_a_birth_date_cannot_be_named(tmp_path):
    with pytest.raises(InputError, match="does not say when"):
        with_column(tmp_path, "D.O.B.", DATES, time="D.O.B.")


def test_drift_is_found_and_no_date_is_written(tmp_path):
    x, y = simulated(60, sd=0.1)
    rows = "".join(f"S{i},{13 + i // 4}/03/2019,{x[i]:.2f},{y[i] + i / 100:.2f}\n" for i in range(60))
    (tmp_path / "pairs.csv").write_text("sample,date,x,y\n" + rows)
    results = mcreport.analyse(tmp_path / "pairs.csv")
    assert results.analytes[0].checks["drift"].status == "warn"
    assert results.analytes[0].samples.data.time.tolist() == [i // 4 for i in range(60)]
    assert "/2019" not in str(results.to_dict())
