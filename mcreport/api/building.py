"""`mcreport.build`: from files or a data frame to a report folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mcreport.analysis.results import Results
from mcreport.api.analysing import Input, PathLike, analyse
from mcreport.errors import InputError
from mcreport.record.manifest import report_date, software_versions, write_manifest
from mcreport.record.publishing import publishing
from mcreport.record.tables import write_tables
from mcreport.report.rendering import choose_engine, render

FORMATS = ("pdf", "html", "docx")


@dataclass(frozen=True)
class Report:
    results: Results
    folder: Path
    documents: tuple[Path, ...]
    engine: str


def _formats(formats: str | Sequence[str]) -> list[str]:
    asked = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    if not asked or not set(asked) <= set(FORMATS):
        raise InputError(f"'{','.join(asked)}' is not a list of formats. Choose among {', '.join(FORMATS)}.")
    return [name for name in FORMATS if name in asked]


def build(
    data: Input = ".",
    out: PathLike = "report",
    *,
    x: str | None = None,
    y: str | None = None,
    limits: Sequence[float] | None = None,
    allowable: str | float | Sequence[str | float] | None = None,
    formats: str | Sequence[str] = ("pdf", "html"),
    engine: str | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Report:
    """Analyse as `analyse` does, and write the report to the folder `out`.

    `engine` is `quarto` or `builtin`; left out, Quarto where it is found.
    """
    formats, folder = _formats(formats), Path(out)
    chosen = choose_engine(engine, formats)
    results = analyse(data, x=x, y=y, limits=limits, allowable=allowable, progress=progress)
    date, versions = report_date(results.study), software_versions()
    progress("Rendering the report")
    with publishing(folder) as stage:
        write_tables(results, stage)
        render(results, stage, formats=formats, engine=chosen, date=date, versions=versions)
        write_manifest(stage, results, date, {"name": chosen.name, "version": chosen.version}, versions)
    return Report(results, folder, tuple(folder / f"report.{name}" for name in formats), chosen.name)
