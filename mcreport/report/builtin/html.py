"""The parsed document as one self-contained HTML file."""

import base64
import mimetypes
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from mcreport.report.builtin.markdown import fill, plain_text

# Python's own table. The module's functions follow Windows' registry, which any installer may have changed.
_MEDIA_TYPES = mimetypes.MimeTypes()


def write_html(tokens: Sequence[Token], variables: Mapping[str, str], source: Path, output: Path) -> None:
    """Write the document in the page template, with its figures embedded."""
    parser = MarkdownIt("commonmark")
    parser.add_render_rule("image", lambda _, tokens, at, *__: _image(tokens[at], source))
    body = parser.renderer.render(_folded(_labelled(tokens)), parser.options, {})
    values = {key: escape(text) for key, text in variables.items()}
    output.write_bytes(fill(source / "style" / "page.html", {**values, "body": body}).encode())


def _labelled(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with its column's name on each cell, which a narrow screen shows beside it."""
    labelled = list(tokens)
    names: list[str] = []
    column = 0
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            names, column = [], 0
        elif token.type == "th_open":
            names.append(plain_text(tokens[at + 1]))
        elif token.type == "td_open":
            labelled[at] = token.copy(attrs={**token.attrs, "data-label": names[column % len(names)]})
            column += 1
        elif token.type == "container_div_open":
            labelled[at] = token.copy(
                attrs={key: value for key, value in token.attrs.items() if key != "widths"}
            )
    return labelled


def _folded(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with each fold as a <details> element, whose summary is its first heading."""
    folded: list[Token] = []
    level = heading_end = None
    for at, token in enumerate(tokens):
        if token.type == "container_div_close" and token.level == level:
            folded.append(Token("html_block", "", 0, content="</details>\n"))
            level = None
        folded.append(token)
        if token.attrs.get("class") == "mc-fold" and tokens[at + 1].type == "heading_open":
            folded.append(Token("html_block", "", 0, content="<details><summary>"))
            level, heading_end = token.level, at + 3
        elif at == heading_end:
            folded.append(Token("html_block", "", 0, content="</summary>\n"))
    return folded


def _image(token: Token, source: Path) -> str:
    path = source / str(token.attrs["src"])
    kind, _ = _MEDIA_TYPES.guess_type(path.name, strict=False)
    data = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    width = escape(str(token.attrs.get("width", "auto")))
    return f'<img src="{data}" alt="{escape(plain_text(token))}" style="width:{width}">'
