"""Suggested corrections to a mistaken line of a settings file. They are shown, and never applied."""

import datetime
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product

from mcreport.display import as_given
from mcreport.study.statements import STRING, Location, Statement, key_and_value, key_parts, parsed

# Whether the settings take this value at this place.
Fits = Callable[[Location, object], bool]

# Bounds on the search, all judgements: suggestions for a line, its characters, and its nesting.
_MOST_SUGGESTIONS = 4
_LONGEST_STATEMENT = 2000
_DEEPEST = 9
_CURLY = re.compile(r"""(?<![^\s=:\[{,.])[“”„‘’«]+([^“”‘’»"\n]*(?:’\w[^“”‘’»"\n]*)*)[“”‘’»"]""")
_QUOTES = "\"'“”„‘’«»"
_QUOTED = r""""[^"\n]*"|(?<!\w)'[^'\n]*'"""
_COMMENT = re.compile(rf"{_QUOTED}|((?:^|\s+)#(?!\d).*)")
_NUMBER = re.compile(r"([-+]?)(\d*)(?:([.,])(\d+)|\.)?\s*(%|[^\W\d_]*/[^\s,;]+)?")
_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})")
_TRUTH = dict.fromkeys(("true", "yes", "y", "on"), "true") | dict.fromkeys(
    ("false", "no", "n", "off"), "false"
)
_UNDER_FREE_NAMES: tuple[object, ...] = ("ignore", "use", "missing", [], {})
_PERCENTAGES = re.compile(r"percent$|\bcv[ig]?$|minimum_agreement")


def corrections(statement: Statement, fits: Fits) -> list[str]:
    """The valid lines that a statement may have meant, if any.

    An empty value, or a line that is no setting, becomes a comment.
    """
    if len(statement.text) > _LONGEST_STATEMENT:
        return []
    text, comment = _without_comments(_CURLY.sub(r'"\1"', statement.text))
    if statement.is_heading:
        found = _headings(text, fits)
    elif (pair := key_and_value(text)) and pair[1]:
        found = _pairs(*pair, statement.section, fits)
    elif not pair and (words := re.fullmatch(r"""(\w+)\s+([\d"'\[{].*)""", text)):
        found = _pairs(words[1], words[2], statement.section, fits)
    else:
        return ["# " + statement.text.replace("\n", "\n# ")]
    return [line + comment for line in found if parsed(line + comment) is not None]


def quoted(text: str) -> str:
    """A TOML string of exactly these characters."""
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False)


def dotted(names: list[str]) -> str:
    """Names as a dotted TOML key, quoted where they must be."""
    return ".".join(name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else quoted(name) for name in names)


def _without_comments(text: str) -> tuple[str, str]:
    """The statement on one line, and the comment to put back after it."""
    if '"""' in text:
        return text, ""
    comments = [match[1].strip() for match in _COMMENT.finditer(text) if match[1]]
    bare = _COMMENT.sub(lambda match: "" if match[1] else match[0], text)
    rows = [row.strip() for row in bare.split("\n") if row.strip()]
    # The end of a line in a list stands for a comma, if that was left out.
    joined = re.sub(r"(?<![\[{,])\n(?![\]}])", ", ", "\n".join(rows)).replace("\n", " ")
    return joined, f"  {comments[0]}" if len(comments) == 1 else ""


def _names(key: str) -> list[str]:
    return [name.strip().strip(_QUOTES) for name in _split(key, r"\.")]


def _headings(text: str, fits: Fits) -> list[str]:
    inner = text.strip("[]}) \xa0")
    names = _names(inner)
    if not names:
        return []
    spellings = [names, _names(re.sub(r"[\s:]+", ".", inner, count=1))]
    # A name may have a point of its own, as CA 15.3 has.
    spellings += [
        [*names[:at], ".".join(names[at : at + 2]), *names[at + 2 :]] for at in range(1, len(names))
    ]
    if " " in names[0]:
        spellings.append(["analytes", *names])
    best = next((each for each in spellings if fits(tuple(each), {})), names)
    return [f"[[{dotted(best)}]]" if text.startswith("[[") else f"[{dotted(best)}]"]


def _pairs(key: str, value: str, section: Location, fits: Fits) -> list[str]:
    names = list(key_parts(key)) or _names(key)
    if not names:
        return []
    if not key_parts(key):
        joined = [*names[:-1], re.sub(r"\s+", "_", names[-1].lower())]
        # Only where any name will do, as for a column, is the name meant as it stands.
        free = any(fits((*section, *names), value) for value in _UNDER_FREE_NAMES)
        names = names if free else joined
    if names[-1] == "sd" and value.strip(_QUOTES).endswith("%"):
        names[-1] = "cv_percent"
    return [f"{dotted(names)} = {each}" for each in _values(value, (*section, *names), fits)]


def _values(text: str, location: Location, fits: Fits) -> list[str]:
    """The readings in the first group that suits the key, or failing that the first that parses."""
    fallback: list[str] = []
    for group in _readings(text.strip(), location, fits) if len(location) < _DEEPEST else ():
        read = {each: found["v"] for each in group if (found := parsed(f"v = {each}"))}
        if suitable := [each for each, value in read.items() if fits(location, value)]:
            return suitable[:_MOST_SUGGESTIONS]
        fallback = fallback or list(read)[:_MOST_SUGGESTIONS]
    return fallback


def _readings(text: str, location: Location, fits: Fits) -> Iterator[list[str]]:
    """Groups of TOML values that the text may mean, the likeliest group first."""
    text = text.rstrip(",; ")
    if text.startswith('"""') and "\\" in text:
        yield ["'''" + text.strip('"') + "'''"]
    if text.startswith("{"):
        yield (tables := _tables(text[1:].removesuffix("}"), location, fits))
        yield [f"[{table}]" for table in tables]
        return
    if text.startswith("[") or (text.endswith("]") and "[" not in text):
        inner = text.removeprefix("[").rstrip("]) ")
        yield _lists(inner, location, fits)
        if "[" not in inner:
            yield _values(inner, location, fits)
        return
    # With a lone backslash, a string that parses is still not what was meant.
    if "\\" not in text.replace("\\\\", "").replace('\\"', "") and parsed(f"v = {text}"):
        yield [text]
    several = len(items := _split(text, "[,;]")) > 1 and all(re.fullmatch(STRING, each) for each in items)
    bare = ", ".join(each[1:-1] for each in items) if several else _unquoted(text)
    in_list = isinstance(location[-1], int)
    if several and not in_list:
        yield _lists(text, location, fits)
    if fits(location, "any text") and not fits(location, {"": []}):
        yield ["true" if location[-1] == "clia" and _TRUTH.get(bare.lower()) == "true" else quoted(bare)]
    if bare.lower() in _TRUTH:
        yield [_TRUTH[bare.lower()]]
    yield _dates(bare)
    yield _numbers(bare, location)
    yield [quoted(bare)]
    yield [quoted("tab" if bare == "\\t" else bare.lower())]
    if not in_list:
        yield _lists(text if several else bare, location, fits)
        joiner = r"\s*(?:and|&)\s*" if location[-1] == "limits" else r"(?<=\d)\s*(?:to|-|–)\s*"
        yield _lists(re.sub(joiner, ", ", bare.strip("()")), location, fits)
        if parsed(f"v = [{text}]"):
            yield [f"[{text}]"]


def _unquoted(text: str) -> str:
    if text and text[0] in _QUOTES:
        inner = text.lstrip(_QUOTES)
        return inner[:-1] if inner.count('"') == 2 and text.count('"') == 4 else _without_last_quote(inner)
    return text.removesuffix('"') if text.count('"') == 1 else text


def _without_last_quote(text: str) -> str:
    # In "5%" or 0.2 the quote closed early.
    return text.replace('"', "") if text.count('"') == 1 else text.rstrip(_QUOTES)


def _split(text: str, separator: str) -> list[str]:
    """Split at each separator that is outside quotes and brackets."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(rf"{_QUOTED}|[\[\]{{}}]|({separator})", text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[1] and depth <= 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _lists(text: str, location: Location, fits: Fits) -> list[str]:
    """The text as TOML lists. A comma between two digits may part two numbers, or be a decimal comma."""
    gap = r""";|(?<=[\d"}])\s+(?=[\d"{])""" if re.fullmatch(r'[\d\s.,;]+|["{].*', text) else ";"
    groupings = [_split(text, rf"{gap}|(?<!\d),|,(?!\d)")]
    if ";" not in text:
        groupings.insert(0, _split(text, f"{gap}|,"))
    found = []
    for items in groupings:
        # Neither 05 nor 1,2,3 is one number.
        if not any(re.fullmatch(r"0\d+|\d+,\d+,[\d,]+", item) for item in items) or fits((*location, 0), "a"):
            choices = product(*(_values(item, (*location, 0), fits) for item in items))
            found += [f"[{', '.join(choice)}]" for choice in islice(choices, _MOST_SUGGESTIONS)]
    return found


def _tables(text: str, location: Location, fits: Fits) -> list[str]:
    items = _split(text, r"""[,;](?=\s*(?:$|(?:[^\W\d][\w .-]*|"[^"]*")\s*[=:]))|(?<=[\d"])\s+(?=\w+\s*=)""")
    pairs = [key_and_value(item) for item in items]
    if None in pairs:
        return []
    choices = product(*(_pairs(*pair, location, fits) for pair in pairs if pair and pair[1]))
    return [f"{{ {', '.join(choice)} }}" for choice in islice(choices, _MOST_SUGGESTIONS)]


def _dates(text: str) -> list[str]:
    orders = ["%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"]
    if match := _DATE.fullmatch(text):
        text, year = " ".join(match.groups()), "%Y" if len(match[3]) == 4 else "%y"
        orders = ["%Y %m %d"] if len(match[1]) == 4 else [f"%d %m {year}", f"%m %d {year}"]
    found = []
    for order in orders:
        with suppress(ValueError):
            found.append(datetime.datetime.strptime(text, order).date().isoformat())
    return found


def _numbers(text: str, location: Location) -> list[str]:
    match = _NUMBER.fullmatch(text.replace("−", "-"))
    if not match or not (match[2] or match[4]):
        return []
    sign, whole, mark, decimals, suffix = match.groups()
    whole = whole.lstrip("0") or "0"
    found = [f"{sign}{whole}.{decimals}" if mark else sign + whole]
    if mark == "," and len(decimals) == 3 and whole != "0":
        found.append(sign + whole + decimals)
    if suffix == "%" and location[-1] == "fraction":
        return [as_given(float(found[0]) / 100)]
    if suffix == "%":
        return found if _PERCENTAGES.search(".".join(map(str, location))) else []
    # An allowance keeps its unit, so that the unit is checked.
    return [] if suffix and {"allowable", "total_allowable_error"} & set(location) else found
