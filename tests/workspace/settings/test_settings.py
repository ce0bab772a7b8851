import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import config, home


def configure(text):
    home.config_dir().mkdir(exist_ok=True)
    (home.config_dir() / "config.toml").write_text(text)


def test_flag_then_environment_then_config_then_default(monkeypatch):
    configure('team = "writing"\nmax_calls = 5\nmax_tokens = 6\nworkspace = "there"')
    monkeypatch.setenv("TEAMROOM_MAX_CALLS", "7")
    monkeypatch.setenv("TEAMROOM_MAX_TOKENS", "8")
    options = config.merge(config.user_options(), {"max_tokens": 9})
    assert (options.team, options.max_calls, options.max_tokens, options.yes) == ("writing", 7, 9, False)
    assert config.workspace_folder(None).name == "there"


@pytest.mark.parametrize(
    ("text", "told"),
    [("modle = 1", "Did you mean model"), ("max_calls = 0", "give a whole number >= 1"), ("yes = ", "not valid TOML")],
)
def test_a_bad_config_names_its_file(text, told):
    configure(text)
    with pytest.raises(Problem, match=rf"config\.toml.*{told}"):
        config.user_options()


def test_dot_env_supplies_keys_and_nothing_else(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("OPENAI_API_KEY='a'\nexport TEAMROOM_API_KEY=b\nTEAMROOM_BASE_URL=http://x\n")
    monkeypatch.setenv("TEAMROOM_API_KEY", "c")
    keys = config.api_keys()
    assert (keys["OPENAI_API_KEY"], keys["TEAMROOM_API_KEY"]) == ("a", "c")
    assert "TEAMROOM_BASE_URL" not in keys and "base_url" not in config.user_options()
