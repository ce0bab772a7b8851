"""A small web on loopback: pages, and search services that speak their own formats."""

import json
from dataclasses import dataclass
from html import escape
from urllib.parse import parse_qsl, urlsplit

from tests.support import loopback
from tests.support.scripted import Raw


@dataclass
class Visit:
    path: str
    given: dict
    headers: dict


def page(title, *paragraphs, head=""):
    body = "".join(f"<p>{escape(text)}</p>" for text in paragraphs)
    menu = "<nav><a href='/'>Home</a> <a href='/shop'>Subscribe now</a></nav>"
    markup = f"<html><head><title>{title}</title>{head}</head><body>{menu}<article>{body}</article></body></html>"
    return Raw(markup, headers={"Content_Type": "text/html; charset=utf-8"})


def as_json(value, status=200, **headers):
    return Raw(json.dumps(value), status, headers)


class Web(loopback.Server):
    """`pages` maps a path to a `Raw`, or to a function of the `Visit` that gives one."""

    def __init__(self):
        super().__init__(_Handler)
        self.url = self.origin
        self.pages, self.visits = {"/search": self._searxng}, []
        self.index = []
        """(word, path, title, snippet): a search finds those whose word is in its query."""

    def to(self, path):
        return [visit for visit in self.visits if visit.path == path]

    def handle_error(self, request, client_address):
        """A client may hang up on a reply that is too large."""

    def _searxng(self, visit):
        found = [row for row in self.index if row[0] in visit.given["q"].lower()]
        return as_json(
            {"results": [{"url": self.url + at, "title": title, "content": text} for _, at, title, text in found]}
        )


class _Handler(loopback.Handler):
    def do_GET(self):
        parts, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        visit = Visit(parts.path, json.loads(body) if body else dict(parse_qsl(parts.query)), dict(self.headers))
        self.server.visits.append(visit)
        found = self.server.pages.get(parts.path, Raw("Not found", 404))
        raw = found(visit) if callable(found) else found
        data = raw.body.encode() if isinstance(raw.body, str) else raw.body
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(data), **raw.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET
