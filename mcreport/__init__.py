"""Method-comparison reports for clinical laboratories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcreport.errors import InputError, McreportError, NotApplicable
from mcreport.version import __version__ as __version__

if TYPE_CHECKING:
    from mcreport.api.analysing import analyse
    from mcreport.api.building import build
    from mcreport.api.fitting import fit
    from mcreport.api.fitting_qualitative import fit_qualitative
    from mcreport.api.signing import sign
    from mcreport.api.verifying import verify

__all__ = [
    "InputError",
    "McreportError",
    "NotApplicable",
    "analyse",
    "build",
    "fit",
    "fit_qualitative",
    "sign",
    "verify",
]

# Imported on first use, so that `mcreport --help` does not wait for NumPy.
_HOMES = {
    "analyse": "analysing",
    "build": "building",
    "fit": "fitting",
    "fit_qualitative": "fitting_qualitative",
    "sign": "signing",
    "verify": "verifying",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mcreport' has no attribute {name!r}")
    return getattr(import_module(f"mcreport.api.{_HOMES[name]}"), name)
