"""What each entry in a column of flags means."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mcreport.display import listed
from mcreport.errors import Answer, Question
from mcreport.ingest.detect.columns import holds_results
from mcreport.ingest.detect.config import data_answer
from mcreport.ingest.detect.draft import Draft
from mcreport.ingest.detect.flag_columns import flag_columns
from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.labels import Mask
from mcreport.ingest.mapping import Flags
from mcreport.ingest.read.results import SIDES
from mcreport.ingest.values.cells import FAILURE, parse_either_mark
from mcreport.ingest.values.words import is_call
from mcreport.study.data_settings import FlagMeaning, Role

# Against a reference interval, or the ordinary states of a finished result.
_HARMLESS = re.compile(
    r"(?:(?:critical(?:ly)?|crit|panic|very) ?)?(?:hh?|ll?|hi|lo|high|low)(?: ?(?:critical|crit|panic))?"
    r"|[cp][hl]|n|aa?|normal|abnormal|abn|critical|crit|panic|ok|none|nan?|n/a|no|false|[-+=0↑↓]*|f"
    r"|final(?:i[sz]ed| result)?|valid(?:ated)?|(?:auto ?-?)?verified|auth \(verified\)|released|completed?"
    r"|done|accepted|approved|authori[sz]ed|pass(?:ed)?|reported|resulted|success(?:ful)?|no errors?"
    r"|analy[sz]ed|hoch|niedrig|validiert|freigegeben",
    re.IGNORECASE,
)
_FAULTY = re.compile(
    r"e|err|(?:sample |result )?(?:error|erreur|fehler)\b.*|clot detected|abort(?:ed)?|not valid"
    r"|fehler|ungültig",
    re.IGNORECASE,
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
# A longer flag could be a name, so is never written into the study file.
_LONGEST = 12
_LIKE_A_NAME = re.compile(r"[^\W\d]{2}[,^] ?[^\W\d]{3}|[A-Z][a-z]+ [A-Z]")
_TELLS_OF_A_FAULT = re.compile(
    r"\b(?:error|erreur|fehler|clot|caillot|gerinnsel|invalid|short sample|qns)", re.IGNORECASE
)
# To keep the question short: flags are offered in every combination, and named, only up to these counts.
_MOST_COMBINED, _MOST_LISTED = 4, 20
_OF_A_LIMIT = re.compile(r"[<>≤≥]|range|lin|lim|cens|ove?r|under", re.IGNORECASE)


def _known(flag: str, role: Role) -> FlagMeaning | None:
    """The meaning of a flag in a column with this role, or None if it is not known."""
    if stated := _BY_ROLE.get(role, {}).get(flag.casefold()):
        return stated
    cell = parse_either_mark(flag)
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
    """The flags of each column of results, with their meanings. Unknown ones are noted in the draft."""
    table, given = draft.table, draft.table.config.given
    owned, loose = flag_columns(table, draft.layout)
    stated = {
        flag.strip().casefold(): meaning for flag, meaning in reversed(given.flags.items())
    } | given.flags
    _ask_of_remarks(draft, {*loose, *(each for own in owned.values() for each in own)})
    for heading in loose:
        if _is_of_the_row(draft, heading):
            owned = {result: [*own, heading] for result, own in owned.items()}
    found: dict[Heading, Flags] = {}
    for heading in dict.fromkeys(each for own in owned.values() for each in own):
        role, labels = _role(draft, heading), table.labels(heading)
        meanings = {
            flag: stated.get(flag) or stated.get(flag.casefold()) or _known(flag, role)
            for flag in labels.texts
        }
        if None in meanings.values() and not given.other_flags:
            rows = _with_results(draft, [result for result, own in owned.items() if heading in own])
            unknown = [flag for flag in labels[rows].distinct() if meanings[flag] is None]
            draft.unknown_flags |= dict.fromkeys(unknown, f"{table.place}, column {table.title(heading)}")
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
    return {result: tuple(map(found.__getitem__, dict.fromkeys(own))) for result, own in owned.items()}


def ask_of_flags(drafts: list[Draft]) -> list[Question]:
    """One question for all the unknown flags, with every way to answer it if they are few."""
    unknown = {flag: place for draft in drafts for flag, place in draft.unknown_flags.items()}
    if not unknown:
        return []
    codes = [flag for flag in unknown if len(flag) <= _LONGEST and not _LIKE_A_NAME.search(flag)][
        :_MOST_LISTED
    ]
    others = len(codes) < len(unknown)

    def answer(text: str, used: Sequence[str], rest: str = "faulty") -> Answer:
        keys = {"flags": {flag: "use" if flag in used else "faulty" for flag in codes}} if codes else {}
        return data_answer(text, **keys, **({"other_flags": rest} if others else {}))

    answers = [answer("No: they are set aside and listed", ()), answer("Yes", codes, "use")]
    sizes = range(1, len(codes) + others) if len(codes) <= _MOST_COMBINED else (1, len(codes) - 1)
    for used in (own for size in sizes for own in combinations(codes, size)):
        answers.append(answer(f"Only those with {listed(list(map(repr, used)), _MOST_LISTED)}", used))
    for flag in filter(_OF_A_LIMIT.search, codes):
        # The other flags are then asked about again.
        answers += [
            data_answer(f"{flag!r} means {side} the measuring interval", flags={flag: side}) for side in SIDES
        ]
    named = listed([*map(repr, codes), *["other text"] * others], _MOST_LISTED + 1)
    places = listed(list(dict.fromkeys(unknown.values())), most=3)
    return [
        Question(f"Some results carry flags of unknown meaning: {named} ({places}). Are they used?", answers)
    ]


def _ask_of_remarks(draft: Draft, flags: set[Heading]) -> None:
    """Ask about a column of comments that tells of faults, as it may be a column of flags."""
    table = draft.table
    for heading in table.unstated:
        if (
            heading in draft.layout.used
            or heading in flags
            or heading.is_personal
            or heading.sample_rank
            or holds_results(table, heading)
        ):
            continue
        labels = table.labels(heading)
        if _TELLS_OF_A_FAULT.search("\n".join(labels.texts)):
            rows = np.flatnonzero(
                labels.where(_TELLS_OF_A_FAULT.search) & _with_results(draft, list(draft.layout.results))
            )
            if rows.size:
                key = table.key(heading)
                draft.ask(
                    f"{table.place}: column {table.title(heading)} tells of a fault in "
                    f"{table.cells.row_list(rows)}. Is it a column of flags?",
                    table.config.answer("Yes: results with a fault are set aside", columns={key: "flag"}),
                    table.config.answer("No: the column is not used", columns={key: "ignore"}),
                )


def _is_of_the_row(draft: Draft, heading: Heading) -> bool:
    """Whether a flag beside no one column of results holds for its whole row.

    One that marks a limit does not, and is asked about.
    """
    table, layout, role = draft.table, draft.layout, _role(draft, heading)
    entries = table.labels(heading)[_with_results(draft, list(layout.results))].distinct()
    if {_known(flag, role) for flag in entries}.isdisjoint(SIDES):
        return heading.is_flag or heading.is_status or heading.says_valid
    key = table.key(heading)
    draft.ask(
        f"{table.place}: column {table.title(heading)} marks results as beyond a limit, but not which "
        "method's or analyte's. Whose are they?",
        *(
            table.config.answer(
                table.title(*each.results),
                columns={key: {"role": role, "of": [table.key(h) for h in each.results]}},
            )
            for each in layout.series[:_MOST_LISTED]
        ),
        table.config.answer("None: the column is not used", columns={key: "ignore"}),
    )
    return False
