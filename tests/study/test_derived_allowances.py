"""Expected allowances are worked by hand from 42 CFR 493.931 and from 0.25·√(CVi² + CVg²)."""

import pytest

import mcreport
from mcreport.study.clia import find_clia
from tests.studies import analysed, simulated, write_study

PAIRS = simulated(25, sd=0.2)
GLUCOSE = 'allowable = { clia = "Glucose", fraction = 0.5 }'


def test_a_fraction_of_the_clia_limit_is_resolved_and_sourced(tmp_path):
    found = analysed(tmp_path, *PAIRS, f'unit = "MG/DL"\nlimits = [10, 200]\n{GLUCOSE}')
    assert [limit.allowable for limit in found.limits] == [3, 8]
    assert found.limits[0].allowable_rule == "4% or 3 MG/DL"
    assert found.limits[0].allowable_source == (
        "0.5 × the CLIA proficiency-testing limit for Glucose, 8% or 6 mg/dL (42 CFR 493.931)."
    )


def test_biological_variation_beside_a_plain_allowance(tmp_path):
    first, second = analysed(
        tmp_path, *PAIRS, "limits = [10, 15]\nallowable = [{ cvi = 3, cvg = 4 }, 1]"
    ).limits
    assert (first.allowable, first.allowable_rule) == (0.125, "1.25%")
    assert "CVi = 3% and CVg = 4%" in first.allowable_source
    assert (second.allowable, second.allowable_source) == (1, None)


def test_the_analytes_name_can_identify_the_entry(tmp_path):
    write_study(tmp_path, *PAIRS)
    (tmp_path / "study.toml").write_text(
        '[analytes.NA]\nunit = "mEq/L"\nlimits = [10]\nallowable = { clia = true, fraction = 0.25 }\n'
        "total_allowable_error = { clia = true, fraction = 1 }"
    )
    (sodium,) = mcreport.analyse(tmp_path).analytes
    assert (sodium.limits[0].allowable, sodium.total_error.rule) == (1, "4 mEq/L")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (f'unit = "mmol/L"\n{GLUCOSE}', '8% or 6 mg/dL, but the results are in mmol/L.*"4%"'),
        (GLUCOSE, "unit of the results is not known"),
        ('unit = "ng/L"\ntotal_allowable_error = { clia = "TnI", fraction = 1 }', "results are in ng/L"),
        ('allowable = { clia = "Glucose" }', "state the fraction"),
        ('allowable = { clia = "Glucose", fraction = 50 }', "at most 1"),
        ('allowable = { clia = "Glucoze", fraction = 0.5 }', "nearest: 'Glucose'"),
        ("allowable = { clia = true, fraction = 0.5 }", "no CLIA limit is known as 'Test'"),
        ('allowable = { clia = "ALB", fracton = 0.5 }', "allowable.fracton: .*Did you mean 'fraction'"),
        ("allowable = { cvi = 5 }", "both cvi and cvg"),
        ("allowable = { cvi = 5, cvg = 8, fraction = 0.5 }", "either clia and fraction, or"),
        ("total_allowable_error = { cvi = 5, cvg = 8 }", "allowance for bias"),
    ],
)
def test_mistakes_are_explained(tmp_path, settings, message):
    with pytest.raises(mcreport.InputError, match=message):
        analysed(tmp_path, *PAIRS, settings)


@pytest.mark.parametrize(
    "name", ["Urea", "CRP", "hs-TnI", "Direct bilirubin", "Urine creatinine", "Free T3", ""]
)
def test_a_related_test_is_not_taken_for_an_entry(name):
    assert find_clia(name) is None
