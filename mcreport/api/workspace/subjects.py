"""Which table, columns, rows and cells a question is about."""

from dataclasses import dataclass
from typing import Any

from mcreport.api.workspace.readings import SectionReading
from mcreport.errors import Cells, Question
from mcreport.ingest.detect.accounts import TableAccount
from mcreport.ingest.mapping import AXES, ROLES
from mcreport.study.editor import as_changes
from mcreport.study.writer import Keys

NAMING_A_COLUMN = ("sample", "analyte", "time", "method", "subgroups")
NAMING_ROWS = ("skip_rows", "keep_rows", "header_row", "upper_row", "units_row", "last_row")
_NAMING_CELLS = ("flags", "cells", "controls", "patients", "skip", "words")


@dataclass(frozen=True)
class QuestionSubject:
    """What a question is about: its own `cells`, and whatever its answers name."""

    cells: Cells
    names: set[str]
    texts: set[str]
    rows: set[int]
    exports: set[str]
    sheets: set[str]

    @classmethod
    def of(cls, question: Question) -> "QuestionSubject":
        subject = cls(question.cells, set(), set(), set(), set(), set())
        for answer in question.answers:
            for keys, value in as_changes(answer.settings).items():
                subject._add(keys, value if isinstance(value, list) else [value])
        return subject

    def _add(self, keys: Keys, values: list[Any]) -> None:
        if keys[0] == "analytes":
            keys = keys[1:]
        elif len(keys) > 2 and keys[1] in ROLES:
            self.exports.add(keys[1])
        elif len(keys) == 2 and keys[1] in AXES:
            self.exports.add(ROLES[AXES.index(keys[1])])
        if "sheets" in keys[:-1]:
            self.sheets.add(keys[keys.index("sheets") + 1])
        words = [each for each in values if isinstance(each, str)]
        if keys[-1] in NAMING_ROWS:
            self.rows.update(values)
        elif {"flags", "cells"} & {*keys[:-1]}:
            self.texts.add(keys[-1])
        elif set(_NAMING_CELLS) & {*keys[:-1]}:
            self.texts.update(words)
        elif at := next((keys.index(key) + 1 for key in ("columns", "fill_down") if key in keys[:-1]), 0):
            self.names.add(keys[at])
        elif keys[-1] in (*AXES, *NAMING_A_COLUMN):
            self.names.update([*words, *(name for each in words for name in each.split(", "))])

    def concerns(self, account: TableAccount) -> bool:
        """Whether the question may be about this table."""
        if self.cells.table:
            return self.cells.table == account.table.place
        section = account.table.config.section
        export, sheet = {*section[:1]} & {*ROLES}, {*section[-1:]} if "sheets" in section else set()
        return not (export and self.exports and not export & self.exports) and not (
            sheet and self.sheets and not sheet & self.sheets
        )


def tables_of_questions(reading: SectionReading) -> list[int | None]:
    """For each question, the position of the table that it is about, if it is about just one."""
    subjects = map(QuestionSubject.of, (*reading.questions, *reading.offers))
    found = ([at for at, table in enumerate(reading.tables) if each.concerns(table)] for each in subjects)
    return [own[0] if len(own) == 1 else None for own in found]


def table_to_show(reading: SectionReading, asked: int | None) -> int:
    """The position of the table that was asked for, or else of that of the first question."""
    if asked is not None and 0 <= asked < len(reading.tables):
        return asked
    return next((at for at in tables_of_questions(reading) if at is not None), 0)
