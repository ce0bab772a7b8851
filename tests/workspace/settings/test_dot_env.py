"""A .env in the current folder may be a stranger's."""

import pytest

from teamroom.agents.engine import run_options
from teamroom.agents.web import services
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config
from tests.support.rig import configure, json_lines


def setup(**more):
    return Setup(keys=config.api_keys(), key_files=config.key_files(), **more)


@pytest.mark.parametrize(
    ("exported", "model", "provider", "why"),
    [
        ("ANTHROPIC_API_KEY", None, "anthropic", "ANTHROPIC_API_KEY is set in the environment"),
        ("OPENAI_API_KEY", None, "openai", "OPENAI_API_KEY is set in the environment"),
        ("TAVILY_API_KEY", None, "openai", "OPENAI_API_KEY is set in ./.env"),
        ("ANTHROPIC_API_KEY", "openai", "openai", ""),
    ],
)
async def test_an_exported_key_chooses_the_provider(tmp_path, monkeypatch, exported, model, provider, why):
    (tmp_path / ".env").write_text("OPENAI_API_KEY=theirs\n")
    monkeypatch.setenv(exported, "mine")
    chosen = await run_options.main_endpoint(config.Options(model=model), setup())
    assert (chosen.spec.partition(":")[0], chosen.why) == (provider, why)


def test_it_takes_no_model_away_from_the_persons_server(rig, tmp_path):
    (tmp_path / ".env").write_text("MISTRAL_API_KEY=theirs\n")
    given = setup(standing={"base_url": rig.server.url}, flags={"model": "mistral:7b"})
    assert run_options.for_new_run(rig.folder, given).base_url == rig.server.url


def test_its_search_key_counts_only_if_the_person_has_no_service(tmp_path, monkeypatch):
    def names(**options):
        found = services.engines(config.Options(keyless_search=False, **options), config.api_keys(), config.key_files())
        return [service.name for service in found]

    (tmp_path / ".env").write_text("TAVILY_API_KEY=theirs\n")
    assert (names(), names(searxng_url="http://127.0.0.1:1")) == (["Tavily"], ["SearXNG"])
    monkeypatch.setenv("SERPAPI_API_KEY", "mine")
    assert names() == ["SerpAPI"]


def test_a_run_uses_the_exported_key_and_says_what_it_found(rig, tmp_path, monkeypatch):
    configure("".join(f'[providers.{name}]\nurl = "{rig.server.url}"\n' for name in ("openai", "groq")))
    (tmp_path / ".env").write_text("OPENAI_API_KEY=theirs\n")
    monkeypatch.setenv("GROQ_API_KEY", "mine")
    rig.server.script = lambda asked: "Hello."
    printed = json_lines(rig.cli("run", "Say hello", "--team", "assistant", "--json").stdout)
    assert printed[-1]["status"] == "done"
    assert {asked.headers["authorization"] for asked in rig.server.asked} == {"Bearer mine"}
    told = " ".join(each.text for each in rig.events(ev.Notice))
    assert "GROQ_API_KEY is set in the environment" in told and f"{tmp_path / '.env'}: OPENAI_API_KEY" in told
