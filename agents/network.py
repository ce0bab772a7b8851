"""What every HTTP client of ours shares."""

import functools
import ipaddress
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2

from teamroom.workspace.errors import Problem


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


@contextmanager
def proxy_checked() -> Iterator[None]:
    """To be entered while a client is made, which is when the environment's proxy is read."""
    try:
        yield
    except (ValueError, httpx2.InvalidURL):
        fix = "Set HTTPS_PROXY, HTTP_PROXY and ALL_PROXY to http://, https:// or socks5:// addresses, or unset them."
        raise Problem(f"The proxy in the environment cannot be used. {fix}") from None


def blocking_http_client(url: str, **settings: Any) -> httpx2.Client:
    """The same as `http_client`, for use in a thread or where there is no event loop."""
    with proxy_checked():
        return httpx2.Client(trust_env=not is_loopback(url), verify=certificates(), **settings)


def http_client(url: str, key: str = "", **settings: Any) -> httpx2.AsyncClient:
    """An HTTP client for `url`, with `key` as its bearer token. A server on this machine is reached with no proxy."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with proxy_checked():
        return httpx2.AsyncClient(headers=headers, trust_env=not is_loopback(url), verify=certificates(), **settings)
