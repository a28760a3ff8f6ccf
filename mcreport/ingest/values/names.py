"""Telling when two spellings are one analyte or one sample."""

import re
import unicodedata
from collections.abc import Callable, Iterable

# Only evidence of which column or sheet names the analytes: no name is ever mapped to another by it.
_COMMON_ANALYTES = re.compile(
    r"(?:na|k|cl|ca|mg|fe|li|co2|hco3|sodium|potassium|chloride?|calcium|magnesium|iron|natrium|kalium|phos\w*"
    r"|bicarb\w*|glu[ck]?(?:ose)?|crea\w*|urea|bun|uricacid|urate|alb(?:umin)?|tp|totalprotein|[td]?bili?\w*"
    r"|alt|ast|alp|ggt|ldh|ck|amylase|lipase|chol\w*|trig\w*|[hl]dl\w?|crp|ferr\w*|tsh|f?t[34]|psa|hcg|hba1c"
    r"|trop\w*|cortisol|lactate|folate|b12|wbc|rbc|hgb|hb|ha?emoglobin|hct|mcv|plt|platelets|inr|aptt|ddimer"
    r"|(?:anti)?(?:hiv|hcv|hbs|hbc|hsv|cmv|hpv|rsv)(?:a[gb]|ig[gm]|[dr]na)*|sarscov\w*|covid\w*|flu[ab]|influenza\w*"
    r"|strepa?|syphilis|mrsa|nitrite)\d?"
)
_PADDED = re.compile(r"0*([0-9]+?)(?:[.,]0)?")


def without_accents(text: str) -> str:
    """The text with its letters' accents removed."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def name_key(name: str) -> str:
    """A name for matching: without case, accents, spaces or punctuation.

    `#` stays, as it tells a cell count from a share.
    """
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKD", name).casefold()) or name


def is_common_analyte(name: str) -> bool:
    """Whether the name is a familiar test's, such as Na or Glucose."""
    return _COMMON_ANALYTES.fullmatch(name_key(name)) is not None


def sample_key(text: str) -> str:
    """An ID for matching: without case, spaces, or the zeros that a spreadsheet drops or adds.

    >>> sample_key("007"), sample_key("7.0")
    ('7', '7')
    """
    text = text.casefold().replace(" ", "")
    return match[1] if text[:1].isdigit() and (match := _PADDED.fullmatch(text)) else text


def matching_keys(exports: Iterable[Iterable[str]], loose: Callable[[str], str]) -> dict[str, str]:
    """Each text's loose key, unless one export uses that for two texts, as with 7 and 007 or Ca and Ca++."""
    keys: dict[str, str] = {}
    shared = set()
    for texts in map(set, exports):
        keys.update((text, loose(text)) for text in texts - keys.keys())
        seen: dict[str, str] = {}
        for text in texts if len(set(map(keys.__getitem__, texts))) < len(texts) else ():
            key = keys[text]
            if seen.setdefault(key, text).casefold() != text.casefold():
                shared.add(key)
    return keys | {text: "=" + text.casefold() for text, key in keys.items() if key in shared}
