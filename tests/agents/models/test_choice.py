import pytest

from teamroom.agents.engine import run_options
from teamroom.agents.models import discovery, providers
from teamroom.agents.models.choice import choose
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.commands import Setup
from tests.support.rig import configure
from tests.support.scripted import ScriptedServer, refusal


@pytest.fixture
def servers():
    """One of ours in place of each local provider's usual port."""
    made = {name: ScriptedServer() for name in ("ollama", "lmstudio", "llama-server", "vllm")}
    configure("".join(f'[providers.{name}]\nurl = "{server.url}"\n' for name, server in made.items()))
    yield made
    for server in made.values():
        server.close()


async def test_a_key_then_each_running_server_then_the_built_in_model(servers):
    chosen = await choose(None, None, {"OPENAI_API_KEY": "k"})
    assert chosen.spec.startswith("openai:") and "OPENAI_API_KEY" in chosen.why
    for name, server in servers.items():
        chosen = await choose(None, None, {})
        assert chosen.spec == f"{name}:scripted" and "is running" in chosen.why
        server.close()
    assert (await choose(None, None, {})).spec == "local"


async def test_a_llama_server_that_is_loading_is_waited_for(servers):
    class Loading(dict):
        refusals = [refusal(503, "Loading model")] * 2

        def get(self, path):
            return self.refusals.pop() if self.refusals else self[path]

    (server := servers["llama-server"]).without_tools()
    server.pages = Loading(server.pages)
    endpoint = await discovery.describe(await choose("llama-server:scripted", None, {}))
    assert (endpoint.window, endpoint.parameters) == (4096, 3_000_000_000)


async def test_an_embedder_is_never_chosen(servers):
    servers["ollama"].pages["/api/show"] = {"capabilities": ["embedding"]}
    servers["lmstudio"].pages["/v1/models"] = {"data": [{"id": "text-embedding-nomic"}, {"id": "qwen3"}]}
    assert (await choose(None, None, {})).spec == "lmstudio:qwen3"


async def test_ollama_says_what_it_serves(servers):
    servers["ollama"].pages["/api/show"] = {"capabilities": ["completion"]}
    endpoint = await discovery.describe(await choose("ollama:gemma3:4b", None, {}))
    assert (endpoint.name, endpoint.tool_mode, endpoint.window) == ("gemma3:4b", "schema", 4096)


@pytest.mark.parametrize(
    ("host", "url"),
    [("0.0.0.0", "http://127.0.0.1:11434/v1"), ("box:99", "http://box:99/v1"), ("https://box/", "https://box/v1")],
)
def test_ollama_host(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert providers.table()["ollama"].address == url


async def test_a_base_url_gets_only_its_own_key(server):
    endpoint = await choose("a:b", server.url, {"OPENAI_API_KEY": "theirs", "TEAMROOM_API_KEY": "ours"})
    assert (endpoint.name, endpoint.key) == ("a:b", "ours")


@pytest.mark.parametrize(
    ("spec", "url", "told"),
    [
        ("openai:gpt", None, "Set OPENAI_API_KEY"),
        ("olama:x", None, "Did you mean ollama"),
        ("m", "box:80", "Give a URL"),
    ],
)
async def test_a_bad_choice_names_its_fix(spec, url, told):
    with pytest.raises(Problem, match=told):
        await choose(spec, url, {})


def test_naming_a_provider_leaves_a_standing_server_behind(rig):
    def base_url(model):
        setup = Setup(standing={"base_url": rig.server.url, "model": "big"}, flags={"model": model})
        return run_options.for_new_run(rig.folder, setup).base_url

    assert (base_url("local"), base_url("qwen3:4b")) == (None, rig.server.url)
