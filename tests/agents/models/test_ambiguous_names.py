"""A model's name that could be one on the person's own server never takes their work to a hosted provider."""

from pathlib import Path

import pytest

from teamroom.agents.engine import run_options
from teamroom.agents.models import providers, saved_keys
from teamroom.agents.teams.roster import Agent, Roster
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config
from tests.support.rig import configure
from tests.support.scripted import ScriptedServer, refusal

OPTIONS = ("model", "fallback_model", "worker_model")
PLACES = (*OPTIONS, "member's model", "member's fallback_model", "member's checker_model")


@pytest.fixture(autouse=True)
def hosted():
    server = ScriptedServer()
    configure("".join(f'[providers.{name}]\nurl = "{server.url}"\n' for name in ("mistral", "openai")))
    yield server
    server.close()


@pytest.fixture
def give_key(monkeypatch):
    def give(how, name):
        provider = providers.table()[name]
        if "saved" in how:
            saved_keys.save(provider, "the-key")
        if "exported" in how:
            monkeypatch.setenv(provider.key_variable, "the-key")
        if how == ".env":
            Path(".env").write_text(f"{provider.key_variable}=the-key\n")

    return give


@pytest.fixture
def address_of(rig):
    """Where a model that is named in this place would be called, with the person's server in their config."""

    async def address(spec, place, **flags):
        member = Agent(**{} if place in OPTIONS else {place.split()[1]: spec})
        roster, flags = Roster("solo", {"solo": member}), flags | ({place: spec} if place in OPTIONS else {})
        standing = {"base_url": rig.server.url, "embeddings": "off"}
        setup = Setup(flags=flags, standing=standing, keys=config.api_keys(), key_files=config.key_files())
        resolved = await run_options.resolve(run_options.for_new_run(rig.folder, setup), roster, setup, [], None)
        if place == "model":
            return resolved.endpoint.url
        return (await run_options.endpoint_for(spec, resolved.options, roster, setup)).url

    return address


@pytest.mark.parametrize("how", ["saved", "exported", ".env"])
async def test_ollamas_name_stays_on_the_persons_server(rig, give_key, address_of, how):
    give_key(how, "mistral")
    for spec in ("mistral", "mistral:7b", "mistral:latest", "mistral:7B-instruct-q4_0"):
        assert {await address_of(spec, place) for place in PLACES} == {rig.server.url}


@pytest.mark.parametrize(
    ("how", "spec", "leaves"),
    [
        ("exported", "openai:brand-new", True),
        ("exported", "mistral:mistral-large-latest", True),
        ("saved", "mistral:mistral-large-latest", True),
        ("saved and exported", "openai:brand-new", True),
        ("saved", "mistral:", True),
        ("saved", "mistral:my-own", False),
        (".env", "openai:gpt-4o", False),
    ],
)
async def test_what_takes_a_model_away_from_the_server(rig, hosted, give_key, address_of, how, spec, leaves):
    give_key(how, spec.partition(":")[0])
    assert {await address_of(spec, place) for place in PLACES} == {hosted.url if leaves else rig.server.url}


@pytest.mark.parametrize("place", PLACES)
async def test_a_providers_name_that_the_server_lists_too_is_refused(rig, give_key, address_of, place):
    give_key("exported", "openai")
    rig.server.pages["/v1/models"]["data"].append({"id": "openai:gpt-4o"})
    with pytest.raises(Problem, match="could be OpenAI's, or the model of that name at http"):
        await address_of("openai:gpt-4o", place)


@pytest.mark.parametrize("spec", ["mistral", "mistral:7b"])
async def test_a_fallback_is_refused_once_its_server_is_left_behind(give_key, address_of, spec):
    give_key("saved", "mistral")
    with pytest.raises(Problem, match=f"write ollama:{spec}"):
        await address_of(spec, "fallback_model", model="local")


@pytest.mark.parametrize("option", ["model", "embeddings"])
def test_with_no_server_ollamas_name_is_refused(rig, hosted, give_key, option):
    give_key("saved", "mistral")
    done = rig.cli("run", "Hello", "--team", "assistant", f"--{option}", "mistral:7b")
    assert done.returncode == 2 and "write ollama:mistral:7b" in done.stderr and not hosted.asked


@pytest.mark.parametrize("name", ["7b", "mistral-large-latest"])
def test_a_run_falls_back_to_a_provider_only_by_its_own_name_and_says_so(rig, hosted, give_key, name):
    give_key("saved", "mistral")
    rig.keys, hosted.script = config.api_keys(), lambda _: "From Mistral."

    def own(asked):
        return refusal(404, "No such model") if asked.body["model"] == "scripted" else "From here."

    answer = rig.run("Go", own, team="assistant", fallback_model=f"mistral:{name}").answer
    is_told = any("Mistral hosts it" in each.text for each in rig.events(ev.Notice))
    expected = ("From here.", False, False) if name == "7b" else ("From Mistral.", True, True)
    assert (answer, bool(hosted.asked), is_told) == expected
