"""One reading of an experiment's files: its settings, and the questions and notes that arise."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from mcreport.display import hint, listed
from mcreport.errors import Answer, Cells, InputError, Question
from mcreport.ingest.detect.config import TableConfig, distinct_questions
from mcreport.ingest.experiments.layout import Factor, Layout
from mcreport.ingest.values.cells import same_name
from mcreport.registry import key_of
from mcreport.study.data_settings import DataSettings, TableSettings
from mcreport.study.experiment_settings import ExperimentColumn, ExperimentData, ExperimentSheet
from mcreport.study.settings import Study

COMPANIONS = ("flag", "censored", "valid", "unit")
ROLES = ("result", "analyte", "replicate", "ignore", *COMPANIONS)
# Keys of `[data]` that name a column, with the role that each gives it here.
COLUMN_KEYS = {"sample": "sample", "analyte": "analyte", "method": "method", "time": "day"}
_SHARED_KEYS = (
    "header_row", "upper_row", "units_row", "last_row", "transposed", "flags", "other_flags", "cells",
    "controls", "patients", "keep_controls", "skip", "skip_rows", "keep_rows", "hidden_rows", "decimal",
)  # fmt: skip


@dataclass(eq=False)
class ReadContext:
    """The settings under which one experiment is read, and the questions and notes so far.

    Answers and messages speak of `[data]`, as the comparison's do, until `failure` rewords them.
    """

    kind: str
    layout: Layout
    study: Study
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def settings(self) -> ExperimentData:
        """The kind's section of the study file."""
        return self.study.experiments().get(self.kind) or ExperimentData()

    @cached_property
    def factors(self) -> dict[str, Factor]:
        """The layout's factors, by key."""
        return {factor.key: factor for factor in self.layout.factors}

    @cached_property
    def config(self) -> TableConfig:
        """The study's analytes and words, without the comparison's `[data]`."""
        return TableConfig.of(self.study.model_copy(update={"data": DataSettings()}), None)

    @property
    def named_factors(self) -> list[Factor]:
        """The factors that are not numeric, whose labels a heading, a title or a sheet's name could be."""
        return [factor for factor in self.layout.factors if not factor.numeric]

    def ask(self, text: str, *answers: Answer, cells: Cells | None = None) -> None:
        """Add an open question."""
        self.questions.append(Question(text, answers, cells))

    def sheet_settings(self, name: str) -> ExperimentSheet:
        """The section's keys, overridden by those of this sheet."""
        keys = {key: getattr(self.settings, key, None) for key in ExperimentSheet.model_fields}
        for sheet, own in self.settings.sheets.items():
            for key in own.model_fields_set if same_name(sheet, name) else ():
                value = getattr(own, key)
                keys[key] = (keys[key] or {}) | value if isinstance(value, dict) else value
        return ExperimentSheet.model_construct(**keys)

    def sheet_config(self, name: str, several: bool) -> TableConfig:
        """A sheet's settings in the form that `detect` takes."""
        own = self.sheet_settings(name)
        given = TableSettings.model_construct(**{key: getattr(own, key) for key in _SHARED_KEYS})
        return replace(self.config, given=given, section=("sheets", name) if several else ())

    def check_settings(self) -> None:
        """Refuse roles and keys that this kind has no use for."""
        self._check(
            hint("sheet_names", "What the names of the sheets stand for"),
            self.settings.sheet_names,
            ["analytes", "ignore", *self.factors],
        )
        if self.settings.sample_ids and "sample" not in self.factors:
            raise InputError(
                hint("sample_ids under [data]", "The choice about sample IDs")
                + " does not apply, as there are no sample IDs. "
                + hint("Remove it", "Forget the answers, and give them again")
                + "."
            )
        for own in (self.settings, *self.settings.sheets.values()):
            self._check(
                hint("across", "What the columns stand for"),
                own.across,
                ["analyte", "replicate", *self.factors],
            )
            self._check(
                hint("titles", "What the titles stand for"), own.titles, ["analytes", "ignore", *self.factors]
            )
            for name, column in own.columns.items():
                column = as_column(column)
                self._check(f"The role of column {name!r}", column.role, [*self.factors, *ROLES])
                for key in column.labels:
                    self._check(f"A label of column {name!r}", key, list(self.factors))
            for key, role in COLUMN_KEYS.items():
                if getattr(own, key) is not None and role not in (*self.factors, "analyte"):
                    raise InputError(
                        hint(
                            f"{key} under [data] does not apply. Remove it, and give",
                            f"This kind of study has no {key} column. Give",
                        )
                        + " the column one of these roles"
                        + hint(" under columns")
                        + f": {', '.join(self.factors)}."
                    )

    def _check(self, what: str, value: str | None, known: list[str]) -> None:
        if value is not None and value not in known:
            raise InputError(
                what
                + hint(" under [data]")
                + f" cannot be {value!r}. Choose among {listed(list(map(repr, known)), 20)}."
            )

    def reworded(self, text: str) -> str:
        """The text with the kind's section in place of `[data]`."""
        return re.sub(r"\[data(?=[].])", f"[{key_of(self.kind)}", text)

    def failure(self, error: InputError | None = None) -> InputError:
        """The error with every open question or, if there is none, with the message of `error`.

        A fault under a provisional answer may not be one under the true answer.
        """
        asked = [*self.questions, *(error.questions if error else ())]
        questions = [
            Question(self.reworded(each.marked), map(self._moved, each.answers), each.cells)
            for each in distinct_questions(asked)
        ]
        text = "\n".join(each.marked for each in questions) or self.reworded(error.marked if error else "")
        return InputError(text, questions)

    def _moved(self, answer: Answer) -> Answer:
        own: dict[str, Any] = {
            key_of(self.kind) if key == "data" else key: value for key, value in answer.settings.items()
        }
        return Answer(answer.marked, own)


def as_column(stated: str | ExperimentColumn) -> ExperimentColumn:
    """A column's settings, of which a bare string is the role."""
    return ExperimentColumn(role=stated) if isinstance(stated, str) else stated
