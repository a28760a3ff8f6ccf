"""What the titles of blocks, and the names of sheets and files, add to their results' labels."""

from pathlib import PurePath

from mcreport.display import listed
from mcreport.errors import InputError
from mcreport.ingest import limits
from mcreport.ingest.detect.config import data_answer
from mcreport.ingest.detect.sheets import names_no_analyte
from mcreport.ingest.experiments.block_observations import as_numbers
from mcreport.ingest.experiments.captions import Caption, read_title, split_analyte
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.experiments.observations import Observation, TitledRows, grouped
from mcreport.ingest.experiments.sheets import Sheet
from mcreport.ingest.values.names import matching_keys, name_key

Groups = list[tuple[Caption, str, list[Observation]]]


def sheet_title(sheet: Sheet) -> str:
    """The sheet's name, or the file's without its extension."""
    return PurePath(sheet.name).stem if sheet.name == sheet.file.name else sheet.name


def apply_titles(context: ReadContext, observations: list[Observation]) -> None:
    """Label the observations from their blocks' titles and their sheets' names, asking where in doubt."""
    sheets = grouped(observations, lambda each: each.part.plan.block.sheet)
    for sheet, own in sheets.items():
        parts = grouped(own, lambda each: each.part)
        lines: dict[TitledRows, tuple[str, ...]] = {}
        above: tuple[str, ...] = ()
        for part in parts:
            # Under `Sodium` and `Level 1`, the title `Level 2` is still sodium's.
            above = lines[part] = above[: max(0, len(above) - len(part.lines))] + part.lines
        shared = set.intersection(*map(set, lines.values()))
        groups: Groups = []
        for number, (part, rows) in enumerate(parts.items(), 1):
            distinct = [line for line in lines[part] if line not in shared]
            title = read_title(context, list(lines[part]))
            title.rest = read_title(context, distinct).rest
            groups.append((title, " ".join(distinct) or f"Block {number}", rows))
        if not _apply(context, groups, sheet.settings.titles, sheet.grid.place):
            context.ask(
                f"{sheet.grid.place} is divided into blocks, from rows "
                f"{listed([str(rows[0].row) for rows in parts.values()])}. What does each stand for?",
                *(sheet.config.answer(text, titles=key) for key, text in _meanings(context).items()),
            )
        groups = [
            (read_title(context, [sheet_title(sheet)]), sheet_title(sheet), own)
            for sheet, own in sheets.items()
        ]
    if len(groups) == 1 and not context.settings.sheet_names:
        return
    meaning = context.settings.sheet_names
    analytes = all(sheet.name != sheet.file.name and not names_no_analyte(sheet.name) for sheet in sheets)
    required = [
        key for key, each in context.factors.items() if each.required and key not in observations[0].labels
    ]
    known = any(title.analyte for title, _, _ in groups)
    likely = known or (analytes and not required and len(context.study.analytes) != 1)
    if likely and not meaning and not all(each.analyte for each in observations):
        for title, _, _ in groups:
            title.analyte, title.rest = title.analyte or title.rest, ""
    if not _apply(context, groups, meaning, "The sheets"):
        context.ask(
            f"The results are in {listed([repr(sheet.name) for sheet in sheets])}. What does each stand for?",
            *(data_answer(text, sheet_names=key) for key, text in _meanings(context).items()),
        )


def _meanings(context: ReadContext) -> dict[str, str]:
    return {
        "analytes": "An analyte",
        **{each.key: f"Another {each.label.lower()}" for each in context.named_factors},
        "ignore": "Nothing: their results are pooled",
    }


def _apply(context: ReadContext, groups: Groups, meaning: str | None, place: str) -> bool:
    """Label each group from its title. Returns whether the groups are then beyond doubt."""
    if meaning == "ignore" and len(groups) == 1:
        return True
    for title, text, observations in groups:
        labels = title.labels | as_numbers(context, title.labels, place)
        for observation in observations:
            observation.analyte, observation.unit = (
                observation.analyte or title.analyte,
                observation.unit or title.unit,
            )
            if meaning == "ignore":
                continue
            if meaning == "analytes":
                observation.analyte = title.analyte or title.rest or text
            elif meaning:
                own = text if title.rest or meaning not in labels else labels[meaning]
                both = " ".join(filter(None, [own, observation.labels.get(meaning)]))
                observation.labels |= {meaning: both} | as_numbers(context, {meaning: both}, place)
            for key, label in labels.items():
                if len(groups) > 1 or key not in ("day", "run", "sample"):
                    observation.labels.setdefault(key, label)
    return bool(meaning) or len(groups) == 1 or _are_distinct(groups)


def _are_distinct(groups: Groups) -> bool:
    """Whether their labels tell the groups apart, or nothing suggests that they differ."""
    seen: dict[tuple[object, ...], str] = {}
    for title, _, observations in groups:
        own = {
            (each.analyte.casefold(), *sorted(each.labels.items())) for each in observations if not each.blank
        }
        # A page break can fall within a day, but does not bring most of the days again.
        if 2 * len(own & seen.keys()) > len(own):
            return False
        seen |= dict.fromkeys(own, title.rest)
    rests: dict[object, set[str]] = {}
    for key, rest in seen.items():
        rests.setdefault(key[0], set()).add(rest.casefold())
    told_apart = len({tuple(title.labels.items()) for title, _, _ in groups}) == len(groups)
    return told_apart or all(len(own) == 1 for own in rests.values())


def name_analytes(context: ReadContext, observations: list[Observation]) -> None:
    """Give each observation the study's name for its analyte: by the candidate's code, or else by name."""
    study = context.study
    _name_lone_column(context, observations)
    if unnamed := [each for each in observations if not each.analyte]:
        name = _lone_name(context, unnamed[0], len(unnamed) < len(observations))
        for observation in unnamed:
            observation.analyte = name
    spellings = list(dict.fromkeys(each.analyte for each in observations))
    codes = {code: name for name, each in study.analytes.items() if (code := each.candidate.code)}
    keys = matching_keys([spellings, study.analytes, codes], name_key)
    names = {keys[name]: name for name in study.analytes} | {keys[code]: name for code, name in codes.items()}
    for observation in observations:
        observation.analyte = names.setdefault(keys[observation.analyte], observation.analyte)
    limits.enforce(
        len({each.analyte for each in observations}), limits.MAX_ANALYTES, "analytes", "The experiment"
    )


def _name_lone_column(context: ReadContext, observations: list[Observation]) -> None:
    """Take a lone column for the study's only analyte, whatever its heading, as the comparison does."""
    names = {each.analyte for each in observations}
    plans = {each.part.plan for each in observations}
    headed = all(
        own.analyte and each not in plan.stated for plan in plans for each, own in plan.results.items()
    )
    if headed and len(names) == len(context.study.analytes) == 1:
        (name,), (wanted,) = names, context.study.analytes
        if name_key(name) not in context.config.analyte_keys:
            context.notes.append(f"The results under {name!r} were taken to be those of {wanted}.")
            for observation in observations:
                observation.analyte = wanted


def _lone_name(context: ReadContext, observation: Observation, among_others: bool) -> str:
    plan = observation.part.plan
    sheet = plan.block.sheet
    if among_others and not plan.stated:
        raise InputError(
            f"{sheet.grid.place}: the results in column {plan.block.table.title(observation.heading)}, "
            f"from row {observation.row}, name no analyte, though others do. Name it in the heading, a title "
            "or the sheet's name."
        )
    caption = plan.results[observation.heading]
    own = (
        ""
        if observation.heading in plan.stated and (caption.says_result or observation.heading.is_average)
        else caption.rest
    )
    texts = [own, *observation.part.lines, sheet.grid.name, PurePath(sheet.file.name).stem]
    titles = [read_title(context, [text]) for text in texts]
    known = next(filter(None, (title.analyte for title in titles)), "")
    if len(context.study.analytes) == 1 and not among_others:
        (name,) = context.study.analytes
        return name
    stated = (split_analyte(context, title.rest)[0] for title in titles)
    known = known or next((each for each in stated if name_key(each) in context.config.analyte_keys), "")
    name = known or own or ("" if names_no_analyte(sheet.grid.name or "1") else titles[-2].rest)
    name = name or (texts[-1] if sheet.file.sha256 else "Test")
    return name.capitalize() if name.islower() else name
