"""Replacing sample IDs with codes, before anything is computed or worded from them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mcreport.analysis.selection import exclusions
from mcreport.ingest.dataset import Dataset
from mcreport.study.settings import Study

_PROSE = ("reason", "note", "assessment", "scatter_reason")
_PIECE = re.compile(r"[^\W_]+|.", re.S)


def _distinctive(sample: str) -> bool:
    """An ID such as 12 or A is more likely, in a sentence, to be a number or a word."""
    return len(sample) >= 5 or bool(re.search(r"\d", sample) and re.search(r"[^\W\d]", sample))


class _Coder:
    def __init__(self, key: Mapping[str, str]) -> None:
        self.key = key
        self.in_prose = {sample.casefold(): code for sample, code in key.items() if _distinctive(sample)}
        self.longest = max((len(_PIECE.findall(sample)) for sample in self.in_prose), default=0)

    def prose(self, text: str) -> str:
        pieces, at = _PIECE.findall(text), 0
        while at < len(pieces):
            for end in range(min(len(pieces), at + self.longest), at, -1):
                if code := self.in_prose.get("".join(pieces[at:end]).casefold()):
                    pieces[at:end] = [code]
                    break
            at += 1
        return "".join(pieces)

    def settings(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self.settings(item, key) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [self.settings(item) for item in value]
        if isinstance(value, str) and name == "sample":
            return self.key.get(value, value)
        return self.prose(value) if isinstance(value, str) and name in _PROSE else value


def with_codes(dataset: Dataset, study: Study) -> tuple[Dataset, Study, dict[str, str]]:
    """The data, the study, and each ID's code.

    Codes count the samples in order of first appearance. A hash of the ID would not do: IDs are few
    enough to try them all.
    """
    named = {name.casefold(): settings for name, settings in study.analytes.items()}
    for data in dataset.analytes:
        # A mistyped ID must be refused now, before it could be taken for a code.
        if settings := named.get(data.name.casefold()):
            exclusions(data, settings)
    samples = dict.fromkeys(sample for data in dataset.analytes for sample in data.sample)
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
    values = coder.settings(study.model_dump(exclude_unset=True, exclude={"data"}))
    coded = Study.model_validate(values | {"code_samples": True, "data": study.data})
    return replace(dataset, analytes=analytes, notes=notes), coded, dict(coder.key)
