"""An HTTP client for one server, through the proxy that the environment names for it."""

from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx

from ..schemas.errors import InvalidInputError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def client_for(url: httpx.URL, limits: httpx.Limits, **options: Any) -> httpx.Client:
    """Left to itself, httpx fails on any proxy variable that it cannot use, even an unused one."""
    try:
        transport = httpx.HTTPTransport(proxy=_proxy_for(url), limits=limits)
    except (ValueError, httpx.InvalidURL):
        # The value is not quoted: it may hold a password.
        raise InvalidInputError(
            f"The proxy in {url.scheme.upper()}_PROXY or ALL_PROXY must be an http, https or "
            f"socks5 URL. Correct it, or add {url.host} to NO_PROXY."
        ) from None
    return httpx.Client(transport=transport, **options)


def _proxy_for(url: httpx.URL) -> str | None:
    # A proxy cannot reach this machine's own loopback.
    if url.host in _LOOPBACK or proxy_bypass(url.netloc.decode()):
        return None
    proxies = getproxies()
    if not (proxy := proxies.get(url.scheme) or proxies.get("all")):
        return None
    scheme, _, address = proxy.rpartition("://")
    # Desktop settings write "socks" for SOCKS 5.
    return f"{'socks5' if scheme == 'socks' else scheme or 'http'}://{address}"
