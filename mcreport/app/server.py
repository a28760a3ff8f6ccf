"""Serves the page on this computer alone."""

import logging
import mimetypes
import secrets
import socket
import tempfile
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from flask import Flask
from waitress.server import create_server

from mcreport.api.workspace.data import MOST_BYTES
from mcreport.api.workspace.studies import Studies
from mcreport.app import criteria, data, replies, report, review, start, vocabulary
from mcreport.app.access import LOOPBACK, Gate
from mcreport.errors import InputError

# The room that a form's other fields need beside its file.
MOST_REQUEST_BYTES = MOST_BYTES + 1_000_000
SCRATCH = ".scratch"


def create_app(studies: Studies, token: str) -> Flask:
    """The Flask application, which answers only at addresses that start with `token`."""
    # Windows' registry may give these other types, which a browser would refuse.
    for media, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(media, suffix)
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MOST_REQUEST_BYTES, MAX_FORM_PARTS=2000
    )
    app.extensions["studies"] = studies
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "finalize": vocabulary.plain}
    app.jinja_env.globals.update(vocabulary.FOR_TEMPLATES, most_bytes=MOST_BYTES)
    replies.install(app)
    for module in (start, data, criteria, review, report):
        app.register_blueprint(module.pages)
    app.wsgi_app = Gate(app.wsgi_app, token)  # type: ignore[method-assign]
    return app


def serve(folder: Path, port: int, ready: Callable[[str], None]) -> None:
    """Serve the page until interrupted. `ready` is given the address, which holds this launch's token."""
    studies, token = Studies(folder), secrets.token_urlsafe(24)
    # Large uploads and reports being verified pass through temporary files, which hold patients' results.
    (studies.root / SCRATCH).mkdir(exist_ok=True)
    if not (studies.root / SCRATCH).resolve().is_relative_to(studies.root):
        raise InputError(f"{studies.root / SCRATCH} is a link to another folder. Delete it.")
    tempfile.tempdir = str(studies.root / SCRATCH)
    # It would otherwise warn of every request that waits for another.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        # Not waitress's own, whose SO_REUSEADDR lets it take a busy port on Windows.
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise InputError(
            f"Port {port} cannot be used: it is busy, or reserved. Give another, or leave out --port."
        ) from None
    server = create_server(
        create_app(studies, token), sockets=[listener], threads=6, max_request_body_size=MOST_REQUEST_BYTES
    )
    ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/")
    warming = threading.Timer(1, import_module, ["mcreport.api.build"])
    warming.daemon = True
    warming.start()
    server.run()
