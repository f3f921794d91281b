"""A cluster's URL, with its credentials set apart so that nothing can print them."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from indexer.core.errors import InputError

USER, PASSWORD, CA = "GABARI_OPENSEARCH_USER", "GABARI_OPENSEARCH_PASSWORD", "GABARI_OPENSEARCH_CA"
USUAL_USER = USUAL_INDEX = "gabari"
EXAMPLE = "It looks like https://search.example.org:9200 and may end in ?index=NAME&ca=FILE&timeout=SECONDS."


@dataclass(frozen=True)
class Address:
    server: str
    index: str
    """What the names of this corpus's indices start with."""
    ca: str | None
    timeout: int
    login: tuple[str, str] | None = field(repr=False)
    send_private: bool = False
    """The user's say that a text which is not on the cluster may go to one that keeps queries."""

    @property
    def on_this_machine(self) -> bool:
        host = urlsplit(self.server).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def __str__(self) -> str:
        return self.server if self.index == USUAL_INDEX else f"{self.server}?index={self.index}"


def _split(url: str) -> tuple[SplitResult, dict[str, str]]:
    """Its parts and settings. No error quotes it: in a malformed one, any part may be the password."""
    malformed = InputError(
        "the cluster's URL cannot be read",
        f"{EXAMPLE} A password in it needs percent-encoding; {PASSWORD} takes one as it is.",
    )
    try:
        parts = urlsplit(url.strip())
        _ = parts.port  # which raises if it is no number
    except ValueError:
        raise malformed from None
    settings = dict(parse_qsl(parts.query, keep_blank_values=True))
    if (
        parts.scheme not in ("http", "https")
        or not re.fullmatch(r"[\w.:-]+", parts.hostname or "")
        or "@" in parts.path + parts.query + parts.fragment
        or settings.keys() - {"index", "ca", "timeout", "private"}
        or settings.get("private", "send") != "send"
    ):
        raise malformed
    return parts, settings


def _login(parts: SplitResult) -> tuple[str, str] | None:
    user = unquote(parts.username or "") or os.environ.get(USER) or USUAL_USER
    password = unquote(parts.password or "") or os.environ.get(PASSWORD)
    return (user, password) if password else None


def parse(url: str) -> Address:
    parts, settings = _split(url)
    host, port = parts.hostname or "", f":{parts.port}" if parts.port else ""
    index, timeout = settings.get("index", USUAL_INDEX).lower(), settings.get("timeout", "120")
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", index):
        raise InputError("the URL's index= is no name for an index", "Use up to 100 of a-z, 0-9, - and _.")
    if not re.fullmatch(r"[1-9][0-9]{0,5}", timeout):
        raise InputError("the URL's timeout= is no whole number of seconds", "For example: ?timeout=300")
    address = Address(
        f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}{parts.path.rstrip('/')}",
        index,
        settings.get("ca") or os.environ.get(CA) or None,
        int(timeout),
        _login(parts),
        "private" in settings,
    )
    if address.login and parts.scheme == "http" and not address.on_this_machine:
        raise InputError(f"a password would travel to {host} unencrypted", "Use https:// in the URL.")
    return address
