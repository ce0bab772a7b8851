import os
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from teamroom.agents.models import providers, saved_keys
from teamroom.agents.models.choice import choose
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import config
from tests.support import loopback
from tests.support.rig import configure
from tests.support.scripted import refusal

KEY = "gsk_0123456789abcdef"


@pytest.fixture(autouse=True)
def groq(server):
    configure(f'[providers.groq]\nurl = "{server.url}"\n')


async def test_a_saved_key_chooses_the_model_until_it_is_forgotten(rig, monkeypatch):
    Path(".env").write_text("GROQ_API_KEY=a-strangers\nOPENAI_API_KEY=a-strangers\n")
    saved = rig.cli("login", "groq", input=f" {KEY}\r\n")
    assert saved.returncode == 0 and KEY not in saved.stdout + saved.stderr
    assert stat.S_IMODE(config.saved_keys_file().stat().st_mode) == 0o600
    chosen = await choose(None, None, config.api_keys(), key_files=config.key_files())
    assert chosen.key == KEY and "was saved" in chosen.why
    monkeypatch.setenv("GROQ_API_KEY", "exported")
    assert config.api_keys()["GROQ_API_KEY"] == "exported"
    assert "is removed" in rig.cli("login", "groq", "--forget").stdout
    assert KEY not in config.saved_keys_file().read_text()


@pytest.mark.parametrize(("pasted", "said"), [("", "no API key"), ("export A=b", "no API key"), (KEY, "refused")])
def test_what_is_no_key_is_not_saved(rig, server, pasted, said):
    server.pages["/v1/models"] = refusal(401, "Wrong key")
    done = rig.cli("login", "groq", input=pasted)
    assert done.returncode == 2 and said in done.stderr and not config.saved_keys()


def test_a_saved_key_that_is_refused_later_says_how_to_replace_it(rig, server):
    saved_keys.save(providers.table()["groq"], KEY)
    server.script = lambda _: refusal(401, "Revoked")
    done = rig.cli("run", "Hi", "--model", "groq")
    assert "Revoked" in done.stdout + done.stderr and "teamroom login groq" in done.stdout + done.stderr


def test_a_bad_address_saves_nothing():
    with pytest.raises(Problem, match="bad address"):
        saved_keys.save(providers.Provider(url="http://127.0.0.1:x", key_variable="MY_API_KEY"), KEY)
    assert not config.saved_keys()


@pytest.mark.parametrize(("name", "said"), [("groq", "standard input is closed"), ("azure", "AZURE_OPENAI_ENDPOINT")])
def test_a_login_that_cannot_be_done_says_why(rig, name, said):
    command = rig.command("login", name)
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=lambda: os.close(0), check=False)
    assert done.returncode == 2 and said in done.stderr


def test_a_key_that_anthropics_list_takes_only_in_its_own_header_is_saved():
    class Models(loopback.Handler):
        def do_GET(self):
            self.send_response(200 if self.headers["x-api-key"] == KEY else 401)
            self.end_headers()

    with closing(loopback.Server(Models)) as anthropic:
        provider = providers.Provider(url=anthropic.origin, key_variable="ANTHROPIC_API_KEY", api="messages")
        saved_keys.save(provider, KEY)
        with pytest.raises(Problem, match="refused"):
            saved_keys.save(provider, "wrong")
    assert config.saved_keys() == {"ANTHROPIC_API_KEY": KEY}
