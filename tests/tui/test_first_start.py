"""A person with no key, no server and no model on disk."""

import re

import pytest

from teamroom.agents.engine.time_left import TimeLeft
from teamroom.tui import describe
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.signals import Waiting
from teamroom.workspace.settings import config, home
from tests.support.chatgpt import CAP, error
from tests.support.rig import configure, until
from tests.support.terminal import Terminal, ctrl

CHOICES = ("Continue with ChatGPT", "Paste an API key", "GB download, minutes a goal")
KEY = "gsk_0123456789abcdef"


@pytest.fixture(autouse=True)
def bare(openai, no_servers, server, monkeypatch):
    """The hub has no model, so a download fails at once. Groq is the scripted server."""
    monkeypatch.setenv("HF_ENDPOINT", server.origin)
    configure(config.config_file().read_text() + f'[providers.groq]\nurl = "{server.url}"\n')
    server.script = lambda _: "From Groq."


def has_begun_a_download():
    return (home.cache_dir() / "models").exists()


def sign_in(terminal, openai):
    terminal.wait_for("Continue with ChatGPT? [y/N]")
    terminal.type("y\r")
    terminal.wait_until(lambda _: b"Paste its address here" in terminal.raw)
    terminal.type(openai.sends_back_to(re.search(rb"http\S+/authorize\S+", terminal.raw)[0].decode()) + "\r")


def paste_key(terminal):
    terminal.wait_for("Groq", "Whose model", "Hugging Face")
    terminal.wait_until(lambda _: terminal.raw.endswith(b"Its number: "))
    terminal.type(re.search(r"(\d+)  Groq", terminal.text)[1] + "\r")
    terminal.wait_for("it is not shown")
    terminal.type(f"{KEY}\r")


def test_the_command_line_offers_the_choices_and_goes_on_with_a_plan(rig, openai):
    with Terminal(rig.command("run", "Hi", "--team", "assistant")) as terminal:
        terminal.wait_for(*CHOICES, "Its number:")
        terminal.type("1\r")
        sign_in(terminal, openai)
        terminal.wait_for("Hello.")
    assert rig.events(ev.ModelChosen)[0].model == "chatgpt:sol" and not has_begun_a_download()


def test_the_command_line_takes_a_key_and_does_not_show_it(rig, server):
    with Terminal(rig.command("run", "Hi", "--team", "assistant")) as terminal:
        terminal.wait_for("Its number:")
        terminal.type("2\r")
        paste_key(terminal)
        terminal.wait_for("From Groq.")
    assert server.asked[0].headers["authorization"] == f"Bearer {KEY}" and KEY.encode() not in terminal.raw


def test_a_private_run_is_offered_only_the_built_in_model_and_may_leave(rig):
    with Terminal(rig.command("run", "Hi", "--private")) as terminal:
        terminal.wait_for(CHOICES[2], "Its number:", without=CHOICES[:2])
        terminal.type(ctrl("d"))
        terminal.wait_for("Nothing was chosen")
    assert not rig.events() and not has_begun_a_download()


def test_a_script_is_asked_nothing_and_gets_the_built_in_model(rig):
    done = rig.cli("run", "Hi")
    assert has_begun_a_download() and "Choose a model" not in done.stderr


def test_the_screen_offers_the_choices_and_keeps_a_goal_that_has_no_model(rig):
    with Terminal(rig.command()) as terminal:
        terminal.wait_for("Choose a model", *CHOICES)
        terminal.type("Say hello\r")
        terminal.wait_for(describe.NO_MODEL)
        terminal.type("\x1b")
        terminal.wait_for("there is no model yet", "Say hello")
        assert not has_begun_a_download()
        terminal.click("The built-in model")
        until(lambda: terminal.pump() or has_begun_a_download())


def test_the_screen_signs_in_for_a_goal_and_goes_on_after_a_cap(rig, openai):
    openai.script = lambda _: error(429, CAP)
    with Terminal(rig.command("open", "Hi", "--team", "assistant")) as terminal:
        terminal.wait_for(describe.NO_MODEL)
        terminal.type("\r")
        sign_in(terminal, openai)
        terminal.wait_for("ChatGPT's usage limit is reached. Enter tries again")
        openai.script = lambda _: "Hello again."
        terminal.type("\r")
        terminal.wait_for("Hello again.")
    assert not has_begun_a_download()


def test_the_screen_comes_back_from_a_cancelled_login_and_takes_a_key(rig):
    with Terminal(rig.command()) as terminal:
        terminal.click("Continue with ChatGPT")
        terminal.wait_for("[y/N]")
        terminal.type(ctrl("c"))
        terminal.wait_for("Signing in was cancelled", "Paste an API key")
        terminal.click("Paste an API key")
        paste_key(terminal)
        terminal.wait_for("groq:", "The key is saved", without=["Choose a model"])


@pytest.mark.parametrize("typed", [f"groq {KEY}", KEY])
def test_a_key_that_is_typed_after_the_command_is_not_stored(rig, typed):
    with Terminal(rig.command()) as terminal:
        terminal.wait_for("Choose a model")
        terminal.type(f"/login {typed}\r")
        terminal.wait_for("Give only the provider" if " " in typed else "[key] is no provider")
        terminal.type(ctrl("q"))
        terminal.wait_for_exit()
    assert not any(KEY in path.read_text("latin-1") for path in home.state_dir().rglob("*") if path.is_file())


def test_the_time_left_follows_from_the_speed_of_what_was_not_cached():
    times = TimeLeft()

    def shown(fraction, now, step=None):
        return describe.wait(times.added_to(Waiting(step=step, text="reading", fraction=fraction), now))

    assert shown(0.5, 100).endswith("50%") and shown(0.51, 101).endswith("51%")
    assert shown(0.6, 120) == "reading ██████░░░░ 60%, 1m20s left"
    assert shown(0.7, 120, step="another").endswith("70%")
    shown(None, 130)
    assert shown(0.8, 140).endswith("80%")
