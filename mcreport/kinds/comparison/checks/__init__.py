"""The EP09-style checks, in the order in which the report lists them."""

from mcreport.kinds.comparison.checks import design, residuals
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import Check

_CHECKS = {
    "sample_count": design.sample_count,
    "range": design.data_range,
    "measuring_interval": design.measuring_interval,
    "near_limits": design.near_limits,
    "least_squares": design.least_squares,
    "scatter": residuals.scatter,
    "spread": residuals.spread,
    "linearity": residuals.linearity,
    "outliers": residuals.outliers,
    "drift": residuals.drift,
}


def run_checks(evidence: Evidence) -> dict[str, Check]:
    """Every check's result, by its key in `results.json`."""
    return {key: check(evidence) for key, check in _CHECKS.items()}
