"""What the pages of a PDF show, and the files that it carries.

The page digest is a stored format. Records hold it, so every later release must compute it alike,
whatever pypdf's version: nothing that this module hashes may change. pypdf only finds and decodes objects.

Each function raises ValueError for a PDF past its limits, and pypdf's errors for one that it cannot read.
"""

import hashlib
import io
import logging
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from pypdf import PdfReader
from pypdf.generic import (
    BooleanObject,
    ByteStringObject,
    IndirectObject,
    NullObject,
    PdfObject,
    StreamObject,
    TextStringObject,
    read_object,
)

# Judgements: beyond any report, yet a bound on the work that a damaged PDF can cause.
MOST_BYTES = 200_000_000
MOST_PAGES = 5000
DEEPEST = 60
# In points: far below what shows, and far above what another processor's rounding moves.
TOLERANCE = 0.02

# pypdf logs what it repairs. Verification reports for itself.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_OF_PAGE = ("/Resources", "/Group", "/AA", "/Trans", "/Dur", "/PresSteps", "/OutputIntents")
_OF_CATALOG = (
    *("/OCProperties", "/OpenAction", "/AA", "/URI", "/Collection", "/NeedsRendering"),
    *("/OutputIntents", "/PageLabels"),
)
_OF_NAMES = ("/JavaScript", "/AlternatePresentations", "/Renditions", "/Templates")
_OF_PREFERENCES = ("/ViewArea", "/ViewClip", "/PrintArea", "/PrintClip")
# Nothing shows these, and readers add or drop them as they save.
_UNSEEN = {"/ProcSet", "/Metadata", "/PieceInfo", "/LastModified", "/StructParent", "/StructParents"}
_UNSEEN_IN_ANNOTATION = {"/Type", "/P", "/Parent", "/M", "/NM"}
_ENCODING = {"/Length", "/Filter", "/DecodeParms", "/DL"}
_LOSSLESS = {"/FlateDecode", "/ASCII85Decode", "/ASCIIHexDecode", "/RunLengthDecode"}
# A judgement, to bound the cache's memory.
_MOST_KEPT_LINES = 50_000
# The annotation flags Locked and LockedContents, which signing may set.
_LOCKED = 128 | 512
_PLACES = {"/Rect", "/BBox", "/QuadPoints", "/Dest", "/D"}
# How many of an operator's last operands are lengths.
_LENGTHS = {b"m": 2, b"l": 2, b"c": 6, b"v": 4, b"y": 4, b"re": 4, b"cm": 2, b"Tm": 2, b"Td": 2, b"TD": 2}

STRING = rb"\((?:[^()\\]++|\\.)*+\)"
for _ in range(8):
    STRING = rb"\((?:[^()\\]++|\\.|" + STRING + rb")*+\)"
_REGULAR = rb"[^\0\t\n\f\r ()<>\[\]{}/%]"
# An unclosed string takes the rest, so that no later bracket is scanned again.
_TOKEN = re.compile(
    _REGULAR + rb"++|/" + _REGULAR + rb"*+|" + STRING + rb"|\(.*|<<|>>|<[0-9A-Fa-f\0\t\n\f\r ]*+>"
    rb"|%[^\r\n]*+|[^\0\t\n\f\r ]",
    re.S,
)
_WHOLE_STRING = re.compile(STRING, re.S)
_NUMBER = re.compile(rb"([+-]?)(?=\.?\d)0*+(\d*+)(?:\.(\d*+))?")
_ESCAPE = re.compile(rb"(\\(?:[0-7]{1,3}|\r\n|.)|\r\n?)", re.S)
_ESCAPES = {
    **{b"\\%c" % code: b"%c" % code for code in range(256)},
    **{b"\\%0*o" % (width, code): b"%c" % (code % 256) for code in range(512) for width in (1, 2, 3)},
    **{rb"\n": b"\n", rb"\r": b"\r", rb"\t": b"\t", rb"\b": b"\b", rb"\f": b"\f"},
    **{b"\\\n": b"", b"\\\r": b"", b"\\\r\n": b"", b"\r": b"\n", b"\r\n": b"\n"},
}
_START = re.compile(rb"startxref\s+(\d+)")
_SECTION = re.compile(rb"\s*(?:xref([\s\dfn]*+)trailer|\d+\s+\d+\s+obj)\s*")
_ROW = re.compile(rb"(\d+)\s+(\d+)\s*([fn]?)")

# Digests of drawings, by the hash of their bytes, since each revision of a signed PDF repeats them.
_DRAWINGS: dict[bytes, bytes] = {}


class Reader(PdfReader):
    """A PDF reader that, like a viewer, finds no object that is freed, superseded or not listed."""

    _latest: Mapping[int, int | None] | None = None

    def __init__(self, pdf: bytes) -> None:
        super().__init__(io.BytesIO(pdf))
        self._latest = _generations(pdf, self)

    def get_object(self, indirect_reference: int | IndirectObject) -> PdfObject | None:
        if self._latest is not None and isinstance(indirect_reference, IndirectObject):
            number, generation = indirect_reference.idnum, indirect_reference.generation
            listed = number in self.xref.get(generation, ()) or number in self.xref_objStm
            if not listed or self._latest.get(number, generation) != generation:
                return NullObject()
        return super().get_object(indirect_reference)


def page_digests(pdf: bytes | Reader) -> list[str]:
    """A digest of all that each page of the final revision shows.

    Saving the file again leaves it as it is, and so does signing a sign-off row or signing invisibly.
    """
    return [digest.hex()[:32] for digest, _ in _Pages(pdf).digests()]


def drawn_differently(pdf: bytes, fresh: bytes) -> list[int] | None:
    """The pages, counted from 1, that differ by more than the rounding of their coordinates.

    None if either PDF has a font other than DejaVu, since which one is found depends on the computer.
    """
    documents = _Pages(pdf, rough=True), _Pages(fresh, rough=True)
    first, second = (list(document.digests()) for document in documents)
    if not all(font.startswith("DejaVu") for document in documents for font in document.fonts):
        return None
    alike = {
        number
        for number, ((one, these), (other, those)) in enumerate(zip(first, second, strict=False), 1)
        if one == other and all(abs(a - b) <= TOLERANCE for a, b in zip(these, those, strict=True))
    }
    return [number for number in range(1, max(len(first), len(second)) + 1) if number not in alike]


def attachments(pdf: bytes | Reader) -> dict[str, bytes]:
    """The embedded files, by name."""
    streams, found = _Streams(), dict[str, bytes]()
    tree = _get(_opened(pdf).root_object, "/Names", "/EmbeddedFiles")
    for node in _nodes([tree], "/Kids"):
        pairs = _get(node, "/Names") or []
        for key, file in zip(pairs[::2], pairs[1::2], strict=True):
            # Readers list a file by the name in its specification.
            name = str(_get(file, "/UF") or _get(file, "/F") or _get(key))
            if name in found:
                raise ValueError(f"it carries {name} twice")
            copies = {streams.data(_get(copy)) for copy in (_get(file, "/EF") or {}).values()}
            if len(copies) != 1:
                raise ValueError(f"it carries {len(copies)} versions of {name}")
            found[name] = copies.pop()
    return found


def _opened(pdf: bytes | Reader) -> Reader:
    return pdf if isinstance(pdf, Reader) else Reader(pdf)


def _generations(pdf: bytes, reader: PdfReader) -> dict[int, int | None]:
    """The latest generation of each object that an update lists, or None if it was freed."""
    latest: dict[int, int | None] = {}
    start, seen = _START.match(pdf, max(0, pdf.rfind(b"startxref"))), set()
    at, streams = int(start[1]) if start else None, _Streams()
    while at is not None and at not in seen and (section := _SECTION.match(pdf, at)):
        seen.add(at)
        (source := io.BytesIO(pdf)).seek(section.end())
        trailer = read_object(source, reader)
        if (at := _get(trailer, "/Prev")) is None or _get(trailer, "/XRefStm") is not None:
            continue
        rows = _table_rows(section[1]) if section[1] else _stream_rows(trailer, streams.data(trailer))
        for number, generation in rows:
            streams.spend(100)
            latest.setdefault(number, generation)
    return latest


def _table_rows(table: bytes) -> Iterator[tuple[int, int | None]]:
    number = 0
    for first, generation, kind in _ROW.findall(table):
        if kind:
            yield number, int(generation) if kind == b"n" else None
        number = number + 1 if kind else int(first)


def _stream_rows(stream: Any, data: bytes) -> Iterator[tuple[int, int | None]]:
    kind_width, place_width, last_width = stream["/W"]
    index, width = _get(stream, "/Index") or [0, stream["/Size"]], kind_width + place_width + last_width
    numbers = (range(first, first + count) for first, count in zip(index[::2], index[1::2], strict=True))
    for number, at in zip(chain.from_iterable(numbers), range(0, len(data), width), strict=False):
        kind = int.from_bytes(data[at : at + kind_width]) if kind_width else 1
        yield number, {1: int.from_bytes(data[at + width - last_width : at + width]), 2: 0}.get(kind)


def signature_digests(pdf: bytes | Reader) -> dict[tuple[str, int], bytes]:
    """A digest of each signature with its appearance, by its field's name and its number of signed bytes."""
    return _Pages(pdf).signatures()


def signed_fields(reader: PdfReader) -> list[Any]:
    """The form's fields and widgets that hold a signature, valid or not."""
    fields = _nodes(_get(reader.root_object, "/AcroForm", "/Fields") or [], "/Kids")
    return [one for one in fields if _inherited(one, "/FT") == "/Sig" and _inherited(one, "/V") is not None]


def _get(value: Any, *keys: str) -> Any:
    """The object at the end of the keys, or None."""
    if isinstance(value, IndirectObject):
        value = value.get_object()
    if keys:
        return _get(value.get(keys[0]), *keys[1:]) if isinstance(value, dict) else None
    return None if isinstance(value, NullObject) else value


def _some(value: Any, *keys: str) -> dict[str, Any]:
    return {key: _get(value, key) for key in keys}


def _listed(value: Any) -> list[Any]:
    return [] if value is None else [_get(item) for item in value] if isinstance(value, list) else [value]


def _nodes(roots: list[Any], *links: str) -> Iterator[Any]:
    """Each dictionary of a tree once, in order."""
    waiting, seen = _listed(roots)[::-1], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            yield node
            waiting += [child for link in links for child in _listed(_get(node, link))][::-1]


def _inherited(field: Any, key: str) -> Any:
    return next((found for one in _nodes([field], "/Parent") if (found := _get(one, key)) is not None), None)


def _hash(kind: bytes, data: bytes) -> bytes:
    return hashlib.sha256(kind + data).digest()


class _Streams:
    """Decodes streams up to a total size. pypdf bounds each step of inflating."""

    def __init__(self) -> None:
        self.left = MOST_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise ValueError("it holds too much")

    def data(self, stream: Any) -> bytes:
        """The stream's decoded bytes. Images stay as they are stored, since decoders differ."""
        data = stream.get_data() if self.decodes(stream) else StreamObject.get_data(stream)
        self.spend(len(data) + 1000)
        return data

    @staticmethod
    def decodes(stream: Any) -> bool:
        filters = _listed(_get(stream, "/Filter"))
        return len(filters) <= 2 and _LOSSLESS.issuperset(filters)


class _Spellings(dict[bytes, bytes]):
    """Maps each token of a drawing to its canonical spelling."""

    def __missing__(self, token: bytes) -> bytes:
        plain = token
        if number := _NUMBER.fullmatch(token):
            plain = (number[2] or b"0") + (b"." + (number[3] or b"")).rstrip(b"0").rstrip(b".")
            plain = b"-" + plain if number[1] == b"-" and plain != b"0" else plain
        elif _WHOLE_STRING.fullmatch(token):
            parts = _ESCAPE.split(token[1:-1])
            parts[1::2] = map(_ESCAPES.__getitem__, parts[1::2])
            plain = b"<%s>" % b"".join(parts).hex().encode()
        elif token[:1] == b"<" and token[-1:] == b">":
            digits = token[1:-1].translate(None, b"\0\t\n\f\r ").lower()
            plain = b"<%s>" % (digits + b"0" * (len(digits) % 2))
        elif token[:1] == b"%":
            plain = b""
        self[token] = plain
        return plain


class _Lines(dict[bytes, bytes]):
    """Caches the canonical spelling of each line of a drawing. Most lines recur, such as a marker's."""

    def __init__(self, spellings: _Spellings) -> None:
        self._spellings = spellings

    def spelt(self, content: bytes) -> bytes | None:
        """The tokens with spaces between them, or None unless each line can be read by itself."""
        if len(self) > _MOST_KEPT_LINES:
            self.clear()
        # A shape recurs, but not the position that Typst writes before it.
        lines = content.replace(b" cm/", b" cm\n/").split(b"\n")
        try:
            return b" ".join(filter(None, map(self.__getitem__, lines)))
        except KeyError:
            return None

    def __missing__(self, line: bytes) -> bytes:
        tokens = list(map(self._spellings.__getitem__, _TOKEN.findall(line)))
        spelt = b" ".join(tokens)
        # A comment, an inline image, or a string that is still open.
        if b"" in tokens or b"ID" in tokens or b"<" in tokens or b"(" in spelt:
            raise KeyError(line)
        self[line] = spelt
        return spelt


class _Pages:
    """Hashes pages. If `rough`, coordinates are listed in place of being hashed."""

    def __init__(self, pdf: bytes | Reader, rough: bool = False) -> None:
        self.fonts: set[str] = set()
        self._reader, self._rough = _opened(pdf), rough
        self._streams, self._spellings = _Streams(), _Spellings()
        self._lines = _Lines(self._spellings)
        self._coordinates: list[float] = []
        self._known: dict[tuple[int, int], tuple[bytes, list[float]]] = {}
        self._signed = {id(field) for field in signed_fields(self._reader)}
        self._miscounted = False
        self._pages: list[tuple[Any, dict[str, Any]]] = []
        self._collect(_get(self._reader.root_object, "/Pages"), {}, 0)
        self._numbers = {id(page): number for number, (page, _) in enumerate(self._pages)}

    def digests(self) -> Iterator[tuple[bytes, list[float]]]:
        whole = self._digest(self._document())
        for page, inherited in self._pages:
            self._coordinates = []
            yield _hash(whole, self._digest(self._page(page, inherited))), self._coordinates

    def signatures(self) -> dict[tuple[str, int], bytes]:
        found: dict[tuple[str, int], bytes] = {}
        for field in signed_fields(self._reader):
            value = _inherited(field, "/V")
            key = str(_inherited(field, "/T")), sum(_listed(_get(value, "/ByteRange"))[2:])
            shown = _some(field, "/AP", "/AS", "/MK", "/Lock")
            stated = _some(value, "/Type", "/SubFilter", "/Contents", "/ByteRange", "/Name", "/Reason", "/M")
            allowed = [_get(one, "/TransformParams") for one in _listed(_get(value, "/Reference"))]
            found[key] = _hash(found.get(key, b""), self._digest([shown, stated, allowed]))
        return found

    def _collect(self, node: Any, inherited: Mapping[str, Any], depth: int) -> None:
        self._streams.spend(1000)
        if depth > DEEPEST or len(self._pages) >= MOST_PAGES:
            raise ValueError("it has too many pages")
        own = {key: value for key, value in _some(node, *_INHERITED).items() if value is not None}
        if _get(node, "/Kids") is None:
            self._pages.append((node, {**inherited, **own}))
            return
        before = len(self._pages)
        for kid in _listed(_get(node, "/Kids")):
            self._collect(kid, {**inherited, **own}, depth + 1)
        # Readers trust the count, so a false one hides pages.
        self._miscounted |= _get(node, "/Count") != len(self._pages) - before

    def _document(self) -> dict[str, Any]:
        """The document-wide entries that affect every page."""
        catalog = self._reader.root_object
        bookmarks = _nodes([_get(catalog, "/Outlines", "/First")], "/First", "/Next")
        return {
            **_some(catalog, *_OF_CATALOG),
            **_some(_get(catalog, "/Names"), *_OF_NAMES),
            **_some(_get(catalog, "/ViewerPreferences"), *_OF_PREFERENCES),
            **_some(_get(catalog, "/AcroForm"), "/XFA", "/CO"),
            "/Title": _get(self._reader.trailer, "/Info", "/Title"),
            "/Outlines": [_some(bookmark, "/Title", "/A") for bookmark in bookmarks],
            "/Count": "wrong" if self._miscounted else None,
        }

    def _page(self, page: Any, inherited: dict[str, Any]) -> dict[str, Any]:
        crop = inherited.get("/CropBox", inherited.get("/MediaBox"))
        content = b"\n".join(map(self._streams.data, _listed(_get(page, "/Contents"))))
        annotations = map(self._annotation, _listed(_get(page, "/Annots")))
        return {
            **_some(page, *_OF_PAGE),
            **inherited,
            **{box: _get(page, box) or crop for box in ("/BleedBox", "/TrimBox", "/ArtBox")},
            "/CropBox": crop,
            "/Rotate": inherited.get("/Rotate", 0) % 360,
            "/UserUnit": _get(page, "/UserUnit") or 1,
            "/Contents": self._drawing(content),
            "/Annots": [shown for shown in annotations if shown],
        }

    def _annotation(self, annotation: Any) -> dict[str, Any]:
        if not isinstance(annotation, dict):
            return {}
        if _get(annotation, "/Subtype") != "/Widget" or _inherited(annotation, "/FT") != "/Sig":
            return {key: value for key, value in annotation.items() if key not in _UNSEEN_IN_ANNOTATION}
        shown = {key: found for key in ("/A", "/AA") if (found := _inherited(annotation, key))}
        left, bottom, right, top = _listed(_get(annotation, "/Rect")) or [0] * 4
        if left == right or bottom == top:
            return shown
        shown |= _some(annotation, "/OC")
        shown["/Rect"] = [min(left, right), min(bottom, top), max(left, right), max(bottom, top)]
        shown["/T"] = _inherited(annotation, "/T")
        shown["/F"] = int(_get(annotation, "/F") or 0) & ~_LOCKED
        # A signer chooses what the row shows, and answers for it with the signature.
        if id(annotation) not in self._signed:
            shown |= _some(_get(annotation, "/MK"), "/BG", "/BC", "/CA")
            looks = {state: _get(look) for state, look in (_get(annotation, "/AP") or {}).items()}
            shown["/AP"] = {state: look for state, look in looks.items() if not self._is_blank(look)}
        return shown

    def _is_blank(self, look: Any) -> bool:
        return isinstance(look, StreamObject) and not self._tokens(self._streams.data(look))

    def _tokens(self, content: bytes) -> list[bytes]:
        return list(filter(None, map(self._spellings.__getitem__, _TOKEN.findall(content))))

    def _drawing(self, content: bytes) -> bytes:
        if self._rough:
            return self._spelt(content)
        if (key := _hash(b"", content)) not in _DRAWINGS:
            _DRAWINGS[key] = self._spelt(content)
        return _DRAWINGS[key]

    def _spelt(self, content: bytes) -> bytes:
        if not self._rough and (spelt := self._lines.spelt(content)) is not None:
            return _hash(b"drawing", spelt)
        tokens = self._tokens(content)
        # The data of an inline image is not made of tokens.
        if b"ID" in tokens:
            return _hash(b"raw", content)
        if self._rough:
            for at, token in enumerate(tokens):
                for operand in range(max(0, at - _LENGTHS.get(token, 0)), at):
                    if _NUMBER.fullmatch(tokens[operand]):
                        self._coordinates.append(float(tokens[operand]))
                        tokens[operand] = b"%"
        return _hash(b"drawing", b" ".join(tokens))

    def _digest(self, value: Any, depth: int = 0, place: bool = False) -> bytes:
        """The hash of an object, whether direct or indirect. Empty if it is absent or holds nothing."""
        if depth > DEEPEST:
            raise ValueError("it is nested too deeply")
        self._streams.spend(50)
        value = _get(value)
        if value is None:
            return b""
        if isinstance(value, BooleanObject):
            return _hash(b"flag", b"%d" % value.value)
        if isinstance(value, int | float):
            if place and self._rough:
                self._coordinates.append(float(value))
                return _hash(b"number", b"")
            # Readers hold reals in single precision, and write about six digits of them.
            return _hash(b"number", b"%d" % value if value == int(value) else b"%.6g" % value)
        if isinstance(value, TextStringObject | ByteStringObject):
            return _hash(b"string", _text(bytes(value.original_bytes)))
        if isinstance(value, str | bytes):
            return _hash(b"name", value.encode()) if isinstance(value, str) else value
        if isinstance(value, list):
            items = [self._digest(item, depth + 1, place) or bytes(32) for item in value]
            return _hash(b"array", b"".join(items)) if items else b""
        if id(value) in self._numbers:
            return _hash(b"page", b"%d" % self._numbers[id(value)])
        reference = getattr(value, "indirect_reference", None)
        if reference is None:
            return self._dictionary(value, depth)
        key, start = (reference.idnum, reference.generation), len(self._coordinates)
        if key in self._known:
            self._streams.spend(8 * len(self._known[key][1]))
            self._coordinates += self._known[key][1]
        else:
            self._known[key] = _hash(b"cycle", b""), []
            self._known[key] = self._dictionary(value, depth), self._coordinates[start:]
        return self._known[key][0]

    def _dictionary(self, value: Any, depth: int) -> bytes:
        entries = {key: item for key, item in value.items() if key not in _UNSEEN}
        if font := _get(value, "/BaseFont"):
            self.fonts.add(font[1:].rpartition("+")[2])
        elif _get(value, "/Subtype") == "/Type3":
            self.fonts.add("Type3")
        if isinstance(value, StreamObject):
            data = self._streams.data(value)
            for key in _ENCODING if self._streams.decodes(value) else ("/Length", "/DL"):
                entries.pop(key, None)
            draws = _get(value, "/Subtype") == "/Form" or _get(value, "/PatternType") == 1
            entries["stream"] = self._drawing(data) if draws else _hash(b"raw", data)
        digests = [(key, self._digest(entries[key], depth + 1, key in _PLACES)) for key in sorted(entries)]
        pairs = b"".join(_hash(b"name", key.encode()) + digest for key, digest in digests if digest)
        return pairs and _hash(b"dictionary", pairs)


def _text(string: bytes) -> bytes:
    """The string, with ASCII text that was written as UTF-16 turned back into ASCII."""
    if string.startswith(b"\xfe\xff") and (text := string[2:].decode("utf-16-be", "replace")).isascii():
        return text.encode()
    return string
