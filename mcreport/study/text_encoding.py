"""The encoding of a text file, for data and settings alike."""

from math import inf

from charset_normalizer import CharsetMatch, from_bytes

# Equal scores go to the earlier name in the alphabet. So Windows-1251 is tried as kz1048, which has the
# same Russian letters and comes after cp1252. GBK is tried as its core, since it would take "µm" for a word.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "kz1048", "gb2312"]
# The whole file must decode, but only its start is scored. Numbers and signs are no prose, and on a longer
# stretch the scores prefer "â‰¤" in Windows-1252 to "≤" in UTF-8. A shorter one misses Cyrillic.
_SCORED_BYTES = 14


def decoded(data: bytes) -> CharsetMatch | None:
    """The text and its encoding, or None if the bytes fit none. Plain ASCII counts as UTF-8."""
    return from_bytes(
        data,
        steps=1,
        chunk_size=_SCORED_BYTES,
        threshold=inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()


def encoding_of(data: bytes) -> str | None:
    """The name of the encoding that `decoded` finds."""
    match = decoded(data)
    return None if match is None else match.encoding
