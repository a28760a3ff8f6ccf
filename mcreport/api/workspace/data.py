"""Changes to what is read: files, experiments, answers, corrections and test codes.

Those that could alter a verdict return the analytes whose decisions they withdrew.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from mcreport.api.workspace.folder import Revision, StudyFolder, withdrawal
from mcreport.api.workspace.readings import inspect_section, read_section
from mcreport.api.workspace.sections import AWAITED, TITLES, file_names, key_for, kinds_of
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest import limits
from mcreport.ingest.detect.config import PAIRED_KEYS
from mcreport.ingest.files.data_file import open_bytes
from mcreport.ingest.mapping import ROLES
from mcreport.registry import COMPARISON
from mcreport.study.editor import Changes, as_changes, changed, value_at
from mcreport.study.settings import Study
from mcreport.study.writer import Keys, Settings

MOST_BYTES = limits.MAX_BYTES
Slot = Literal["current", "new", "whole", "further"]
# Answers that name rows, or that speak for the contents of one file, and must not outlive it.
_OF_ONE_FILE = (
    "skip_rows", "keep_rows", "last_row", "first_file", "hidden_rows", "identical_rows", "exclusions",
    "encoding", "separator", "decimal", "date_order", "header_row", "upper_row", "units_row",
)  # fmt: skip
_OF_AN_EXPORT = ("code", "factor", "offset")
_OTHER_AXIS = {"x": "y", "y": "x"}
# What the user said of an analyte's results, in the comparison or in an experiment.
_OF_RESULTS = {
    COMPARISON: ("exclusions", "sample_notes", "scatter_reason"),
    "precision": ("precision_outlier_reason",),
}


def attach(
    folder: StudyFolder, revision: Revision, kind: str, slot: Slot, files: Mapping[str, bytes]
) -> list[str]:
    """Store uploaded files, name them in the study, and drop the answers that were for those replaced.

    `slot` is the current or the new method's export, the section's only data, or further files for it.
    """
    if not files or not all(content.strip() for content in files.values()):
        raise InputError(
            "There is nothing in that. Choose a file with results, or paste the cells with their headings."
        )
    if kind == COMPARISON and (len(files) > 1 or slot == "further"):
        raise InputError("Give one file at a time, so that it is certain which is the current method's.")
    for name, content in files.items():
        limits.enforce_size(len(content), name)
        open_bytes(content, name)
    present, key = list(file_names(folder, revision.study, kind)), key_for(kind)
    stored = [folder.store(name, content) for name, content in files.items()]
    replaced: list[Keys] = [(key,)]
    if kind == COMPARISON and slot in ("current", "new"):
        names = present.copy() if len(present) == 2 else [AWAITED] * 2
        at = int(slot == "new")
        if names[1 - at] == stored[0] and names[at]:
            return swap_exports(folder, revision)
        names[at] = stored[0]
        replaced.append((key, ROLES[at]))
    elif slot == "further":
        names = list(dict.fromkeys(filter(None, [*present, *stored])))
    else:
        names = stored
    changes: dict[Keys, Any] = {}
    if slot == "further":
        # Unlike a sheet's own answers, the section's would apply to the further files too.
        changes = {(key, each): None for each in _OF_ONE_FILE if any(present)}
    elif any(present):
        changes = dict.fromkeys(_keys_of_old_files(revision, replaced))
    if kind == COMPARISON and len(names) != len(present):
        # Answers about one file mean nothing for two, nor the reverse.
        changes |= dict.fromkeys(_answers(revision, kind))
    if names == present:
        return []
    return _save(folder, revision, kind, changes | {(key, "first_file"): None, (key, "files"): names})


def swap_exports(folder: StudyFolder, revision: Revision) -> list[str]:
    """Make each export the other method's. What was said of reading an export goes with it."""
    names = file_names(folder, revision.study, COMPARISON)
    if len(names) != 2 or not all(names):
        raise InputError("There are not two exports to swap.")
    section = revision.values["data"]
    # The order is stated, since an answer to a question about it would swap the files alone.
    changes: dict[Keys, Any] = {("data", "first_file"): "comparative", ("data", "files"): list(names[::-1])}
    changes |= {
        ("data", key): section[key][::-1] for key in PAIRED_KEYS if isinstance(section.get(key), list)
    }
    changes |= {("data", "x"): section.get("y"), ("data", "y"): section.get("x")}
    changes["data", "columns"] = _with_axes_swapped(section).get("columns")
    units = {each.name: each.unit for each in read_section(folder, revision.study, COMPARISON).analytes}
    for role, other in (ROLES, ROLES[::-1]):
        changes["data", role] = _with_axes_swapped(section[other]) if other in section else None
        for name, own in revision.values.get("analytes", {}).items():
            changes |= {("analytes", name, role, key): value_at(own, (other, key)) for key in _OF_AN_EXPORT}
            # The criteria are in this unit, which would otherwise become that of the other export.
            if own and units.get(name) and "unit" not in own:
                changes["analytes", name, "unit"] = units[name]
    return _save(folder, revision, COMPARISON, changes)


def _with_axes_swapped(keys: Settings) -> dict[str, Any]:
    """Reading keys, with x for y and y for x."""

    def role(stated: Any) -> Any:
        if isinstance(stated, Mapping):
            return {**stated, "role": role(stated["role"])}
        return _OTHER_AXIS.get(stated, stated)

    swapped = {_OTHER_AXIS.get(key, key): value for key, value in keys.items()}
    for table, swap in (("columns", role), ("sheets", _with_axes_swapped)):
        if table in keys:
            swapped[table] = {name: swap(own) for name, own in keys[table].items()}
    return swapped


def _keys_of_old_files(revision: Revision, sections: list[Keys]) -> list[Keys]:
    sheets = [
        (*each, "sheets", name)
        for each in sections
        for name in value_at(revision.values, (*each, "sheets")) or ()
    ]
    return [(*section, key) for section in (*sections, *sheets) for key in _OF_ONE_FILE]


def _answers(revision: Revision, kind: str) -> list[Keys]:
    section = revision.values.get(key_for(kind), {})
    return [(key_for(kind), key) for key in section if key not in ("files", "earlier_reports", "exclusions")]


def forget_answers(folder: StudyFolder, revision: Revision, kind: str) -> list[str]:
    """Remove every answer about a section's files, so that they are read afresh."""
    names = list(file_names(folder, revision.study, kind))
    changes: dict[Keys, Any] = dict.fromkeys(_answers(revision, kind))
    for name in revision.study.analytes if kind == COMPARISON else ():
        changes |= {("analytes", name, key): None for key in ("cells", "decimal")}
    return _save(folder, revision, kind, changes | {(key_for(kind), "files"): names})


def add_experiment(folder: StudyFolder, revision: Revision, kind: str) -> None:
    """Add a section for this kind, which awaits its file."""
    if kind not in TITLES or kind in kinds_of(revision.study):
        raise InputError("Choose an experiment that the study does not have yet.")
    # Once there are two sections, each must name its own files.
    changes = {
        (key_for(each), "files"): getattr(revision.study, key_for(each)).files
        or file_names(folder, revision.study, each)
        for each in kinds_of(revision.study)
    }
    folder.save(revision, changes | {(key_for(kind), "files"): [AWAITED]})


def remove_experiment(folder: StudyFolder, revision: Revision, kind: str) -> list[str]:
    """Remove a section. Its files stay in the folder."""
    if len(kinds_of(revision.study)) == 1:
        raise InputError("A study needs at least one experiment.")
    had_data = any(file_names(folder, revision.study, kind))
    changes = _without_bare_sections(revision) | _without_reasons(revision, kind) | {(key_for(kind),): None}
    return folder.save_evidence(revision, changes, None if had_data else [], _remarks(revision, changes))


def change_kind(folder: StudyFolder, revision: Revision, kind: str, other: str) -> list[str]:
    """Reads the section's files as another kind of experiment."""
    if other not in TITLES or other in kinds_of(revision.study):
        raise InputError("The study has that experiment already. Give it the file there.")
    names = list(file_names(folder, revision.study, kind))
    changes = _without_reasons(revision, kind) | {(key_for(kind),): None, (key_for(other), "files"): names}
    return _save(folder, revision, other, changes)


def answer_id(answer: Answer) -> str:
    """An answer's ID: a hash of what it would change, so that no other can be taken for it."""
    return hashlib.sha256(json.dumps(answer.settings, default=str).encode()).hexdigest()[:16]


def _changes_of(questions: Sequence[Question], chosen: str) -> Changes:
    for each in (each for question in questions for each in question.answers if answer_id(each) == chosen):
        return as_changes(each.settings)
    raise InputError("That question is no longer open. Reload the page.")


def answer(folder: StudyFolder, revision: Revision, kind: str, chosen: str) -> list[str]:
    """Save the answer with the ID `chosen` to a question about a section's files."""
    reading = inspect_section(folder, revision.study, kind)
    return correct(folder, revision, kind, _changes_of([*reading.questions, *reading.offers], chosen))


def answer_among(
    folder: StudyFolder, revision: Revision, questions: Sequence[Question], chosen: str
) -> list[str]:
    """Save the answer with the ID `chosen` to one of these questions, which the whole analysis raised."""
    return folder.save_evidence(revision, _changes_of(questions, chosen), None)


def correct(folder: StudyFolder, revision: Revision, kind: str, changes: Changes) -> list[str]:
    """Save changes to how a section is read, unless they make readable files unreadable.

    An open question may hide a problem, which is then no fault of the answer.
    """
    before = read_section(folder, revision.study, kind)
    trial = folder.trial(revision, {**_without_bare_sections(revision), **changes})
    if (problem := read_section(folder, trial, kind).problem) and before.is_ready:
        raise InputError(problem)
    return _save(folder, revision, kind, changes)


def match_code(folder: StudyFolder, revision: Revision, name: str, code: str) -> list[str]:
    """Pairs an analyte with this test of the new method's export or, with no code, with none."""
    # Its own name as its code keeps it from being matched again unasked.
    changes = {("analytes", name, "candidate", "code"): code or name}
    return folder.save_evidence(revision, _without_bare_sections(revision) | changes, [name])


def _without_bare_sections(revision: Revision) -> dict[Keys, Any]:
    """Changes that remove analytes' empty sections, which would demand those names of other data."""
    sections = revision.values.get("analytes", {})
    bare = [name for name, own in sections.items() if not own]
    # A section that was left alone would give its name, and so its criteria, to any data that have none.
    return {("analytes", name): None for name in bare if len(sections) - len(bare) != 1}


def _reasons(values: Settings, kind: str) -> dict[Keys, Any]:
    """The exclusions, notes and reasons that were typed for one section's results."""
    own = [
        ("analytes", name, key) for name in values.get("analytes", {}) for key in _OF_RESULTS.get(kind, ())
    ]
    return {
        keys: value for keys in [(key_for(kind), "exclusions"), *own] if (value := value_at(values, keys))
    }


def _without_reasons(revision: Revision, kind: str) -> dict[Keys, Any]:
    return dict.fromkeys(_reasons(revision.values, kind))


def lost_reasons(before: Settings, after: Settings) -> dict[Keys, Any]:
    """The typed exclusions, notes and reasons that `before` has and `after` lacks."""
    typed = (each for kind in TITLES for each in _reasons(before, kind).items())
    return {keys: value for keys, value in typed if not value_at(after, keys)}


def _remarks(revision: Revision, changes: Changes) -> list[str]:
    lost = lost_reasons(revision.values, changed(revision.values, changes))
    return [withdrawal(" ".join(keys[-2:]), value) for keys, value in lost.items()]


def _source(folder: StudyFolder, study: Study, kind: str) -> tuple[object, ...]:
    """The files and the tables in them that a section's results come from."""
    section = getattr(study, key_for(kind))
    parts = [section, *(getattr(section, role, None) for role in ROLES)]
    chosen = [(getattr(each, "sheet", None), getattr(each, "table", None)) for each in parts]
    return sorted(file_names(folder, study, kind)), chosen


def _save(folder: StudyFolder, revision: Revision, kind: str, changes: Changes) -> list[str]:
    """Save changes to a section, and join the test codes that are beyond doubt, as `init` does."""
    changes = {**_without_bare_sections(revision), **changes}
    # Other results may well have the same row numbers, or the same IDs.
    if kind in kinds_of(revision.study) and _source(folder, revision.study, kind) != _source(
        folder, folder.trial(revision, changes), kind
    ):
        changes |= _without_reasons(revision, kind)
    if kind == COMPARISON:
        study = folder.trial(revision, changes)
        reading = read_section(folder, study, kind)
        matches = [each.match for each in reading.analytes if each.match and each.match.strong]
        changes |= {
            ("analytes", each.comparative.name, "candidate", "code"): each.candidate.name
            for each in matches
            if not (reading.questions or study.analyte(each.comparative.name).candidate.code)
            and each.candidate.name not in study.analytes
        }
    return folder.save_evidence(revision, changes, None, _remarks(revision, changes))
