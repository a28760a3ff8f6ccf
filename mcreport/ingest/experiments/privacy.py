"""Keeping labels that could identify a patient out of the outputs."""

import re

from mcreport.ingest.detect.controls import says_only_control
from mcreport.ingest.detect.privacy import are_codes
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.observations import Observation
from mcreport.ingest.labels import Labels

_PERSON = re.compile(r"[^\W\d]{2,}(?:, ?|\^)[^\W\d]{2,}.*")


_TWO_NAMES = re.compile(r"[A-Z][^\W\d]+ [A-Z][^\W\d]+")
_MATERIAL = re.compile(
    r"pool|serum|plasma|urine|blood|sample|level|control|qc|low|mid|high|blank|normal"
    r"|water|saline|diluent|buffer|zero|calibrator|standard|matrix|material|solution|spiked?|stock|negative"
    r"|positive|medium|abnormal|probe|kontrolle|hoch|niedrig|haut|bas|blanc",
    re.IGNORECASE,
)


def _is_full_name(label: str) -> bool:
    return bool(_TWO_NAMES.fullmatch(label)) and not any(map(_MATERIAL.fullmatch, label.split()))


def _lone_names(context: ReadContext, labels: list[str]) -> set[str]:
    """The labels that look like a person's name, unless the study file uses them."""
    names = set(filter(_is_full_name, labels))
    stated = repr(context.study.analytes).casefold() if names else ""
    return {each for each in names if each.casefold() not in stated}


def withhold_names(context: ReadContext, observations: list[Observation]) -> None:
    """Replace each label that could identify a patient by the number of its first row."""
    for key in context.factors:
        own = [each for each in observations if each.labels.get(key)]
        labels = list(dict.fromkeys(each.labels[key] for each in own))
        personal = any(key in each.personal for each in own)
        if key == "sample":
            stated = context.settings.sample_ids
            codes = are_codes(Labels.of([each for each in labels if not says_only_control(each)]))
            hidden = context.study.code_samples or (stated != "print" if stated else personal or not codes)
        else:
            hidden = personal or any(
                _PERSON.fullmatch(each) and not says_only_control(each) for each in labels
            )
        hidden |= key == "level" and 2 * sum(map(_is_full_name, labels)) > max(len(labels), 3)
        lone = _lone_names(context, labels) if key == "level" else set()
        if not own or not (hidden or lone):
            continue
        names = {each: each for each in labels if not hidden and each not in lone}
        taken = set()
        for observation in own:
            if (label := observation.labels[key]) not in names:
                name, count = f"row {observation.row}", 1
                # Other sheets, and other columns, have a row of that number too.
                while name in taken:
                    count += 1
                    name = f"row {observation.row} ({count})"
                names[label] = name
                taken.add(name)
            observation.labels[key] = names[label]
        which = context.factors[key].label.lower() + " that seems to be named after a person" * (not hidden)
        context.notes.append(f"Each {which} goes by its first row, so no name is printed.")
