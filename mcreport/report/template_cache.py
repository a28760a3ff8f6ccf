"""Keeps compiled templates where Python keeps its own bytecode, as compiling takes a tenth of a second."""

import hashlib
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache


class TemplateCache(FileSystemBytecodeCache):
    """`module` is the source file that sets up the environment. A change to it, or to a template, is seen."""

    def __init__(self, module: Path) -> None:
        # Not a temporary folder, from which another user might supply code.
        super().__init__(str(Path(cache_from_source(str(module))).parent), "template-%s.cache")
        self._setup = hashlib.sha256(module.read_bytes()).hexdigest() + jinja2.__version__

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._setup + source)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            # The installation may be read-only.
            with suppress(OSError):
                super().dump_bytecode(bucket)
