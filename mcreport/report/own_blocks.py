"""A laboratory's own template blocks, laid over ours.

What they add is plain Markdown, fenced as `.mc-own`, so that it cannot run on into ours.
"""

import re
import traceback
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, Environment, nodes
from markupsafe import Markup

from mcreport.errors import InputError, did_you_mean

# A report is no record without these, so a laboratory's block can add to them but not replace them.
ALWAYS_OURS = ("title", "verdict", "summary", "chapter", "grid", "experiments", "sign_off", "provenance")

_OWN, _BENEATH = "document.templates", "ours, marked"
# No text holds these: escaping replaces control characters, and `_source` removes them.
_OURS_BEGIN, _OURS_END = "\x02", "\x03"
_HOUSE_MARKUP = r"""
    \\[!-~]
    | \{\.(?:mc-(?!own)[a-z-]+|picture)(?:\ widths="[\d.\ ]+")?\}
    | \{\#analyte-\d+\}
    | !(?=\[(?:\\.|[^\]\\])*\]\(figures/[\w-]+\.svg\)) | \{width="[\d.]+in"\}
    | ^:{3,}(?=\ \{\.mc-(?!own)|$)
"""
_ACTIVE = re.compile(rf"(?P<kept>{_HOUSE_MARKUP})|[{{<>`$@&~^!\\]|:(?=::)|^-(?=--)|^\.(?=\.\.)", re.M | re.X)


def _plain_markdown(text: str, block: str) -> str:
    """Escape raw HTML or Typst, shortcodes, code cells and metadata, which could read files or run."""
    text = "\n".join(
        line.rstrip() if re.match(r" *[-*] ", line) else line.strip() for line in text.split("\n")
    )
    text = _ACTIVE.sub(lambda found: found["kept"] or f"\\{found[0]}", text).strip()
    depth = 0
    for opens in re.findall(r"^:{3,}( \{)?", text, re.M):
        depth += 1 if opens else -1
        if depth < 0:
            break
    if depth:
        raise InputError(f"{_OWN}: the ::: lines in the block '{block}' do not pair up. Close each one.")
    return f"\n\n::::::: {{.mc-own}}\n{text}\n:::::::\n\n" if text else ""


def _fenced(rendered: str, block: str) -> Markup:
    parts = re.split(f"{_OURS_BEGIN}(.*?){_OURS_END}", str(rendered), flags=re.S)
    if len(parts) > 3 or (block in ALWAYS_OURS and len(parts) == 1):
        raise InputError(
            f"{_OWN}: the block '{block}' must hold {{{{ super() }}}} once. Put your text around it."
        )
    return Markup("".join(part if at % 2 else _plain_markdown(part, block) for at, part in enumerate(parts)))


def _layer(parent: str, blocks: list[str], body: str) -> str:
    overrides = (f"{{% block {name} %}}{body.replace('NAME', name)}{{% endblock %}}" for name in blocks)
    return f'{{% extends "{parent}" %}}' + "".join(overrides)


def _source(text: str) -> str:
    return f'{{% extends "{_BENEATH}" %}}' + re.sub(r"[\x00-\x08\x0b-\x1f]", "", text)


def _own_blocks(environment: Environment, source: str, known: list[str]) -> list[str]:
    tree = environment.parse(source, _OWN, _OWN)
    for output in (node for node in tree.body if isinstance(node, nodes.Output)):
        if any(not isinstance(part, nodes.TemplateData) or part.data.strip() for part in output.nodes):
            raise InputError(
                f"{_OWN}, line {output.lineno}: text outside a block is not printed. Move it into one."
            )
    blocks = [block.name for block in tree.find_all(nodes.Block)]
    for name in (name for name in blocks if name not in known):
        hint = did_you_mean(get_close_matches(name, known, 1))
        raise InputError(f"{_OWN}: there is no block '{name}'. The blocks are {', '.join(known)}. {hint}")
    return blocks


def render_with_own_blocks(environment: Environment, ours: str, own: str, context: Mapping[str, Any]) -> str:
    """Render the template named `ours`, with the blocks in the text `own` laid over it."""
    assert environment.loader
    source = _source(own)
    try:
        blocks = _own_blocks(environment, source, list(environment.get_template(ours).blocks))
        marked = _layer(ours, blocks, f"{_OURS_BEGIN}{{{{ super() }}}}{_OURS_END}")
        layers = environment.overlay(
            loader=ChoiceLoader([DictLoader({_OWN: source, _BENEATH: marked}), environment.loader]),
            # A laboratory's text must not be left among the program's files.
            bytecode_cache=None,
        )
        outermost = layers.from_string(_layer(_OWN, blocks, "{{ fenced(super(), 'NAME') }}"))
        return outermost.render(context, fenced=_fenced)
    except InputError:
        raise
    except Exception as error:  # A template is a program, and can fail as any program can.
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == "<template>"
        ]
        line = getattr(error, "lineno", None) or max(filter(None, lines), default=1)
        raise InputError(f"{_OWN}, line {line}: {error}. Correct the template.") from None
