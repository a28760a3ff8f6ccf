"""A drawing read line by line has the digest that it has when read whole."""

from hypothesis import given
from hypothesis import strategies as st

from mcreport.report.pdf.pages import _TOKEN, _Lines, _Spellings

PIECES = [b"\n", b"\r", b" ", b" cm/", b"(", b")", b"\\", b"<", b">", b"%", b"ID", b"0", b"1.50", b"A", b"["]


def whole(content):
    return b" ".join(filter(None, map(_Spellings().__getitem__, _TOKEN.findall(content))))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join))
def test_lines_are_spelt_as_the_whole_is_or_not_at_all(content):
    assert _Lines(_Spellings()).spelt(content) in (None, whole(content))


def test_what_typst_writes_is_read_by_line():
    content = b"/Span<</MCID 1>>BDC\nq 1 0 0 -1 5.50 7 cm/c0 cs\nBT[(\\000\\()]TJ\nET\n\nQ"
    assert _Lines(_Spellings()).spelt(content) == whole(content)
