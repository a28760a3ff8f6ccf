"""Lets in only this computer's browser, at the address that was made for this launch.

The token is part of every path. In a cookie, the browser would also send it to any other port.
"""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# A report carries its own styles and pictures, and may hold a laboratory's own markup. It runs no script.
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)
_REFUSAL = (
    "This address is not valid. If mcreport was restarted, use the page that it opened: your work is there."
)


class Gate:
    """WSGI middleware that refuses any request that is not local, or lacks the token."""

    def __init__(self, app: WSGIApplication, token: str) -> None:
        self._app, self._token = app, token

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if not (_is_local(environ) and secrets.compare_digest(token.encode(), self._token.encode())):
            return Response(_REFUSAL, 403, HEADERS)(environ, start_response)
        environ["SCRIPT_NAME"], environ["PATH_INFO"] = f"/{token}", slash + rest
        return self._app(environ, start_response)


def _is_local(environ: WSGIEnvironment) -> bool:
    """Whether the request is from this page.

    Another site's page has another Origin or, if it has rebound its own name to this computer, Host.
    """
    host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
    # A browser leaves out the usual port.
    port = f":{environ['SERVER_PORT']}".removesuffix(":80")
    reads = environ["REQUEST_METHOD"] in ("GET", "HEAD")
    return host in (LOOPBACK + port, "localhost" + port) and (
        origin == f"http://{host}" or (reads and not origin)
    )
