"""The laboratory's own logo and template blocks, as read from the study's folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mcreport.errors import InputError
from mcreport.study.reader import read_text

# A judgement. The logo is copied into every document.
MOST_LOGO_BYTES = 2_000_000
_IMAGE_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpg"}


@dataclass(frozen=True)
class Customisation:
    """The laboratory's logo and template text. `logo_name` is its name in the report's `figures`."""

    logo: bytes = b""
    logo_name: str = ""
    template: str = ""

    @property
    def files(self) -> Mapping[str, bytes]:
        """The logo and the template, where given, by the names under which the manifest lists them."""
        named = {self.logo_name: self.logo, "blocks.md.j2": self.template.encode()}
        return {name: content for name, content in named.items() if content}


def _read_logo(path: Path) -> tuple[bytes, str]:
    if path.stat().st_size > MOST_LOGO_BYTES:
        raise InputError(f"The logo {path} is over {MOST_LOGO_BYTES // 10**6} MB. Save a smaller copy.")
    image = path.read_bytes()
    # An SVG can hold scripts and links to other files, so only plain pictures are taken.
    for signature, extension in _IMAGE_SIGNATURES.items():
        if image.startswith(signature):
            return image, f"logo.{extension}"
    raise InputError(f"The logo {path} is not a PNG or JPEG picture. Save it as one.")


def read_customisation(logo: Path | None, templates: Path | None) -> Customisation:
    """Read the logo and the template file, either of which may be absent."""
    image, name = _read_logo(logo) if logo else (b"", "")
    return Customisation(image, name, read_text(templates).replace("\r\n", "\n") if templates else "")
