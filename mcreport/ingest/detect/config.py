"""What the study file says about one table, and where the answers about it go."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from mcreport.errors import Answer, Cells, InputError, Question
from mcreport.ingest.mapping import ROLES
from mcreport.ingest.values.cells import is_result, tidy
from mcreport.ingest.values.names import is_common_analyte, name_key
from mcreport.ingest.values.words import is_call, own_words, word_key
from mcreport.study.data_settings import TableSettings
from mcreport.study.model import SettingsModel
from mcreport.study.settings import Study

PAIRED_KEYS = ("sheet", "sample", "analyte", "time", "date_order", "decimal", "repeats")


def _laid_over(keys: dict[str, Any], section: SettingsModel | None) -> dict[str, Any]:
    """The keys, overridden by those that the section states. Tables of keys are merged."""
    own = {key: getattr(section, key) for key in section.model_fields_set} if section else {}
    return keys | {
        key: keys.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in own.items()
        if value is not None
    }


def export_keys(study: Study, axis: int | None) -> dict[str, Any]:
    """The keys of `[data]` for one method's export or, with no axis, for a file with both methods."""
    keys = _laid_over({}, study.data)
    for key in PAIRED_KEYS:
        if isinstance(keys.get(key), tuple) and (axis is not None or key != "sample"):
            keys[key] = keys[key][axis or 0]
    return keys if axis is None else _laid_over(keys, getattr(study.data, ROLES[axis]))


@dataclass(frozen=True, eq=False)
class TableConfig:
    """The study file's settings for one table, and the section in which answers about it go.

    `keys` are those for the whole file, and `given` those that apply to this table. `section` is the path
    under `[data]` to this table's own keys. `analyte_keys` and `word_keys` are the study's analyte names and
    qualitative words, in the form in which they are matched.
    """

    study: Study
    keys: dict[str, Any]
    given: TableSettings
    section: tuple[str, ...]
    analyte_keys: frozenset[str]
    word_keys: frozenset[str]

    @classmethod
    def of(cls, study: Study, axis: int | None, section: tuple[str, ...] = ()) -> "TableConfig":
        """The settings for one method's export or, with no axis, for a file with both methods."""
        codes = [getattr(analyte, role).code for analyte in study.analytes.values() for role in ROLES]
        names = frozenset(map(name_key, [*study.analytes, *filter(None, codes)]))
        words = (key for each in study.analytes.values() for key in own_words(each.words))
        keys = export_keys(study, axis)
        return cls(study, keys, _table(keys), section, names, frozenset(w for w in words if not is_result(w)))

    def for_sheet(self, name: str, several: bool) -> "TableConfig":
        """With this sheet's own settings. If `several` are read, its answers go in its own section."""
        sheets = {tidy(key).casefold(): own for key, own in self.keys.get("sheets", {}).items()}
        keys = _laid_over(self.keys, sheets.get(tidy(name).casefold()))
        section = (*self.section, "sheets", name) if several else self.section
        return replace(self, given=_table(keys), section=section)

    def changed(self, **keys: Any) -> "TableConfig":
        """A copy with these settings replaced."""
        return replace(self, given=self.given.model_copy(update=keys))

    @property
    def named(self) -> tuple[str | None, str | None]:
        """The settings `x` and `y`."""
        return self.given.x, self.given.y

    def knows_analyte(self, name: str) -> bool:
        """Whether the name is one of the study's analytes or a common one."""
        return name_key(name) in self.analyte_keys or is_common_analyte(name)

    def is_call(self, text: str) -> bool:
        """Whether the text is a qualitative result, in the usual words or the study's."""
        return is_call(text) or word_key(text) in self.word_keys

    def is_entry(self, text: str) -> bool:
        """Whether the text is a result, in numbers or in words."""
        return is_result(text) or (self.is_call(text) and word_key(text) != "-")

    def placed(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The keys, nested in this table's section of `[data]`."""
        for name in reversed(self.section):
            keys = {name: keys}
        return keys

    def answer(self, text: str, **keys: Any) -> Answer:
        """An answer that sets these keys for this table."""
        # x and y each name one method already, so need no section for its export.
        shared = keys.keys() <= {"x", "y"} and "sheets" not in self.section
        return Answer(text, {"data": keys if shared else self.placed(keys)})


def _table(keys: dict[str, Any]) -> TableSettings:
    return TableSettings.model_construct(
        **{key: keys[key] for key in keys.keys() & TableSettings.model_fields}
    )


def data_answer(text: str, **keys: Any) -> Answer:
    """An answer that sets these keys directly under `[data]`."""
    return Answer(text, {"data": keys})


def unsettled(text: str, answers: Iterable[Answer], cells: Cells | None = None) -> InputError:
    """The error for a question without whose answer the table cannot be read any further."""
    offered = tuple(answers)
    return InputError(text, [Question(text, offered, cells)] if offered else [])


def distinct_questions(questions: Iterable[Question]) -> tuple[Question, ...]:
    """One question for each set of answers: two tables can raise the same one."""
    return tuple({repr(question.answers): question for question in questions}.values())


def any_of(entries: Iterable[str]) -> Callable[[str], object]:
    """A test for the entries, whatever their letter case. A closing `*` stands for any ending."""
    patterns = [
        re.escape(entry[:-1]) + ".*" if len(entry) > 1 and entry.endswith("*") else re.escape(entry)
        for entry in map(tidy, entries)
    ]
    return re.compile("|".join(patterns) if patterns else "(?!)", re.IGNORECASE).fullmatch
