"""A study's results, worst first, and the exclusions and decisions that are made on seeing them."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcreport.api import criteria
from mcreport.api.analyse import analyse_located
from mcreport.api.study_data import fingerprints
from mcreport.api.workspace.folder import Revision, StudyFolder
from mcreport.api.workspace.readings import analytes_of, read_section, with_spreadsheet
from mcreport.errors import InputError
from mcreport.kinds.comparison.results import AnalyteResult
from mcreport.kinds.decisions import (
    Decided,
    decided,
    refuse_earlier_decisions,
    require_reasons,
)
from mcreport.kinds.results import Results
from mcreport.kinds.section import Section
from mcreport.kinds.verdicts import verdict_rank
from mcreport.registry import COMPARISON, KINDS, key_of
from mcreport.report.ranking import Chapter, worst_first
from mcreport.study.decision import Decision
from mcreport.study.editor import Changes, value_at
from mcreport.study.reader import Overrides
from mcreport.study.validation import validated
from mcreport.study.writer import Keys


@dataclass(frozen=True)
class Reviewed:
    """One analyte's results in every experiment. Only its `judged` tests, which have criteria, are shown."""

    name: str
    decided: Decided
    chapter: Chapter | None
    sections: list[Section]
    judged: set[str]

    @property
    def has_criteria(self) -> bool:
        return bool(self.judged)

    @property
    def comparison_is_judged(self) -> bool:
        return bool(self.judged - KINDS.keys())

    @property
    def has_grave_finding(self) -> bool:
        concerns = (each for part in (self.comparison, *self.sections) if part for each in part.concerns)
        return any(each.severity in ("particular", "failed") for each in concerns)

    @property
    def comparison(self) -> AnalyteResult | None:
        return self.chapter.analyte if self.chapter else None

    @property
    def standing(self) -> str:
        """Its verdict, or "unusable" where that is why it was not assessed."""
        unusable = self.comparison and self.comparison.unusable
        return "unusable" if unusable and self.decided.verdict == "not-assessed" else self.decided.verdict


@dataclass(frozen=True)
class Review:
    """A study's results, by analyte and worst first.

    Where the IDs may be names, `results` has only their codes, and `private_codes` is the key.
    """

    results: Results
    analytes: list[Reviewed]
    private_codes: Mapping[str, str]

    def analyte(self, name: str) -> Reviewed:
        if found := next((each for each in self.analytes if each.name == name), None):
            return found
        raise InputError(f"{name} is not in this study.")


def review_of(folder: StudyFolder, revision: Revision) -> Review:
    """Analyse the study, whose criteria must have been confirmed."""
    revision.require_confirmed()
    results = analyse_located(
        folder.located(), Overrides(), lambda step: None, reader=folder.reader, memo=folder.memo
    )
    folder.memo.keep_latest()
    analytes, study = analytes_of(folder, revision.study)
    judged = {
        each.name.casefold(): {
            test for test in each.tests if criteria.has_criteria(study.analyte(each.name), [test])
        }
        for each in analytes
    }
    chapters = {chapter.analyte.name.casefold(): chapter for chapter in worst_first(results.analytes)}
    order = {name: at for at, name in enumerate(chapters)}
    sections: dict[str, list[Section]] = {}
    for section in sorted(results.experiments, key=lambda each: verdict_rank(each.verdict)):
        sections.setdefault(section.analyte.casefold(), []).append(section)
    reviewed = [
        Reviewed(each.analyte, each, chapters.get(key), sections.get(key, []), judged.get(key, set()))
        for each in results.decisions
        for key in [each.analyte.casefold()]
    ]
    reviewed.sort(key=lambda each: (verdict_rank(each.decided.verdict), order.get(each.name.casefold(), 0)))
    if results.sample_codes and read_section(folder, revision.study, COMPARISON).has_private_ids:
        return Review(replace(results, sample_codes={}), reviewed, results.sample_codes)
    return Review(results, reviewed, {})


def _reason(text: str) -> str:
    if not (reason := " ".join(text.split())):
        raise InputError("Give the reason. It is printed in the report.")
    return reason


def _analyte_key(revision: Revision, name: str) -> Keys:
    return "analytes", next(
        (key for key in revision.values.get("analytes", {}) if key.casefold() == name.casefold()), name
    )


def exclude_sample(folder: StudyFolder, revision: Revision, name: str, sample: str, reason: str) -> list[str]:
    """Exclude a sample from an analyte's comparison. Return the analytes whose decision was withdrawn."""
    review = review_of(folder, revision)
    comparison, codes = review.analyte(name).comparison, review.results.sample_codes
    samples = comparison.samples if comparison else None
    used = (
        [each for each, is_used in zip(samples.data.sample, samples.analysed, strict=True) if is_used]
        if samples
        else []
    )
    if codes.get(sample := sample.strip(), sample) not in used:
        raise InputError(
            f"There is no analysed sample {sample!r} of {name}. Choose one from the list or a plot."
        )
    sample = next((own for own, code in review.private_codes.items() if code == sample), sample)
    keys = (*_analyte_key(revision, name), "exclusions")
    exclusions = [*(value_at(revision.values, keys) or ()), {"sample": sample, "reason": _reason(reason)}]
    return folder.save_evidence(revision, {keys: exclusions}, [name])


def restore_sample(folder: StudyFolder, revision: Revision, name: str, position: int) -> list[str]:
    """Remove the analyte's exclusion at `position`. Return the analytes whose decision was withdrawn."""
    keys = (*_analyte_key(revision, name), "exclusions")
    kept = [each for at, each in enumerate(value_at(revision.values, keys) or ()) if at != position]
    return folder.save_evidence(revision, {keys: kept or None}, [name])


def exclude_result(
    folder: StudyFolder, revision: Revision, kind: str, row: int, column: str, sheet: str, reason: str
) -> list[str]:
    """Exclude a row or cell of an experiment's file. Return the analytes whose decision was withdrawn."""
    keys, place = (key_of(kind), "exclusions"), {"row": row, "column": column, "sheet": sheet}
    exclusion = {key: value for key, value in place.items() if value} | {"reason": _reason(reason)}
    changes: Changes = {keys: [*(value_at(revision.values, keys) or ()), exclusion]}
    # Refuses a place that holds no result.
    folder.reader.experiment(folder.located().experiments[kind], kind, folder.trial(revision, changes))
    return folder.save_evidence(revision, changes, None)


def restore_result(folder: StudyFolder, revision: Revision, kind: str, position: int) -> list[str]:
    """Remove the experiment's exclusion at `position`. Return the analytes whose decision was withdrawn."""
    keys = (key_of(kind), "exclusions")
    kept = [each for at, each in enumerate(value_at(revision.values, keys) or ()) if at != position]
    return folder.save_evidence(revision, {keys: kept or None}, None)


def decide(
    folder: StudyFolder,
    revision: Revision,
    names: Collection[str],
    outcome: str,
    reason: str,
    effective: datetime.date | None,
) -> None:
    """Records the director's decision on these analytes or, with no `outcome`, removes it."""
    values: dict[str, Any] = {"outcome": outcome, "reason": " ".join(reason.split()), "effective": effective}
    values = {key: value for key, value in values.items() if value}
    changes: dict[Keys, Any] = {("analytes", name, "decision"): None for name in names}
    if outcome:
        review, decision = review_of(folder, revision), validated(Decision, values, "The decision")
        made: Sequence[Decided] = decided(
            (name, review.analyte(name).decided.verdict, decision) for name in names
        )
        require_reasons(made)
        refuse_earlier_decisions(made, revision.study.tested.last_day)
        study = with_spreadsheet(folder, revision.study)
        for name in names:
            made_on = " ".join(sorted(fingerprints(review.results.sources, study.analyte(name))))
            changes["analytes", name, "decision"] = values | {"made_on": made_on}
    folder.save(revision, changes)


def approve_accepted(folder: StudyFolder, revision: Revision, effective: datetime.date | None) -> int:
    """Approves every accepted analyte that has no decision yet. Returns how many."""
    decisions = review_of(folder, revision).results.decisions
    names = [each.analyte for each in decisions if each.verdict == "accepted" and not each.outcome]
    decide(folder, revision, names, "approved", "", effective)
    return len(names)
