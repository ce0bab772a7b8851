"""A proxy on loopback that counts a peer's calls and tokens, and keeps the API key from it."""

import threading
from contextlib import suppress

import httpx2

from tests.support import loopback


class Meter(loopback.Server):
    def __init__(self, url: str, key: str) -> None:
        super().__init__(_Handler)
        headers = {"Authorization": f"Bearer {key or 'none'}", "Content-Type": "application/json"}
        self.client = httpx2.Client(base_url=url, headers=headers, timeout=None)
        self.url = self.origin
        self.usage: list[tuple[int, int, int]] = []
        self.busy = threading.Lock()

    def close(self) -> None:
        super().close()
        with self.busy:  # a call that outlived its peer must not slow the next one's
            self.client.close()


class _Handler(loopback.Handler):
    server: Meter

    def do_POST(self) -> None:
        with self.server.busy:
            reply = self.server.client.post(self.path, content=self.rfile.read(int(self.headers["Content-Length"])))
            if reply.is_success and (used := reply.json().get("usage")):
                cached = (used.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
                self.server.usage.append((used["prompt_tokens"], cached, used["completion_tokens"]))
        with suppress(ConnectionError):
            self.send_response(reply.status_code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply.content)
