"""Mistakes in how a TOML file is written, including those that parse as something that was not meant."""

import re
from collections.abc import Iterator

from mcreport.study.corrections import Fits, corrections, quoted
from mcreport.study.statements import STRING_OR_COMMENT, Location, Statement, key_and_value, statements

_FILE_KEYS = {"files", "analytes_from", "logo", "templates"}
_WHOLE_NUMBERS = re.compile(r"\[[\d,\s]+\]")
_BACKSLASH = "A backslash in double quotes is read as a code, such as \\t for a tab. Use single quotes."

# The first that matches the statement, less its comment, gives the advice.
_ADVICE = {
    r"[“”„«]|[=\[,]\s*[‘’]": "Use straight quotes, not curly ones.",
    r"^\[": "A section's name goes in square brackets, with quotes around a part that has spaces or accents.",
    r"\xa0": "The line has a no-break space, as pasted text may. Type it again with plain spaces.",
    r"^[^=:]*$": "A setting is written key = value, and a comment starts with #.",
    r"^[^=]*=\s*$": "The value is missing. Give one, or put # before the line to leave the key out.",
    r'^[^="]*:': "Put = between a key and its value.",
    r'"[^"]*\\': _BACKSLASH,
    r'^[^"]*"(?:[^"]*"[^"]*")*[^"]*$': "A quote is not closed.",
    r"\[[^\]]*$|\{[^}]*$": "A bracket is not closed.",
    r"^\w+[^\w=.]+\w[^=]*=|^[^=]*[^\x00-\x7f][^=]*=": "A key has no spaces or accents outside quotes.",
    r"^date\s*=": "Write a date as year-month-day.",
    r"(?i)=\s*(?:true|false|yes|no)\s*$": "Write true or false in small letters, and text in quotes.",
    r"\d,\d": "A number takes a decimal point, and a list goes in square brackets with commas.",
    r"""=\s*(?:[\d.]+|".*")\s*[,; ]\s*[\d"]""": "A list goes in square brackets, with commas.",
    r"": "Text goes in quotes. A number stands alone, in the unit of its key.",
}


def syntax_mistakes(text: str, place: str, fits: Fits) -> Iterator[str]:
    """A message for each mistake in the text, with the line as written and as corrected."""
    first: dict[Location, Statement] = {}
    repeated_section = False
    for statement in statements(text):
        if statement.is_heading:
            repeated_section = statement.valid and statement.location in first
        if not statement.valid:
            found = _invalid(statement, fits)
        elif (earlier := first.setdefault(statement.location, statement)) is not statement:
            found = "" if repeated_section and not statement.is_heading else _repeated(statement, earlier)
        else:
            found = _backslashes(statement) or _decimal_commas(statement, fits)
        if found:
            yield f"{place}, line {statement.line}: {found}"


def _invalid(statement: Statement, fits: Fits) -> str:
    bare = re.sub(r"\s+#(?!\d).*", "", statement.text)
    advice = next(text for pattern, text in _ADVICE.items() if re.search(pattern, bare[:500]))
    return advice + statement.shown(corrections(statement, fits))


def _repeated(statement: Statement, earlier: Statement) -> str:
    if not statement.is_heading:
        return (
            f"This key is also on line {earlier.line}, as {earlier.text.splitlines()[0][:100]}. "
            "Keep the right one, and put # before the other."
        ) + statement.shown(["# " + statement.text.replace("\n", "\n# ")])
    if not earlier.is_heading:
        return f"This is already set on line {earlier.line}. Give its keys in one place." + statement.shown(
            []
        )
    # Removing the heading alone would hand its keys to the section above it.
    advice = f"This section also starts on line {earlier.line}. Move its keys there, and delete this line."
    if len(statement.location) == 2 and statement.location[0] == "analytes":
        return f"{advice} If it is another analyte, rename it." + statement.shown(['[analytes."Other name"]'])
    return advice + statement.shown([])


def _backslashes(statement: Statement) -> str:
    names_file = statement.location[-1:] and statement.location[-1] in _FILE_KEYS

    def literal(match: re.Match[str]) -> str:
        codes = match[0].replace("\\\\", "/")
        if not codes.startswith('"') or not re.search(r"\\[btnfr]", codes):
            return match[0]
        # In prose, \n is a new line.
        is_path = re.search(r'^"(?:[A-Za-z]:|\.\.?)\\|^"\S+\.[a-z]{3,4}"$|\b[A-Z]:\\\S+\.[a-z]{3}', codes)
        if names_file or is_path or re.search(r"\w\\[btfr][a-z]{2}", codes):
            return quoted(match[0].strip('"'))
        return match[0]

    corrected = STRING_OR_COMMENT.sub(literal, statement.text)
    return "" if corrected == statement.text else _BACKSLASH + statement.shown([corrected])


def _decimal_commas(statement: Statement, fits: Fits) -> str:
    """Advice on a list such as `[1,2, 3,5]`, which parses as four numbers but is spaced as two."""
    pair = key_and_value(statement.text)
    numbers = _WHOLE_NUMBERS.match(pair[1]) if pair else None
    if not numbers or not fits((*statement.location, 0), 0.5) or fits((*statement.location, 0), "a"):
        return ""
    items = re.split(r",\s+", numbers[0].strip("[], \n"))
    commas = max(item.count(",") for item in items)
    if commas != 1 or (len(items) == 1 and not items[0].startswith("0,")):
        return ""
    meant = corrections(statement, fits)
    advice = "These may be decimal commas. Use a decimal point, and a space after each comma of a list."
    return advice + statement.shown(meant) if len(meant) > 1 else ""
