"""The `source/` folder: a Quarto project, and what both engines render."""

import html
import json
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mcreport.figures.fonts import FAMILIES
from mcreport.report.document import Document
from mcreport.report.escaping import escape
from mcreport.report.locations import QUARTO_PROJECT, STYLE, template_files

QUARTO_FORMATS = {"pdf": "typst", "html": "html", "docx": "docx"}

# In twentieths of a point.
_WORD_PAGES = {"a4": 'w:w="11906" w:h="16838"', "letter": 'w:w="12240" w:h="15840"'}


def write_project(document: Document, source: Path, formats: Sequence[str]) -> None:
    """Write the Quarto project, in which a plain `quarto render` gives `formats`."""
    style = source / "style"
    style.mkdir(exist_ok=True)
    shutil.copyfile(QUARTO_PROJECT, source / "_quarto.yml")
    for file in (file for file in template_files() if file.parent == STYLE):
        shutil.copyfile(file, style / file.name)
    (style / "fonts.json").write_bytes(json.dumps(list(FAMILIES)).encode())
    _write_word_styles(style / "reference.docx", document.variables)
    (source / "report.qmd").write_bytes((_front_matter(document, formats) + document.body).encode())


def _front_matter(document: Document, formats: Sequence[str]) -> str:
    # Pandoc reads each value as Markdown, once YAML has read it as a JSON string.
    values = [
        f"{key}: {json.dumps(escape(text), ensure_ascii=False)}" for key, text in document.variables.items()
    ]
    wanted = [f"  {name}: default" for extension, name in QUARTO_FORMATS.items() if extension in formats]
    return "\n".join(["---", *values, "format:", *wanted, "---", "", ""])


def _write_word_styles(path: Path, variables: Mapping[str, str]) -> None:
    """Write the DOCX file that Pandoc takes its styles from. The templates hold its XML parts."""
    docx = STYLE / "docx"
    parts = {part.relative_to(docx).as_posix(): part for part in template_files() if docx in part.parents}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in sorted(parts.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0  # The default depends on the operating system.
            xml = part.read_text("utf-8").replace("$page-size$", _WORD_PAGES[variables["papersize"]])
            archive.writestr(entry, xml.replace("$report-id$", html.escape(variables["report-id"])))
