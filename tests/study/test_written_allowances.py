"""An allowance can be written as it is printed, and its unit is checked."""

import pytest

from mcreport.errors import InputError
from mcreport.study.allowance import Allowance
from tests.studies import analysed, simulated

PAIRS = simulated(25, sd=0.2)


@pytest.mark.parametrize("unit", ["mg/dL", "10^9/L", "10⁹/L", "mmol/mol", "%", "mL/min/1.73 m²", "/µL", "s"])
def test_the_printed_rule_reads_back(tmp_path, unit):
    printed = Allowance(4, 3).describe(unit)
    [limit] = analysed(tmp_path, *PAIRS, f'unit = "{unit}"\nlimits = [10]\nallowable = "±{printed}"').limits
    assert (limit.allowable, limit.allowable_rule) == (3, printed)


@pytest.mark.parametrize(
    "text",
    [
        "±3 mg/dL or 4%",
        "± 4\u202f% or ±3\xa0mg/dL, whichever is greater",
        "3mg/dL OR 4% (whichever is greater)",
    ],
)
def test_other_spellings(text):
    assert Allowance.parse(text) == Allowance(4, 3, unit="mg/dL")


@pytest.mark.parametrize(
    "text", ["3 or 4%, whichever is smaller", "3 mg/dL 4%", "1 000", "1e3", "2 SD", "3 g or 4 g"]
)
def test_words_that_change_the_meaning_are_refused(text):
    with pytest.raises(InputError, match="not an allowance"):
        Allowance.parse(text)


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ('unit = "mmol/L"\nallowable = ["3 mg/dL"]', {}, "in mg/dL, but the results are in mmol/L"),
        ('unit = "mmol/L"\ntotal_allowable_error = "3 mg/dL"', {}, "results are in mmol/L"),
        ('unit = "mmol/L"', {"allowable": "4% or 3 mg/dL"}, "results are in mmol/L"),
        ('unit = "g/L"\nallowable = "4% or 3 %"', {}, "results are in g/L"),
        ('allowable = "3 mg/dL"', {}, "not known"),
        ('unit = "%"\nallowable = "0.3 %"', {}, "two ways"),
    ],
)
def test_the_unit_is_never_ignored(tmp_path, settings, options, message):
    with pytest.raises(InputError, match=message):
        analysed(tmp_path, *PAIRS, f"limits = [10]\n{settings}", **options)
