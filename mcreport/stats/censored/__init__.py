"""Deming regression for results that are censored at limits of quantitation."""

from mcreport.stats.censored.diagnosis import CensoredDiagnosis, diagnose, robust_censored_deming
from mcreport.stats.censored.normal import censored_deming_normal
from mcreport.stats.censored.precision_profile import censored_deming

__all__ = [
    "CensoredDiagnosis",
    "censored_deming",
    "censored_deming_normal",
    "diagnose",
    "robust_censored_deming",
]
