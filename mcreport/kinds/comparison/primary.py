"""The rule that picks the primary regression. EP09 chooses by eye, so this rule is ours."""

from dataclasses import dataclass

from mcreport.display import hint
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.stats.methods import METHODS


@dataclass(frozen=True)
class Choice:
    """The primary regression, its kind of interval, and a sentence on why it was chosen."""

    method: str
    reason: str
    interval: str | None = None


def _by_residuals(evidence: Evidence) -> tuple[str, str]:
    pairs, found = evidence.pairs, evidence.diagnosis
    if found is None:
        return "deming", "The spread could not be examined, so it is taken to be constant."
    if found.flagged.any():
        return "robust-deming", "Outliers were flagged, and this model resists them without dropping any."
    if pairs.x_sd is not None:
        return "general-deming", "The data file gives each result's own SD."
    if found.spread.kind == "constant-sd":
        return "deming", "The scatter has a constant SD over the range."
    if found.spread.kind == "constant-cv" and min(pairs.x.min(), pairs.y.min()) > 0:
        return "weighted-deming", "The scatter grows in proportion to the level (constant CV)."
    return "general-deming", "The scatter grows with the level, but not in proportion to it."


def choose_by_rule(evidence: Evidence) -> Choice:
    """Chooses the regression from the censoring, the outliers and the spread."""
    if evidence.censored and evidence.flagged.any():
        reason = (
            "Some results are censored and some were flagged. This model uses the first as bounds, and "
            "resists the second."
        )
        return Choice("robust-censored-deming", reason)
    if evidence.censored:
        return Choice("censored-deming", "Some results are censored, and this model uses them as bounds.")
    return Choice(*_by_residuals(evidence), interval="satterthwaite")


def choose_primary(evidence: Evidence) -> Choice:
    """The regression that the study fixed, if it can use the data, and otherwise the rule's choice."""
    fixed = evidence.settings.regression
    if fixed and (METHODS[fixed].takes_censored or not evidence.censored):
        reason = hint("The study file fixed this model", "This model was fixed") + " in advance."
        return Choice(fixed, reason, evidence.settings.interval)
    choice = choose_by_rule(evidence)
    if fixed:
        overruled = (
            hint("The study file's choice", "The model fixed in advance")
            + f", {METHODS[fixed].label}, cannot use them and so cannot decide."
        )
        return Choice(choice.method, f"{choice.reason} {overruled}")
    return choice
