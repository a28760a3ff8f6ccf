"""Method-comparison reports for clinical laboratories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcreport.errors import InputError, McreportError, NotApplicable
from mcreport.version import __version__ as __version__

if TYPE_CHECKING:
    from mcreport.api.analyse import analyse
    from mcreport.api.build import build
    from mcreport.api.fit import fit
    from mcreport.api.fit_qualitative import fit_qualitative
    from mcreport.api.sign import sign
    from mcreport.api.verify import verify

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


def __getattr__(name: str) -> Any:
    """Imports a function's module on first use, so that `mcreport --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'mcreport' has no attribute {name!r}")
    return getattr(import_module(f"mcreport.api.{name}"), name)
