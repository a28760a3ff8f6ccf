"""What each entry in a column of flags means."""

import re

import numpy as np

from mcreport.display import counted, listed
from mcreport.errors import InputError
from mcreport.ingest.detect.companions import flag_columns, holds_signs
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.detect.hints import data_answer
from mcreport.ingest.labels import Mask
from mcreport.ingest.mapping import Flags
from mcreport.ingest.values.cells import FAILURE, parse_cell
from mcreport.ingest.values.words import is_call
from mcreport.study.data_settings import FlagMeaning, Role

# Against a reference interval, or the ordinary states of a finished result.
_HARMLESS = re.compile(
    r"(?:(?:critical(?:ly)?|crit|panic|very) ?)?(?:hh?|ll?|hi|lo|high|low)(?: ?(?:critical|crit|panic))?|[cp][hl]"
    r"|n|aa?|normal|abnormal|abn|critical|crit|panic|ok|none|nan?|n/a|no|false|[-+=0↑↓]*|f|final(?:i[sz]ed)?|valid(?:ated)?"
    r"|(?:auto ?-?)?verified|auth \(verified\)|released|complete[d]?|done|accepted|approved|authori[sz]ed|pass(?:ed)?"
    r"|reported|resulted|success(?:ful)?|no errors?|final result|hoch|niedrig|validiert|freigegeben",
    re.IGNORECASE,
)
_FAULTY = re.compile(
    r"e|err|(?:sample |result )?error\b.*|abort(?:ed)?|not valid|fehler|ungültig", re.IGNORECASE
)
_NO = ("0", "0.0", "0,0", "false", "f", "no", "n")
_YES = ("1", "1.0", "1,0", "true", "t", "yes", "y")
_BY_ROLE: dict[Role, dict[str, FlagMeaning]] = {
    "censored": {
        **dict.fromkeys(("", *_NO, "none", "na", "nan", "-", "="), "use"),
        **dict.fromkeys((*_YES, "left", "below"), "below"),
        **dict.fromkeys(("right", "above"), "above"),
    },
    "valid": {**dict.fromkeys(("", *_YES), "use"), **dict.fromkeys(_NO, "faulty")},
}
# With more unknown flags, or with one as long as a name, a single question covers them all.
_MOST_ASKED, _LONGEST = 4, 12


def _known(flag: str, role: Role) -> FlagMeaning | None:
    if stated := _BY_ROLE.get(role, {}).get(flag.casefold()):
        return stated
    cell = parse_cell(flag, ".") or parse_cell(flag, ",")
    if cell and cell.side:
        return "below" if cell.side < 0 else "above"
    if FAILURE.fullmatch(flag) or _FAULTY.fullmatch(flag):
        return "faulty"
    if role == "censored":
        return None
    if _HARMLESS.fullmatch(flag):
        return "use"
    parts = re.split(r" ?[,;|] ?| ", flag)
    meanings = {_known(part, role) for part in parts} - {"use"} if len(parts) > 1 else {None}
    return "use" if not meanings else meanings.pop() if len(meanings) == 1 else None


def _role(draft: Draft, heading: Heading) -> Role:
    if heading in draft.table.stated:
        return draft.table.stated[heading].role
    return "censored" if heading.is_censoring else "valid" if heading.says_valid else "flag"


def _with_results(draft: Draft, results: list[Heading]) -> Mask:
    """The patients' rows in which a flag could change anything."""
    cells, rows = draft.table.cells, np.zeros(draft.table.size, bool)
    for heading in results:
        raw, numbers = cells.raw(heading.column), cells.parsed(heading.column)
        usable = ~np.isnan(numbers.value["."]) | (numbers.side != 0)
        usable[[at for at in np.flatnonzero(~usable).tolist() if is_call(raw.texts[at])]] = True
        rows |= usable[raw.codes]
    return rows & draft.patients


def find_flags(draft: Draft) -> dict[Heading, tuple[Flags, ...]]:
    """The flags of each column of results."""
    table, given = draft.table, draft.table.hints.given
    owned, loose = flag_columns(table, draft.layout)
    stated = {
        flag.strip().casefold(): meaning for flag, meaning in reversed(given.flags.items())
    } | given.flags
    unknown: dict[str, list[Heading]] = {}
    found: dict[Heading, Flags] = {}
    for heading in dict.fromkeys(each for own in owned.values() for each in own):
        role, labels = _role(draft, heading), table.labels(heading)
        meanings = {
            flag: stated.get(flag) or stated.get(flag.casefold()) or _known(flag, role)
            for flag in labels.texts
        }
        if None in meanings.values() and not given.other_flags:
            rows = _with_results(draft, [result for result, own in owned.items() if heading in own])
            for flag in labels[rows].distinct():
                if meanings[flag] is None:
                    unknown.setdefault(flag, []).append(heading)
        found[heading] = Flags(
            heading.column, role, {flag: own or given.other_flags or "use" for flag, own in meanings.items()}
        )
        certain = {
            flag: own
            for flag, own in meanings.items()
            if own and flag and len(flag) <= _LONGEST and role == "flag"
        }
        if certain:
            draft.found.setdefault("flags", {}).update(certain)
    _ask_meanings(draft, unknown)
    for heading in loose:
        _ask_owner(draft, heading)
    return {result: tuple(map(found.__getitem__, dict.fromkeys(own))) for result, own in owned.items()}


def _ask_meanings(draft: Draft, unknown: dict[str, list[Heading]]) -> None:
    table = draft.table
    if len(unknown) > _MOST_ASKED or any(len(flag) > _LONGEST for flag in unknown):
        columns = list(dict.fromkeys(each for own in unknown.values() for each in own))
        codes = listed([repr(flag) for flag in unknown if len(flag) <= _LONGEST], most=20)
        draft.ask(
            f"{table.place} has {counted(len(unknown), 'flag')} of unknown meaning in {table.title(*columns)}"
            f"{': ' + codes if codes else ''}. Are those results used? Single flags can be listed under [data.flags].",
            table.hints.answer("No: they are set aside and listed", other_flags="faulty"),
            table.hints.answer("Yes: the flags do not affect them", other_flags="use"),
        )
        return
    for flag in unknown:
        meanings = {
            "faulty": "The result is faulty: it is set aside and listed",
            "use": "Nothing: the result is used",
        }
        if re.search(r"[<>≤≥]|range|lin|lim|cens", flag, re.I) or any(
            each.is_censoring for each in unknown[flag]
        ):
            meanings |= {"below": "Below the measuring interval", "above": "Above the measuring interval"}
        # One answer serves both exports, so the two ask in the same words.
        draft.ask(
            f"What does the flag {flag!r} mean?",
            *(data_answer(text, flags={flag: key}) for key, text in meanings.items()),
        )


def _ask_owner(draft: Draft, heading: Heading) -> None:
    """A flag that stands beside no one column of results matters if it would censor or withdraw any."""
    table, layout, role = draft.table, draft.layout, _role(draft, heading)
    entries = table.labels(heading)[_with_results(draft, list(layout.results))].distinct()
    meanings = {_known(flag, role) for flag in entries}
    if heading.is_status and "1" in entries:
        meanings.add("faulty")
    if meanings <= {"use"} or (
        meanings <= {"use", None}
        and not (heading.is_flag or heading.is_status or holds_signs(table, heading))
    ):
        return
    key = table.key(heading)
    owners = layout.series if not layout.is_wide or meanings & {"below", "above"} else ()
    if len(owners) > 2 * _LONGEST:
        raise InputError(
            f"{table.place}: column {table.title(heading)} marks results as beyond a limit, but not which "
            "analyte's. Say which it is of under [data.columns] in the study file."
        )
    draft.ask(
        f"{table.place}: column {table.title(heading)} marks results, but not which method's or analyte's. Whose are they?",
        *(
            table.hints.answer(
                table.title(*each.results),
                columns={key: {"role": role, "of": [table.key(h) for h in each.results]}},
            )
            for each in owners
        ),
        table.hints.answer("All the results in the row", columns={key: role}),
        table.hints.answer("None: the column is not used", columns={key: "ignore"}),
    )
