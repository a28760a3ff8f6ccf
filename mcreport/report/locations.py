"""Where the templates are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_HOME = _PACKAGE if (_PACKAGE / "report_templates").is_dir() else _PACKAGE.parent

TEMPLATES = _HOME / "report_templates"
STYLE = TEMPLATES / "style"
QUARTO_PROJECT = _HOME / "_quarto.yml"
