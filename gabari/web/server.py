"""The workbench's server. It answers only on this machine, only its own pages, and only with its token."""

import logging
import mimetypes
import secrets
import socket
import webbrowser
from contextlib import suppress
from threading import Thread

import waitress
from flask import (
    Flask,
    redirect,
    render_template,
    request,
    send_from_directory,
)
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug import Response

from gabari.web import (
    decisions,
    downloads,
    drops,
    editorial,
    groups,
    hits,
    notices,
    pages,
    photos,
    scores,
    texts,
)
from gabari.web.context import Bench, StillWorking, explained, reviewer, sentences, shown_state
from indexer.core.errors import GabariError, InputError
from indexer.core.hints import Hint
from indexer.core.wording import some_of
from searcher.alignment.notation import typeset
from searcher.groups.texts import is_group
from searcher.render import cards, html

ADDRESS = "127.0.0.1"
MAX_UPLOAD_BYTES = 500 << 20
THREADS = 8
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Python asks Windows' registry for these, which may call a script plain text. A browser then blocks it."""


class Server:
    """Listens from the moment it is made. `url` has the token, and `run` answers until Ctrl-C."""

    def __init__(self, bench: Bench, port: int) -> None:
        try:
            self._socket = socket.create_server((ADDRESS, port))
        except OSError as error:
            hint = Hint(
                "Choose another.", terminal="Choose another with --port, or any free one with --port 0."
            )
            raise InputError(f"cannot listen on port {port}: {error.strerror}", hint) from None
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://{ADDRESS}:{port}/?token={token}"
        self._bench = bench
        self._app = _application(self._bench)
        self._port = port
        self._single_use: set[str] = set()
        _guard(self._app, port, token, self._single_use)
        self._app.before_request(_note_state)

    def open_in_browser(self) -> None:
        """Other users can see a browser's command line, so the address in it works only once."""
        key = secrets.token_urlsafe(24)
        self._single_use.add(key)
        address = f"http://{ADDRESS}:{self._port}/?token={key}"
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def run(self) -> None:
        Thread(target=self._warm_up, daemon=True).start()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        limits = {"threads": THREADS, "max_request_body_size": MAX_UPLOAD_BYTES}
        waitress.create_server(self._app, sockets=[self._socket], **limits).run()

    def _warm_up(self) -> None:
        """Load the compiled search while the scholar is still opening her browser."""
        with suppress(GabariError):
            self._bench.workspace.sweep_many(self._bench.workspace.ids("chapter")[:1])


def _application(bench: Bench) -> Flask:
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app, shared = Flask(__package__), cards.environment()
    app.extensions["gabari"] = bench
    app.config["MAX_UPLOAD_BYTES"] = MAX_UPLOAD_BYTES
    app.config["MAX_FORM_PARTS"] = 10_000
    loader = ChoiceLoader([PackageLoader("gabari.web"), PackageLoader("searcher.render")])
    app.jinja_options = {"loader": loader, "undefined": StrictUndefined, "trim_blocks": True}
    app.jinja_env.globals |= shared.globals | {
        "bench": bench,
        "reviewer": reviewer,
        "shown_state": shown_state,
        "sentences": sentences,
        "some_of": some_of,
        "ebl_page": pages.ebl_page,
        "is_group": is_group,
        "typeset": typeset,
    }
    app.jinja_env.filters |= shared.filters
    app.add_url_rule("/shared/<name>", "shared", _shared)
    for module in (
        pages,
        hits,
        scores,
        groups,
        editorial,
        decisions,
        drops,
        texts,
        photos,
        downloads,
        notices,
    ):
        app.register_blueprint(module.routes)
    app.register_error_handler(Exception, _failed)
    app.register_error_handler(
        StillWorking, lambda slow: (render_template("waiting.html", job=slow.job), 202)
    )
    return app


def _note_state() -> None:
    """Before a page is worked out, so that it cannot miss a change that comes meanwhile."""
    if request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate":
        shown_state()


def _shared(name: str) -> Response:
    """A style or script that the workbench has in common with exported files."""
    return send_from_directory(str(html.STATIC), name)


def _failed(error: Exception) -> ResponseReturnValue:
    """A failure as a page or, for a script's request, as text to show where the reader is looking."""
    status, message, hint = explained(error)
    if request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate" or request.method == "POST":
        return Response(f"{message}. {hint}".strip(), status, mimetype="text/plain")
    return render_template("error.html", message=message, hint=hint), status


def _guard(app: Flask, port: int, token: str, single_use: set[str]) -> None:
    """Keep out other sites, which a browser lets call here, and the other users of this machine."""
    hosts = {host if port == 80 else f"{host}:{port}" for host in (ADDRESS, "localhost")}
    cookie = f"gabari-{port}"

    def is_token(text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), token.encode())

    @app.before_request
    def check() -> Response | None:
        host = request.headers.get("Host", "").lower()
        given = request.args.get("token", "")
        if host in hosts and request.method == "GET" and (is_token(given) or given in single_use):
            single_use.discard(given)
            answer = redirect("/")
            answer.set_cookie(cookie, token, httponly=True, samesite="Strict")
            return answer
        own_page = request.origin in (None, f"http://{host}")
        own_page &= request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if not (host in hosts and own_page and is_token(request.cookies.get(cookie, ""))):
            refusal = "Open the whole address that the workbench gave when it started. It changes each time."
            return Response(refusal, 403, mimetype="text/plain")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
