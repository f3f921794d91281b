"""How each address is reached: directly, or through the proxy that the environment names."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from indexer.core.errors import InputError
from indexer.ebl import site


def transport(url: str, limits: httpx.Limits) -> httpx.HTTPTransport:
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
