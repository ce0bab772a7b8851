"""RapidOCR, served to liteparse, which lays out the lines that it finds."""

import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

SURE = 0.8
"""The least confidence with which a line is kept."""


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.text_score": 0, "Global.max_side_len": 4096, "Global.log_level": "critical"})


def line(picture: Any) -> str:
    """The text of a picture of one upright line, or "" if it cannot be made out."""
    found = _engine()(picture, use_det=False, use_cls=False)
    return str(found.txts[0]) if found.txts and found.scores[0] >= SURE else ""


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
        found, lines, illegible = self.engine(picture, use_det=True, use_cls=may_turn), list[dict[str, object]](), 0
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
def served() -> Iterator[Service]:
    with Service(_engine()) as service:
        os.environ["NO_PROXY"] = os.environ["no_proxy"] = "*"  # a page must not go to a proxy
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
