"""Where the templates and examples are: inside the package when installed, beside it in a checkout."""

from pathlib import Path, PurePath

_PACKAGE = Path(__file__).resolve().parent.parent
_HOME = _PACKAGE if (_PACKAGE / "report_templates").is_dir() else _PACKAGE.parent

TEMPLATES = _HOME / "report_templates"
STYLE = TEMPLATES / "style"
EXAMPLES = _HOME / "data"
QUARTO_PROJECT = _HOME / "_quarto.yml"

# The kinds that we use are listed, since there is no end to those that editors and file browsers leave.
_SUFFIXES = (".css", ".html", ".j2", ".lua", ".rels", ".typ", ".xml")


def _is_template(name: PurePath) -> bool:
    return name.suffix in _SUFFIXES and not any(part.startswith((".", "~", "#", "@")) for part in name.parts)


def template_files() -> list[Path]:
    """Every template, in the same order on any system, without hidden files, thumbnails or backups."""
    found = (path for path in TEMPLATES.rglob("*") if _is_template(path.relative_to(TEMPLATES)))
    return sorted(filter(Path.is_file, found), key=Path.as_posix)
