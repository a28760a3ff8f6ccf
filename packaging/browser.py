"""Sends the page the requests that a browser would."""

import io
import json
import re
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart


class Refusal(Exception):
    """The page replied with an error."""


class Browser:
    def __init__(self, address: str) -> None:
        self._address, self._revision = address, ""
        self._opener = build_opener(ProxyHandler({}))

    def open(self, link: str) -> str:
        with self._opener.open(urljoin(self._address, link), timeout=300) as response:
            page: str = response.read().decode()
        if found := re.search(r'data-revision="(\w+)"', page):
            self._revision = found[1]
        return page

    def media_type(self, link: str) -> str:
        with self._opener.open(urljoin(self._address, link), timeout=300) as response:
            return str(response.headers.get_content_type())

    def send(self, link: str, **fields: str | Path) -> dict[str, str]:
        """Posts a form, in which a path is an upload, and returns the outcome."""
        boundary, body = encode_multipart(
            {
                name: FileStorage(io.BytesIO(value.read_bytes()), value.name)
                if isinstance(value, Path)
                else value
                for name, value in fields.items()
            }
        )
        headers = {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Origin": urljoin(self._address, "/").removesuffix("/"),
            "X-Revision": self._revision,
        }
        with self._opener.open(Request(urljoin(self._address, link), body, headers), timeout=300) as response:
            outcome: dict[str, str] = json.loads(response.read().splitlines()[-1])
        if "error" in outcome:
            raise Refusal(f"{link}: {outcome['error']}")
        return outcome
