"""Rows that are made as they are needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class LazyRows:
    """Rows that are made afresh on each pass, so that a large file is never held as lists."""

    make: Callable[[], Iterator[list[str]]]

    def __iter__(self) -> Iterator[list[str]]:
        return self.make()
