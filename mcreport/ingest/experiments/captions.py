"""What a heading, a title or a sheet's name says of the results under it, as `Day 1 Run 2` does."""

import re
from dataclasses import dataclass, field

from mcreport.ingest.detect.headings import Heading
from mcreport.ingest.experiments.context import ReadContext
from mcreport.ingest.values.names import name_key, without_accents
from mcreport.ingest.values.units import split_unit

_TOKEN = re.compile(r"\d+(?:[.,/-]\d+)*|[^\W\d_]+")
_IDENTIFIER = re.compile(r"\d.*|[A-Z]|I{2,3}|IV|VI{0,3}")
_REPLICATE = re.compile(
    r"r|rep|repl|replicates?|replikat|replicat|repeat|repetition|dup|duplicate|wiederholung|wdh|results?"
    r"|measurement|messung|messwert|mesure|reading|value|wert|ergebnis|resultat|determination|bestimmung"
    r"|trial|aliquot|essai|test"
)
# Where a kind has no such factor, these only number the replicates.
_OCCASION = re.compile(r"run|lauf|serie|day|tag|jour")
_RESULT = re.compile(
    r"results?|values?|measured|observed|obtained|found|actual|conc|concentration|ergebnis(?:se)?|messwerte?"
    r"|wert|istwert|gemessen|resultats?|valeurs?|mesuree?|replicates?|rep|measurements?|readings?|y"
)
_GRADE = re.compile(
    r"(?:very )?(?:low|lo|mid|middle|med|medium|high|hi|normal|abnormal|pathological|niedrig|mittel|hoch|bas"
    r"|moyen|haut|blank)(?: (?:level|pool|control|qc|sample))?(?: ?\d\d?)?"
    r"|(?:level|pool|control|qc) (?:low|mid|medium|high|normal|abnormal)"
)
_SEX = re.compile(r"males?|females?|men|women|m|f|manner|frauen|hommes|femmes")
_SHORT = {"d": "day", "l": "level", "h": "level"}
# Their labels are the bare numbers, as in a column.
COUNTED = ("day", "run", "set")
_CAPTIONED = re.compile(r"([^:=]{2,30}?) ?[:=] ?(.+)")
_NOISE = re.compile(
    r"\b(?:(?:im)?precision|linearity|comparability|reference (?:interval|range)s?|detection limits?"
    r"|carry.?over|study|verification|experiment|data|ep ?\d+(?:-?a\d)?)\b",
    re.IGNORECASE,
)


@dataclass
class Caption:
    """What a heading or a title says of the results under it.

    `rest` is the text that says nothing known, and `name` is that with the labels' own words.
    """

    labels: dict[str, str] = field(default_factory=dict)
    analyte: str = ""
    unit: str = ""
    replicate: bool = False
    says_result: bool = False
    rest: str = ""
    name: str = ""


def plain(text: str) -> str:
    """The text's words, casefolded and without accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", without_accents(text).casefold()))


def factors_headed(context: ReadContext, text: str) -> list[str]:
    """The factors of which this could be the heading."""
    name = split_unit(text[:200])[0]
    bare = re.sub(r"\(.*\)", "", name)
    forms = {plain(name), plain(bare), plain(text.replace("%", " percent ")), " ".join(_words(name))}
    return [
        factor.key
        for factor in context.layout.factors
        if any(form and re.fullmatch(factor.headings, form) for form in forms)
    ]


def _words(text: str) -> list[str]:
    return [word for word in Heading.parse(0, text).words if word != "#"]


def heads_replicates(text: str) -> bool:
    """Whether the text heads the replicates' numbers."""
    name = plain(text)
    return Heading.parse(0, text).is_replicate_number or name in ("replicates", "replikat", "wiederholung")


def _trimmed(text: str) -> str:
    text = " ".join(re.sub(r"\(\s*\)", "", text.replace("_", " ")).split()).strip(" ,;:./-#=")
    return text[1:-1] if text[:1] + text[-1:] == "()" else text


def _counts(context: ReadContext, words: str) -> str:
    """What these words number: a factor, `replicate` or nothing."""
    name = plain(words)
    if _REPLICATE.fullmatch(name):
        return "replicate"
    if _SHORT.get(name) in context.factors:
        return _SHORT[name]
    return next(iter(factors_headed(context, words)), "replicate" if _OCCASION.fullmatch(name) else "")


def read_caption(context: ReadContext, text: str) -> Caption:
    """The labels, analyte and unit in one heading."""
    name, unit = split_unit(text[:200])
    caption = Caption(unit=unit)
    if name == unit:
        caption.says_result = bool(unit)
        return caption
    if name_key(name) in context.config.analyte_keys:
        caption.analyte = name
        return caption
    rest, kept = list(name), list(name)
    tokens = list(_TOKEN.finditer(name))
    at = 0
    while at < len(tokens):
        first = tokens[at]
        for last in tokens[at + 1 : at + 4][::-1]:
            words = name[first.start() : last.start()]
            key = (
                _counts(context, words)
                if _IDENTIFIER.fullmatch(last[0]) and not re.search(r"\d", words)
                else ""
            )
            numeric = key in context.factors and context.factors[key].numeric
            if key and key not in caption.labels and (not numeric or last[0][0].isdigit()):
                span = slice(first.start(), last.end())
                rest[span] = " " * len(name[span])
                if key == "replicate":
                    caption.replicate, kept[span] = True, rest[span]
                else:
                    caption.labels[key] = last[0] if numeric or key in COUNTED else _trimmed(name[span])
                at = tokens.index(last)
                break
        else:
            if _RESULT.fullmatch(plain(first[0])):
                span = slice(*first.span())
                caption.says_result = True
                rest[span] = kept[span] = " " * len(first[0])
        at += 1
    caption.name = _trimmed("".join(kept))
    _read_rest(context, caption, _trimmed("".join(rest)))
    return caption


def _grade_of(context: ReadContext, text: str) -> str:
    """The factor of which this is plainly a label."""
    known = (("level", _GRADE), ("partition", _SEX))
    return next((key for key, words in known if key in context.factors and words.fullmatch(plain(text))), "")


def _read_rest(context: ReadContext, caption: Caption, rest: str) -> None:
    if not rest:
        return
    if context.config.knows_analyte(rest):
        caption.analyte = rest
    elif key := _grade_of(context, rest):
        caption.labels[key] = f"{rest} {caption.labels.get(key, '')}".strip()
    else:
        analyte, other = split_analyte(context, rest)
        if (key := _grade_of(context, other)) and key not in caption.labels:
            caption.analyte, caption.labels[key] = analyte, other
        else:
            caption.rest = rest


def split_analyte(context: ReadContext, text: str) -> tuple[str, str]:
    """A known analyte at either end of the text, and the rest: `Na` and `old` from `Na old`.

    The first is empty if there is none.
    """
    cuts = [gap.start() for gap in re.finditer(r"[\s_,:-]+", text)]
    parts = [(text[:cut], text[cut:]) for cut in cuts[::-1]] + [(text[cut:], text[:cut]) for cut in cuts]
    return next(
        (
            (_trimmed(own), _trimmed(other))
            for own, other in parts
            if context.config.knows_analyte(_trimmed(own))
        ),
        ("", text),
    )


def read_title(context: ReadContext, lines: list[str]) -> Caption:
    """The caption in lines of text over a block, or in the name of a sheet or a file."""
    title = Caption()
    for line in lines:
        for part in re.split(r"[;,|] +(?=[^:;,]+:)", line):
            own = _read_line(context, part)
            title.labels |= own.labels
            title.analyte, title.unit = own.analyte or title.analyte, own.unit or title.unit
            title.rest = f"{title.rest} {own.rest}".strip()
    return title


def _read_line(context: ReadContext, line: str) -> Caption:
    if captioned := _CAPTIONED.fullmatch(line):
        heading, (value, unit) = Heading.parse(0, captioned[1]), split_unit(captioned[2])
        if heading.is_analyte:
            own = read_caption(context, value)
            return Caption(own.labels, own.analyte or own.rest or value, unit)
        if heading.is_unit:
            return Caption(unit=split_unit(f"({captioned[2]})")[1])
        if keys := factors_headed(context, captioned[1]):
            return Caption({keys[0]: value}, unit=unit)
    return read_caption(context, _trimmed(_NOISE.sub("", line.replace("_", " "))))
