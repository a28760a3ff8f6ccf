"""The serial numbers and lots that were not stated, for page one."""

from collections.abc import Sequence

from mcreport.study.settings import Analyte, Study

_FACTS = {"serial_number": "serial number", "lot": "reagent lot", "calibrator_lot": "calibrator lot"}


def unstated_facts(study: Study, analytes: Sequence[Analyte], roles: Sequence[str]) -> list[str]:
    """Each fact that is missing, saying for which method or that it is for some analytes only."""
    found = []
    for key, label in _FACTS.items():
        gaps = {
            role: [not getattr(getattr(each, role), key) for each in analytes]
            for role in roles
            if not getattr(getattr(study, role), key)
        }
        if lacking := [role for role in gaps if any(gaps[role])]:
            whose = "" if len(lacking) == len(roles) else f"{lacking[0]} method’s "
            some = "" if all(all(gaps[role]) for role in lacking) else " of some analytes"
            found.append(whose + label + some)
    return found
