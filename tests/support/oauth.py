"""An OAuth authorization server on loopback, whose user approves everything."""

import json
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support import loopback

LIFE = 3600
"""Seconds for which a token is good."""


class Issuer(loopback.Server):
    def __init__(self):
        super().__init__(_Handler)
        self.grants = []
        self.scopes = []
        """Those of the latest sign-in."""


class _Handler(loopback.Handler):
    def do_GET(self):
        origin, query = self.server.origin, dict(parse_qsl(urlsplit(self.path).query))
        if self.path.startswith("/authorize"):
            self.server.scopes = query.get("scope", "").split()
            self._send(302, {}, Location=f"{query['redirect_uri']}?{urlencode({'code': 'c', 'state': query['state']})}")
            return
        paths = {"authorization": "authorize", "token": "token", "registration": "register"}
        endpoints = {f"{name}_endpoint": f"{origin}/{path}" for name, path in paths.items()}
        about = {"issuer": origin, "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
        self._send(200, about | endpoints)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/register":
            self._send(201, json.loads(body) | {"client_id": "client"})
            return
        self.server.grants.append(dict(parse_qsl(body))["grant_type"])
        token = f"good-{len(self.server.grants)}"
        self._send(200, {"access_token": token, "token_type": "Bearer", "refresh_token": "again", "expires_in": LIFE})

    def _send(self, status, fields, **headers):
        body = json.dumps(fields).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
