"""Replacing sample IDs with codes, before anything is computed or worded from them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mcreport.ingest.dataset import Dataset
from mcreport.kinds.comparison.selection import exclusions
from mcreport.study.settings import Study

_PROSE = ("reason", "note", "assessment", "scatter_reason", "allowance_reason", "allowable_source")
_ROW_LISTS = ("controls", "patients", "skip")


def _distinctive(sample: str) -> bool:
    """An ID such as 12 or A is more likely, in a sentence, to be a number or a word."""
    return len(sample) >= 5 or bool(re.search(r"\d", sample) and re.search(r"[^\W\d]", sample))


def _unmistakable(sample: str) -> bool:
    """Whether it is the ID even inside a longer word, as in MRN880008a."""
    return len(sample) >= (5 if re.search(r"\d", sample) else 8)


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))


def _own_pattern(sample: str) -> re.Pattern[str]:
    """An entry's own ID, however short, but not as part of another number or of an ordinary word."""
    if not re.search(r"\d", sample):
        return re.compile(rf"(?<![^\W_]){re.escape(sample)}(?![^\W_])", re.I if len(sample) > 1 else 0)
    before, after = (r"(?<!\d)0*", r"(?!\d)") if len(sample) > 2 else (r"(?<![^\W_])(?<!\d\.)", r"(?!\.?\d)")
    return re.compile(before + re.escape(sample) + after, re.I)


class _Coder:
    def __init__(self, key: Mapping[str, str]) -> None:
        self.key = key
        self.in_prose = {sample.casefold(): code for sample, code in key.items() if _distinctive(sample)}
        self.lengths = sorted({len(sample) for sample in key if _distinctive(sample)}, reverse=True)

    def _code_at(self, text: str, at: int) -> tuple[str, int] | None:
        for end in (at + length for length in self.lengths if at + length <= len(text)):
            code = self.in_prose.get(text[at:end].casefold())
            if code and (_unmistakable(text[at:end]) or _stands_alone(text, at, end)):
                return code, end
        return None

    def prose(self, text: str, own: str = "") -> str:
        """`own` is the sample that the text is about."""
        own_ends = dict(found.span() for found in _own_pattern(own).finditer(text)) if own in self.key else {}
        pieces, at = [], 0
        while at < len(text):
            otherwise = (self.key[own], own_ends[at]) if at in own_ends else (text[at], at + 1)
            piece, at = self._code_at(text, at) or otherwise
            pieces.append(piece)
        return "".join(pieces)

    def settings(self, value: Any, name: str = "", own: str = "") -> Any:
        if isinstance(value, dict):
            return {
                key: self.settings(item, key, str(value.get("sample", ""))) for key, item in value.items()
            }
        if isinstance(value, tuple | list):
            return [self.settings(item) for item in value]
        if isinstance(value, str) and name == "sample":
            return self.key.get(value, value)
        return self.prose(value, own) if isinstance(value, str) and name in _PROSE else value

    def mapping(self, value: Any, listing: bool = False) -> Any:
        """Keys of `[data]`, with codes for the IDs in its lists of rows."""
        if isinstance(value, dict):
            return {key: self.mapping(item, listing or key in _ROW_LISTS) for key, item in value.items()}
        if listing and isinstance(value, tuple | list):
            return [self.key.get(entry) or self.prose(str(entry)) for entry in value]
        return value


def _by_result(dataset: Dataset) -> list[str]:
    """The samples, analyte by analyte, from the lowest comparative result to the highest."""
    ranked = (data.sample[at] for data in dataset.analytes for at in np.lexsort((data.y.value, data.x.value)))
    return list(dict.fromkeys(ranked))


def with_codes(dataset: Dataset, study: Study) -> tuple[Dataset, Study, dict[str, str]]:
    """Replaces each sample ID with a code. Returns the data, the study, and each ID's code.

    Codes rank the samples by their results, which the report shows anyway. The order of the rows is often
    that of the IDs, and a hash would not do: IDs are few enough to try them all.
    """
    for data in dataset.analytes:
        # A mistyped ID must be refused now, before it could be taken for a code.
        exclusions(data, study.analyte(data.name))
    samples = _by_result(dataset)
    digits = max(3, len(str(len(samples))))
    coder = _Coder({sample: f"code-{number:0{digits}}" for number, sample in enumerate(samples, 1)})
    analytes = [
        replace(
            data,
            sample=[coder.key[sample] for sample in data.sample],
            remark=[remark and coder.prose(remark) for remark in data.remark],
            problem=coder.prose(data.problem),
            notes=tuple(map(coder.prose, data.notes)),
        )
        for data in dataset.analytes
    ]
    notes = (*map(coder.prose, dataset.notes), "Sample IDs have been replaced with codes.")
    # Pydantic writes a derived allowance correctly, but warns of its type.
    values = coder.settings(study.model_dump(exclude_unset=True, exclude={"data"}, warnings=False))
    reading = coder.mapping(study.data.model_dump(exclude_unset=True))
    coded = Study.model_validate(values | {"code_samples": True, "data": reading})
    mapping = coder.mapping(dataset.mapping)
    return replace(dataset, analytes=analytes, notes=notes, mapping=mapping), coded, dict(coder.key)
