import stat
from pathlib import Path

import pytest

from teamroom.agents.models.choice import choose
from teamroom.workspace.settings import config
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
