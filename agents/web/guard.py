"""Which addresses a page may be fetched from. It decides, and connects to nothing."""

import ipaddress
import re
from collections.abc import Iterable

import httpx2

from teamroom.workspace.errors import Problem

CARRIERS = [ipaddress.ip_network(net) for net in ("64:ff9b::/96", "::/96", "::ffff:0:0:0/96")]
"""IPv6 ranges whose last four bytes are an IPv4 address."""
LOCAL_ENDINGS = (".local", ".localhost", ".internal", ".lan", ".home.arpa")


def checked_url(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text.strip() if re.match(r"\s*[a-zA-Z][\w+.-]*:(?!\d)", text) else f"https://{text.strip()}")
    except (httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
        raise Problem(f"{text[:200]!r} is not a web address. Give one that starts with https://, with no password.")
    return url.copy_with(fragment=None)


def is_allowed(url: httpx2.URL, allowed: Iterable[str]) -> bool:
    """Whether the URL's host is one of `allowed`, each of which is a host with or without a port."""
    host, port = url.host.lower().rstrip("."), url.port or (443 if url.scheme == "https" else 80)
    forms = {host, f"{host}:{port}", f"[{host}]", f"[{host}]:{port}"}
    return any(each.lower().rpartition("://")[2].rstrip("/.") in forms for each in allowed)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(ip.packed[-4:]) if any(ip in net for net in CARRIERS) else None
        if inner := ip.ipv4_mapped or ip.sixtofour or carried:
            return is_public(str(inner))
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def check(url: httpx2.URL, addresses: list[str], allowed: Iterable[str]) -> None:
    """Raise a Problem if the URL's host has a private address and is not in `allowed`.

    With no `addresses`, a proxy is to resolve the host, so only its name can be judged.
    """
    host = url.host.lower().rstrip(".")
    looks_local = not addresses and ("." not in host or host.endswith(LOCAL_ENDINGS))
    if (looks_local or not all(map(is_public, addresses))) and not is_allowed(url, allowed):
        raise Problem(
            f"{url.host} is a private address, so it was not fetched. The person can add --allow-host {url.host}."
        )
