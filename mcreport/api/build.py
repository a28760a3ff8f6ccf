"""`mcreport.build`: from files or a data frame to a report folder."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcreport.api.analyse import Input, PathLike, results_and_inputs
from mcreport.display import hint
from mcreport.errors import InputError
from mcreport.kinds.results import Results
from mcreport.record.cells import text_cell
from mcreport.record.files import (
    DATA,
    MANIFEST,
    PDF,
    RESULTS,
    SETTINGS,
    SUMMARY,
    as_json,
    output_hashes,
    write_manifest,
)
from mcreport.record.folder.publication import publishing
from mcreport.record.manifest import describe
from mcreport.record.recipe import settings_json
from mcreport.record.tables import as_csv, data_csv, summary_csv
from mcreport.report.engines import choose_engine, draw, render_document
from mcreport.report.project import QUARTO_FORMATS
from mcreport.study.reader import Overrides

FORMATS = tuple(QUARTO_FORMATS)


@dataclass(frozen=True)
class Report:
    """A report that was built: its results, its folder, and the paths of its PDF, HTML or DOCX."""

    results: Results
    folder: Path
    documents: tuple[Path, ...]
    engine: str
    report_id: str


def _formats(formats: str | Sequence[str]) -> list[str]:
    asked = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    if not asked or not set(asked) <= set(FORMATS):
        raise InputError(f"'{','.join(asked)}' is not a list of formats. Choose among {', '.join(FORMATS)}.")
    return [name for name in FORMATS if name in asked]


def _key_table(results: Results, path: Path, folder: Path) -> bytes:
    if not results.sample_codes:
        raise InputError(
            hint("--sample-key", "A key to the samples")
            + " is for a report with coded samples. "
            + hint("Add --code-samples", "Have the samples coded")
            + "."
        )
    if path.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"{path} is in the report's folder, and would travel with it. Put the key elsewhere."
        )
    table = as_csv(
        ["code", "sample"], ([code, text_cell(sample)] for sample, code in results.sample_codes.items())
    )
    if path.exists() and path.read_bytes() != table:
        raise InputError(f"{path} exists, and may be the key to another report. Give another name.")
    return table


def build(
    data: Input = ".",
    out: PathLike = "report",
    *,
    kind: str | None = None,
    x: str | None = None,
    y: str | None = None,
    limits: Sequence[float] | None = None,
    allowable: str | float | Sequence[str | float] | None = None,
    settings: Mapping[str, Any] | None = None,
    formats: str | Sequence[str] = ("pdf", "html"),
    engine: str | None = None,
    code_samples: bool = False,
    sample_key: PathLike | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Report:
    """Analyse a study as `analyse` does, write its report to the folder `out`, and return a `Report`.

    `formats` are among pdf, html and docx. `engine` is `quarto` or `builtin`; left out, Quarto where it is
    found. With `code_samples`, sample IDs become codes, and `sample_key` is a file outside `out` to list
    them in. An earlier report in `out` is replaced, unless it has been signed or changed.

    >>> import mcreport
    >>> report = mcreport.build("data/clean", "report", engine="builtin")
    >>> [path.name for path in report.documents]
    ['report.pdf', 'report.html']
    >>> report.results.analytes[0].verdict
    'accepted'
    """
    formats, folder = _formats(formats), Path(out)
    chosen = choose_engine(engine, formats)
    overrides = Overrides(x, y, limits, allowable)
    results, inputs = results_and_inputs(data, kind, overrides, settings, code_samples, progress)
    key = _key_table(results, Path(sample_key), folder) if sample_key else None
    files = {
        DATA: data_csv(results),
        SETTINGS: settings_json(results),
        RESULTS: as_json(results.to_dict()).encode(),
    }
    manifest = describe(results, chosen, files)
    date = datetime.date.fromisoformat(manifest["date"])
    progress("Rendering the report")
    with publishing(folder, inputs) as stage:
        for name, content in (files | {SUMMARY: summary_csv(results)}).items():
            (stage / name).write_bytes(content)

        def attachments(pages: list[str]) -> dict[str, bytes]:
            """With the other files' hashes inside it, a signature on the PDF covers the whole folder."""
            outputs = {name: digest for name, digest in output_hashes(stage).items() if name != PDF}
            return files | {MANIFEST: as_json(manifest | {"pages": pages, "outputs": outputs}).encode()}

        document = draw(
            results, stage, png="docx" in formats, engine=chosen, date=date, versions=manifest["versions"]
        )
        pages = render_document(
            document,
            stage,
            formats=formats,
            engine=chosen,
            date=date,
            report_id=manifest["report_id"],
            attachments=attachments,
        )
        write_manifest(stage, manifest | {"pages": pages})
        if sample_key and key:
            Path(sample_key).write_bytes(key)
    documents = tuple(folder / f"report.{name}" for name in formats)
    return Report(results, folder, documents, chosen.name, manifest["report_id"])
