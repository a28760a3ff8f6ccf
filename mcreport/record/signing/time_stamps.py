"""Asking an RFC 3161 server. pyHanko's own client ignores the proxy settings, which urllib follows."""

from http.client import HTTPException
from urllib.request import Request, build_opener

from asn1crypto import tsp
from pyhanko.sign.timestamps import TimeStamper, TimestampRequestError

_HEADERS = {"Content-Type": "application/timestamp-query", "Accept": "application/timestamp-reply"}
# Generous bounds on a server that hangs or never stops sending. A reply is a few kilobytes.
_SECONDS = 30
_MOST_BYTES = 1_000_000


class TimeStampServer(TimeStamper):
    """A pyHanko time stamper that sends its requests through urllib."""

    def __init__(self, url: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.url = url

    async def async_request_tsa_response(self, req: tsp.TimeStampReq) -> tsp.TimeStampResp:
        try:
            # A new opener, since `urlopen` keeps the proxy settings that it first saw.
            with build_opener().open(Request(self.url, req.dump(), _HEADERS), timeout=_SECONDS) as reply:
                return tsp.TimeStampResp.load(reply.read(_MOST_BYTES))
        except (OSError, HTTPException) as error:
            raise TimestampRequestError(str(error)) from error
