"""The page's HTTP server. It answers this machine's own browser and its own page, and nobody else."""

import json
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from gabari.web.photo_api import PhotoApi
from indexer.core.errors import GabariError, InputError

ADDRESS = "127.0.0.1"
MAX_UPLOAD_BYTES = 100 << 20
FILES = {
    "/": ("page.html", "text/html; charset=utf-8"),
    "/page.css": ("page.css", "text/css; charset=utf-8"),
    "/page.js": ("page.js", "text/javascript; charset=utf-8"),
}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    def __init__(self, desk: PhotoApi, port: int) -> None:
        try:
            super().__init__((ADDRESS, port), Handler)
        except OSError as error:
            hint = "Choose another with --port, or any free one with --port 0."
            raise InputError(f"cannot listen on port {port}: {error.strerror}", hint) from None
        self.desk = desk
        self.url = "http://{}:{}/".format(*self.socket.getsockname())
        suffix = "" if self.server_port == 80 else f":{self.server_port}"
        self.hosts = {ADDRESS + suffix, "localhost" + suffix}


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def _answer(self, route: Callable[[str, dict[str, str]], None]) -> None:
        # Another site can make the browser call here, by a form or by pointing its own name at 127.0.0.1.
        host = self.headers.get("Host", "").lower()
        try:
            if host not in self.server.hosts or self.headers.get("Origin") not in (None, f"http://{host}"):
                self._refuse(HTTPStatus.FORBIDDEN, "this page answers only itself", f"Open {self.server.url}")
            else:
                url = urlsplit(self.path)
                route(url.path, dict(parse_qsl(url.query)))
        except GabariError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, error.message, error.hint)
        except ConnectionError:
            pass  # the page was closed before its answer was ready

    def _get(self, path: str, query: dict[str, str]) -> None:
        if path in FILES:
            name, kind = FILES[path]
            self._send((files("gabari.web") / "static" / name).read_bytes(), kind)
        elif path == "/preview":
            self._send(self.server.desk.preview(query.get("photo", "")), "image/jpeg")
        else:
            self._not_found()

    def _post(self, path: str, query: dict[str, str]) -> None:
        desk, length = self.server.desk, self.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 20 or int(length) > MAX_UPLOAD_BYTES:
            message = f"the photo is larger than {MAX_UPLOAD_BYTES >> 20} MB"
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message, "Save it as a JPEG.")
        elif path == "/open":
            self._json(desk.open(self.rfile.read(int(length)), query.get("name", "the photo")))
        elif path == "/classify":
            self._json(desk.classify(query.get("photo", ""), query.get("box", "")))
        elif path == "/read":
            self._json(desk.read(query.get("photo", "")))
        else:
            self._not_found()

    def _not_found(self) -> None:
        self._refuse(HTTPStatus.NOT_FOUND, "no such page", f"Open {self.server.url}")

    def _refuse(self, status: HTTPStatus, message: str, hint: str) -> None:
        self._json({"error": message, "hint": hint}, status)

    def _json(self, value: Any, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(value).encode(), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        for name, value in {**HEADERS, "Content-Type": kind, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is the scholar's, not a log."""
