"""`mcreport.analyse`: from files or a data frame to results."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mcreport.analysis.coding import with_codes
from mcreport.analysis.results import Results
from mcreport.analysis.study import analyse_study
from mcreport.api.questions import with_answers
from mcreport.api.settings import check_clia_units, overridden, with_sheet, without_unused_rows
from mcreport.api.threads import one_thread
from mcreport.errors import InputError
from mcreport.ingest.dataset import Dataset, Source
from mcreport.ingest.reading import read_files, read_frame
from mcreport.ingest.settings_sheet import read_settings_sheet
from mcreport.study.customisation import Customisation
from mcreport.study.loading import Overrides
from mcreport.study.locating import Located, locate
from mcreport.study.settings import Study
from mcreport.study.writing import with_settings

if TYPE_CHECKING:
    import pandas

PathLike: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = "PathLike | Sequence[PathLike] | pandas.DataFrame"


def analyse(
    data: Input = ".",
    *,
    x: str | None = None,
    y: str | None = None,
    limits: Sequence[float] | None = None,
    allowable: str | float | Sequence[str | float] | None = None,
    settings: Mapping[str, Any] | None = None,
    code_samples: bool = False,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Run the checks and fits, and reach a verdict for each analyte.

    `data` is a data file or two, a study file, a folder that holds `study.toml`, or a data frame.
    `settings` are study-file keys, such as an answer's, to merge over the study. The other options override
    both. `progress` is told of each step as it begins.
    """
    return results_and_inputs(data, Overrides(x, y, limits, allowable), settings, code_samples, progress)[0]


@one_thread()
def results_and_inputs(
    data: Input,
    overrides: Overrides,
    settings: Mapping[str, Any] | None,
    code_samples: bool,
    progress: Callable[[str], None],
) -> tuple[Results, list[Path]]:
    """The results, and every file that was read for them."""
    progress("Reading the results")
    study_file, paths = None, []
    if hasattr(data, "columns"):
        study, customisation = overrides.on_study(_merged(Study(), settings)), Customisation()
        with _answers_shown(None):
            dataset = read_frame(data, study)  # type: ignore[arg-type]
    else:
        inputs = [data] if isinstance(data, str | os.PathLike) else data
        if not isinstance(inputs, Sequence) or not all(isinstance(i, str | os.PathLike) for i in inputs):
            raise InputError("Give the path of a data file, a study file or a folder, or a data frame.")
        located = locate([Path(item) for item in inputs])
        located = replace(located, study=_merged(located.study, settings))
        with _answers_shown(located):
            (study, dataset), customisation = _read(located, overrides), located.customisation
        paths = [*located.files, *filter(None, [located.sheet])]
        if path := located.study_file:
            own = filter(None, [study.document.logo, study.document.templates])
            paths += [path, *(path.parent / name for name in own)]
            study_file = Source(path.name, hashlib.sha256(path.read_bytes()).hexdigest())
    overrides.refuse_for_panel([analyte.name for analyte in dataset.analytes])
    check_clia_units(study, dataset, overrides)
    codes: dict[str, str] = {}
    if code_samples or study.code_samples or dataset.code_samples:
        dataset, study, codes = with_codes(dataset, study)
    results = analyse_study(dataset, study, overrides, progress)
    return replace(results, customisation=customisation, study_file=study_file, sample_codes=codes), paths


def _merged(study: Study, settings: Mapping[str, Any] | None) -> Study:
    if settings is None:
        return study
    if not isinstance(settings, Mapping):
        raise InputError('Give settings as a dictionary of study-file keys, such as {"data": {"y": "New"}}.')
    changed = with_settings(study, settings, "settings")
    if _named_files(changed) != _named_files(study):
        raise InputError(
            "settings cannot name files. Give the data as the first argument, and analytes_from, a logo or "
            "templates in a study file."
        )
    return changed


def _named_files(study: Study) -> tuple[object, ...]:
    return study.data.files, study.analytes_from, study.document.logo, study.document.templates


@contextmanager
def _answers_shown(located: Located | None) -> Iterator[None]:
    """The reader knows the questions, but not where their answers would be written."""
    try:
        yield
    except InputError as error:
        if error.questions:
            raise with_answers(error.questions, located) from None
        raise


def _read(located: Located, overrides: Overrides) -> tuple[Study, Dataset]:
    stated = overrides.on_study(located.study)
    if located.sheet is None:
        dataset = read_files(located.files, stated)
        return stated, replace(dataset, notes=(*located.notes, *dataset.notes))
    rows, source = read_settings_sheet(located.sheet)
    study = with_sheet(stated, rows, source.name)
    dataset = read_files(located.files, study)
    study, unused = without_unused_rows(study, stated, dataset, source.name)
    notes = (*located.notes, *dataset.notes, *overridden(study, rows, source.name), *unused)
    return study, replace(dataset, sources=(*dataset.sources, source), notes=notes)
