"""What every HTTP client of ours shares."""

import functools
import ipaddress
import ssl
from typing import Any
from urllib.parse import urlsplit

import httpx2


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@functools.cache
def certificates() -> ssl.SSLContext:
    """The shared SSL context. Loading its certificates blocks for some 50 ms, which each client would pay again."""
    return httpx2.create_ssl_context()


def http_client(url: str, key: str = "", **settings: Any) -> httpx2.AsyncClient:
    """An HTTP client for `url`, with `key` as its bearer token. A server on this machine is reached with no proxy."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx2.AsyncClient(headers=headers, trust_env=not is_loopback(url), verify=certificates(), **settings)
