"""Recognising a table of counts, with a row for each level of a dilution series."""

from dataclasses import dataclass

from mcreport.errors import InputError
from mcreport.ingest.detect import columns
from mcreport.ingest.detect.config import unsettled
from mcreport.ingest.detect.headed_table import HeadedTable
from mcreport.ingest.detect.headings import Heading, IdRank, MethodCue, axes_named
from mcreport.ingest.values.cells import FRACTION, rough_number

_KINDS = {
    "positive": "pos positive positives positiv positif positifs positivos hit hits detected detections "
    "detects reactive successes events cases responders",
    "negative": "neg negative negatives negativ negatif negatifs negativos miss misses undetected "
    "nonreactive nonresponders failures",
    "equivocal": "equivocal equivocals indeterminate borderline inconclusive",
    "invalid": "invalid invalids failed errors",
    "total": "total totals n tested replicates reps trials valid gesamt anzahl replikate",
}
_FILLERS = {"no", "nr", "num", "number", "#", "of", "count", "counts", "results", "tests", "samples", "wells"}
_NEGATIONS = {"not", "non"}
_SHARES = {"rate", "percent", "pct", "proportion", "fraction"}
_REMEDY = (
    "For a dilution series, head the columns level, positives and total, with whole numbers of results under "
    "the last two."
)
_SEVERAL = "Give each test its own rows, named in an analyte column."


@dataclass(frozen=True)
class CountColumns:
    """The columns of a table of counts.

    `kinds` has the column of `positive` counts, and any of `negative`, `equivocal`, `invalid` and `total`.

    With `fractions`, the column of positives holds the totals too, as in 19/20.
    """

    level: Heading
    kinds: dict[str, Heading]
    fractions: bool


def _is_share(heading: Heading) -> bool:
    return "%" in heading.text or not _SHARES.isdisjoint(heading.words)


def _kind(heading: Heading) -> str | None:
    """What a heading says that its column counts: a key of `_KINDS`, or None."""
    words = set(heading.words) - _FILLERS
    kinds = {kind for kind, known in _KINDS.items() if not words.isdisjoint(known.split())}
    if _is_share(heading) or heading.unit or not words <= {*" ".join(_KINDS.values()).split(), *_NEGATIONS}:
        return None
    if not words:
        return (
            "total"
            if {"tests", "samples", "wells"} & set(heading.words) and not heading.sample_rank
            else None
        )
    if words & _NEGATIONS:
        return "negative" if "positive" in kinds else "invalid" if "valid" in words else None
    # "Total positive" and "n detected" count the positives.
    kinds = kinds - {"total"} or kinds
    return kinds.pop() if len(kinds) == 1 else None


def _holds_fractions(table: HeadedTable, heading: Heading) -> bool:
    cells = table.preview(heading)
    other = heading.is_level or heading.time_scale or heading.is_context or heading.is_personal
    found = [match for match in map(FRACTION.fullmatch, cells) if match]
    return (
        2 * len(found) > len(cells) and not other and (heading.words == ("n", "n") or not heading.sample_rank)
    )


def _complements(numeric: list[Heading]) -> dict[str, Heading]:
    """Positive and negative columns headed as opposites, such as `cancer deaths` and `non-cancer deaths`."""
    by_words = {heading.words: heading for heading in numeric}
    for words, heading in by_words.items():
        if words[:1] and words[0] in _NEGATIONS and words[1:] in by_words:
            return {"positive": by_words[words[1:]], "negative": heading}
    return {}


def _numbers_rows(table: HeadedTable, kinds: dict[str, Heading]) -> bool:
    """Whether the supposed totals only number the rows.

    Beside results of 0 and 1, or a position in a rack, `n` or `Replicates` may number the rows.
    """
    totals = [rough_number(cell) for cell in table.preview(kinds["total"], 3)]
    other = columns.holds_digits(table, kinds["positive"]) or kinds["positive"].words == ("pos",)
    return other and totals in ([1, 2], [1, 2, 3])


def _says_positive(heading: Heading) -> bool:
    return not set(_KINDS["positive"].split()).isdisjoint(heading.words)


def count_columns(table: HeadedTable) -> CountColumns | None:
    """The table's columns of counts, or None if it is not such a table. Unreadable counts are an error."""
    if positives := table.column_for("positive"):
        stated = {str(own.role): heading for heading, own in table.stated.items() if own.role in _KINDS}
        level = _level(table, table.with_role("level") or columns.numeric_columns(table))
        return CountColumns(level, stated, any(map(FRACTION.fullmatch, table.preview(positives))))
    if all(table.config.named) or table.with_role("x", "y", "result"):
        return None
    named = [(kind, heading) for heading in table.unstated if (kind := _kind(heading))]
    levels = [each for each in table.headings if each.is_level]
    if not (named or levels or any(each.cue is MethodCue.PLAIN_X for each in table.headings)):
        return None
    numeric = [each for each in table.headings if columns.holds_results(table, each)]
    fractions = [each for each in table.headings if _holds_fractions(table, each)]
    named = [(kind, heading) for kind, heading in named if heading in numeric]
    kinds = dict(named) | ({"positive": fractions[0]} if fractions else {})
    if levels and "positive" not in kinds:
        kinds |= _complements(numeric)
    rest = [each for each in numeric if each.may_hold_results and each not in (*kinds.values(), *levels)]
    measured = [each for each in rest if not _is_share(each)]
    identified = any(each.sample_rank >= IdRank.SPECIMEN or each.names_patient for each in table.headings)
    if "positive" not in kinds or not (fractions or kinds.keys() & {"total", "negative"}):
        if levels and _has_some_counts(table, kinds, levels, rest, identified):
            raise InputError(
                f"{table.place} seems to hold counts or hit rates, not two methods' results. Its columns are "
                f"{table.heading_list()}. {_REMEDY}"
            )
        return None
    # A rack position under "Pos", a row number under "N" or a day such as 3/12 can stand beside two methods.
    plain = _says_positive(kinds["positive"]) and (kinds["positive"].words != ("pos",) or "negative" in kinds)
    compared = len(axes_named(measured)) == 2
    if compared or not (plain or (len(measured) < 2 if levels else len(measured) == 1 and not identified)):
        return None
    if not fractions and "total" in kinds and _numbers_rows(table, kinds):
        return None
    # Each row is one sample, with 1 for a valid run and 1 for a detected target.
    if identified and not fractions and all(columns.holds_digits(table, each) for each in kinds.values()):
        return None
    if len(named) > len(dict(named)) or len(fractions) > 1:
        raise InputError(f"{table.place} holds more than one set of counts. {_REMEDY} {_SEVERAL}")
    found = [each for each in levels if each.unit or each.says_result] or levels
    found = found or [each for each in measured if each.cue is MethodCue.PLAIN_X] or measured
    return CountColumns(_level(table, found), kinds, bool(fractions))


def _level(table: HeadedTable, found: list[Heading]) -> Heading:
    if name := table.config.given.x:
        return table.named(name, "x")
    if len(found) != 1:
        raise unsettled(
            f"{table.place} holds counts of positive results, but no column plainly holds the levels. "
            "Which does?",
            (table.config.answer(table.title(each), x=table.key(each)) for each in found),
        )
    return found[0]


def _has_some_counts(
    table: HeadedTable,
    kinds: dict[str, Heading],
    levels: list[Heading],
    rest: list[Heading],
    identified: bool,
) -> bool:
    """Whether levels come with incomplete or oddly headed counts, which would pass for two methods."""
    whole = [each for each in rest if all(map(str.isdigit, table.preview(each)))]
    hits = [each for each in rest if _says_positive(each) and not columns.holds_digits(table, each)]
    if any(_is_share(each) or (each in whole and not each.unit and not identified) for each in hits):
        return True
    if len(rest) > 1:
        dosed = any("dose" in each.words for each in levels)
        return dosed and whole == rest and not identified and not any(each.cue or each.unit for each in rest)
    positive = kinds.get("positive")
    counted = positive and positive.words != ("pos",) and not columns.holds_digits(table, positive)
    totals = "total" in kinds and not columns.counts_samples(table.preview(kinds["total"]))
    return bool(counted or "negative" in kinds or (totals and whole and not identified))
