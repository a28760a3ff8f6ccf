"""Parses the part of Quarto Markdown that the templates use, and fills in the page templates."""

import re
from collections.abc import Mapping
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.attrs.parse import parse as parse_attributes
from mdit_py_plugins.container import container_plugin

_HEADING_ID = re.compile(r" \{#([\w-]+)\}$")
_PLACEHOLDER = re.compile(r"\$([\w.-]+)(\(\))?\$")


def parse(markdown: str) -> list[Token]:
    """Parse CommonMark with pipe tables, fenced divs, bracketed spans and identifiers on headings."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(attrs_plugin, spans=True)
    parser.use(container_plugin, "div", validate=lambda info, _: info.strip().startswith("{"))
    parser.core.ruler.after("block", "block_attributes", _block_attributes)
    return parser.parse(markdown)


def _block_attributes(state: StateCore) -> None:
    for at, token in enumerate(state.tokens):
        if token.type == "container_div_open":
            token.attrs.update(parse_attributes(token.info.strip())[1])
        elif token.type == "heading_open" and (found := _HEADING_ID.search(state.tokens[at + 1].content)):
            token.attrs["id"] = found[1]
            state.tokens[at + 1].content = found.string[: found.start()]


def plain_text(token: Token) -> str:
    """The token's text without its markup."""
    return "".join(map(plain_text, token.children)) if token.children else token.content


def fill(template: Path, variables: Mapping[str, str]) -> str:
    """Fill in a Pandoc template's `$variable$` and `$partial.ext()$`."""

    def value(found: re.Match[str]) -> str:
        return (template.parent / found[1]).read_text("utf-8") if found[2] else variables[found[1]]

    return _PLACEHOLDER.sub(value, template.read_text("utf-8"))
