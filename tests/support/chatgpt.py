"""OpenAI's sign-in and API for a ChatGPT plan, on loopback. It holds a client to developers.openai.com/siwc."""

import base64
import functools
import hashlib
import json
import secrets
import subprocess
import threading
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from teamroom.agents.models import providers
from teamroom.agents.models.chatgpt.sign_in import Attempt
from tests.support import loopback
from tests.support.rig import configure
from tests.support.scripted import Raw, contract, sse

SCOPES = "openid profile email offline_access resource.invoke chatgpt.tokens.use.direct"
UNSUPPORTED = {
    *("background", "conversation", "max_output_tokens", "max_tool_calls", "metadata", "moderation", "multi_agent"),
    *("prompt", "prompt_cache_retention", "safety_identifier", "temperature", "top_logprobs", "top_p", "truncation"),
    *("user", "previous_response_id"),
}
CAP = "subscription_sharing_usage_limit_exceeded"


@functools.cache
def signing_key(whose="OpenAI"):
    return rsa.generate_private_key(65537, 2048)


def error(status, code, message="No.", **headers):
    return Raw(json.dumps({"error": {"code": code, "message": message}}), status, headers)


def streamed(reply):
    """Text, or a `call(...)`, as the Responses API streams it."""
    if isinstance(reply, str):
        event = {"type": "response.output_text.delta", "delta": reply}
    else:
        item = {"type": "function_call", "call_id": "call_1", "namespace": "teamroom", **reply}
        event = {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 100, "output_tokens": 10}
    return Raw(sse(event, {"type": "response.completed", "response": {"usage": usage}}, done=False))


class OpenAI(loopback.Server):
    def __init__(self):
        super().__init__(_Handler)
        self.api, self.lock = f"{self.origin}/v1", threading.Lock()
        self.user, self.scope, self.lifetime = "ada", SCOPES, 3600
        self.forged, self.key = {}, signing_key()
        """Claims to put in the next ID token, and the key that signs it."""
        self.broken = {}
        """An answer to give at a path, in place of the right one."""
        self.script = lambda body: "Hello."
        self.fields = {"contract": contract(), "review": {"unmet": []}}
        self.clients, self.codes, self.access, self.refresh = [], {}, set(), {}
        self.authorized, self.renewals, self.issued, self.bodies, self.faults, self.paths = [], 0, [], [], [], []
        configure(f'[providers.chatgpt]\nurl = "{self.api}"\nissuer = "{self.origin}"\n')

    def sign_in(self, label=None):
        """Sign in within this process, with a browser on this machine."""
        with Attempt(providers.table()["chatgpt"], label) as attempt:
            httpx2.get(attempt.url, trust_env=False, follow_redirects=True).raise_for_status()
            return attempt.finish(attempt.callback())

    def sends_back_to(self, url):
        """The address at which a browser ends, once the person has agreed."""
        return httpx2.get(url, trust_env=False).headers["Location"]

    def log_in_over_ssh(self, command, *pasted_first):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as login:
            print("y", file=login.stdin, flush=True)
            url = next(line.strip() for line in login.stderr if "/authorize" in line)
            out, err = login.communicate("\n".join([*pasted_first, self.sends_back_to(url), ""]), timeout=60)
        return subprocess.CompletedProcess(command, login.returncode, out, err)

    def answer(self, path, given, bearer):
        self.paths.append(path)
        if path in self.broken:
            return self.broken[path]
        if path.startswith("/v1/") and bearer not in self.access:
            return Raw(json.dumps({"detail": f"{'.' * 280} {bearer} is not accepted"}), 401)
        return {
            "/.well-known/openid-configuration": self._discovery,
            "/keys": self._keys,
            "/api/accounts/authorize": self._authorize,
            "/api/accounts/oauth/token": self._token,
            "/revoke": self._revoke,
            "/v1/models": self._models,
            "/v1/responses": self._responses,
        }[path](given)

    def _discovery(self, _):
        return {
            "issuer": self.origin,
            "jwks_uri": f"{self.origin}/keys",
            "revocation_endpoint": f"{self.origin}/revoke",
        }

    def _keys(self, _):
        return {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True) | {"kid": "k"}]}

    def _authorize(self, query):
        is_new, back = query["client_id"] == "dynamic_agent_client", urlsplit(query["redirect_uri"])
        assert is_new or query["client_id"] in self.clients
        assert query.get("agent_name_hint") == ("teamroom" if is_new else None)
        assert query["ext_agent_host_id"].startswith("urn:uuid:")
        assert (back.scheme, back.hostname, back.path) == ("http", "127.0.0.1", "/auth/callback")
        assert (query["response_type"], query["scope"], query["resource"]) == ("code", SCOPES, self.api)
        assert query["code_challenge_method"] == "S256"
        self.authorized.append(query)
        result = {"code": secrets.token_urlsafe(), "state": query["state"]}
        if is_new:
            self.clients.append(f"oaiapp_{len(self.clients)}")
            result["client_id"] = self.clients[-1]
        self.codes[result["code"]] = query | result
        return Raw("", 302, {"Location": f"{query['redirect_uri']}?{urlencode(result)}"})

    def _token(self, form):
        assert form["resource"] == self.api and not {"scope", "client_secret"} & form.keys()
        if form["grant_type"] == "refresh_token":
            if self.refresh.pop(form["refresh_token"], None) != form["client_id"]:
                return error(401, "refresh_token_reused")
            self.renewals += 1
            return self._issue(form["client_id"], 3600)
        asked = self.codes.pop(form["code"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        assert (form["client_id"], form["redirect_uri"]) == (asked["client_id"], asked["redirect_uri"])
        claims = {"iss": self.origin, "aud": form["client_id"], "exp": time.time() + 3600, "nonce": asked["nonce"]}
        claims |= {"sub": self.user, "email": f"{self.user}@example.org"} | self.forged
        id_token = jwt.encode(claims, self.key, "RS256", {"kid": "k"})
        return self._issue(form["client_id"], self.lifetime) | {"id_token": id_token}

    def _issue(self, client, lifetime):
        access, refresh = f"at1.{secrets.token_hex(30)}", f"rt1.{secrets.token_hex(30)}"
        self.access.add(access)
        self.refresh[refresh] = client
        self.issued += [access, refresh]
        tokens = {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}
        return tokens | {"expires_in": lifetime, "scope": self.scope}

    def _revoke(self, form):
        assert form["token_type_hint"] == "refresh_token" and self.refresh.pop(form["token"]) == form["client_id"]
        return Raw("")

    def _models(self, _):
        listed = [{"slug": "sol", "context_window": 272000}, {"slug": "luna"}]
        return {
            "models": [{"slug": "inner", "visibility": "hide"}, *(each | {"visibility": "list"} for each in listed)]
        }

    def _responses(self, body):
        assert (body["store"], body["stream"]) == (False, True) and not UNSUPPORTED & body.keys()
        assert all(item.get("role") != "system" for item in body["input"])
        assert all(tool["type"] == "namespace" and tool["description"] for tool in body.get("tools", []))
        self.bodies.append(body)
        reply = self.fields.get(body.get("text", {}).get("format", {}).get("name")) or self.script(body)
        if isinstance(reply, dict) and "arguments" not in reply:
            reply = json.dumps(reply)
        return reply if isinstance(reply, Raw) else streamed(reply)


class _Handler(loopback.Handler):
    def do_GET(self):
        self._answer(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_form = self.headers["Content-Type"] == "application/x-www-form-urlencoded"
        self._answer(dict(parse_qsl(data)) if is_form else json.loads(data))

    def _answer(self, given):
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            with self.server.lock:
                found = self.server.answer(urlsplit(self.path).path, given, bearer)
        except (AssertionError, KeyError) as fault:
            self.server.faults.append((self.path, fault))
            found = error(400, "invalid_request")
        raw = found if isinstance(found, Raw) else Raw(json.dumps(found))
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(raw.body.encode()), **raw.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(raw.body.encode())
