"""Carrying what earlier reports found into the settings, so that the new record stands on its own."""

from pathlib import Path
from typing import Any

from mcreport.api.study_data import StudyData
from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.registry import key_of, part
from mcreport.study.reader import overlaid
from mcreport.study.settings import Study


def _sections(path: Path, kind: str) -> list[tuple[str, str, dict[str, Any]]]:
    """An intact report's results of this kind, each with the report's ID and date."""
    from mcreport.record.files import RESULTS
    from mcreport.record.verification.integrity import check_integrity
    from mcreport.record.verification.reader import open_record

    if differences := check_integrity(path).differences:
        raise InputError(
            f"The earlier report {path} is not as it was built. {differences[0]} Name the original."
        )
    record = open_record(path)
    found = [each for each in record.document(RESULTS)["experiments"] if each["kind"] == kind]
    if not found:
        raise InputError(
            f"The earlier report {path} has no {kind} experiment. Take it out of "
            + hint("earlier_reports", "the earlier reports")
            + "."
        )
    return [(record.manifest["report_id"], record.manifest["date"], each) for each in found]


def with_earlier_reports(read: StudyData, folder: Path) -> Study:
    """The study with its earlier reports' results in its settings. `folder` is the study file's."""
    study = read.study
    for experiment in read.experiments:
        kind = experiment.kind
        if not (names := study.experiments()[kind].earlier_reports):
            continue
        if not (carry := getattr(part(kind, "settings"), "with_earlier", None)):
            raise InputError(
                hint(
                    f"earlier_reports does not apply under [{key_of(kind)}]. Take it out",
                    "This kind of study cannot use earlier reports. Take them out",
                )
                + "."
            )
        earlier = sorted(
            (each for name in names for each in _sections(folder / name, kind)), key=lambda each: each[1]
        )
        for entries in experiment.analytes:
            key, settings = entries.analyte.casefold(), study.analyte(entries.analyte)
            own = {each[0]: each for each in earlier if each[2]["analyte"].casefold() == key}
            others = {name: each for name, each in study.analytes.items() if name.casefold() != key}
            carried = overlaid(settings, carry(settings, list(own.values())), "earlier_reports")
            study = study.model_copy(update={"analytes": others | {entries.analyte: carried}})
    return study
