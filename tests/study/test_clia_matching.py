"""A CLIA limit goes only to its own analyte. Figures are from 42 CFR 493.933 and 493.937."""

import pytest

import mcreport
from mcreport.api.settings import unit_fits
from mcreport.study.allowance import describe_clia
from mcreport.study.clia import CLIA_LIMITS, find_clia
from mcreport.study.clia_units import MEASURED_IN
from tests.studies import analysed, simulated


@pytest.mark.parametrize("name", ["K-C", "C-K", "K C", "Na-C", "U-A", "P-T", "L-DH", "T-P", "B-H", "C-L"])
def test_parted_or_reordered_letters_are_no_abbreviation(name):
    assert find_clia(name) is None


@pytest.mark.parametrize(
    "name", ["CKMB", "ck mb", "Bilirubin, total", "HDLC", "hsCRP", "CA-125", "B-12", "T4, free", "NT pro BNP"]
)
def test_spellings_of_one_name_are_known(name):
    assert find_clia(name)


def test_cea_and_three_drugs():
    found = [describe_clia(find_clia(name)) for name in ("CEA", "Tobramycin", "Valproate", "Vancomycin")]
    assert found == ["15% or 1 ng/mL", "20%", "20%", "15% or 2 µg/mL"]


def test_every_analyte_has_its_units():
    assert set(MEASURED_IN) == {limit.name for limit in CLIA_LIMITS if not limit.units}
    assert not any(unit_fits(limit, "fL") for limit in CLIA_LIMITS)


@pytest.mark.parametrize(
    ("name", "usual", "never"),
    [
        ("CK", "U/L;IU/L;µkat/L;", "mmol/L;ng/mL;%"),
        ("Albumin", "g/L;g/dL", "U/L;mmol/L"),
        ("Mg", "mg/dL;mmol/L;mEq/L", "ng/mL;U/L"),
        ("PLT", "10^9/L;x10^3/µL;K/uL;G/L;/nL", "fL;%"),
        ("RBC", "10^12/L;M/uL;T/L", "g/dL"),
        ("HCT", "%;L/L", "g/dL"),
        ("PT", "s;sec;INR;%", "mg/dL"),
        ("IgE", "kU/L;IU/mL", "g/L"),
        ("Prolactin", "ng/mL;mIU/L;µIU/mL", "mg/dL"),
        ("Cortisol", "µg/dL;nmol/L;ng/mL", "mmol/L"),
    ],
)
def test_units(name, usual, never):
    assert [unit for unit in usual.split(";") if not unit_fits(find_clia(name), unit)] == []
    assert [unit for unit in never.split(";") if unit_fits(find_clia(name), unit)] == []


def test_a_unit_that_the_analyte_never_has_is_refused(tmp_path):
    with pytest.raises(mcreport.InputError, match="Creatine kinase, which is never measured in mmol/L"):
        analysed(tmp_path, *simulated(sd=0.2), 'unit = "mmol/L"\nallowable = { clia = "CK", fraction = 0.5 }')
