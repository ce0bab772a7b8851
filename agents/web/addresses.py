"""Whether an address stands whole in a text. A part of one, or one with anything added, does not."""

import re
from collections.abc import Iterable
from contextlib import suppress

import httpx2

from teamroom.agents.web import guard
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.errors import Problem

_WORD = re.compile(r"""[^\s<>()\[\]"'`“”‘’«»，。、（）]+""")


def is_in(url: httpx2.URL, texts: Iterable[str]) -> bool:
    """Whether a text has an address that makes the same request as `url`. It may be written with no https://."""
    hosts = (url.host, url.raw_host.decode())
    for text in texts:
        if any(host in text.lower() for host in hosts):
            bare = [word.rstrip(".,;:!?") for word in _WORD.findall(text) if word.lower().startswith(hosts)]
            if any(is_same(url, written) for written in {*URL.findall(text), *bare}):
                return True
    return False


def is_same(url: httpx2.URL, written: str) -> bool:
    """Whether a written address makes the same request as `url`. A fragment is never sent, so it does not count."""
    with suppress(Problem):
        other = guard.checked_url(written)
        return (url.scheme, url.netloc, url.raw_path) == (other.scheme, other.netloc, other.raw_path)
    return False
