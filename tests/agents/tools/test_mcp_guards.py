"""An MCP server that lists its tools to anyone, and wants a sign-in only when one is called."""

import json
import subprocess
from contextlib import closing

import httpx2
import pytest

from teamroom.workspace.journal import events as ev
from tests.support import loopback
from tests.support.oauth import Issuer
from tests.support.rig import configure
from tests.support.scripted import call

SCHEMA = {"type": "object", "oneOf": [{"properties": {key: {"type": "string"}}, "required": [key]} for key in "ab"]}
WELL_KNOWN = "/.well-known/oauth-protected-resource/mcp"


class Guarded(loopback.Server):
    def __init__(self, issuer):
        super().__init__(_Handler)
        self.issuer, self.metadata_at = issuer, WELL_KNOWN
        self.guards = lambda tool: True
        self.called = []
        self.further_scope = ""


class _Handler(loopback.Handler):
    def do_GET(self):
        about = {"resource": f"{self.server.origin}/mcp", "authorization_servers": [self.server.issuer.origin]}
        self._send(200, about) if self.path == self.server.metadata_at else self._send(404, {})

    def do_POST(self):
        message, server = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        if message["method"] == "tools/call":
            if server.guards(message["params"]["name"]) and "good" not in self.headers.get("Authorization", ""):
                return self._send(401, {}, f'Bearer resource_metadata="{server.origin}{server.metadata_at}"')
            if server.further_scope and server.further_scope not in server.issuer.scopes:
                return self._send(403, {}, f'Bearer error="insufficient_scope", scope="{server.further_scope}"')
            server.called.append(message["params"]["name"])
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
        results = {"initialize": hello, "tools/list": {"tools": [{"name": "find", "inputSchema": SCHEMA}]}, "ping": {}}
        results["tools/call"] = {"content": [{"type": "text", "text": "Found."}]}
        if message["method"] in results:
            return self._send(200, {"jsonrpc": "2.0", "id": message["id"], "result": results[message["method"]]})
        unknown = {"jsonrpc": "2.0", "id": message.get("id"), "error": {"code": -32601, "message": "Method not found"}}
        return self._send(200 if "id" in message else 202, unknown)

    def _send(self, status, fields, challenge=""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if challenge:
            self.send_header("WWW-Authenticate", challenge)
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())


@pytest.fixture
def guarded(monkeypatch):
    monkeypatch.setenv("BROWSER", "true")
    with closing(Issuer()) as issuer, closing(Guarded(issuer)) as server:
        configure(f"[mcp.desk]\nurl = '{server.origin}/mcp'\nask = false")
        yield server


def log_in(rig):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(rig.command("login", "desk"), text=True, **pipes) as login:
        if url := next((line.split()[-1] for line in login.stderr if "/authorize" in line), None):
            print(httpx2.get(url, trust_env=False).headers["Location"], file=login.stdin, flush=True)
        assert login.wait(60) == 0
        return login.stdout.read()


def find(rig):
    return rig.use(call("desk_find", a="x"), team=rig.team("[agents.a]\ntools = ['mcp:desk']"))[0]


@pytest.mark.parametrize("guards", ["every call", "its own tools"])
def test_login_comes_before_any_run_and_calls_none_of_its_tools(rig, guarded, guards):
    if guards == "every call":
        guarded.metadata_at = "/elsewhere"
    else:
        guarded.guards = "find".__eq__
    assert log_in(rig) == "You are signed in to desk.\n" and "find" not in guarded.called
    assert find(rig) == "Found."


def test_login_uses_what_the_server_asked_of_a_run(rig, guarded):
    guarded.guards, guarded.metadata_at = "find".__eq__, "/elsewhere"
    assert "did not ask you to sign in" in log_in(rig)
    assert "`teamroom login desk`" in find(rig)
    assert "signed in" in log_in(rig) and find(rig) == "Found."


def test_login_asks_for_a_further_scope_that_a_call_needed(rig, guarded):
    assert "signed in" in log_in(rig) and find(rig) == "Found."
    guarded.further_scope = "files:write"
    assert "`teamroom login desk`" in find(rig)
    assert "signed in" in log_in(rig) and find(rig) == "Found."


def test_a_tool_with_several_forms_of_arguments_is_offered_with_one(rig, guarded):
    guarded.guards = lambda tool: False
    assert find(rig) == "Found."
    sent = rig.server.asked[0].body["tools"][0]["function"]["parameters"]
    assert "oneOf" not in sent and list(sent["properties"]) == ["a", "b"] and "oneOf" in sent["description"]
    assert any("desk_find" in each.text for each in rig.events(ev.Notice))
