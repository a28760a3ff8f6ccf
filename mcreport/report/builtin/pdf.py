"""The parsed document as a PDF, through the same Typst functions that `style/report.lua` calls.

Text reaches Typst only inside string literals, so none of it is read as markup.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from mcreport.figures.lettering import needs_other_fonts
from mcreport.report.builtin.markdown import fill, plain_text
from mcreport.report.builtin.typesetter import Typesetter, TypstBlock, TypstHeading

# A judgement: a word this long may not fit a table's column, so it is allowed to wrap.
_LONG_WORD = re.compile(r"([^ ]{15,})")
_WRAPPERS = {"strong": "strong", "em": "emph", "blockquote": "quote"}
_PAGE_STARTS = ("mc-new-page", "mc-fold")
_LISTS = {"bullet_list": "list", "ordered_list": "enum"}
_FIXED = {"softbreak": " ", "hardbreak": "#linebreak();", "hr": "#line(length: 100%)\n\n"}


def typst_blocks(tokens: Sequence[Token]) -> list[TypstBlock]:
    """Translate each top-level block of the document to Typst code."""
    starts = [at for at, token in enumerate(tokens) if token.level == 0 and token.nesting >= 0]
    return [_block(tokens[start:end]) for start, end in pairwise([*starts, len(tokens)])]


def write_pdf(
    blocks: Sequence[TypstBlock], variables: Mapping[str, str], source: Path, output: Path, *, timestamp: int
) -> None:
    """Typeset the blocks in the page template, and write the PDF to `output`."""
    values = {key: text if key == "papersize" else f"#{_literal(text)}" for key, text in variables.items()}

    def document(body: str) -> str:
        return fill(source / "style" / "page.typ", {**values, "body": "#mark-fields.update(true)\n" + body})

    # Typst prefers the computer's own DejaVu Sans to ours, and a PDF set in that would not verify elsewhere.
    figures = (path.read_text("utf-8") for path in source.glob("figures/*.svg"))
    texts = chain(variables.values(), (block.code for block in blocks), figures)
    typesetter = Typesetter(document, source, timestamp, system_fonts=any(map(needs_other_fonts, texts)))
    output.write_bytes(typesetter.pdf(blocks))


def _block(tokens: Sequence[Token]) -> TypstBlock:
    headings = [
        TypstHeading(_all(Node(tokens[at : at + 3]).children), token.tag == "h2" or "id" in token.attrs)
        for at, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    return TypstBlock(_all(Node(tokens).children), headings, tokens[0].attrs.get("class") in _PAGE_STARTS)


def _literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _text(text: str) -> str:
    parts = enumerate(_LONG_WORD.split(text))
    return "".join(
        f"#long-word({_literal(part)});" if at % 2 else f"#{_literal(part)};" for at, part in parts if part
    )


def _all(nodes: Iterable[Node]) -> str:
    return "".join(map(_code, nodes))


def _kind(node: Node) -> str:
    return _literal(str(node.attrs.get("class", "")).removeprefix("mc-"))


def _code(node: Node) -> str:
    match node.type:
        case "text":
            return _text(node.content)
        case "code_inline" | "code_block" | "fence":
            return f"#raw({_literal(node.content)});"
        case "image":
            path, alt = _literal(str(node.attrs["src"])), _literal(plain_text(node.to_tokens()[0]))
            if node.attrs.get("class") == "mc-logo":
                return f"#logo({path}, {alt});"
            return f"#picture({path}, {alt}, {node.attrs.get('width', '6in')});"
        case "paragraph":
            return _all(node.children) + ("" if node.hidden else "\n\n")
        case "heading":
            label = f" <{node.attrs['id']}>" if "id" in node.attrs else ""
            return f"#heading(level: {node.tag[1]})[{_all(node.children)}]{label}\n\n"
        case "link":
            href = str(node.attrs["href"])
            target = f"label({_literal(href[1:])})" if href.startswith("#") else _literal(href)
            return f"#link({target})[{_all(node.children)}];"
        case "span":
            return f"#styled({_kind(node)})[{_all(node.children)}];"
        case "container_div" if [child.type for child in node.children] == ["table"]:
            return _table(node.children[0], _kind(node), str(node.attrs.get("widths", "")).split())
        case "container_div":
            return f"#styled({_kind(node)})[\n{_all(node.children)}]\n\n"
        case "table":
            return _table(node, '""', [])
        case name if name in _LISTS:
            items = ", ".join(f"[{_all(item.children)}]" for item in node.children)
            start = f"start: {node.attrs['start']}, " if "start" in node.attrs else ""
            return f"#{_LISTS[name]}(tight: false, {start}{items})\n\n"
        case name if name in _WRAPPERS:
            return f"#{_WRAPPERS[name]}[{_all(node.children)}];"
    return _FIXED.get(node.type) or _all(node.children)


def _table(table: Node, kind: str, widths: list[str]) -> str:
    head, *rows = [row.children for part in table.children for row in part.children]
    aligns = [str(cell.attrs.get("style", "left")).removeprefix("text-align:") for cell in head]
    widths = widths + ["1"] * (len(head) - len(widths))

    def cells(row: list[Node]) -> str:
        return _array(f"[{_all(cell.children)}]" for cell in row)

    arguments = [kind, _array(widths), _array(aligns), cells(head), _array(map(cells, rows))]
    return f"#data-table({', '.join(arguments)})\n\n"


def _array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}," for item in items) + ")"
