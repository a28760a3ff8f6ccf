"""A record's JSON in an earlier format, brought to the present one.

The files themselves are never changed.
"""

from collections.abc import Callable
from typing import Any

from mcreport.record.files import MANIFEST, RESULTS, SETTINGS
from mcreport.version import FORMAT_VERSION

Document = dict[str, Any]
_UNKNOWN = dict.fromkeys(("estimate", "low", "high"))
_NO_LINE: Document = {"low": None, "high": None, "slope": _UNKNOWN, "intercept": _UNKNOWN, "r": None}


def _settings_from_1(settings: Document) -> Document:
    """Format 1's settings as format 2, without the chosen models, which the results also have."""
    analytes = [
        {key: value for key, value in each.items() if key not in ("primary", "intervals")}
        for each in settings["analytes"]
    ]
    return {"columns": [], "mapping": {}, "experiments": [], **settings, "analytes": analytes}


def _results_from_1(results: Document) -> Document:
    """Format 1's results as format 2. Its findings and guards had no codes, and none are made up."""
    analytes = [
        {
            "qualitative": None,
            "concerns": [],
            "pooling": [],
            **each,
            "limits": [{"guards": [], **at} for at in each["limits"]],
            "subgroups": [_NO_LINE | group for group in each["subgroups"]],
        }
        for each in results["analytes"]
    ]
    added: Document = {"columns": [], "experiments": [], "experiment_files": [], "decisions": []}
    return {**added, **results, "analytes": analytes}


# For each file, the step from each format to the next.
_STEPS: dict[str, dict[int, Callable[[Document], Document]]] = {
    MANIFEST: {1: lambda manifest: {"pages": None, **manifest}},
    SETTINGS: {1: _settings_from_1},
    RESULTS: {1: _results_from_1},
}


def migrated(name: str, document: Document) -> Document:
    """The record's JSON file of this name, in the present format."""
    for version in range(document["format_version"], FORMAT_VERSION):
        document = _STEPS[name][version](document) | {"format_version": version + 1}
    return document
