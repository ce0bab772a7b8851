import codecs
import subprocess
import sys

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


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_settings_read_as_notepad_saves_them(tmp_path, mark, encoding):
    configure("")
    config.config_file().write_bytes(mark + 'team = "café"\r\nmax_calls = 5\r\n'.encode(encoding))
    (tmp_path / ".env").write_bytes(mark + "A_API_KEY=a\r\nB_API_KEY=b\r\n".encode(encoding))
    assert config.user_options().items() >= {"team": "café", "max_calls": 5}.items()
    assert config.api_keys().items() >= {"A_API_KEY": "a", "B_API_KEY": "b"}.items()


def test_a_config_in_a_code_page_is_refused_with_the_fix_but_a_dot_env_gives_its_keys(tmp_path):
    (tmp_path / ".env").write_bytes("# café\nA_API_KEY=a\n".encode("cp1252"))
    assert config.api_keys()["A_API_KEY"] == "a"
    configure("")
    config.config_file().write_bytes('team = "café"'.encode("cp1252"))
    with pytest.raises(Problem, match=r"config\.toml has a byte that is not UTF-8\. Save it as UTF-8"):
        config.user_options()


def test_reading_settings_loads_no_detector_of_encodings(tmp_path):
    configure("max_calls = 5")
    (tmp_path / ".env").write_text("A_API_KEY=a\n")
    code = f"import sys, {config.__name__} as c; c.user_options(); c.api_keys(); print('chardet' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_dot_env_supplies_keys_and_nothing_else(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("OPENAI_API_KEY='a'\nexport TEAMROOM_API_KEY=b\nTEAMROOM_BASE_URL=http://x\n")
    monkeypatch.setenv("TEAMROOM_API_KEY", "c")
    keys = config.api_keys()
    assert (keys["OPENAI_API_KEY"], keys["TEAMROOM_API_KEY"]) == ("a", "c")
    assert "TEAMROOM_BASE_URL" not in keys and "base_url" not in config.user_options()
