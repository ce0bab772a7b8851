"""RapidOCR: fetched when it is first needed, and served to liteparse, which lays out the lines that it finds."""

import importlib.util
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import message_from_bytes
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from teamroom.workspace.documents import workers
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home

PACKAGE = "rapidocr==3.10.0"
FETCHING = 900
"""Seconds."""
SURE = 0.8
"""The least confidence with which a line is kept."""


def load(name: str) -> Any:
    """The OCR engine, or a Problem that says how to get it, for the file with this name."""
    try:
        return _engine()
    except (ImportError, OSError, subprocess.SubprocessError):
        raise Problem(
            f"{name} needs OCR, which could not be fetched. Install it with `pip install {PACKAGE}`."
        ) from None


@cache
def _engine() -> Any:
    if not importlib.util.find_spec("rapidocr"):
        sys.path.append(str(_fetched()))  # last, so that teamroom's own packages stay in use
        importlib.invalidate_caches()
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.text_score": 0, "Global.max_side_len": 4096, "Global.log_level": "critical"})


def _fetched() -> Path:
    """The folder in the cache that has the package. It is a third of teamroom's size again, so not all get it."""
    folder = home.cache_dir() / f"{PACKAGE.replace('==', '-')}-{sys.implementation.cache_tag}"
    if not folder.exists():
        workers.report("Fetching OCR (110 MB, once)", patience=FETCHING + 10)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            command = [
                sys.executable,
                "-P",
                "-m",
                "pip",
                "install",
                "--retries",
                "1",
                "--target",
                f"{draft}/ocr",
                PACKAGE,
            ]
            subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=FETCHING)
            with suppress(OSError):  # another worker was quicker
                Path(draft, "ocr").rename(folder)
    return folder


class Service(HTTPServer):
    """liteparse's OCR protocol on loopback: a picture is posted, and its lines come back with their boxes."""

    def __init__(self, engine: Any) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.engine, self.path = engine, f"/{secrets.token_hex()}"
        self.url = f"http://127.0.0.1:{self.server_port}{self.path}"
        self.illegible = 0

    def lines(self, picture: bytes) -> list[dict[str, object]]:
        lines, illegible = self._read(picture, may_turn=False)  # allowed to, it turns some lines that are upright
        if illegible > len(lines) or not lines:
            lines, illegible = max(
                (lines, illegible), self._read(picture, may_turn=True), key=lambda each: len(each[0])
            )
        self.illegible = illegible
        return lines

    def _read(self, picture: bytes, *, may_turn: bool) -> tuple[list[dict[str, object]], int]:
        found, lines, illegible = self.engine(picture, use_cls=may_turn), list[dict[str, object]](), 0
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True) if found.txts else ():
            corners = [*box.min(axis=0).tolist(), *box.max(axis=0).tolist()]
            if score >= SURE:
                lines.append({"text": text, "bbox": corners, "polygon": box.tolist(), "confidence": float(score)})
            elif max(size := box.max(axis=0) - box.min(axis=0)) > 2 * min(size):  # a speck is no line
                illegible += 1
        return lines, illegible


class _Handler(BaseHTTPRequestHandler):
    server: Service

    def do_POST(self) -> None:
        if self.path != self.server.path:
            self.send_error(404)
            return
        head = f"Content-Type: {self.headers['content-type']}\r\n\r\n".encode()
        form = message_from_bytes(head + self.rfile.read(int(self.headers["content-length"])))
        picture: Any = next(part for part in form.walk() if part.get_filename()).get_payload(decode=True)
        reply = json.dumps({"results": self.server.lines(picture)}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


@contextmanager
def served(name: str) -> Iterator[Service]:
    with Service(load(name)) as service:
        os.environ["NO_PROXY"] = os.environ["no_proxy"] = "*"  # a page must not go to a proxy
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
