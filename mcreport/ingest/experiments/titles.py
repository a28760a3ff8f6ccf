"""What the titles of blocks, and the names of sheets and files, add to their results' labels."""

from collections.abc import Callable, Hashable
from pathlib import PurePath
from typing import TypeVar

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.hints import data_answer
from mcreport.ingest.detect.sheets import names_no_analyte
from mcreport.ingest.experiments.block_records import as_numbers
from mcreport.ingest.experiments.captions import Caption, read_title, split_analyte
from mcreport.ingest.experiments.job import Job
from mcreport.ingest.experiments.records import Part, Record
from mcreport.ingest.experiments.sheets import Sheet
from mcreport.ingest.values.names import matching_keys, name_key

Key = TypeVar("Key", bound=Hashable)
Groups = list[tuple[Caption, str, list[Record]]]


def grouped(records: list[Record], key: Callable[[Record], Key]) -> dict[Key, list[Record]]:
    found: dict[Key, list[Record]] = {}
    for record in records:
        found.setdefault(key(record), []).append(record)
    return found


def sheet_title(sheet: Sheet) -> str:
    return PurePath(sheet.name).stem if sheet.name == sheet.file.name else sheet.name


def apply_titles(job: Job, records: list[Record]) -> None:
    sheets = grouped(records, lambda each: each.part.plan.block.sheet)
    for sheet, own in sheets.items():
        parts = grouped(own, lambda each: each.part)
        lines: dict[Part, tuple[str, ...]] = {}
        above: tuple[str, ...] = ()
        for part in parts:
            # Under `Sodium` and `Level 1`, the title `Level 2` is still sodium's.
            above = lines[part] = above[: max(0, len(above) - len(part.lines))] + part.lines
        shared = set.intersection(*map(set, lines.values()))
        groups: Groups = []
        for number, (part, rows) in enumerate(parts.items(), 1):
            distinct = [line for line in lines[part] if line not in shared]
            title = read_title(job, list(lines[part]))
            title.rest = read_title(job, distinct).rest
            groups.append((title, " ".join(distinct) or f"Block {number}", rows))
        if not _apply(job, groups, sheet.settings.titles, sheet.grid.place):
            job.ask(
                f"{sheet.grid.place} is divided into blocks, from rows "
                f"{listed([str(rows[0].row) for rows in parts.values()])}. What does each stand for?",
                *(sheet.hints.answer(text, titles=key) for key, text in _meanings(job).items()),
            )
        groups = [
            (read_title(job, [sheet_title(sheet)]), sheet_title(sheet), own) for sheet, own in sheets.items()
        ]
    if len(groups) == 1 and not job.settings.sheet_names:
        return
    meaning = job.settings.sheet_names
    analytes = all(sheet.name != sheet.file.name and not names_no_analyte(sheet.name) for sheet in sheets)
    required = [key for key, each in job.factors.items() if each.required and key not in records[0].labels]
    known = any(title.analyte for title, _, _ in groups)
    likely = known or (analytes and not required and len(job.study.analytes) != 1)
    if likely and not meaning and not all(each.analyte for each in records):
        for title, _, _ in groups:
            title.analyte, title.rest = title.analyte or title.rest, ""
    if not _apply(job, groups, meaning, "The sheets"):
        job.ask(
            f"The results are in {listed([repr(sheet.name) for sheet in sheets])}. What does each stand for?",
            *(data_answer(text, sheet_names=key) for key, text in _meanings(job).items()),
        )


def _meanings(job: Job) -> dict[str, str]:
    return {
        "analytes": "An analyte",
        **{each.key: f"Another {each.label.lower()}" for each in job.named_factors},
        "ignore": "Nothing: their results are pooled",
    }


def _apply(job: Job, groups: Groups, meaning: str | None, place: str) -> bool:
    """Returns whether the groups are then beyond doubt."""
    if meaning == "ignore" and len(groups) == 1:
        return True
    for title, text, records in groups:
        labels = title.labels | as_numbers(job, title.labels, place)
        for record in records:
            record.analyte, record.unit = record.analyte or title.analyte, record.unit or title.unit
            if meaning == "ignore":
                continue
            if meaning == "analytes":
                record.analyte = title.analyte or title.rest or text
            elif meaning:
                own = text if title.rest or meaning not in labels else labels[meaning]
                both = " ".join(filter(None, [own, record.labels.get(meaning)]))
                record.labels |= {meaning: both} | as_numbers(job, {meaning: both}, place)
            for key, label in labels.items():
                if len(groups) > 1 or key not in ("day", "run", "sample"):
                    record.labels.setdefault(key, label)
    return bool(meaning) or len(groups) == 1 or _are_distinct(groups)


def _are_distinct(groups: Groups) -> bool:
    """Whether their labels tell the groups apart, or nothing suggests that they differ."""
    seen: dict[tuple[object, ...], str] = {}
    for title, _, records in groups:
        own = {(each.analyte.casefold(), *sorted(each.labels.items())) for each in records if not each.blank}
        # A page break can fall within a day, but does not bring most of the days again.
        if 2 * len(own & seen.keys()) > len(own):
            return False
        seen |= dict.fromkeys(own, title.rest)
    rests: dict[object, set[str]] = {}
    for key, rest in seen.items():
        rests.setdefault(key[0], set()).add(rest.casefold())
    told_apart = len({tuple(title.labels.items()) for title, _, _ in groups}) == len(groups)
    return told_apart or all(len(own) == 1 for own in rests.values())


def name_analytes(job: Job, records: list[Record]) -> None:
    """Under the study's name for each: by the candidate method's code, and otherwise by name."""
    study = job.study
    _name_lone_column(job, records)
    if unnamed := [each for each in records if not each.analyte]:
        name = _lone_name(job, unnamed[0], len(unnamed) < len(records))
        for record in unnamed:
            record.analyte = name
    spellings = list(dict.fromkeys(each.analyte for each in records))
    codes = {code: name for name, each in study.analytes.items() if (code := each.candidate.code)}
    keys = matching_keys([spellings, study.analytes, codes], name_key)
    names = {keys[name]: name for name in study.analytes} | {keys[code]: name for code, name in codes.items()}
    for record in records:
        record.analyte = names.setdefault(keys[record.analyte], record.analyte)
    limits.enforce(len({each.analyte for each in records}), limits.MAX_ANALYTES, "analytes", "The experiment")


def _name_lone_column(job: Job, records: list[Record]) -> None:
    """As in the comparison, a lone column is the study's only analyte, whatever its heading."""
    names = {each.analyte for each in records}
    plans = {each.part.plan for each in records}
    headed = all(
        own.analyte and each not in plan.stated for plan in plans for each, own in plan.results.items()
    )
    if headed and len(names) == len(job.study.analytes) == 1:
        (name,), (wanted,) = names, job.study.analytes
        if name_key(name) not in job.hints.analyte_keys:
            job.notes.append(f"The results under {name!r} were taken to be those of {wanted}.")
            for record in records:
                record.analyte = wanted


def _lone_name(job: Job, record: Record, among_others: bool) -> str:
    plan = record.part.plan
    sheet = plan.block.sheet
    if among_others and not plan.stated:
        raise InputError(
            f"{sheet.grid.place}: the results in column {plan.block.table.title(record.heading)}, from row "
            f"{record.row}, name no analyte, though others do. Name it in the heading, a title or the "
            "sheet's name."
        )
    caption = plan.results[record.heading]
    own = (
        ""
        if record.heading in plan.stated and (caption.says_result or record.heading.is_average)
        else caption.rest
    )
    texts = [own, *record.part.lines, sheet.grid.name, PurePath(sheet.file.name).stem]
    titles = [read_title(job, [text]) for text in texts]
    known = next(filter(None, (title.analyte for title in titles)), "")
    if len(job.study.analytes) == 1 and not among_others:
        (name,) = job.study.analytes
        return name
    stated = (split_analyte(job, title.rest)[0] for title in titles)
    known = known or next((each for each in stated if name_key(each) in job.hints.analyte_keys), "")
    name = known or own or ("" if names_no_analyte(sheet.grid.name or "1") else titles[-2].rest)
    name = name or (texts[-1] if sheet.file.sha256 else "Test")
    return name.capitalize() if name.islower() else name
