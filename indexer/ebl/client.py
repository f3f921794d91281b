"""A polite client: one connection, a pause between requests, and a bounded number of retries."""

import time
from importlib.metadata import version
from typing import Self, TypeVar
from urllib.parse import quote
from urllib.request import getproxies

import httpx
import msgspec

from indexer.core.errors import GabariError, InputError
from indexer.core.files import MAX_FILE_BYTES
from indexer.ebl.site import API

ATTEMPTS = 5
LONGEST_WAIT_SECONDS = 300
LATER = "Nothing from this answer was stored. Run the same command later, and it will go on from here."

Shape = TypeVar("Shape")


class ServerError(GabariError):
    """A server that cannot be reached, or an answer that cannot be used."""


class Absent(ServerError):
    """The server has no such thing to give."""


class Restricted(Absent):
    """The editors do not show it to the public."""


class Client:
    def __init__(self, api: str, sign_dump: str, pause: float) -> None:
        for url in (api, sign_dump):
            if not url.lower().startswith(("http://", "https://")):
                raise InputError(f"{url!r} is not a web address", "It starts with https:// or http://.")
        self.api = api.rstrip("/")
        self.sign_dump = sign_dump
        self.pause = pause
        self._not_before = 0.0
        limits = httpx.Limits(max_connections=1, keepalive_expiry=pause + 60)
        # eBL's IPv6 address is reported to time out. A transport of our own would ignore the user's proxy.
        ipv4 = httpx.HTTPTransport(local_address="0.0.0.0", limits=limits)
        self._http = httpx.Client(
            headers={"User-Agent": f"gabari/{version('gabari')} (finds copies among cuneiform fragments)"},
            timeout=httpx.Timeout(30, read=600),
            limits=limits,
            mounts={} if getproxies() else {API.removesuffix("/api"): ipv4},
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
        failure = ""
        for attempt in range(ATTEMPTS):
            time.sleep(max(self._not_before - time.monotonic(), 0))
            wait = min(max(self.pause, 0.1) * 2**attempt, LONGEST_WAIT_SECONDS)
            try:
                with self._http.stream("GET", url) as answer:
                    body = _body(answer)
            except httpx.InvalidURL as error:
                raise InputError(f"{url!r} is not a web address: {error}", "Check its spelling.") from None
            except httpx.RequestError as error:
                failure = str(error) or type(error).__name__
            else:
                if answer.status_code != 429 and answer.status_code < 500:
                    self._not_before = time.monotonic() + self.pause
                    return _accepted(answer, body)
                failure = f"{answer.status_code} {answer.reason_phrase}"
                asked = answer.headers.get("Retry-After", "")
                wait = max(wait, min(float(asked), LONGEST_WAIT_SECONDS)) if asked.isdecimal() else wait
            self._not_before = time.monotonic() + max(wait, self.pause)
        raise ServerError(f"{url} failed {ATTEMPTS} times: {failure}", f"Check your connection. {LATER}")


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
        "If the server has moved, give its new address with --api or --signs-url.",
    )
