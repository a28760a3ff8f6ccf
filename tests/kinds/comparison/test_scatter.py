"""Stated imprecision against the scatter, in simulations where each method's CV is 3%."""

import pytest

from mcreport.kinds.comparison.imprecision import UNKNOWN_RATIOS
from tests.studies import analysed, simulated

PAIRS = simulated(cv=0.03)
RULES = 'limits = [10]\nallowable = "5%"\n'


def with_cvs(folder, *cvs):
    roles = zip(("comparative", "candidate"), cvs, strict=True)
    return analysed(
        folder, *PAIRS, RULES + "".join(f"{role}.cv_percent = {cv}\n" for role, cv in roles if cv)
    )


@pytest.mark.parametrize(
    ("cvs", "named"), [((53, 54), [53, 54]), ((3, 54), [54]), ((53, 3), [53]), ((53, None), [53])]
)
def test_an_overstated_cv_is_named_and_left_out(tmp_path, cvs, named):
    found, without = with_cvs(tmp_path, *cvs), with_cvs(tmp_path, None, None)
    assert found.checks["scatter"].status == "warn"
    assert [cv for cv in (3, 53, 54) if f"CV of {cv}%" in " ".join(found.findings)] == named
    assert (found.error_ratio, found.error_ratio_range) == (1, UNKNOWN_RATIOS)
    assert found.limits[0].bias == without.limits[0].bias


@pytest.mark.parametrize("cv", [3, 7])
def test_a_true_or_long_term_cv_is_used(tmp_path, cv):
    found = with_cvs(tmp_path, cv, cv)
    assert (found.checks["scatter"].status, found.error_ratio_range) == ("pass", None)


def test_unexplained_scatter_may_lie_in_either_method(tmp_path):
    found = with_cvs(tmp_path, 0.5, 1)
    assert (found.checks["scatter"].status, found.error_ratio_range) == ("fail", UNKNOWN_RATIOS)
