"""The search along a profile likelihood for one end of an interval.

The root deviance, √(2·fall in log-likelihood), is nearly linear in the parameter, so secant or Newton steps
need few trials. SciPy's root finders want a bracket, which an open end lacks, and cannot survive a trial
whose maximum is not found.
"""

from dataclasses import dataclass, field
from math import copysign, inf, isnan, nan

# As shares of the first step, all by judgement: a bracket so narrow that the profile must jump within it,
CLOSED_BRACKET = 1e-7
# the longest last step that is taken without being checked,
UNCHECKED_STEP = 0.01
# and the nearest to an inside value that a failed trial is worth repeating.
SHORTEST_RETREAT = 0.05


@dataclass
class LimitSearch:
    """Finds where the root deviance reaches `target`, going from `start` by `step` towards `bound`.

    Until it is `done`, the caller maximises the likelihood at `value` and calls `update` or `retreat`, so
    several searches can share one vectorised maximisation. `value` is then the limit. Where no limit is
    found it errs outwards: the nearest value known to be outside, or else `bound`.

    >>> search = LimitSearch(start=10.0, step=1.0, bound=inf, target=2.0)
    >>> while not search.done:
    ...     search.update(root=(search.value - 10) / 3)
    >>> round(search.value, 6)
    16.0
    """

    start: float
    step: float
    bound: float
    target: float
    # It ends when the root deviance is this near the target, and the next step would be no longer than this.
    tolerance: float = 1e-4
    last_step: float = inf
    # Until a trial falls outside, each goes at most this many times as far as the last.
    growth: float = 4
    # Enough to go far out and then bisect. A regular likelihood needs under ten.
    most_trials: int = 60
    value: float = field(init=False)
    done: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        self._inside, self._outside = self.start, nan
        self._last, self._last_root, self._trials = self.start, 0.0, 0
        self._try(self.start + self.step)

    def update(self, root: float, rate: float | None = None) -> None:
        """Take the root deviance at `value`, with its derivative if that is known."""
        tried = self.value
        if root >= self.target:
            self._outside = tried
        elif tried == self.bound:
            return self._finish(tried)
        else:
            self._inside = tried
        if rate is None:
            rate = (root - self._last_root) / (tried - self._last) if tried != self._last else 0.0
        self._last, self._last_root = tried, root
        trial = tried + (self.target - root) / rate if rate * self.step > 0 else copysign(inf, self.step)
        if abs(root - self.target) < self.tolerance and abs(trial - tried) <= self.last_step:
            return self._finish(trial if abs(trial - tried) < UNCHECKED_STEP * abs(self.step) else tried)
        inside, outside, start, step = self._inside, self._outside, self.start, self.step
        if isnan(outside):
            trial = start + step * min((trial - start) / step, self.growth * (inside - start) / step)
        elif abs(outside - inside) < CLOSED_BRACKET * abs(step):
            return self._give_up()
        elif not min(inside, outside) < trial < max(inside, outside):
            trial = (inside + outside) / 2
        return self._try(trial)

    def retreat(self) -> None:
        """No maximum was found at `value`, so try halfway back to the last value inside."""
        if abs(self.value - self._inside) < SHORTEST_RETREAT * abs(self.step):
            return self._give_up()
        return self._try((self._inside + self.value) / 2)

    def _try(self, trial: float) -> None:
        self._trials += 1
        self.value = min(trial, self.bound) if self.step > 0 else max(trial, self.bound)
        if self._trials > self.most_trials:
            self._give_up()

    def _give_up(self) -> None:
        self._finish(self.bound if isnan(self._outside) else self._outside)

    def _finish(self, limit: float) -> None:
        self.value, self.done = limit, True
