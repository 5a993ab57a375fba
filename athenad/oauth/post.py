"""One HTTP POST that follows no redirect, and ends in time however slowly the server answers."""

import socket
import time
from http.client import HTTPConnection, HTTPResponse
from io import BufferedReader, RawIOBase
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import (
    AbstractHTTPHandler,
    HTTPHandler,
    HTTPRedirectHandler,
    HTTPSHandler,
    ProxyHandler,
    Request,
    build_opener,
)

MAX_BYTES = 256 * 1024
MAX_RETRY_AFTER_SECONDS = 3600


class Posted(NamedTuple):
    status: int
    retry_after: float | None  # the seconds that the server asks us to wait
    body: bytes


def post(url: str, form: str, seconds: float) -> Posted:
    """It may take that long to connect to each of the host's addresses, and as long again for the whole answer."""
    proxies = ProxyHandler(None if urlsplit(url).scheme == "https" else {})  # plain HTTP stays on this machine
    request = Request(url, form.encode(), {"Accept": "application/json"})
    try:
        response = build_opener(proxies, _NoRedirects, _Http, _Https).open(request, timeout=seconds)
    except HTTPError as error:
        response = error
    with response:
        wait = response.headers.get("Retry-After", "").strip()
        retry_after = min(float(wait), MAX_RETRY_AFTER_SECONDS) if wait.isdecimal() else None
        return Posted(response.status, retry_after, response.read(MAX_BYTES))


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class _ReaderWithDeadline(RawIOBase):
    """A socket's timeout bounds each read. This makes it bound them all together."""

    def __init__(self, connection: socket.socket, file: RawIOBase) -> None:
        self._connection, self._file = connection, file
        self._deadline = time.monotonic() + (connection.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self._connection.settimeout(left)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _ResponseWithDeadline(HTTPResponse):
    def __init__(self, connection: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(connection, *arguments, **options)
        self.fp = BufferedReader(_ReaderWithDeadline(connection, self.fp.detach()))


class _WithDeadline(AbstractHTTPHandler):
    def do_open(self, http_class: Any, req: Request, **options: Any) -> HTTPResponse:
        def connect(*arguments: Any, **named: Any) -> HTTPConnection:
            connection = http_class(*arguments, **named)
            connection.response_class = _ResponseWithDeadline
            return connection

        return super().do_open(connect, req, **options)


class _Http(_WithDeadline, HTTPHandler):
    pass


class _Https(_WithDeadline, HTTPSHandler):
    pass
