"""The text of the HTML and DOCX reports, and of a figure."""

import base64
import io
import re
import zipfile
from html.parser import HTMLParser
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from mcreport.ingest.limits import MAX_BYTES

_INLINE = {"a", "strong", "em", "sub", "sup"}
_BLOCKS = (
    "blockquote body br code col colgroup div footer h1 h2 h3 h4 h5 h6 head hr html img li main meta "
    "ol p pre section span style table tbody td th thead title tr ul "
)
_PLAIN_TAGS = _INLINE | set(_BLOCKS.split())
_DISGUISES = {"hidden", "popover", "srcset", "background", "bgcolor", "media"}
TONE = re.compile(r"mc-(?:verdict-)?(?:good|doubt|bad|neutral)")
_PLAIN_STYLE = re.compile(r"(?:\s*(?:text-align: ?\w+|width: ?(?:[\d.]+(?:in|%)|auto));?)*")


class Html(HTMLParser):
    """`oddities` are markup that no report has, and that could hide text or show other text.

    `pictures` are the images that are not figures. `tones` are the classes that colour a verdict, each with
    the position in `runs` of the text that it colours.
    """

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self.runs: list[str] = []
        self.style = ""
        self.figures: list[bytes] = []
        self.pictures: list[bytes] = []
        self.tones: list[tuple[str, int]] = []
        self.oddities: list[str] = []
        self._within = ""
        self.feed(content.decode())
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._within = tag
        self.runs += [] if tag in _INLINE else [" "]
        self.oddities += [] if tag in _PLAIN_TAGS else [f"<{tag}>"]
        for name, value in attrs:
            if (
                name in _DISGUISES
                or name.startswith("on")
                or (name == "style" and not _PLAIN_STYLE.fullmatch(value or ""))
            ):
                self.oddities.append(f"<{tag} {name}>")
            if name == "class":
                self.tones += [(tone, len(self.runs)) for tone in TONE.findall(value or "")]
        if tag == "img":
            # Of two attributes with one name, a browser takes the first.
            kind, _, data = (dict(reversed(attrs)).get("src") or "").partition(",")
            content = base64.b64decode(data) if kind.endswith("base64") else unquote_to_bytes(data)
            (self.figures if kind.startswith("data:image/svg") else self.pictures).append(content)

    def handle_endtag(self, tag: str) -> None:
        self._within = ""

    def handle_data(self, data: str) -> None:
        if self._within == "style":
            self.style += data
        elif self._within != "title":
            self.runs.append(data)


def docx_text(content: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("word/document.xml") as part:
        xml = part.read(MAX_BYTES).decode()
    if "<!DOCTYPE" in xml:
        raise ValueError("it defines XML entities")
    elements = [
        (element.tag.rpartition("}")[2], element.text or "") for element in ElementTree.fromstring(xml).iter()
    ]
    if any(tag == "vanish" for tag, _ in elements):
        raise ValueError("it has hidden text")
    return "".join(text if tag == "t" else " " if tag in ("p", "br") else "" for tag, text in elements)


def figure_text(svg: bytes) -> str:
    """Of a figure that this program has just drawn."""
    return " ".join("".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text"))
