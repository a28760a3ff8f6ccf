"""Conversion factors from molar masses."""

import pytest

from mcreport.ingest.values.factors import quoted_factor


# By hand from the molar masses, with halves rounded up: cholesterol's 386.65 g/mol gives 38.665.
@pytest.mark.parametrize(
    ("substance", "unit", "wanted", "factor"),
    [
        ("Glucose", "mmol/L", "mg/dL", 18.02),
        ("Creatinine", "mg/dL", "µmol/L", 88.4),
        ("Total cholesterol", "mmol/L", "mg/dL", 38.67),
        ("Iron", "µmol/L", "µg/dL", 5.585),
        ("Magnesium", "mmol/L", "mg/dL", 2.431),
    ],
)
def test_factors_are_quoted_to_four_digits(substance, unit, wanted, factor):
    assert quoted_factor(substance, unit, wanted) == factor
