"""Editing the objects of a PDF that Typst has just written.

A general PDF library takes longer to import than the report takes to typeset. This reads only what
Typst writes, which is one revision with one plain cross-reference table, and writes the same.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from mcreport.errors import McreportError

_TOKEN = re.compile(rb"<<|>>|\d+ 0 R|<[0-9A-Fa-f]*>|\\.|[][()]|/?[^][\s()<>/\\]+|\S", re.DOTALL)
_IN_STRING = re.compile(rb"\\.|[()]", re.DOTALL)


def _tokens(code: bytes) -> Iterator[tuple[int, int]]:
    """Where each token starts and ends. A string is one token."""
    end = 0
    while token := _TOKEN.search(code, end):
        end, depth = token.end(), int(token[0] == b"(")
        while depth and (mark := _IN_STRING.search(code, end)):
            end, depth = mark.end(), depth + (mark[0] == b"(") - (mark[0] == b")")
        yield token.start(), end


def entries(code: bytes) -> dict[str, bytes]:
    """The keys of the dictionary that `code` starts with, each with the code of its value."""
    items, depth, opened = [], 0, 0
    for start, end in _tokens(code):
        token = code[start:end]
        if depth == 1:
            opened = start
        depth += (token in (b"<<", b"[")) - (token in (b">>", b"]"))
        if depth == 0:
            break
        if depth == 1 and token != b"<<":
            items.append(code[opened:end])
    return {key[1:].decode(): value for key, value in zip(items[::2], items[1::2], strict=True)}


def dictionary(values: Mapping[str, bytes]) -> bytes:
    return b"<<" + b"".join(b"/%s %s" % (key.encode(), value) for key, value in values.items()) + b">>"


def array(*items: bytes) -> bytes:
    return b"[" + b" ".join(items) + b"]"


def string(text: str) -> bytes:
    encoded = text.encode("ascii") if text.isascii() else f"\ufeff{text}".encode("utf-16-be")
    return b"<" + encoded.hex().encode() + b">"


def stream(values: Mapping[str, bytes], data: bytes) -> bytes:
    return dictionary({**values, "Length": b"%d" % len(data)}) + b"\nstream\n" + data + b"\nendstream"


class Objects:
    """`code` holds each object by its reference, such as b"12 0 R"."""

    def __init__(self, pdf: bytes) -> None:
        start = int(pdf.rpartition(b"startxref")[2].split()[0])
        table, _, trailer = pdf[start:].partition(b"trailer")
        if not table.startswith(b"xref"):
            raise McreportError("This version of Typst writes a PDF that mcreport cannot finish.")
        offsets = sorted(map(int, re.findall(rb"(\d{10}) 00000 n", table)))
        self._header = pdf[: offsets[0]]
        self.trailer = entries(trailer)
        self.code: dict[bytes, bytes] = {}
        for begin, end in pairwise([*offsets, start]):
            name, _, body = pdf[begin:end].partition(b" obj")
            self.code[name + b" R"] = body.rpartition(b"endobj")[0].strip()
        self._size = int(self.trailer["Size"])

    def add(self, code: bytes) -> bytes:
        reference = b"%d 0 R" % self._size
        self._size += 1
        self.code[reference] = code
        return reference

    def entries(self, value: bytes) -> dict[str, bytes]:
        """`value` is a dictionary, or a reference to one."""
        return entries(self.code.get(value, value))

    def update(self, reference: bytes, **values: bytes) -> None:
        self.code[reference] = dictionary(self.entries(reference) | values)

    def matching(self, pattern: bytes) -> list[bytes]:
        """The dictionaries in whose code the regular expression is found."""
        search = re.compile(pattern).search
        return [name for name, code in self.code.items() if code.endswith(b">>") and search(code)]

    def to_bytes(self) -> bytes:
        pdf, rows = bytearray(self._header), [b"0000000000 65535 f \n"] * self._size
        for reference, code in self.code.items():
            number = int(reference.split()[0])
            rows[number] = b"%010d 00000 n \n" % len(pdf)
            pdf += b"%d 0 obj\n%s\nendobj\n" % (number, code)
        trailer = dictionary(self.trailer | {"Size": b"%d" % self._size})
        # PDF/A wants a line break before the first object of an update, and pyHanko writes none.
        ending = b"trailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (trailer, len(pdf))
        return bytes(pdf) + b"xref\n0 %d\n" % self._size + b"".join(rows) + ending
