"""The page on this machine that the browser is sent back to."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from athenad.domain.errors import AthenaError

HOST = "127.0.0.1"


class RedirectPage(ThreadingTCPServer):
    """Threads, because browsers open connections that they never use."""

    allow_reuse_address = daemon_threads = True
    is_answer: Callable[[str], bool]

    def __init__(self, port: int | None) -> None:
        try:
            super().__init__((HOST, port or 0), _Page)
        except OSError as error:
            raise AthenaError(f"Cannot listen on {HOST}: {error.strerror}. Choose another --port.") from None
        self.port = self.server_address[1]
        self.answer: str | None = None

    @contextmanager
    def waiting_for(self, is_answer: Callable[[str], bool]) -> Iterator[None]:
        """Meanwhile, an address that passes the test becomes `answer`, and others are turned away."""
        self.is_answer = is_answer
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()

    def handle_error(self, *_: Any) -> None:
        """A browser that hangs up is no reason for a traceback."""


class _Page(BaseHTTPRequestHandler):
    server: RedirectPage

    def do_GET(self) -> None:
        if not self.server.is_answer(self.path):
            self._show(HTTPStatus.BAD_REQUEST, "This is not the sign-in that athenad is waiting for.")
            return
        try:
            self._show(HTTPStatus.OK, "athenad has the answer. Close this page, and go back to the terminal.")
        finally:
            self.server.answer = self.path

    def log_message(self, *_: Any) -> None:
        """The address holds the code."""

    def _show(self, status: HTTPStatus, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())
