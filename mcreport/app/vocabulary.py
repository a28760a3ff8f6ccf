"""The words and the rounding that the templates use. Numbers are rounded as in the report."""

import base64
import datetime
from typing import Any

from markupsafe import Markup

from mcreport.api.workspace.data import answer_id
from mcreport.api.workspace.plots import result_text
from mcreport.api.workspace.sections import TITLES
from mcreport.display import as_given, as_measured, counted, fixed, with_unit, without_hints
from mcreport.kinds.comparison.qualitative.tables import cross_table
from mcreport.kinds.digits import shown, shown_claim, shown_percent, shown_requirement
from mcreport.report.attention import what_to_do
from mcreport.report.grid import next_steps
from mcreport.version import __version__

VERDICTS = {
    "not-accepted": ("bad", "✗", "Not accepted"),
    "inconclusive": ("doubt", "▲", "Inconclusive"),
    "unusable": ("bad", "⊘", "Unusable"),
    "not-assessed": ("neutral", "○", "Not assessed"),
    "accepted": ("good", "✓", "Accepted"),
}
OUTCOMES = {
    "approved": "Approved",
    "approved-with-conditions": "Approved with conditions",
    "rejected": "Rejected",
}
KIND_SUMMARIES = {
    "comparison": "Patient samples on the current and the new method, as numbers or as positive and negative",
    "precision": "Replicates over several days",
    "linearity": "Levels across the measuring interval",
    "reference-interval": "Results of healthy people",
    "comparability": "Reagent lots, or several instruments",
    "detection-limits": "Blanks and low samples",
    "carry-over": "Low samples after high ones",
}


def plain(value: Any) -> Any:
    """A template's value, with plain words in place of any hint that names a setting."""
    return without_hints(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def svg_address(svg: bytes) -> str:
    """An SVG as a data URL."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


_FUNCTIONS = (
    answer_id, as_given, as_measured, counted, cross_table, fixed, next_steps, result_text, shown,
    shown_claim, shown_percent, shown_requirement, svg_address, what_to_do, with_unit,
)  # fmt: skip
FOR_TEMPLATES = {
    **{function.__name__: function for function in _FUNCTIONS},
    "kind_summaries": KIND_SUMMARIES,
    "outcomes": OUTCOMES,
    "titles": TITLES,
    "today": datetime.date.today,
    "verdicts": VERDICTS,
    "version": __version__,
}
