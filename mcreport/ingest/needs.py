"""The error for a question that only the study file can answer."""

from collections.abc import Iterable

from mcreport.errors import InputError
from mcreport.ingest.dataset import Dataset


class SettingNeeded(InputError):
    """`key` is the setting under `[data]`, and `choices` are the values that it could take."""

    def __init__(self, message: str, key: str, choices: Iterable[str]) -> None:
        super().__init__(message)
        self.key = key
        self.choices = tuple(choices)


class NothingComparable(InputError):
    """Every analyte in `dataset` has a problem, such as a code or a unit that only one method uses."""

    def __init__(self, message: str, dataset: Dataset) -> None:
        super().__init__(message)
        self.dataset = dataset
