"""A reader that reads a file again only when it, or a setting that bears on reading, has changed."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from mcreport.api.study_data import SectionReader, experiment_layout
from mcreport.errors import InputError
from mcreport.ingest.dataset import Dataset
from mcreport.ingest.entries import Experiment
from mcreport.ingest.experiments.reader import Attempt, try_experiment
from mcreport.ingest.files.grid import DataFile
from mcreport.ingest.reader import Proposal, open_files, propose, settled
from mcreport.record.files import sha256
from mcreport.registry import key_of
from mcreport.study.settings import Study

T = TypeVar("T")
_TWO_WORDS = re.compile(r"[^\W\d][.,]?\s+[^\W\d]")

# The reader is given these keys alone, so what is remembered cannot depend on any other.
_OF_A_METHOD = {"code", "factor", "offset", "measuring_interval"}
_OF_AN_ANALYTE = {
    **dict.fromkeys(("unit", "cells", "decimal", "words", "claim", "minimum_agreement"), True),
    **dict.fromkeys(("comparative", "candidate"), _OF_A_METHOD),
}
_OF_THE_STUDY = {
    "code_samples": True,
    "comparative": _OF_A_METHOD,
    "candidate": _OF_A_METHOD,
    "analytes": {"__all__": _OF_AN_ANALYTE},
}


class CachedReader(SectionReader):
    """Keeps the latest reading of each section, with the inputs that it came from."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[object, Any]] = {}

    def comparison(self, files: Sequence[Path], study: Study) -> Dataset:
        return settled(self.proposal(files, study))

    def experiment(self, files: Sequence[Path], kind: str, study: Study) -> Experiment:
        return self.attempt(files, kind, study).settled()

    def opened(self, files: Sequence[Path], study: Study) -> list[DataFile]:
        """The comparison's files, opened."""
        data = study.data
        forms = [(each.encoding, each.separator) for each in (data, data.comparative, data.candidate) if each]
        inputs = _digests(files), data.first_file, [form for form in forms if any(form)] and forms
        return self._remembered("files", inputs, lambda: open_files(files, study))

    def proposal(self, files: Sequence[Path], study: Study) -> Proposal:
        """The comparison's mapping, data and open questions."""
        opened, keys = self.opened(files, study), _reading_keys(study, "data")
        return self._remembered(
            "data", (opened, repr(keys)), lambda: propose(opened, Study.model_validate(keys))
        )

    def attempt(self, files: Sequence[Path], kind: str, study: Study) -> Attempt:
        """An experiment's reading, or its refusal, with the tables that were found."""
        layout, keys = experiment_layout(kind, study), _reading_keys(study, key_of(kind))
        inputs = _digests(files), repr(keys)
        return self._remembered(
            kind, inputs, lambda: try_experiment(files, kind, layout, Study.model_validate(keys))
        )

    def _remembered(self, slot: str, inputs: object, compute: Callable[[], T]) -> T:
        """The result of `compute`, or its refusal, kept until `inputs` change."""
        if slot not in self._latest or self._latest[slot][0] != inputs:
            try:
                self._latest[slot] = inputs, compute()
            except InputError as error:
                self._latest[slot] = inputs, error
        if isinstance(outcome := self._latest[slot][1], InputError):
            raise outcome
        return outcome


def _reading_keys(study: Study, section: str) -> dict[str, Any]:
    wanted: Any = {section: True, **_OF_THE_STUDY}
    keys = study.model_dump(include=wanted, exclude_unset=True, warnings=False)
    # A method's table that is left empty, as when it has only a CV, is as good as none.
    analytes = {
        name: {key: value for key, value in own.items() if value != {}}
        for name, own in keys.get("analytes", {}).items()
    }
    # A level called like a person is printed only if the study mentions it, under whichever key.
    for name, own in study.analytes.items() if section != "data" else ():
        mentions = _texts(own.model_dump(exclude_unset=True, warnings=False))
        analytes[name]["assessment"] = "\n".join(filter(_TWO_WORDS.search, mentions))
    return {key: value for key, value in keys.items() if value != {} or key == section} | {
        "analytes": analytes
    }


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _texts(each)


def _digests(files: Sequence[Path]) -> list[tuple[str, str]]:
    return [(path.name, sha256(path)) for path in files]
