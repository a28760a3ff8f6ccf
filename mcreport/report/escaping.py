"""Users' text, made safe to place anywhere in a line of Markdown."""

import re

from markupsafe import Markup

from mcreport.display import without_hints

_BREAKS = re.compile(r"[\t-\r \x85\u2028\u2029]+")
# Control characters, non-characters, and the direction overrides, which could reverse a number nearby.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
# All ASCII punctuation, less what no reader gives a meaning, so that the source stays legible.
_MARKS = re.compile(r"""[!"#$&'()*+:<=>@\[\\\]^_`{|}~]|\.(?![^\W_])|(?<![^\W_])-|-(?![^\W_])""")


def one_line(text: str) -> str:
    """The text with line breaks as spaces, and a replacement mark for whatever cannot be printed."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text)).strip()


def escape(value: object) -> Markup:
    """Markdown that reads as `value` less its hints. What a template's macro wrote is left alone."""
    if isinstance(value, Markup):
        return value
    return Markup(_MARKS.sub(r"\\\g<0>", one_line(without_hints(str(value)))))
