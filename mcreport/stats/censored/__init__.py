"""Deming regression for results that are censored at limits of quantitation."""

from mcreport.stats.censored.diagnosis import Diagnosis, diagnose, robust_censored_deming
from mcreport.stats.censored.normal import censored_deming_normal
from mcreport.stats.censored.profile import censored_deming

__all__ = ["Diagnosis", "censored_deming", "censored_deming_normal", "diagnose", "robust_censored_deming"]
