"""`mcreport.analyse`: from files or a data frame to results."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from mcreport.api.earlier_reports import with_earlier_reports
from mcreport.api.kind_hints import refuse_other_kind, with_kind_hint
from mcreport.api.likely_kind import Data
from mcreport.api.questions import with_answers
from mcreport.api.settings import check_allowance_units
from mcreport.api.study_data import SectionReader, from_files, from_frame
from mcreport.api.threads import one_thread
from mcreport.errors import InputError
from mcreport.ingest.dataset import Source
from mcreport.kinds.comparison.pseudonyms import with_codes
from mcreport.kinds.decisions import refuse_earlier_decisions, require_reasons
from mcreport.kinds.memo import Memo
from mcreport.kinds.results import Results
from mcreport.kinds.study import analyse_all, units_of
from mcreport.record.files import sha256
from mcreport.registry import COMPARISON, key_of, known_kind
from mcreport.study.location import Located, locate
from mcreport.study.reader import Overrides
from mcreport.study.settings import Study
from mcreport.study.writer import merged, with_settings

if TYPE_CHECKING:
    import pandas

PathLike: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = "PathLike | Sequence[PathLike] | pandas.DataFrame"


def analyse(
    data: Input = ".",
    *,
    kind: str | None = None,
    x: str | None = None,
    y: str | None = None,
    limits: Sequence[float] | None = None,
    allowable: str | float | Sequence[str | float] | None = None,
    settings: Mapping[str, Any] | None = None,
    code_samples: bool = False,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Analyse a study, and return its `Results`: each analyte's checks, fits and verdict. Nothing is written.

    `data` is a data file or two, a study file, a folder that holds `study.toml`, or a data frame.
    `kind` names the experiment that the data are of, if they are no method comparison. `x` and `y` name the
    comparative and the candidate method, `limits` are the decision limits, and `allowable` is the allowable
    bias. These override `settings`, which are study-file keys, such as an answer's, to merge over the study.
    `code_samples` replaces sample IDs by codes. `progress` is told of each step as it begins.

    Raises `InputError` for bad input, with `questions` if the data can be read in more than one way.

    >>> import mcreport
    >>> results = mcreport.analyse("data/clean")
    >>> [(analyte.name, analyte.verdict) for analyte in results.analytes]
    [('Glucose', 'accepted')]
    """
    return results_and_inputs(
        data, kind, Overrides(x, y, limits, allowable), settings, code_samples, progress
    )[0]


def results_and_inputs(
    data: Input,
    kind: str | None,
    overrides: Overrides,
    settings: Mapping[str, Any] | None,
    code_samples: bool,
    progress: Callable[[str], None],
) -> tuple[Results, list[Path]]:
    """Do the work of `analyse`. Return the results, and every file that was read for them."""
    progress("Reading the results")
    kind = None if kind in (None, COMPARISON) else known_kind(kind)
    frame = cast("pandas.DataFrame", data) if hasattr(data, "columns") else None
    located = _located(data, kind) if frame is None else _located_frame(kind)
    sections = ["data"] if located.files or not located.experiments else map(key_of, located.experiments)
    study = overrides.on_study(_merged(located.study, settings), sections)
    located = replace(
        located, study=study.model_copy(update={"code_samples": True}) if code_samples else study
    )
    results = analyse_located(located, overrides, progress, frame=frame)
    check_decisions(results)
    return results, _inputs(located)


def _located(data: Input, kind: str | None) -> Located:
    inputs = [data] if isinstance(data, str | os.PathLike) else data
    if not isinstance(inputs, Sequence) or not all(isinstance(i, str | os.PathLike) for i in inputs):
        raise InputError("Give the path of a data file, a study file or a folder, or a data frame.")
    return locate([Path(item) for item in inputs], kind)


def _located_frame(kind: str | None) -> Located:
    return Located(Study().of_kind(kind) if kind else Study(), [], experiments={kind: []} if kind else {})


@one_thread()
def analyse_located(
    located: Located,
    overrides: Overrides,
    progress: Callable[[str], None],
    *,
    frame: "pandas.DataFrame | None" = None,
    reader: SectionReader | None = None,
    memo: Memo | None = None,
) -> Results:
    """Read the study's files, or the `frame` in their place, and analyse them."""
    study, path = located.study, located.study_file
    files, kind = _only_source(located)
    source: Data = files if frame is None else frame
    answers_go_in = located if frame is None else None
    with with_kind_hint(source, kind), _answers_shown(answers_go_in):
        read = (
            from_files(located, study, reader or SectionReader())
            if frame is None
            else from_frame(frame, study, kind)
        )
    if not study.names_columns(kind):
        refuse_other_kind(source, kind)
    study, dataset = with_earlier_reports(read, path.parent if path else Path()), read.dataset
    overrides.refuse_for_panel(read.names)
    units = units_of(dataset, read.experiments, study)
    check_allowance_units(study, {name: units[name.casefold()] for name in read.names}, overrides)
    codes: dict[str, str] = {}
    if dataset.analytes and (study.code_samples or dataset.code_samples):
        dataset, study, codes = with_codes(dataset, study)
    with with_kind_hint(source, kind), _answers_shown(answers_go_in):
        results = analyse_all(dataset, read.experiments, study, overrides, progress, memo)
    study_file = Source(path.name, sha256(path)) if path else None
    return replace(results, customisation=located.customisation, study_file=study_file, sample_codes=codes)


def check_decisions(results: Results) -> None:
    """Refuse a decision that lacks a reason which it needs, or that is older than the testing."""
    refuse_earlier_decisions(results.decisions, results.study.tested.last_day)
    require_reasons(results.decisions)


def _only_source(located: Located) -> tuple[list[Path], str | None]:
    """The files and the kind that they were given as. A study of several kinds has no one source."""
    sources = [*located.experiments.items(), *[(None, located.files)] * bool(located.files)]
    kind, files = sources[0] if len(sources) == 1 else (None, [])
    return files, kind


def _inputs(located: Located) -> list[Path]:
    paths = [*located.files, *chain(*located.experiments.values())]
    if path := located.study_file:
        names = chain(located.study.supporting_files().values(), *located.study.earlier_reports().values())
        paths += [path, *(path.parent / name for name in names if name)]
    return paths


def _merged(study: Study, settings: Mapping[str, Any] | None) -> Study:
    if settings is None:
        return study
    if not isinstance(settings, Mapping):
        raise InputError('Give settings as a dictionary of study-file keys, such as {"data": {"y": "New"}}.')
    # A study's dump leaves these out, and a decision without them would hold for any data.
    made_on = {name: own.decision.made_on for name, own in study.analytes.items() if own.decision}
    kept = {"analytes": {name: {"decision": {"made_on": each}} for name, each in made_on.items() if each}}
    changed = with_settings(study, merged(kept, settings) if kept["analytes"] else settings, "settings")
    if changed.named_files() != study.named_files():
        raise InputError(
            "settings cannot name files. Give the data as the first argument, and analytes_from, a logo or "
            "templates in a study file."
        )
    return changed


@contextmanager
def _answers_shown(located: Located | None) -> Iterator[None]:
    """Add to an error's questions the study-file lines that answer them."""
    try:
        yield
    except InputError as error:
        if error.questions:
            raise with_answers(error.questions, located) from None
        raise
