"""A file given as the wrong kind, on made-up results."""

import pandas as pd
import pytest

import mcreport
from mcreport.api.likely_kind import likely_kind
from tests.commands import run
from tests.studies import EXAMPLES


def table(headings, count, row):
    return pd.DataFrame([row(n) for n in range(1, count + 1)], columns=headings.split(","))


def pairs(headings, count):
    methods = headings.count(",")
    return table(headings, count, lambda n: [f"S{n}", *(20 * n + (n * k) % 3 for k in range(methods))])


LINEARITY = table("Level,Assigned,Rep 1,Rep 2", 6, lambda n: [f"L{n}", 50 * n, 50 * n + n % 3, 51 * n - 2])
PRECISION = table("Day,Rep 1,Rep 2,Rep 3", 5, lambda n: [n, 100 + n % 3, 99.5 + n % 2, 100.2 + n % 4])


@pytest.mark.parametrize(
    ("frame", "kind"),
    [
        (LINEARITY, "linearity"),
        (PRECISION, "precision"),
        (table("Day 1,Day 2,Day 3", 5, lambda n: [100 + n % 3, 99.5 + n % 2, 100.2]), "precision"),
        (table("Sample,Result", 20, lambda n: [f"V{n}", 135 + n % 9]), "reference-interval"),
        (table("Sample,Result", 40, lambda n: ["Blank" if n % 2 else "Low", n / 99]), "detection-limits"),
        (pairs("Sample,Current lot,New lot", 8), "comparability"),
        (pairs("Sample,Main,Backup,Clinic", 8), "comparability"),
        (pairs("Sample,Current lot,New lot", 40), "comparison"),
        (pairs("Sample,Reference,New", 8), "comparison"),
        (pairs("Sample,Old 1,Old 2,New 1,New 2", 8), "comparison"),
        (pairs("Sample,Reference,Rep 1,Rep 2", 12), "comparison"),
        (pairs("Sample,Expected,Result", 12), None),
        (pairs("Sample,Assigned,Rep 1,Rep 2", 40), None),
        (pairs("Sample,Glucose", 40), None),
    ],
)
def test_the_likely_kind(frame, kind):
    assert likely_kind(frame) == kind


@pytest.mark.parametrize(("above", "below"), [("Lot,1234\n", ""), ("", ",mg/dL,mg/dL,mg/dL\n")])
def test_a_numbered_title_or_a_row_of_units_does_not_hide_the_kind(tmp_path, above, below):
    headings, _, rows = PRECISION.to_csv(index=False, lineterminator="\n").partition("\n")
    (tmp_path / "a.csv").write_text(f"{above}{headings}\n{below}{rows}")
    assert likely_kind([tmp_path / "a.csv"]) == "precision"


def test_no_example_is_misjudged():
    for path in [*EXAMPLES.rglob("*.csv"), *EXAMPLES.rglob("*.xlsx")]:
        own = path.stem if path.parent.name == "verification" else "comparison"
        assert likely_kind([path]) in (None, own), path


def test_a_refusal_names_the_kind(tmp_path):
    PRECISION.to_csv(tmp_path / "a.csv", index=False)
    for command in (("check",), ("init", "--out", tmp_path)):
        assert (
            "This looks like a precision study. Give --kind precision."
            in run(*command, tmp_path / "a.csv").err
        )


def test_another_kind_is_no_comparison_unless_its_columns_are_named():
    with pytest.raises(mcreport.InputError, match="Give --kind linearity"):
        mcreport.analyse(LINEARITY)
    assert mcreport.analyse(LINEARITY, x="Assigned", y="Rep 1").analytes


def test_a_comparison_given_as_an_experiment():
    with pytest.raises(mcreport.InputError, match=r"method comparison\. Leave out --kind"):
        mcreport.analyse(pairs("Sample,Old,New", 40), kind="detection-limits")


def test_a_small_comparison_is_told_of_comparability():
    results = mcreport.analyse(pairs("Sample,Current lot,New lot", 8), limits=[80], allowable="10%")
    assert "--kind comparability" in " ".join(results.analytes[0].to_settle)


def test_replicates_are_not_accepted_as_instruments_that_agree():
    with pytest.raises(mcreport.InputError, match="Give --kind precision"):
        mcreport.analyse(PRECISION, kind="comparability", allowable="10%")
