"""The verdicts, biases and claims that a document states, checked without its templates.

This holds for every format 1 record, whatever its wording, so it must stay true of old documents. It relies
on these conventions alone:

- A verdict is its sign and its word, as in `MARKS`. The first one is the report's, and in a panel one that
  follows an analyte's name is that analyte's.
- A limit's row gives, in this order, the level, the bias with its interval, ±allowance and the outcome. Under
  the analyte's own verdict the row ends with the limit's verdict.
- A claim's row gives its name (C50, C95, or positive, negative or overall agreement), the estimate with its
  interval or a dash, the requirement (`at least`, `at most`, `within` or `not stated`) and the verdict's
  sign. Under the analyte's own verdict the word follows the sign. A level of 10¹⁵ or more reads ∞.
- An estimate with its interval reads `estimate low to high`.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mcreport.analysis.qualitative_results import ClaimResult
from mcreport.analysis.results import AnalyteResult, LimitResult, Results
from mcreport.record.verification.values import RELATIVE
from mcreport.report.digits import ENDLESS
from mcreport.report.escaping import one_line

MARKS = {
    "not-accepted": "✗ Not accepted",
    "inconclusive": "▲ Inconclusive",
    "unusable": "⊘ Unusable",
    "not-assessed": "○ Not assessed",
    "accepted": "✓ Accepted",
}
MARK = "|".join(MARKS.values())

_NUMBER = r"[+−]?(?:\d{1,40}(?:\.\d{1,40})?|∞)"
_START = r"(?<![\w.,+−-])"
_ROW = re.compile(
    rf"{_START}(?P<estimate>{_NUMBER}|–)"
    rf"(?: \(?(?:(?P<low>{_NUMBER}) to (?P<high>{_NUMBER})|no interval)\)?|(?<=–))"
    rf"(?: (?P<percent>{_NUMBER}%|–)"
    rf" (?:(?P<percent_low>{_NUMBER})%? to (?P<percent_high>{_NUMBER})%?|no interval))?"
    rf"(?: †)? (?:±(?P<allowable>{_NUMBER})(?: \d[^±✓▲✗○]{{0,200}}?)??|–) (?P<outcome>[A-E–])(?: ‡)?(?!\S)"
    rf"(?: (?P<mark>{MARK}))?"
)
_CLAIM = re.compile(
    rf"{_START}(?P<estimate>{_NUMBER}%?|–)"
    rf"(?: \((?:(?P<low>{_NUMBER})%? to (?P<high>{_NUMBER})%?|no interval)\))?"
    rf" (?:at least (?P<least>{_NUMBER})%?|at most (?P<most>{_NUMBER})%?"
    rf"|within (?P<lowest>{_NUMBER}) to (?P<highest>{_NUMBER})|not stated)"
    rf" (?=(?P<mark>{MARK})?)(?P<sign>[✓▲✗○])"
)
_CLAIM_NAME = re.compile(r"\b(?:c50|c95|positive|negative|overall)\b", re.I)


@dataclass(frozen=True)
class _Rows:
    limits: Sequence[re.Match[str]]
    claims: Sequence[re.Match[str]]


def _rounds(text: str | None, value: float | None) -> bool:
    """Whether `text` is the value to the decimals that it shows."""
    if text in (None, "–") or value is None or value != value:
        return text in (None, "–") and (value is None or value != value)
    assert text
    digits = text.rstrip("%").replace("−", "-").replace("∞", "inf")
    half = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    return float(digits) == value or abs(float(digits) - value) <= half + RELATIVE * min(abs(value), 1e300)


def _as_given(text: str | None, value: float | None) -> bool:
    """Whether `text` is a setting in full."""
    if text is None or value is None:
        return text is None and value is None
    return abs(float(text.replace("−", "-").replace("∞", "inf")) - value) <= 1e-11 * abs(value)


def _judged(analyte: AnalyteResult) -> str:
    return f"the {'claims' if analyte.qualitative else 'limits'} of {analyte.name}"


def _unspaced(text: str) -> str:
    return "".join(one_line(text).split())


def _spaced(text: str) -> str:
    """A pattern for a user's text, which may have been broken across lines anywhere."""
    return " ?".join(map(re.escape, _unspaced(text)))


def _standing(analyte: AnalyteResult) -> str:
    return "unusable" if analyte.unusable else analyte.verdict


def _states(row: re.Match[str], limit: LimitResult, unit: str) -> bool:
    before = row.string[max(0, row.start() - 200) : row.start()]
    level = re.search(rf"{_START}({_NUMBER})(?: (?:× )?{_spaced(unit)})? $", before)
    bias, percent = limit.bias, limit.bias_percent
    pairs = [(row["estimate"], bias.estimate), (row["allowable"], limit.allowable)]
    if row["low"] or bias.low == bias.low:
        pairs += [(row["low"], bias.low), (row["high"], bias.high)]
    if row["percent"]:
        pairs += [
            (row["percent"], percent.estimate),
            (row["percent_low"], percent.low),
            (row["percent_high"], percent.high),
        ]
    return (
        _as_given(level[1] if level else None, limit.level)
        and all(_rounds(*pair) for pair in pairs)
        and row["outcome"] == (limit.outcome or "–")
        and row["mark"] in (None, MARKS[limit.verdict])
    )


def _states_claim(row: re.Match[str], claim: ClaimResult) -> bool:
    before = row.string[max(0, row.start() - 100 - 2 * len(claim.unit)) : row.start()]
    names = _CLAIM_NAME.findall(re.sub(rf"\({_spaced(claim.unit)}\) $", "", before))
    found = claim.found
    ends = (found.low, found.high) if found.estimate == found.estimate else (None, None)
    figures = [n * math.inf if n and abs(n) >= ENDLESS else n for n in (found.estimate, *ends)]
    required = [(row["least"] or row["lowest"], claim.lowest), (row["most"] or row["highest"], claim.highest)]
    return (
        [name.lower() for name in names[-1:]] == [claim.key]
        and all(map(_rounds, (row["estimate"], row["low"], row["high"]), figures))
        and all(_as_given(text, bound) for text, bound in required)
        and row["sign"] == MARKS[claim.verdict][0]
    )


def _rows_follow(found: _Rows, start: int, analyte: AnalyteResult, *, with_verdicts: bool) -> bool:
    """In the summary, which has no verdict for each limit, a name may be drawn just before its last row."""
    rows = found.claims if analyte.qualitative else found.limits
    judged: Sequence[LimitResult | ClaimResult] = (
        analyte.qualitative.claims if analyte.qualitative else analyte.limits
    )
    limits = () if analyte.unusable else judged
    following = bisect_left(rows, start, key=lambda row: row.start())
    for first in [following] if with_verdicts else [following, max(0, following + 1 - len(limits))]:
        own = rows[first : first + len(limits)]
        if len(own) == len(limits) and all(
            (
                _states_claim(row, limit)
                if isinstance(limit, ClaimResult)
                else _states(row, limit, analyte.unit)
            )
            and (row["mark"] or not with_verdicts)
            for row, limit in zip(own, limits, strict=True)
        ):
            return True
    return False


def _of_panel(text: str, rows: _Rows, results: Results) -> Iterator[str]:
    """Each analyte is named with its verdict and limits twice: in the summary, and in its chapter."""
    analytes = sorted(results.analytes, key=lambda analyte: -len(analyte.name))
    names = [re.compile(rf"(?<!\S){_spaced(analyte.name)} (?:p\. ?\d+ )?$") for analyte in analytes]
    spellings = [_unspaced(analyte.name) for analyte in analytes]
    reach = 2 * len(analytes[0].name) + 20
    right = [0] * len(analytes)
    for mark in re.finditer(MARK, text):
        start = max(0, mark.start() - reach)
        # A large panel has thousands of marks, so a plain search picks the few patterns worth trying.
        before = text[start : mark.start()].replace(" ", "")
        ends = (
            at
            for at, spelling in enumerate(spellings)
            if spelling in before and names[at].search(text, start, mark.start())
        )
        if (at := next(ends, None)) is None:
            continue
        analyte = analytes[at]
        if mark[0] == MARKS[_standing(analyte)] and _rows_follow(
            rows, mark.end(), analyte, with_verdicts=right[at] == 1
        ):
            right[at] += 1
    for at, analyte in enumerate(analytes):
        if right[at] < 2:
            yield f"the verdict or {_judged(analyte)} are not those of the results"


def _estimates(value: Any) -> Iterator[tuple[float, float, float]]:
    if isinstance(value, dict):
        if (estimate := value.get("estimate")) is not None:
            yield estimate, value["low"], value["high"]
        if value.get("sd_interval") and value.get("sd") is not None:
            yield value["sd"], *value["sd_interval"]
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _estimates(item)


def _strays(text: str, results: Results, users_text: str) -> Iterator[str]:
    """Estimates with an interval that are no rounding of any in the results."""
    known = sorted(_estimates(results.to_dict()), key=lambda each: each[0])
    units = "|".join({_spaced(analyte.unit) for analyte in results.analytes if analyte.unit} | {r"\([A-E]\)"})
    pattern = rf"{_START}({_NUMBER})(%?) (?:(?:× )?(?:{units}) )?\(?({_NUMBER})%? to ({_NUMBER})(?![\d.]\d)"
    for found in re.finditer(pattern, text):
        shown: Sequence[str] = found[1], found[3], found[4]
        signed = all(number[0] in "+−" or not number.strip("0.") for number in shown)
        decimals = {len(number.partition(".")[2]) for number in shown}
        # Plain whole numbers may be a lot and a range, and plain percentages are shares of samples.
        if (
            "∞" in found[0]
            or found[0] in users_text
            or not (signed or (len(decimals) == 1 and 0 not in decimals and not found[2]))
        ):
            continue
        middle = float(shown[0].replace("−", "-"))
        reach = 10.0 ** -len(shown[0].partition(".")[2]) + RELATIVE * abs(middle)
        first, last = (
            bisect_left(known, end, key=lambda each: each[0]) for end in (middle - reach, middle + reach)
        )
        if not any(all(map(_rounds, shown, each)) for each in known[first:last]):
            yield f"“{found[0]}” is not among the results"


def misstated(text: str, results: Results, *, own_prose: bool) -> Iterator[str]:
    """With `own_prose`, a laboratory's template may say anything beside what it must say."""
    text = " ".join(text.split())
    rows = _Rows(list(_ROW.finditer(text)), list(_CLAIM.finditer(text)))
    standings = [_standing(analyte) for analyte in results.analytes]
    worst = next(standing for standing in MARKS if standing in standings)
    opening = MARKS[worst]
    if len(standings) > 1:
        opening += f": {standings.count(worst)} of {len(standings)} "
    start = text.find(opening)
    first = re.search(MARK, text)
    if start < 0 or (first and first.start() < start and not own_prose):
        yield f"it does not open with the verdict “{opening.strip()}”"
    elif len(standings) == 1 and not _rows_follow(rows, start, results.analytes[0], with_verdicts=True):
        yield f"{_judged(results.analytes[0])} are not those of the results"
    if len(standings) > 1:
        yield from _of_panel(text, rows, results)
    if not own_prose:
        yield from _strays(
            text, results, " ".join(results.study.model_dump_json(warnings=False).replace("\\n", " ").split())
        )
