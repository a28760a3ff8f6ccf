"""Binary regression: the probability of a positive result against the level."""

from mcreport.stats.binary.counts import Counts
from mcreport.stats.binary.curve import Curve, Parameter
from mcreport.stats.binary.envelope import Envelope, residual_envelope
from mcreport.stats.binary.maximum import fit_curve
from mcreport.stats.binary.misclassification import widened_level
from mcreport.stats.binary.model import Model

__all__ = [
    "Counts",
    "Curve",
    "Envelope",
    "Model",
    "Parameter",
    "fit_curve",
    "residual_envelope",
    "widened_level",
]
