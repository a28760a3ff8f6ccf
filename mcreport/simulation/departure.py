"""How a candidate's response departs from its line: waves, steps, kinks and a table of points."""

from abc import abstractmethod
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from mcreport.stats.pairs import Floats
from mcreport.study.model import Number, Positive, SettingsModel


class _Term(SettingsModel):
    """A term in the units of the results or, if `relative`, as a fraction of the level."""

    relative: bool = False

    @abstractmethod
    def _height(self, level: Floats) -> Floats: ...

    def at(self, level: Floats) -> Floats:
        """The departure at each level, in the units of the results."""
        return self._height(level) * (level if self.relative else 1)


class Wave(_Term):
    """A cosine that peaks at `crest`. On the log scale, `period` is the ratio of one crest to the last."""

    amplitude: Number
    period: Positive
    crest: Number
    scale: Literal["linear", "log"] = "linear"

    @model_validator(mode="after")
    def _suits_its_scale(self) -> Self:
        if self.scale == "log" and (self.crest <= 0 or self.period <= 1):
            raise ValueError("on a log scale, crest must be above 0 and period, a ratio, above 1")
        return self

    def _height(self, level: Floats) -> Floats:
        if self.scale == "linear":
            return self.amplitude * np.cos(2 * np.pi * (level - self.crest) / self.period)
        # A level of zero or less has no logarithm, and so no wave.
        turns = np.log(np.where(level > 0, level / self.crest, 1)) / np.log(self.period)
        return self.amplitude * np.cos(2 * np.pi * turns) * (level > 0)


class Step(_Term):
    """A jump of `size` above `level`."""

    level: Number
    size: Number

    def _height(self, level: Floats) -> Floats:
        return self.size * (level > self.level).astype(float)


class Kink(SettingsModel):
    """A change of slope above `level`."""

    level: Number
    slope_change: Number

    def at(self, level: Floats) -> Floats:
        """The departure at each level."""
        return self.slope_change * np.maximum(level - self.level, 0)


class PointTable(_Term):
    """(level, departure) points, joined by straight lines. The first and last hold beyond the ends."""

    points: Annotated[tuple[tuple[Number, Number], ...], Field(min_length=2)]

    @model_validator(mode="after")
    def _levels_rise(self) -> Self:
        if any(first[0] >= second[0] for first, second in pairwise(self.points)):
            raise ValueError("the points' levels must rise")
        return self

    def _height(self, level: Floats) -> Floats:
        levels, heights = np.transpose(self.points)
        return np.asarray(np.interp(level, levels, heights))


class ResponseDeparture(SettingsModel):
    """The candidate's departure from its line: a sum of waves, steps, kinks and a table."""

    waves: tuple[Wave, ...] = ()
    steps: tuple[Step, ...] = ()
    kinks: tuple[Kink, ...] = ()
    table: PointTable | None = None

    @property
    def terms(self) -> list[_Term | Kink]:
        """All the terms, in one list."""
        return [*self.waves, *self.steps, *self.kinks, *([self.table] if self.table else [])]

    def at(self, level: Floats) -> Floats:
        """The departure at each level."""
        return sum((term.at(level) for term in self.terms), np.zeros(np.shape(level)))
