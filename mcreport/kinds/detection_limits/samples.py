"""The results by sample, and which samples are the blanks."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mcreport.display import hint, listed
from mcreport.errors import Answer, InputError, Question
from mcreport.ingest.entries import Entries
from mcreport.kinds.detection_limits.settings import Keys
from mcreport.kinds.verdicts import NOT_IN_JSON
from mcreport.stats.pairs import Floats

_BLANK_WORD = r"(blanks?|blk|blanc|leer(wert|probe)?|nullprobe|zero|diluent|saline|water|lob)"
# The whole name must say so: "Blank + 0.1" and "Spiked blank" are no blanks.
_BLANK = re.compile(
    rf"((reagent|sample|matrix|serum|plasma|urine) ?)?{_BLANK_WORD}"
    r"( ?(sample|pool|serum|plasma|calibrator|cal))?( ?#?\d{1,2}| [a-z]\d?)?"
)
_PERHAPS_BLANK = re.compile(rf"(?<![a-z])({_BLANK_WORD}|neg(ative?)?|nacl)(?![a-z])|^[bs]? ?0$|^b ?\d$")
_LOW = re.compile(r"(?<![a-z])(low|lod|l?loq|spiked?|niedrig|bas|faible)(?![a-z])|^l ?\d+$")


@dataclass(frozen=True, eq=False)
class Sample:
    """One material with one lot. `n` counts its results, censored ones included.

    With a censored result, `mean` takes it at its limit, and there is no SD.
    """

    name: str
    lot: str
    blank: bool
    assigned: float | None
    n: int
    censored: int
    missing: int
    mean: float
    sd: float
    cv_percent: float
    value: Floats = field(metadata=NOT_IN_JSON, repr=False)
    side: np.ndarray = field(metadata=NOT_IN_JSON, repr=False)

    @property
    def level(self) -> float:
        return self.mean if self.assigned is None else self.assigned

    @property
    def title(self) -> str:
        return f"{self.name} ({self.lot})" if self.lot else self.name


def samples_of(entries: Entries, keys: Keys) -> list[Sample]:
    """The blanks, then the low samples from the lowest up."""
    if len(entries.value) and not any(
        any(entries.labels.get(key, ())) for key in ("level", "set", "assigned")
    ):
        raise InputError(
            f"{entries.analyte}: nothing says which results are of blanks and which of low samples. "
            "Add a column headed Sample, with names such as Blank 1 and Low 1."
        )
    groups = _without_tube_numbers(entries).groups("level", "set", "assigned", "method")
    several_lots = len({lot for *_, lot in groups}) > 1
    assigned_to = _assigned(list(groups))
    joined: dict[tuple[str, str, float | None, str], list[int]] = {}
    for (name, role, assigned, lot), at in groups.items():
        level = float(assigned) if assigned else assigned_to.get((name, role))
        joined.setdefault((name, role, level, lot if several_lots else ""), []).extend(at)
    samples, said = [], []
    for (name, role, level, lot), positions in joined.items():
        # "1" may be the name of a blank and of a low sample.
        shared = len({other[1] for other in joined if other[0] == name}) > 1
        title = f"{role} {name}".strip() if shared or not name else name
        title = title or ("Sample" if level is None else f"{level:g}")
        samples.append(_sample(title, lot, level, entries, np.sort(np.array(positions, int))))
        said.append(_said_blank(name, role, level))
    blank = _blanks(entries.analyte, samples, said, keys)
    samples = [replace(each, blank=is_blank) for each, is_blank in zip(samples, blank, strict=True)]
    return sorted(samples, key=lambda each: (not each.blank, 0 if each.blank else np.nan_to_num(each.level)))


def _without_tube_numbers(entries: Entries) -> Entries:
    """Where each result has a name of its own, the names are of tubes, and not of materials."""
    names = entries.labels.get("level", ())
    if len(names) < 10 or len(set(names)) < len(names):
        return entries
    described = any(all(entries.labels.get(key) or [""]) for key in ("set", "assigned"))
    stems = [re.sub(r"[\s_#.-]*\d+$", "", name) for name in names]
    stems = [stem if not described or _said_blank(stem, "", None) else "" for stem in stems]
    return replace(entries, labels={**entries.labels, "level": stems})


def _assigned(groups: Sequence[tuple[str, ...]]) -> dict[tuple[str, str], float]:
    """A value that is written once holds for all the rows of that sample."""
    stated: dict[tuple[str, str], set[float]] = {}
    for name, role, assigned, _ in groups:
        if assigned and name:
            stated.setdefault((name, role), set()).add(float(assigned))
    return {key: min(values) for key, values in stated.items() if len(values) == 1}


def _sample(name: str, lot: str, assigned: float | None, entries: Entries, at: np.ndarray) -> Sample:
    value, side = entries.value[at], entries.side[at]
    found = value[np.isfinite(value)]
    censored = int(np.count_nonzero(side[np.isfinite(value)]))
    mean = float(found.mean()) if len(found) else math.nan
    sd = float((found - found[0]).std(ddof=1)) if len(found) > 1 and not censored else math.nan
    cv = 100 * sd / mean if mean > 0 else math.nan
    return Sample(
        name, lot, False, assigned, len(found), censored, len(at) - len(found), mean, sd, cv, value, side
    )


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[_\-]", " ", text.casefold()).split())


def _said_blank(name: str, role: str, assigned: float | None) -> set[bool | None]:
    """What the labels say: True for a blank, False for a low sample, and None for a hint of a blank."""
    said: set[bool | None] = set() if assigned is None else {assigned == 0}
    for text in map(_plain, (name, role)):
        if _BLANK.fullmatch(text):
            said.add(True)
        elif _PERHAPS_BLANK.search(text):
            said.add(None)
        elif _LOW.search(text):
            said.add(False)
    return said - {None} or said


def _blanks(
    analyte: str, samples: Sequence[Sample], said: Sequence[set[bool | None]], keys: Keys
) -> list[bool]:
    if keys.blank_samples is not None:
        stated = {name.casefold() for name in keys.blank_samples}
        names = {each.name.casefold(): each.name for each in samples}
        if unknown := [name for name in keys.blank_samples if name.casefold() not in names]:
            raise InputError(
                f"{analyte}: "
                + hint("blank_samples", "the list of blanks")
                + f" names {listed(unknown)}, but the samples are {listed(list(names.values()))}. Correct "
                f"the list."
            )
        return [each.name.casefold() in stated for each in samples]
    blank = [each == {True} for each in said]
    blank_results = [
        each.value[np.isfinite(each.value)] for each, yes in zip(samples, blank, strict=True) if yes
    ]
    highest = max((float(each.max()) for each in blank_results if len(each)), default=math.inf)
    doubtful = [
        sample
        for sample, words in zip(samples, said, strict=True)
        if sample.n and words not in ({True}, {False}) and (words or sample.mean <= highest)
    ]
    if doubtful:
        raise _asking(analyte, [each for each, yes in zip(samples, blank, strict=True) if yes], doubtful)
    return blank


def _asking(analyte: str, certain: Sequence[Sample], doubtful: Sequence[Sample]) -> InputError:
    known = list(dict.fromkeys(each.name for each in certain))
    rising = list(dict.fromkeys(each.name for each in sorted(doubtful, key=lambda each: each.mean)))
    choices = [known + rising[:count] for count in (*range(1, min(len(rising), 6) + 1), 0)]
    question = Question(
        f"Which samples of {analyte} are blanks, with none of the analyte in them?",
        (
            Answer(listed(names) or "None of them", {"analytes": {analyte: {"blank_samples": names}}})
            for names in choices
        ),
    )
    return InputError(
        f"{question.marked} The names and assigned values do not settle it for {listed(rising)}. "
        + hint("List the blanks as blank_samples", "Say which are the blanks")
        + ", or give them an assigned value of 0.",
        [question],
    )
