"""Qualifying an installation. The reference cases go through the entry points that users call."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl

import mcreport
from mcreport.api.analyse import PathLike
from mcreport.api.threads import one_thread
from mcreport.record.folder.publication import publishing
from mcreport.record.manifest import report_date
from mcreport.record.qualification.case_results import Runner, run_case
from mcreport.record.qualification.document import FORMATS, Qualification, write_qualification
from mcreport.record.qualification.installation import describe_platform, inspect_installation
from mcreport.record.qualification.reference import load_cases
from mcreport.report.engines import choose_engine
from mcreport.study.settings import Study


def _fit(inputs: Mapping[str, Any]) -> dict[str, Any]:
    fit = mcreport.fit(**{name: value for name, value in inputs.items() if name != "levels"})
    return {
        "intercept": asdict(fit.intercept),
        "slope": asdict(fit.slope),
        "details": fit.line.details,
        **{f"bias at {level}": asdict(fit.bias_at(level)) for level in inputs.get("levels", ())},
    }


@contextmanager
def _study_folder(files: Mapping[str, Any]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in {"study.toml": "", **files}.items():
            if isinstance(content, str):
                Path(scratch, name).write_bytes(content.encode())
            else:
                workbook = openpyxl.Workbook()
                for row in content:
                    workbook.worksheets[0].append(row)
                workbook.save(Path(scratch, name))
        yield Path(scratch)


def _study(files: Mapping[str, Any]) -> dict[str, Any]:
    """The first analyte as in `results.json`, with its samples as they were read."""
    with _study_folder(files) as folder:
        results = mcreport.analyse(folder)
    data = results.analytes[0].samples.data
    read = {
        axis: {"value": readings.value.tolist(), "side": readings.side.tolist()}
        for axis, readings in (("x", data.x), ("y", data.y))
    }
    return {**results.to_dict()["analytes"][0], **read, "samples": data.sample}


def _experiment(files: Mapping[str, Any]) -> dict[str, Any]:
    with _study_folder(files) as folder:
        return mcreport.analyse(folder).to_dict()["experiments"][0]


def _refusal(files: Mapping[str, Any]) -> dict[str, Any]:
    try:
        _study(files)
    except mcreport.InputError:
        return {"refused": True}
    return {"refused": False}


def _build(files: Mapping[str, Any], engine: str) -> dict[str, Any]:
    with _study_folder(files) as folder:
        report = mcreport.build(folder, folder / "report", engine=engine)
        as_built = mcreport.verify(report.folder).status
        results = report.folder / "results.json"
        results.write_bytes(results.read_bytes().replace(b'"accepted"', b'"not-accepted"'))
        return {
            "verdict": report.results.analytes[0].verdict,
            "documents": [path.name for path in report.documents if path.is_file()],
            "as built": as_built,
            "with a verdict changed": mcreport.verify(report.folder).status,
        }


def runners(engine: str) -> dict[str, Runner]:
    """The function that runs each type of reference case, by the name that cases give."""
    return {
        "fit": _fit,
        "study": _study,
        "experiment": _experiment,
        "refusal": _refusal,
        "build": partial(_build, engine=engine),
    }


@one_thread()
def qualify(
    out: PathLike = "qualification",
    *,
    engine: str | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Qualification:
    """Check the installed files, run every reference case, and write the report to the folder `out`."""
    chosen = choose_engine(engine, FORMATS)
    date, _ = report_date(Study())
    with publishing(Path(out), purpose="qualification") as stage:
        progress("Checking the installed files")
        packages, cases = inspect_installation(), []
        for case in load_cases():
            progress(f"{case.section}: {case.title}")
            cases.append(run_case(case, runners(chosen.name)))
        qualification = Qualification(date, describe_platform(), str(chosen), packages, tuple(cases))
        progress("Rendering the report")
        write_qualification(qualification, stage, chosen)
    return qualification
