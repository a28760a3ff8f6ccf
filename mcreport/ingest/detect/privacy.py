"""Whether the sample IDs may be printed."""

import re
from collections import Counter

from mcreport.ingest.detect.controls import says_only_control
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headed_table import shapes
from mcreport.ingest.labels import Labels
from mcreport.ingest.read.rows import numbered
from mcreport.study.data_settings import SampleIds

_PERSON = re.compile(r"[^\W\d_][^\W\d_'-]*(?:[-'.,^ ]+[^\W\d_]+)+\.?|[^\W\d_]{4,}")
_CODE = re.compile(r"(?=.*\d)[\w#+][\w#+./:() -]{0,39}|[A-Z]{1,2}|[a-z]")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])|[^\W\d_A-Za-z]{2,}")
_DATE = re.compile(r"(?<!9)(?:9{1,2}([./-])9{1,2}\1(?:9999|99)|9999([./-])99\2(?:99))(?!9)")
_BORN = re.compile(r"(?<!\d)(?:19\d\d(?:0\d|1[0-2])[0-3]\d|[0-3]\d[0-3]\d19\d\d)(?!\d)")
_OF_SAMPLES = re.compile(
    r"sample|specimen|spec|patient|pat|tube|case|control|pool|serum|plasma|urine|blood|csf|row|lab|level|low|mid"
    r"|high|rep|run|day|lot|eqa|donor|subject|study|test|probe|dil|spike|spiked|std|cal",
    re.IGNORECASE,
)
# No one patient's name is on so many of the samples, but a site's or a study's is.
_SHARED = 0.2


def are_codes(ids: Labels) -> bool:
    """Whether every ID is a laboratory's code: with a digit, no date, and no word that could be a name."""
    forms = shapes(Labels.of(list(filter(None, ids.texts))))
    uses = Counter(forms.tolist())
    words: Counter[str] = Counter()
    for form, count in uses.items():
        if not _CODE.fullmatch(form) or _DATE.search(form):
            return False
        # Letters and digits that alternate spell nothing.
        jumbled = len(re.findall("9+", form)) > 2 and form.isalnum() and (form.isupper() or form.islower())
        own = {word.casefold() for word in _WORD.findall(form) if not _OF_SAMPLES.fullmatch(word)}
        if len(own) > 1 and not jumbled:
            return False
        words.update(dict.fromkeys(() if jumbled else own, count))
    first = list(filter(None, ids.texts[:200]))
    births = len(first) > 2 and 2 * sum(map(bool, map(_BORN.search, first))) > len(first)
    return not births and all(
        count >= max(_SHARED * len(forms), min(3, len(forms))) for count in words.values()
    )


def choose_sample_ids(drafts: list[Draft]) -> tuple[SampleIds, frozenset[str]]:
    """Whether IDs are printed, coded or numbered, and the controls' labels that must not be printed."""
    found: SampleIds = "print"
    unprinted: set[str] = set()
    for draft in drafts:
        if not (sample := draft.layout.sample):
            continue
        labels = draft.table.labels(sample)
        ids = labels[draft.patients].compacted()
        first = list(filter(None, ids.texts[:200]))
        if (
            sample.is_personal
            or sample.is_birth_date
            or 2 * sum(map(bool, map(_PERSON.fullmatch, first))) > len(first)
        ):
            found = "number"
        elif found == "print" and not are_codes(ids):
            found = "code"
        controls = labels[numbered(draft.table.cells, draft.mapping.controls)].distinct()
        unprinted.update(
            each
            for each in controls
            if not (says_only_control(each) or (" " not in each and are_codes(Labels.of([each]))))
        )
    stated = drafts[0].table.config.study.data.sample_ids
    return stated or found, frozenset(() if stated == "print" else unprinted)
