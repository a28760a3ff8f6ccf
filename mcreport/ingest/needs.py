"""The error for a question that only the study file can answer."""

from collections.abc import Iterable

from mcreport.errors import InputError


class SettingNeeded(InputError):
    """`key` is the setting under `[data]`, and `choices` are the values that it could take."""

    def __init__(self, message: str, key: str, choices: Iterable[str]) -> None:
        super().__init__(message)
        self.key = key
        self.choices = tuple(choices)
