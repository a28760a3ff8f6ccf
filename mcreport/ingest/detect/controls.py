"""Rows that hold a control, a calibrator or a blank, and not a patient's sample."""

import re
from collections.abc import Iterator

import numpy as np

from mcreport.display import counted, hint, listed
from mcreport.ingest.detect.columns import holds_results, patient_column
from mcreport.ingest.detect.config import any_of
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headed_table import shapes
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.labels import Mask
from mcreport.ingest.values.words import call_of

_GRADE = r"low|high|mid|normal|abnormal|pos\w*|neg\w*|level ?\d|l\d|bio-?rad|quality|reagent|water"
_MATERIAL = (
    r"(?:i?qc[lmhn]?|ctrl|ctl|(?:preci)?controls?|kontrolle|contr[oô]le|cal|calib\w*|kalib\w*|std|standard|blank"
    r"|ntc|liquichek|lyphochek|multiqual|precinorm|precipath|pccc|bio-?rad)(?:low|high)?(?![a-z])"
)
_CONTROL = re.compile(
    rf"(?:(?:(?:{_GRADE})[-_ ]*)?{_MATERIAL}|.*[-_ ]i?qc(?![a-z])"
    rf"|\w+ control(?: ?\w{{1,2}})?$)(?![-_ ]?\d{{5}})",
    re.IGNORECASE,
)
_NOTHING_ELSE = re.compile(rf"(?:(?:{_GRADE}|{_MATERIAL}|[a-z]{{1,2}}(?![a-z])|[\W\d_]))++", re.IGNORECASE)
_ALSO_A_NAME = re.compile(r"(?:blank|cal|standard)\b(?![-_ ]*(?:low|high|level))(\D*)", re.IGNORECASE)
_OF_A_PLATE = re.compile(r"[HL]?PC|NC|BACKGROUND ?(?:CHECK)?|Background|.*\([+-]\) ?C(?:trl)?")
# In a clinical study, the people without the disease.
_ALSO_A_PERSON = re.compile(
    r"(?:normal[-_ ]*)?(?:controls?|ctrl|ctl|kontrolle|contr[oô]le)[\W\d_]*", re.IGNORECASE
)
_PATIENT = re.compile(r"pat(?:ient)?s?|sam(?:ple)?s?|specimen|unknown|unkn?|routine|stat|probe|analyte", re.I)
# A calibration has no more points than this, and a run no more levels of control.
_MOST_CALIBRATORS, _MOST_LEVELS = 10, 4
# A column with more entries than this does not say what kind each row is. A judgement.
_MOST_KINDS = 12


def is_control(label: str) -> bool:
    """Whether a label starts as a control's, a calibrator's or a blank's does."""
    return _CONTROL.match(label) is not None


def says_only_control(label: str) -> bool:
    """Whether a label has only words for controls and their levels, so cannot hold a name."""
    return _NOTHING_ELSE.fullmatch(label) is not None


def find_controls(draft: Draft, samples: Mask) -> None:
    """Mark the draft's rows of controls, and ask about doubtful ones. `samples` are the rows not skipped."""
    table, given = draft.table, draft.table.config.given
    stated = {}
    for key, listing in (("controls", given.controls), ("patients", given.patients)):
        stated[key] = np.zeros(table.size, bool)
        for name, own in listing.items():
            # An entry that serves two exports may name a column of one of them.
            for heading in table.matching(name) or [table.named(name, key)] * (not table.config.section):
                stated[key] |= table.labels(heading).where(any_of(own))
    control, undecided = stated["controls"], samples & ~stated["controls"] & ~stated["patients"]
    if not given.keep_controls:
        for heading, rows in _by_label(draft, undecided):
            control = control | rows
            _ask_of_families(draft, heading, rows)
        for heading, entries, certain in _by_kind(draft, undecided):
            rows = undecided & table.labels(heading).where(entries.__contains__)
            if (rows & ~control).any() and _is_doubtful(draft, rows & ~control, undecided, certain):
                _ask(draft, heading, sorted(entries), int(rows.sum()))
            elif rows.any():
                draft.found.setdefault("controls", {})[table.key(heading)] = sorted(entries)
            control = control | rows
    draft.choose(controls=frozenset(table.cells.numbers[control & samples].tolist()))


def _by_label(draft: Draft, undecided: Mask) -> Iterator[tuple[Heading, Mask]]:
    """Each identifying column, with the rows that it labels as controls.

    Columns of names are searched too, as an analyser puts "QC level 1" there.
    """
    table, layout = draft.table, draft.layout
    naming = [each for each in table.headings if each.names_patient and each not in layout.results]
    unlabelled = ~table.labels(layout.sample).where(bool) if layout.sample else np.ones(table.size, bool)
    leading = (
        [each for each in table.headings[: layout.results[0].column] if each not in layout.used]
        if unlabelled.any()
        else []
    )
    for heading in dict.fromkeys([*filter(None, [layout.sample]), *naming, *leading]):
        forms = shapes(table.labels(heading))
        found = set(filter(is_control, forms.texts))
        if heading == layout.sample and 2 * sum("9" in form for form in forms[:200].tolist()) > min(
            table.size, 200
        ):
            found |= set(filter(_OF_A_PLATE.fullmatch, forms.texts))
        if heading in naming:
            # "Blank" alone is a control where it is all that identifies the row.
            names = filter(None, map(_ALSO_A_NAME.fullmatch, found))
            found -= {name[0] for name in names if name[1] or layout.sample not in (None, heading)}
        rows = undecided & forms.where(found.__contains__)
        yield heading, rows if heading == layout.sample or heading in naming else rows & unlabelled


def _ask_of_families(draft: Draft, heading: Heading, rows: Mask) -> None:
    """Ask about a long series such as Control 1 to Control 40, who are probably people."""
    families: dict[str, list[str]] = {}
    for label in draft.table.labels(heading)[rows].distinct():
        families.setdefault(re.split(r"[-_ ]*\d", label)[0].casefold(), []).append(label)
    patients = set(map(_form, draft.table.labels(heading)[~rows][:200].tolist())) if families else set()
    for stem, labels in families.items():
        most = _MOST_LEVELS if _ALSO_A_PERSON.fullmatch(stem) else _MOST_CALIBRATORS
        # CAL-2100 among EDM-2101 is a sample from another site.
        if len(labels) > 2 and all(
            _form(label) in patients and re.search(r"\d{3}", label) for label in labels
        ):
            most = 0
        if len(labels) > most and stem and "qc" not in stem:
            count = np.sum(rows & draft.table.labels(heading).where(set(labels).__contains__))
            _ask(draft, heading, [labels[0][: len(stem)] + "*"], int(count))


def _form(label: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", label))


def _legend(heading: Heading) -> str:
    """The letter for a patient's sample in a heading such as `Pat/Ctr/cAl`."""
    words = heading.text.split("/")
    lists_kinds = len(words) > 1 and any(is_control(word) or word.casefold() == "ctr" for word in words)
    return next((word[0].casefold() for word in words if lists_kinds and _PATIENT.fullmatch(word)), "")


def _by_kind(draft: Draft, undecided: Mask) -> Iterator[tuple[Heading, set[str], bool]]:
    """Columns that say what each row is, the entries for controls, and whether those are certain."""
    table = draft.table
    for heading in table.headings:
        first = set(table.preview(heading))
        stated = heading in table.stated and table.stated[heading].role != "subgroup"
        if heading in draft.layout.used or stated or not first or len(first) > _MOST_KINDS:
            continue
        if holds_results(table, heading) and not first <= {"0", "1"}:
            continue
        labels = table.labels(heading)[undecided]
        entries, letter = set(labels.distinct()), _legend(heading)
        if letter and max(map(len, entries), default=0) == 1:
            yield heading, {entry for entry in entries if entry.casefold() not in (letter, "")}, True
        elif heading.is_sample_type:
            yield (
                heading,
                {entry for entry in entries if is_control(entry) or _OF_A_PLATE.fullmatch(entry)},
                True,
            )
            letters = {entry for entry in entries if entry.upper() in ("C", "Q", "K", "CTR")}
            yield heading, letters if letters < entries else set(), False
        elif heading.words in (("qc",), ("is", "qc"), ("control",), ("is", "control"), ("qc", "sample")):
            marked = {
                entry
                for entry in entries
                if call_of(entry) == 1 or entry in ("1", "X", "x") or is_control(entry)
            }
            yield (
                heading,
                marked if 2 * labels.where(marked.__contains__).sum() < len(labels) else set(),
                False,
            )
        elif not heading.names_patient and len(entries) <= _MOST_KINDS:
            found = {entry for entry in entries if is_control(entry) and says_only_control(entry)}
            if found and any(map(_PATIENT.fullmatch, entries)):
                rows = undecided & table.labels(heading).where(found.__contains__)
                yield heading, found, not any(map(_ALSO_A_PERSON.fullmatch, found)) or _few_ids(draft, rows)
            elif found < entries and not (heading.is_context or any(map(is_control, heading.words))):
                yield heading, {entry for entry in found if not _ALSO_A_PERSON.fullmatch(entry)}, False


def _few_ids(draft: Draft, rows: Mask) -> bool:
    """Whether the rows come under a few repeated IDs, as controls do and people do not."""
    ids = draft.layout.sample or patient_column(draft.table)
    return bool(
        ids and 2 * len(draft.table.labels(ids)[rows].distinct()) <= min(rows.sum(), 2 * _MOST_LEVELS)
    )


def _is_doubtful(draft: Draft, rows: Mask, undecided: Mask, certain: bool) -> bool:
    """Whether to ask about supposed controls: they are uncertain, or too many of the samples."""
    if not certain:
        return True
    if not draft.layout.sample:
        return bool(rows.sum() > max(_MOST_CALIBRATORS, undecided.sum() / 4))
    ids = draft.table.labels(draft.layout.sample)
    return len(ids[rows].distinct()) > max(_MOST_CALIBRATORS, len(ids[undecided].distinct()) / 4)


def _ask(draft: Draft, heading: Heading, entries: list[str], count: int) -> None:
    table = draft.table
    marked = {table.key(heading): entries}
    draft.ask(
        f"{table.place} has {counted(count, 'row')} with {listed(list(map(repr, entries)))} in column "
        f"{table.title(heading)}. What are they?",
        table.config.answer(
            "Patients' samples, to be analysed", patients=_with(table.config.given.patients, marked)
        ),
        table.config.answer("Controls or calibrators", controls=_with(table.config.given.controls, marked)),
    )


def _with(stated: dict[str, tuple[str, ...]], added: dict[str, list[str]]) -> dict[str, list[str]]:
    """The added entries after the stated ones, since an answer's list replaces the study file's."""
    return {key: [*stated.get(key, ()), *entries] for key, entries in added.items()}


def controls_phrase(count: int) -> str:
    """The end of the note on rows that were set aside as controls."""
    remedy = hint(" To use them, put keep_controls = true under [data] in the study file.")
    return f"as controls or calibrators: {counted(count, 'row')}.{remedy}"
