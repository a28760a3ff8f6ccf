"""The cases that `mcreport qualify` runs. Each names the peer or the working behind its expected values."""

import pytest

from mcreport.api.qualify import runners
from mcreport.record.qualification.case_results import run_case
from mcreport.record.qualification.reference import load_cases


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: f"{case.section}: {case.title}")
def test_reference_case(case):
    result = run_case(case, runners("builtin"))
    assert result.error is None
    assert [each for each in result.comparisons if not each.passed] == []
    assert result.passed
