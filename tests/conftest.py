import os
import signal
import socket
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from teamroom.agents.models import client
from teamroom.agents.web import fetch
from teamroom.agents.web.services import arxiv
from teamroom.workspace.settings import config
from tests.support.rig import OFFLINE, Rig, configure
from tests.support.scripted import ScriptedServer
from tests.support.tools import tool_context
from tests.support.web import Web

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch, request):
    """No test sees the user's settings, keys or folders."""
    for name in list(os.environ):
        if name.startswith(("TEAMROOM_", "OPENAI_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_", "AZURE_")) or name.endswith(
            ("_API_KEY", "HF_TOKEN")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TEAMROOM_HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    if not request.node.get_closest_marker("install"):  # pip has its settings there
        monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name, value in OFFLINE.items():
        monkeypatch.setenv(f"TEAMROOM_{name.upper()}", str(value).lower())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "PAUSES", (0.01, 0.01))


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    look_up = socket.getaddrinfo

    def guarded(host, *more, **named):
        assert host in ("127.0.0.1", "localhost", b"127.0.0.1", b"localhost"), f"a test looked up {host}"
        return look_up(host, *more, **named)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.close()


@pytest.fixture
def rig(tmp_path, server, monkeypatch):
    for service in ("ARXIV", "WIKIPEDIA"):  # for the commands that a test starts
        monkeypatch.setenv(f"TEAMROOM_{service}_URL", server.url)
    made = Rig(tmp_path / "work", server)
    yield made
    made.close()
    with suppress(OSError, ValueError):
        if (pid := int((made.folder.state / "engine.pid").read_text())) != os.getpid():
            os.kill(pid, signal.SIGKILL)


@pytest.fixture
async def context(tmp_path):
    async with tool_context(tmp_path / "work") as made:
        yield made


@pytest.fixture
def web(rig, monkeypatch):
    """The rig's runs search and fetch here."""
    made = Web()
    monkeypatch.setattr(fetch, "GAP", 0.001)
    monkeypatch.setattr(arxiv, "GAP", 0.001)
    rig.standing |= dict.fromkeys(["searxng_url", "arxiv_url", "wikipedia_url", "tavily_url", "serpapi_url"], made.url)
    rig.standing["allow_host"] = ["127.0.0.1"]
    yield made
    made.close()


@pytest.fixture
def openai(monkeypatch):
    """`login chatgpt` and `--model chatgpt` go here."""
    from tests.support.chatgpt import OpenAI

    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 1 127.0.0.1 22")
    made = OpenAI()
    yield made
    made.close()
    assert not made.faults


@pytest.fixture
def no_servers():
    """Where Ollama and the like are looked for, there is a server with no model."""
    empty = ScriptedServer()
    empty.pages.clear()
    names = ("ollama", "lmstudio", "llama-server", "vllm")
    before = config.config_file().read_text() if config.config_file().exists() else ""
    configure(before + "".join(f'[providers.{name}]\nurl = "{empty.url}"\n' for name in names))
    yield
    empty.close()


@pytest.fixture
def library(tmp_path):
    folder = tmp_path / "library"
    folder.mkdir()
    (folder / "lighthouse.md").write_text("The lighthouse at Skarn was built in 1871 by Ada Brenn.\n")
    (folder / "harbour.txt").write_text("The harbour freezes in January, and the ferry stops until spring.\n")
    (folder / "market.txt").write_text("The market sells herring and rope on Saturdays.\n")
    return [str(folder)]
