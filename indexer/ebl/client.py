"""A polite client: one connection, a pause between requests, and a bounded number of retries."""

import time
from importlib.metadata import version
from itertools import count
from typing import Self, TypeVar
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
import msgspec
import socksio

from indexer.core.errors import GabariError, InputError
from indexer.core.files import MAX_FILE_BYTES
from indexer.core.hints import Hint
from indexer.ebl import site

ATTEMPTS = 5
COSTLY_ATTEMPTS = 2
"""After a 500, a 504 or a long silence. The record is broken or too large, and each try costs the server."""
LONGEST_WAIT_SECONDS = 300
LATER = "Nothing from this answer was stored. Run the same command later, and it will go on from here."

Shape = TypeVar("Shape")


class ServerError(GabariError):
    """A server that cannot be reached, or an answer that cannot be used."""


class Unreachable(ServerError):
    """A server that gave no answer."""


class Down(ServerError):
    """A server that fails whatever it is asked."""


class Absent(ServerError):
    """The server has no such thing to give."""


class Restricted(Absent):
    """The editors do not show it to the public."""


class Client:
    def __init__(self, api: str, sign_dump: str, pause: float) -> None:
        for url in (api, sign_dump):
            if not _origin(url):
                raise InputError(f"{url!r} is not a web address", "It starts with https:// or http://.")
        self.api = api.rstrip("/")
        self.sign_dump = sign_dump
        self.pause = pause
        self._not_before = 0.0
        limits = httpx.Limits(max_connections=1, keepalive_expiry=pause + 60)
        self._http = httpx.Client(
            headers={"User-Agent": f"gabari/{version('gabari')} (finds copies among cuneiform fragments)"},
            timeout=httpx.Timeout(30, read=600),
            transport=_transport(api, limits),
            mounts={dump: _transport(sign_dump, limits) for dump in {_origin(sign_dump)} - {_origin(api)}},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def url(self, *segments: str, query: str = "") -> str:
        return "/".join([self.api, *(quote(segment, safe="") for segment in segments)]) + query

    def json(self, shape: type[Shape], *segments: str, query: str = "") -> Shape:
        url = self.url(*segments, query=query)
        body = self.get(url)
        try:
            return msgspec.json.decode(body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise unusable(url, body, str(error)) from None

    def get(self, url: str) -> bytes:
        """The body of a 200 answer."""
        for attempt in count(1):
            time.sleep(max(self._not_before - time.monotonic(), 0))
            wait = min(max(self.pause, 0.1) * 2 ** (attempt - 1), LONGEST_WAIT_SECONDS)
            try:
                with self._http.stream("GET", url) as answer:
                    body = _body(answer)
            except httpx.InvalidURL as error:
                raise InputError(f"{url!r} is not a web address: {error}", "Check its spelling.") from None
            except (httpx.RequestError, socksio.SOCKSError) as error:
                costly, reason = isinstance(error, httpx.ReadTimeout), str(error) or type(error).__name__
                failure: ServerError = Unreachable(
                    f"{url} failed {attempt} times: {reason}", f"Check your connection and any proxy. {LATER}"
                )
            else:
                if answer.status_code != 429 and answer.status_code < 500:
                    self._not_before = time.monotonic() + self.pause
                    return _accepted(answer, body)
                costly = answer.status_code in (500, 504)
                failure = ServerError(
                    f"{url} failed {attempt} times: {answer.status_code} {answer.reason_phrase}",
                    f"The fault is the server's. {LATER}",
                )
                asked = answer.headers.get("Retry-After", "")
                wait = max(wait, min(float(asked), LONGEST_WAIT_SECONDS)) if asked.isdecimal() else wait
            self._not_before = time.monotonic() + max(wait, self.pause)
            if attempt >= (COSTLY_ATTEMPTS if costly else ATTEMPTS):
                break
        raise failure

    def check_alive(self) -> None:
        """Tell a bad record from a dead server, by asking for something small that it always has."""
        try:
            self.json(list[msgspec.Raw], "provenances")
        except Absent:
            return
        except ServerError as error:
            state = "cannot be reached" if isinstance(error, Unreachable) else "is out of order"
            raise Down(f"eBL's server {state}: {error.message}", error.hint) from None


def _transport(url: str, limits: httpx.Limits) -> httpx.HTTPTransport:
    """How an address is reached: directly, or through the proxy that the environment names."""
    parts, proxies = urlsplit(url), getproxies()
    scheme = parts.scheme if parts.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass(parts.netloc.rpartition("@")[2]):
        # eBL's IPv6 address is reported to time out.
        is_ebl = parts.hostname == urlsplit(site.API).hostname
        return httpx.HTTPTransport(limits=limits, local_address="0.0.0.0" if is_ebl else None)
    proxy = proxies[scheme]
    try:
        return httpx.HTTPTransport(limits=limits, proxy=proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx.InvalidURL):  # their messages quote the address, which may hold a password
        raise InputError(
            f"{scheme.upper()}_PROXY names no proxy that gabari can use",
            "Give one such as http://host:3128 or socks5://host:1080, or unset it.",
        ) from None


def _origin(url: str) -> str:
    """The scheme and host of a web address, or nothing."""
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        return ""
    return (
        f"{parts.scheme}://{parts.netloc.decode()}"
        if parts.scheme in ("http", "https") and parts.host
        else ""
    )


def unusable(url: str, body: bytes, reason: str) -> ServerError:
    start = body[:200].strip()
    what = "is empty" if not start else "is a web page" if start[:1] == b"<" else f"cannot be used: {reason}"
    return ServerError(f"the answer from {url} {what}", LATER)


def _body(answer: httpx.Response) -> bytes:
    body = bytearray()
    for chunk in answer.iter_bytes():
        body += chunk
        if len(body) > MAX_FILE_BYTES:
            raise ServerError(
                f"the answer from {answer.url} is larger than {MAX_FILE_BYTES >> 20} MiB", LATER
            )
    return bytes(body)


def _accepted(answer: httpx.Response, body: bytes) -> bytes:
    if answer.status_code == 200:
        return body
    raise {403: Restricted, 404: Absent, 422: Absent}.get(answer.status_code, ServerError)(
        f"{answer.url} answers {answer.status_code} {answer.reason_phrase}",
        Hint(
            "The server may have moved.",
            terminal="If the server has moved, give its new address with --api or --signs-url.",
            python="If the server has moved, give its new address with server=.",
        ),
    )
