"""The encoding of a text file, for data and settings alike."""

from math import inf

from charset_normalizer import CharsetMatch, from_bytes


def decoded(data: bytes) -> CharsetMatch | None:
    # Numbers and signs are no prose, so its scores would prefer "â‰¤" in Windows-1252 to "≤" in UTF-8.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    return min(matches, key=lambda match: match.encoding == "cp1252", default=None)


def encoding_of(data: bytes) -> str | None:
    match = decoded(data)
    return None if match is None else match.encoding
