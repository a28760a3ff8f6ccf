"""Labels that could identify a patient give way to the number of their first row."""

import re

from mcreport.ingest.detect.controls import says_only_control
from mcreport.ingest.detect.privacy import are_codes
from mcreport.ingest.experiments.job import Job
from mcreport.ingest.experiments.records import Record
from mcreport.ingest.labels import Labels

_PERSON = re.compile(r"[^\W\d]{2,}(?:, ?|\^)[^\W\d]{2,}.*")


_TWO_NAMES = re.compile(r"[A-Z][^\W\d]+ [A-Z][^\W\d]+")
_MATERIAL = re.compile(
    r"pool|serum|plasma|urine|blood|sample|level|control|qc|low|mid|high|blank|normal", re.I
)


def _is_full_name(label: str) -> bool:
    return bool(_TWO_NAMES.fullmatch(label)) and not any(map(_MATERIAL.fullmatch, label.split()))


def withhold_names(job: Job, records: list[Record]) -> None:
    for key in job.factors:
        own = [each for each in records if each.labels.get(key)]
        labels = list(dict.fromkeys(each.labels[key] for each in own))
        personal = any(key in each.personal for each in own)
        if key == "sample":
            stated = job.settings.sample_ids
            codes = are_codes(Labels.of([each for each in labels if not says_only_control(each)]))
            hidden = job.study.code_samples or (stated != "print" if stated else personal or not codes)
        else:
            hidden = personal or any(
                _PERSON.fullmatch(each) and not says_only_control(each) for each in labels
            )
        hidden |= key == "level" and 2 * sum(map(_is_full_name, labels)) > max(len(labels), 3)
        if not own or not hidden:
            continue
        names: dict[str, str] = {}
        taken = set()
        for record in own:
            if (label := record.labels[key]) not in names:
                name, count = f"row {record.row}", 1
                # Other sheets, and other columns, have a row of that number too.
                while name in taken:
                    count += 1
                    name = f"row {record.row} ({count})"
                names[label] = name
                taken.add(name)
            record.labels[key] = names[label]
        job.notes.append(
            f"Each {job.factors[key].label.lower()} goes by its first row, so no name is printed."
        )
