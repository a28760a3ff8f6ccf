"""The allowance for a deviation from the line, at any level."""

from dataclasses import dataclass
from typing import Self

from mcreport.display import as_given
from mcreport.kinds.context import Context
from mcreport.kinds.linearity.settings import Keys
from mcreport.study.allowance import Allowance


@dataclass(frozen=True)
class Allowed:
    """Allowances by decision limit. A level takes that of the nearest limit."""

    by_limit: tuple[tuple[float, Allowance], ...]

    @classmethod
    def stated_in(cls, context: Context) -> Self | None:
        own = context.keys(Keys).allowable_nonlinearity
        spec = context.settings.allowable if own is None else own
        if spec is None or spec == ():
            return None
        if isinstance(spec, tuple):
            return cls(tuple(zip(context.settings.limits, map(Allowance.parse, spec), strict=True)))
        return cls(((0.0, Allowance.parse(spec)),))

    def nearest(self, level: float) -> Allowance:
        return min(self.by_limit, key=lambda each: (abs(each[0] - level), each[1].at(level)))[1]

    def at(self, level: float) -> float:
        return self.nearest(level).at(level)

    def describe(self, unit: str) -> str:
        if len({allowance for _, allowance in self.by_limit}) == 1:
            return self.by_limit[0][1].describe(unit)
        return ", ".join(f"{each.describe(unit)} near {as_given(limit)}" for limit, each in self.by_limit)

    @property
    def source(self) -> str:
        return " ".join(dict.fromkeys(each.source for _, each in self.by_limit if each.source))
