"""What was edited in a folder, found by comparing its files with the copies that its PDF carries."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from mcreport.record.manifest import CONTENT, MANIFEST, report_id
from mcreport.record.tables import DATA, read_csv
from mcreport.record.verification.opening import PDF, Manifest, Record, parse_json, reading
from mcreport.record.verification.pdf_text import attachments

_COLUMNS = {"x": "comparative result", "y": "candidate result"}


def as_carried(record: Record) -> Record:
    """The record with the PDF's attachments in place of the folder's files."""
    if record.folder is None or PDF not in record.files:
        return record
    with reading(PDF):
        attached = attachments(record.files[PDF])
        stated = parse_json(attached[MANIFEST]) | {"outputs": record.manifest.outputs}
        files = {**record.files, **{name: attached[name] for name in CONTENT}}
        return replace(record, manifest=Manifest.model_validate(stated), stated=stated, files=files)


def has_its_id(record: Record) -> bool:
    with reading("The record"):
        return report_id(record.stated, record.files) == record.manifest.report_id


def _changed_rows(now: bytes, then: bytes) -> Iterator[str]:
    tables: list[dict[tuple[str, str], list[dict[str, str]]]] = [{}, {}]
    for table, content in zip(tables, (now, then), strict=True):
        for row in read_csv(content):
            table.setdefault((row["sample"], row["analyte"]), []).append(row)
    for key in tables[0] | tables[1]:
        sample = "sample {} of {}".format(*(text.removeprefix("'") for text in key))
        for new, old in zip_longest(tables[0].get(key, ()), tables[1].get(key, ())):
            if not new or not old:
                yield f"{sample} has been {'added' if new else 'removed'}"
                continue
            for column in (column for column in old if new.get(column) != old[column]):
                change = _became(new.get(column), old[column])
                yield f"the {_COLUMNS.get(column, column)} of {sample} {change}"


def _became(now: Any, then: Any) -> str:
    was, has = ("nothing" if value in (None, "") else str(value)[:80] for value in (then, now))
    return f"was changed from {was} to {has}"


def _changed_values(now: Any, then: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(now, Mapping) and isinstance(then, Mapping):
        for key in {**then, **now}:
            yield from _changed_values(now.get(key), then.get(key), (*path, key))
    elif isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        for number, (new, old) in enumerate(zip(now, then, strict=True), 1):
            label = old.get("name", number) if isinstance(old, dict) else number
            yield from _changed_values(new, old, (*path, str(label)))
    elif now != then:
        place = " > ".join(part for part in path if part not in ("study", "analytes")) or "its content"
        yield f"{f'the version of {path[-1]}' if path[:-1] == ('versions',) else place} {_became(now, then)}"


def edits(record: Record, carried: Record, name: str) -> Iterator[str]:
    """How one of the folder's files differs from the PDF's copy. Something is said of any difference."""
    now, then = record.files.get(name), carried.files.get(name)
    if name == MANIFEST:
        found = _changed_values({**record.stated, "outputs": None}, {**carried.stated, "outputs": None})
    elif now is None or then is None or now == then:
        return
    else:
        try:
            changes = (
                _changed_rows(now, then)
                if name == DATA
                else _changed_values(parse_json(now), parse_json(then))
            )
            first = next(changes, "it has been rearranged or saved again")
        except Exception:  # Whatever is wrong with it is said when it is read for its results.
            yield f"{name} is not the one that {PDF} carries."
            return
        found = iter([first, *changes])
    yield from (f"{name} is not the one that {PDF} carries: {change}." for change in found)
