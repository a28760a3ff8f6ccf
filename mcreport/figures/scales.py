"""Chooses an axis: its range, whether it is logarithmic, and its ticks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from mcreport.display import as_given, fixed
from mcreport.figures import lettering
from mcreport.stats.pairs import Floats, Mask

# These are judgements by eye.
# A range is wide when it spans this ratio and half of the results crowd into its lowest part.
WIDE_RATIO = 30
CROWDED_SHARE = 0.3
# The share of the range that is left empty at each end.
MARGIN = 0.05
# Negative results down to this share of the largest still suit a scale that is linear only around zero.
_NEGATIVE_SHARE = 0.1
# How far, in points, a tick label may reach past the end of its axis.
OVERHANG = 7


def finite(*groups: ArrayLike) -> Floats:
    """The finite values of all the groups, in one array."""
    values = np.concatenate([np.ravel(np.asarray(group, dtype=float)) for group in groups])
    return values[np.isfinite(values)]


@dataclass(frozen=True)
class Scale:
    """An axis's range and its transformation.

    `low` and `high` are the ends of the axis after `stretch`.

    A `log-with-zero` axis is asinh(value / knee): linear around zero and logarithmic beyond.
    """

    low: float = 0.0
    high: float = 1.0
    kind: Literal["linear", "log", "log-with-zero"] = "linear"
    knee: float = 1.0

    @classmethod
    def linear(cls, *groups: ArrayLike, if_near: ArrayLike = ()) -> Self:
        """A linear scale over the groups, and those values of `if_near` that do not squeeze them much."""
        return cls()._covering(finite(*groups), finite(if_near))

    @classmethod
    def logarithmic(cls, *groups: ArrayLike, if_near: ArrayLike = ()) -> Self:
        """A log scale for positive values. Within one decade it is linear, for want of round values."""
        values = finite(*groups)
        return cls(kind="log" if values.max() >= 10 * values.min() else "linear")._covering(
            values, finite(if_near)
        )

    @classmethod
    def of_results(cls, *groups: ArrayLike, if_near: ArrayLike = ()) -> Self:
        """As `linear`, but logarithmic where the range is wide."""
        values, scale = finite(*groups), cls()
        positive = values[values > 0]
        if len(positive) >= 3:
            top = positive.max()
            wide = top >= WIDE_RATIO * positive.min() and np.median(positive) < CROWDED_SHARE * top
            if wide and len(positive) == len(values):
                scale = cls(kind="log")
            elif wide and values.min() > -_NEGATIVE_SHARE * top:
                knee = 10.0 ** round(math.log10(np.quantile(positive, 0.1)))
                scale = cls(kind="log-with-zero", knee=knee / 2)
        return scale._covering(values, finite(if_near))

    def _covering(self, values: Floats, if_near: Floats) -> Self:
        stretched, optional = self.stretch(values), finite(self.stretch(if_near))
        if not len(stretched):
            stretched = optional if len(optional) else np.zeros(1)
        low, high = float(stretched.min()), float(stretched.max())
        size = max(abs(low), abs(high))
        if high - low <= 1e-9 * size:
            low, high = low - (size / 10 or 1), high + (size / 10 or 1)
        near = optional[(optional >= low - (high - low)) & (optional <= high + (high - low))]
        low, high = near.min(initial=low), near.max(initial=high)
        return replace(self, low=low - MARGIN * (high - low), high=high + MARGIN * (high - low))

    def stretch(self, values: ArrayLike) -> Floats:
        """The values under the axis's transformation."""
        values = np.asarray(values, dtype=float)
        if self.kind == "log":
            with np.errstate(divide="ignore"):
                return np.log10(np.maximum(values, 0))
        return values if self.kind == "linear" else np.arcsinh(values / self.knee)

    def spread(self, count: int) -> Floats:
        """Values evenly spaced from one end of the axis to the other."""
        even = np.linspace(self.low, self.high, count)
        if self.kind == "log":
            return 10**even
        return even if self.kind == "linear" else self.knee * np.sinh(even)

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies. Far-off and infinite values are brought near."""
        return np.clip((self.stretch(values) - self.low) / (self.high - self.low), -10, 11)

    def holds(self, values: ArrayLike) -> Mask:
        """Whether each value lies on the axis."""
        return np.abs(self.share(values) - 0.5) <= 0.5

    @property
    def note(self) -> str:
        """A sentence for the caption, if the scale is not linear."""
        return {
            "linear": "",
            "log": "The concentration scale is logarithmic.",
            "log-with-zero": "The concentration scale is logarithmic, but linear around zero.",
        }[self.kind]

    def ticks(self, length: float, *, upright: bool) -> dict[float, str]:
        """The fullest set of round values whose labels have room on an axis `length` points long."""
        sparse: dict[float, str] = {}
        for values in self._tick_choices():
            labels = self._labels(values[self.holds(values)])
            if not upright:
                labels = {
                    value: text
                    for value, text in labels.items()
                    if abs(self.share(value) - 0.5) * length + lettering.width(text) / 2
                    <= length / 2 + OVERHANG
                }
            room = [18.0 if upright else max(lettering.width(text) + 9, 22) for text in labels.values()]
            gaps = np.diff(self.share(list(labels))) * length
            fits = all(gap >= sum(two) / 2 for gap, two in zip(gaps, pairwise(room), strict=True))
            if fits and 2 <= len(labels) <= 9:
                return labels
            sparse = dict([min(labels.items(), key=lambda tick: abs(tick[0]))]) if labels else sparse
        return sparse

    def _labels(self, values: Floats) -> dict[float, str]:
        labels = {value: as_given(value) for value in values.tolist()}
        if self.kind != "linear":
            return labels
        decimals = max((len(text.partition(".")[2]) for text in labels.values()), default=0)
        return {value: fixed(value, decimals if value else 0) for value in labels}

    def _tick_choices(self) -> Iterator[Floats]:
        low, high = self.spread(2)
        if self.kind == "linear":
            unit = 10.0 ** math.floor(math.log10(high - low))
            for step in unit * np.array([0.2, 0.5, 1, 2, 5, 0.3, 0.4, 0.6, 0.8, 3, 4]):
                yield step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
            return
        first = math.floor(math.log10(low)) if self.kind == "log" else round(math.log10(2 * self.knee))
        decades = 10.0 ** np.arange(first, math.ceil(math.log10(high)) + 1)
        choices = [np.outer(decades, steps).ravel() for steps in ([1, 2, 5], [1, 3])]
        choices += [decades[start::every] for every in range(1, len(decades) + 1) for start in (0, 1)]
        for values in choices:
            yield values if self.kind == "log" else np.concatenate([-values[::-1], [0], values])
