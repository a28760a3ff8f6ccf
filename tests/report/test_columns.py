"""The report and the record account for every column."""

from dataclasses import replace

import pytest

from mcreport.ingest.dataset import ColumnUse
from mcreport.report.columns import column_accounts, result_columns
from tests.report.documents import (
    ENGINES,
    JUDGED,
    analyte,
    pdf_pages,
    rendered,
    results_of,
    squeezed,
    text_of,
)


def table(name, *uses):
    return tuple(ColumnUse(name, at, heading, role) for at, (heading, role) in enumerate(uses, 1))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("names", [["Test"], ["Test", "Other"]], ids=["alone", "panel"])
def test_every_heading_is_printed_as_text(tmp_path, engine, names):
    others = [(f"Channel *{number}* <b>|", "ignore") for number in range(150)]
    columns = table("a_[1].csv", ("ID", "sample"), ("Was | `x`", "x"), ("Is #y $1$", "y"), *others)
    results = results_of(*map(analyte, names), settings=dict.fromkeys(names, JUDGED))
    rendered(replace(results, columns=columns), tmp_path, engine)
    first = squeezed(pdf_pages(tmp_path / "report.pdf")[0])
    assert squeezed("Old “Was | `x`”") in first and squeezed("New “Is #y $1$”") in first
    assert "Channel" not in first
    used, unused = text_of(tmp_path / "report.html").split("Columns of a_[1].csv.")[1].split("Not used:")
    assert "Sample ID: “ID”" in used and all(f"“{heading}”" in unused for heading, _ in others)


def test_repeated_and_missing_headings_get_their_positions():
    columns = table("a.csv", ("Result", "x"), ("Result", "y"), ("", "ignore"))
    assert result_columns(columns, "y") == "“Result” (column 2)"
    assert column_accounts(columns)[0].unused == ["column 3"]


def test_two_exports_are_named_and_many_columns_counted():
    columns = table("old.csv", ("Result", "x")) + table("new.csv", *((name, "y") for name in "ABCDE"))
    assert result_columns(columns, "x") == "“Result” in old.csv"
    assert result_columns(columns, "y") == "“A” and 4 more in new.csv"


def test_sheets_that_are_alike_share_an_account():
    columns = table("Na", ("Old", "x"), ("New", "y")) + table("K", ("Old", "x"), ("New", "y"))
    assert [account.tables for account in column_accounts(columns)] == [["Na", "K"]]
    assert result_columns(columns, "x") == "“Old”"
