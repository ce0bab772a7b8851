import asyncio
import json
import socket
import stat
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from teamroom.agents.models import choice, discovery, providers, saved_keys
from teamroom.agents.models.chatgpt import accounts, session
from teamroom.agents.models.chatgpt.sign_in import Attempt
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import CapReached, ModelError, Request, Silent, Turn
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import config, home
from tests.support import chatgpt
from tests.support.chatgpt import CAP, error
from tests.support.rig import configure, until
from tests.support.scripted import Gate, Raw, call, contract, sse, write

TOKEN = "/api/accounts/oauth/token"
PLAN = {"model": "chatgpt", "base_url": None, "team": "assistant"}


async def hello():
    model = Model(await choice.choose("chatgpt:sol", None, {}))
    try:
        request = Request("Be brief.", [Turn("user", "Hi")], max_tokens=50, temperature=0.2)
        return (await model.complete(request, Silent())).text
    finally:
        await model.close()


def in_turn(*replies):
    return lambda body: replies[sum(item["type"] == "function_call" for item in body["input"])]


def test_signing_in_over_ssh_pays_for_a_run_and_no_token_is_stored_with_it(openai, rig):
    login = openai.log_in_over_ssh(rig.command("login", "chatgpt"), f"{openai.origin}/auth/callback?state=é", "what?")
    assert login.returncode == 0 and "as ada@example.org" in login.stdout and "settings/usage" in login.stdout
    assert login.stderr.count("That is not where this sign-in ended") == 2
    assert stat.S_IMODE(accounts.path().stat().st_mode) == 0o600

    openai.fields["contract"], openai.script = contract("a.md"), in_turn(write("a.md", "Rain."), "Written.")
    assert rig.run("Write a.md", **PLAN).status == "done" and rig.read("a.md") == "Rain."
    assert rig.events(ev.ModelChosen)[0].model == "chatgpt:sol" and rig.events(ev.Profiled)[0].window == 272000
    assert any("your ChatGPT plan. Manage usage" in each.text for each in rig.events(ev.Notice))
    assert all(each.cost is None for each in rig.events(ev.Usage))
    sent_back = [item for body in openai.bodies for item in body["input"] if item["type"] == "function_call"]
    assert sent_back and all(item["namespace"] == "teamroom" for item in sent_back)

    openai.broken["/v1/responses"] = error(400, "odd", "." * 280 + openai.issued[0])
    assert rig.run("Again", **PLAN).status == "failed"
    rig.close()
    stored = [path for folder in (rig.root, home.config_dir()) for path in folder.rglob("*") if path.is_file()]
    for text in [login.stdout + login.stderr, *(p.read_text("latin-1") for p in stored if p != accounts.path())]:
        assert not any(token[:14] in text for token in openai.issued)


def test_nothing_is_opened_without_consent(openai, rig):
    login = rig.cli("login", "chatgpt", input="\n")
    assert login.returncode == 2 and "in the background" in login.stderr and "/authorize" not in login.stderr


def test_signing_out_revokes_and_the_registration_is_used_again(openai, rig):
    openai.sign_in()
    assert rig.cli("login", "chatgpt", "--forget").stdout == "You are signed out of ChatGPT.\n"
    assert not openai.refresh and openai.issued[1] not in accounts.path().read_text()
    with pytest.raises(Problem, match=r"not signed in.*teamroom login chatgpt"):
        rig.start("Hi", **PLAN)
    openai.sign_in()
    first, second = openai.authorized
    assert (second["client_id"], second["login_hint"]) == ("oaiapp_0", "ada@example.org") and "prompt" not in second
    assert second["ext_agent_host_id"] == first["ext_agent_host_id"] and second["state"] != first["state"]


@pytest.mark.parametrize("path", ["/revoke", "/.well-known/openid-configuration"])
def test_a_sign_out_that_is_not_confirmed_still_removes_the_tokens(openai, server, monkeypatch, path):
    monkeypatch.setattr(session, "REVOKING_PAUSES", (0,))
    openai.sign_in()
    server.pages["/revoke"] = {"revoked": True}  # it is not the issuer, so it is not to be asked
    openai.broken[path] = Raw("", 503) if path == "/revoke" else {"revocation_endpoint": f"{server.origin}/revoke"}
    assert not session.sign_out(None) and openai.issued[1] not in accounts.path().read_text()


@pytest.mark.parametrize("forged", [{"nonce": "old"}, {"aud": "other"}, {"iss": "http://other"}, {"exp": 1}, {}])
def test_an_identity_that_does_not_verify_is_not_kept(openai, forged):
    openai.forged, openai.key = forged, chatgpt.signing_key("OpenAI" if forged else "a stranger")
    with pytest.raises(Problem, match="could not be verified"):
        openai.sign_in()
    assert not accounts.is_signed_in(providers.table()["chatgpt"])


def test_a_failed_exchange_registers_no_second_client(openai):
    openai.broken[TOKEN] = Raw(json.dumps({"error": "invalid_grant"}), 400)
    with pytest.raises(Problem, match="invalid_grant"):
        openai.sign_in()
    openai.broken.clear()
    assert openai.sign_in().client_id == "oaiapp_0" and len(openai.clients) == 1


@pytest.mark.parametrize(
    ("callback", "said"),
    [({"error": "access_denied"}, "you declined"), ({"code": "c"}, "did not finish registering")],
)
def test_a_callback_with_no_grant_exchanges_nothing(openai, callback, said):
    with Attempt(providers.table()["chatgpt"]) as attempt, pytest.raises(Problem, match=said):
        attempt.finish(callback)
    assert not openai.paths


async def test_a_plan_that_was_withheld_is_not_used_and_is_asked_for_again(openai):
    openai.scope = "openid profile email"
    with pytest.raises(Problem, match="did not allow"):
        openai.sign_in()
    with pytest.raises(Problem, match="not allowed teamroom"):
        await hello()
    openai.scope = chatgpt.SCOPES
    openai.sign_in()
    assert openai.authorized[1]["prompt"] == "consent" and await hello() == "Hello."


def test_accounts_are_kept_apart(openai):
    ada = openai.sign_in()
    openai.user = "bo"
    with pytest.raises(Problem, match=r"not the account of ada@example\.org"):
        openai.sign_in()
    bo = openai.sign_in("work")
    assert accounts.read().by_label == {"default": ada, "work": bo} and accounts.read().active == "work"
    assert session.sign_out("work") and accounts.read().by_label["default"] == ada


def test_processes_that_renew_at_once_spend_the_refresh_token_once(openai):
    openai.lifetime = 1
    openai.sign_in()
    program = (
        "import asyncio; from teamroom.agents.models import choice; print(flush=True); input(); "
        "print(asyncio.run(choice.choose('chatgpt', None, {})).spec)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", program], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor() as threads:
        said = list(threads.map(lambda process: process.communicate("\n", 60)[0], processes))
    assert said == ["chatgpt:sol\n"] * 3 and openai.renewals == 1


async def test_a_call_that_is_cancelled_in_mid_renewal_loses_no_token(openai):
    openai.lifetime = 1
    openai.sign_in()
    asked, answer = [], openai.answer

    def cancel_first(*request):
        if not asked:
            asked.append(loop.call_soon_threadsafe(calling.cancel))
            until(calling.done)
        return answer(*request)

    openai.answer, loop = cancel_first, asyncio.get_running_loop()
    calling = asyncio.create_task(hello())
    await asyncio.wait([calling])
    assert calling.cancelled() and await hello() == "Hello." and openai.renewals == 1


async def test_a_refused_token_is_renewed_and_a_disconnection_asks_for_a_sign_in(openai):
    openai.sign_in()
    openai.access.clear()
    assert await hello() == "Hello." and openai.renewals == 1
    openai.access.clear()
    openai.refresh.clear()
    with pytest.raises(ModelError, match=r"sign-in has ended.*teamroom login chatgpt"):
        await hello()
    assert accounts.read().by_label["default"].tokens is None


async def test_an_outage_costs_no_sign_in(openai):
    openai.lifetime = 100
    openai.sign_in()
    openai.broken = {TOKEN: Raw("", 503)}
    assert await hello() == "Hello."  # the old token has not yet ended
    openai.access.clear()
    with pytest.raises(ModelError, match=r"could not be renewed.*503"):
        await hello()
    openai.broken.clear()
    assert await hello() == "Hello."


@pytest.mark.parametrize(
    ("answer", "calls", "said"),
    [
        (error(403, "subscription_sharing_user_not_eligible", x_request_id="req_7"), 1, "req_7.*cannot use its plan"),
        (Raw(json.dumps({"detail": "Not in your region"}), 403), 1, "Not in your region"),
        (Raw("", 404), 1, "HTTP 404"),
        (error(400, "subscription_sharing_unsupported_capability"), 1, "HTTP 400"),
        (error(503, "subscription_sharing_usage_unavailable"), 3, "HTTP 503"),
    ],
)
async def test_only_what_may_pass_is_tried_again_and_on_no_other_route(openai, answer, calls, said):
    openai.sign_in()
    openai.paths.clear()
    openai.broken["/v1/responses"] = answer
    with pytest.raises(ModelError, match=said):
        await hello()
    assert openai.paths == ["/v1/responses"] * calls


async def test_a_cap_says_when_it_lifts_only_if_openai_does(openai):
    openai.sign_in()
    openai.script = lambda _: error(429, CAP, retry_after=7500)
    with pytest.raises(CapReached, match=r"lifts in 2h05m, on \w+ \d"):
        await hello()
    openai.script = lambda _: Raw(sse({"type": "response.failed", "response": {"error": {"code": CAP}}}))
    with pytest.raises(CapReached, match=r"did not say when it lifts.*chatgpt\.com/settings/usage"):
        await hello()
    assert len(openai.bodies) == 2


def test_a_cap_halts_the_run_and_a_resume_repeats_nothing(openai, rig):
    openai.sign_in()
    openai.fields["contract"], openai.script = contract("a.md"), in_turn(write("a.md", "Rain."), error(429, CAP))
    halted = rig.run("Write a.md", **PLAN)
    assert halted.status == "limit" and "Usage limit reached" in halted.answer and rig.events(ev.PlanCapped)
    openai.script = in_turn(None, "Written.")
    assert rig.resume(model="chatgpt:sol", base_url=None).status == "done" and len(rig.events(ev.ToolFinished)) == 1


def test_a_cap_while_claims_are_judged_leaves_them_for_the_resume(openai, rig, library):
    openai.sign_in()
    claim = "The lighthouse at Skarn was built in 1871"
    openai.script = in_turn(call("search_sources", query="lighthouse"), f"{claim} [S1].")
    openai.fields["claims"] = error(429, CAP)
    assert rig.run("When was the lighthouse built?", sources=library, **PLAN).status == "limit"
    openai.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "supported", "quotes": [claim]}]}
    finished = rig.resume(model="chatgpt:sol", base_url=None)
    assert finished.status == "done" and "1 supported" in finished.made


@pytest.mark.parametrize("option", ["model", "fallback_model", "worker_model"])
def test_a_private_run_refuses_the_plan_even_by_name(openai, rig, option):
    openai.sign_in()
    openai.paths.clear()
    with pytest.raises(Problem, match="private, and chatgpt:sol would send"):
        rig.start("Hi", private=True, **{option: "chatgpt:sol"} | ({"base_url": None} if option == "model" else {}))
    assert not openai.paths and not rig.events(ev.RunStarted)


def test_a_live_private_run_cannot_be_switched_to_the_plan(openai, rig):
    openai.sign_in()
    gate = Gate()
    run = rig.start("Hi", lambda _: gate.hold("…"), private=True, team="assistant")
    gate.wait()
    with pytest.raises(Problem, match="private"):
        rig.send(cmd.Adjust(run=run, setup=cmd.Setup(flags={"model": "chatgpt"})))


async def test_the_plan_ranks_below_ones_own_keys_and_above_a_strangers(openai, no_servers):
    openai.sign_in()
    keys = {"GROQ_API_KEY": "k"}
    assert (await choice.choose(None, None, {})).spec == "chatgpt:sol"
    assert (await choice.choose(None, None, {"HF_TOKEN": "k"})).spec.startswith("huggingface:")
    assert (await choice.choose(None, None, keys, key_files=keys)).spec == "chatgpt:sol"
    assert (await choice.choose(None, None, keys)).spec.startswith("groq:")
    assert (await choice.choose(None, None, {}, private=True)).spec == "local"
    assert await choice.available(None, {}) == ["chatgpt:sol", "chatgpt:luna", "local"]
    assert (await discovery.describe(await choice.choose("chatgpt:luna", None, {}))).window == 128000


async def test_logging_in_moves_no_run_off_an_exported_key_or_ones_own_server(openai, no_servers, server, monkeypatch):
    async def chosen():
        return (await choice.choose(None, None, config.api_keys())).spec.partition(":")[0]

    openai.sign_in()
    config.saved_keys_file().write_text('ANTHROPIC_API_KEY = "saved"')
    assert await chosen() == "anthropic"
    configure(config.config_file().read_text() + f'[providers.mine]\nurl = "{server.url}"\n')
    assert await chosen() == "mine"
    monkeypatch.setenv("GROQ_API_KEY", "exported")
    assert await chosen() == "groq"
    monkeypatch.setenv("ANTHROPIC_API_KEY", "saved")
    assert await chosen() == "anthropic"


async def test_a_sign_in_that_has_ended_moves_no_later_run_to_another_model(openai, no_servers):
    async def end():
        openai.sign_in()
        openai.access.clear()
        openai.refresh.clear()
        for _ in range(2):
            with pytest.raises(Problem, match=r"sign-in has ended.*teamroom login chatgpt"):
                await choice.choose(None, None, strangers, key_files=strangers)

    strangers = {"GROQ_API_KEY": "k"}
    await end()
    assert await choice.available(None, {}) == ["local"]
    openai.sign_in()
    assert await hello() == "Hello."
    await end()
    assert session.sign_out(None) and (await choice.choose(None, None, {})).spec == "local"


async def test_a_token_that_the_list_of_models_refuses_asks_for_a_sign_in(openai):
    openai.sign_in()
    openai.broken["/v1/models"] = error(401, "invalid_token")
    with pytest.raises(ModelError, match=r"HTTP 401.*teamroom login chatgpt"):
        await choice.choose("chatgpt", None, {})


async def test_secrets_that_were_moved_here_for_all_to_read_are_saved_for_their_owner_only(openai, server):
    openai.lifetime = 1
    openai.sign_in()
    files = accounts.path(), config.saved_keys_file()
    for file in files:
        file.touch()
        file.chmod(0o644)
    await hello()
    saved_keys.save(providers.Provider(url=server.url, key_variable="MY_API_KEY"), "k")
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600, 0o600]


def test_a_browser_that_drops_a_connection_prints_nothing(openai, capsys, monkeypatch):
    with Attempt(providers.table()["chatgpt"]) as attempt:
        listener, is_handled = attempt._listener, threading.Event()
        monkeypatch.setattr(listener, "shutdown_request", lambda request: (request.close(), is_handled.set()))
        with socket.create_connection(listener.server_address) as spare:
            spare.sendall(b"GET /favicon")
            spare.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # closing it is a reset
        assert is_handled.wait(60)
    assert not capsys.readouterr().err


def test_a_cap_at_the_first_call_is_resumed_with_the_goal_read_anew(openai, rig):
    openai.sign_in()
    openai.fields["contract"] = error(429, CAP)
    openai.script = lambda _: error(429, CAP)
    halted = rig.run("Write a.md", **PLAN)
    assert halted.status == "limit" and "Usage limit reached" in halted.answer
    openai.fields["contract"], openai.script = contract("a.md"), in_turn(write("a.md", "Rain."), "Written.")
    assert rig.resume(model="chatgpt:sol", base_url=None).status == "done" and rig.read("a.md") == "Rain."


async def test_a_token_goes_to_no_other_server(openai, server, monkeypatch):
    openai.sign_in()
    server.script, server.paths = lambda _: chatgpt.streamed("Elsewhere."), ("/responses",)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert await hello() == "Hello."
    openai.broken["/v1/responses"] = Raw("", 307, {"Location": f"{server.url}/responses"})
    assert await hello() == "Elsewhere." and "authorization" not in server.asked[0].headers
    configure(f'[providers.chatgpt]\nurl = "{server.url}"\nissuer = "{openai.origin}"')
    with pytest.raises(Problem, match="not signed in"):
        await hello()
    configure(f'[providers.chatgpt]\nurl = "{server.url}"')  # the user's own server, under that name
    server.script, server.paths = lambda _: "Mine.", ("/chat/completions",)
    assert await hello() == "Mine." and server.asked[-1].headers["authorization"] == "Bearer none"
