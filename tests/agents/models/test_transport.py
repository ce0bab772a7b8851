"""What goes over the wire beside the body: keys, headers, proxies, certificates and errors."""

import ssl
import subprocess
from contextlib import closing

import pytest
from anthropic import Anthropic

from teamroom.agents import network
from teamroom.agents.models import providers
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.models.wire.transport import PATHS, Transport
from teamroom.workspace.errors import Problem
from tests.support.scripted import Raw, ScriptedServer

BODY = b'{"model": "m", "messages": [{"role": "system", "content": ""}]}'


@pytest.fixture
def server(server):
    server.paths, server.script = tuple(PATHS.values()), lambda _: Raw("Hello.")
    return server


async def post(endpoint):
    transport = Transport(endpoint)
    try:
        async with transport.post(endpoint.provider.api, BODY) as response:
            return (await response.aread()).decode()
    finally:
        await transport.close()


def at(server, provider):
    return Endpoint(f"{provider}:m", "m", server.url, "key", providers.table()[provider])


@pytest.mark.parametrize("provider", ["openai", "azure", "anthropic", "gemini"])
async def test_the_key_is_a_bearer_token(server, provider):
    assert await post(at(server, provider)) == "Hello."
    assert {"authorization": "Bearer key", "content-type": "application/json"}.items() <= server.asked[
        0
    ].headers.items()


async def test_anthropic_gets_the_key_and_version_as_its_sdk_sends_them(server):
    await post(at(server, "anthropic"))
    with Anthropic(api_key="key", base_url=server.origin) as sdk:
        sdk.post("/v1/messages", content=BODY, cast_to=str)
    ours, theirs = (asked.headers for asked in server.asked)
    for name in ("authorization", "x-api-key", "anthropic-version"):
        assert ours.get(name) == theirs.get(name)


@pytest.mark.parametrize(
    ("variable", "value", "sent"),
    [
        ("OPENAI_ORG_ID", "org-1", {"openai-organization": "org-1"}),
        ("OPENAI_PROJECT_ID", "proj-1", {"openai-project": "proj-1"}),
        ("OPENAI_CUSTOM_HEADERS", "X-A: b:c\r\n\nauthorization:Basic d", {"x-a": "b:c", "authorization": "Basic d"}),
        ("ANTHROPIC_CUSTOM_HEADERS", "anthropic-beta: new", {"anthropic-beta": "new"}),
    ],
)
async def test_a_provider_gets_the_headers_that_its_variables_give(server, monkeypatch, variable, value, sent):
    monkeypatch.setenv(variable, value)
    await post(at(server, variable.partition("_")[0].lower()))
    assert sent.items() <= server.asked[0].headers.items()


@pytest.mark.parametrize(("spec", "name"), [("m", "m"), ("openai:m", "openai:m"), ("groq:m", "m")])
async def test_openais_settings_do_not_go_to_another_server(server, monkeypatch, spec, name):
    for variable, value in {"API_KEY": "sk-open", "ORG_ID": "org-open", "CUSTOM_HEADERS": "X-Token: x-open"}.items():
        monkeypatch.setenv(f"OPENAI_{variable}", value)
    await post(Endpoint(spec, name, server.url))
    assert "-open" not in str(server.asked[0].headers)


def test_a_header_that_cannot_be_sent_names_its_variable(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "“org-1”")
    with pytest.raises(Problem, match="OPENAI_ORG_ID holds a character"):
        Transport(at(server, "openai"))


async def test_a_redirect_is_followed_and_another_server_gets_no_key(server):
    with closing(ScriptedServer(lambda _: Raw("Moved in."))) as other:
        server.script = lambda _: Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        assert await post(at(server, "groq")) == "Moved in."
    assert "authorization" not in other.asked[0].headers


@pytest.mark.parametrize(
    ("body", "said"),
    [('{"error": {"message": "Slow down"}}', "Slow down"), ("<p>Busy</p>\n", "<p>Busy</p>"), ("", "Too Many Requests")],
)
async def test_an_error_keeps_its_status_its_words_and_its_wait(server, body, said):
    server.script = lambda _: Raw(body, 429, {"Retry-After": "7"})
    with pytest.raises(Refusal) as raised:
        await post(at(server, "openai"))
    assert (raised.value.status, raised.value.said, raised.value.wait) == (429, said, 7)


@pytest.mark.parametrize(
    ("is_local", "no_proxy", "answer"), [(False, "", "By proxy."), (False, "127.0.0.1", "Hello."), (True, "", "Hello.")]
)
async def test_the_proxy_is_for_other_machines(server, monkeypatch, is_local, no_proxy, answer):
    monkeypatch.setattr(network, "is_loopback", lambda _: is_local)  # a test has no other machine
    with closing(ScriptedServer(lambda _: Raw("By proxy."))) as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", no_proxy)
        assert await post(at(server, "groq")) == answer


@pytest.fixture
def certificate(server, tmp_path):
    """Puts the server behind TLS, with a certificate that it has signed itself."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    network.certificates.cache_clear()
    yield certificate
    network.certificates.cache_clear()


async def test_a_certificate_is_trusted_through_ssl_cert_file(server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert await post(at(server, "openai")) == "Hello."


async def test_a_server_with_an_unknown_certificate_is_sent_nothing(server, certificate):
    with pytest.raises(ConnectionError):
        await post(at(server, "openai"))
    assert not server.asked
