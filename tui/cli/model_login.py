"""Giving teamroom a hosted model, at the terminal: a ChatGPT plan by signing in, or any other by its key."""

import getpass
import os
import sys
import threading
import time
import webbrowser

from msgspec.structs import replace

from teamroom.agents.models import providers, saved_keys
from teamroom.agents.models.chatgpt import accounts, plan, session
from teamroom.agents.models.chatgpt.sign_in import Attempt, Callback
from teamroom.agents.models.providers import Provider
from teamroom.tui import describe
from teamroom.tui.cli import prompts
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config

CONSENT = """\
Use your ChatGPT plan (Plus or Pro) in teamroom.
- Goals, and what agents read of your files, go straight to OpenAI.
- Your email address and tokens are kept on this machine, and nowhere else.
- Runs use the plan in the background too: after you close the terminal,
  and when a script or a schedule of yours starts them."""
OVER_SSH = "If your browser is on another machine, it will end on a page that does not load. Paste its address here."
PATIENCE = 600
"""Seconds that the person has to sign in."""


def hosted() -> dict[str, Provider]:
    """The providers that one can log in to, with a plan first."""
    found = {name: each for name, each in providers.table().items() if each.is_hosted and each.address}
    return dict(sorted(found.items(), key=lambda entry: not entry[1].issuer))


def first_model(setup: Setup, built_in: str) -> Setup:
    """Have a person with no model choose one, and return the setup that names it."""
    name = prompts.pick(describe.NO_MODEL, describe.first_choices(built_in, setup))
    if name == "key":
        name = pick_provider()
    if name in hosted():
        prompts.tell(log_in(name))
    return replace(setup, flags=setup.flags | {"model": name}, keys=config.api_keys(), key_files=config.key_files())


def pick_provider() -> str:
    choices = [
        (name, (each.title or name) + (", by signing in" if each.issuer else "")) for name, each in hosted().items()
    ]
    return prompts.pick("Whose model do you have?", choices)


def log_in(name: str, account: str | None = None) -> str:
    """Sign in to this provider or take its key, and return what to tell the person."""
    if not sys.stdin:
        raise Problem("The standard input is closed. Log in at a terminal, or pipe a key in.")
    provider = hosted()[name]
    return _sign_in(name, provider, account) if provider.issuer else _take_key(name, provider)


def log_out(name: str, account: str | None) -> str:
    provider = hosted()[name]
    if not provider.issuer:
        return f"Your key for {name} is removed." if saved_keys.forget(provider) else f"No key is saved for {name}."
    if session.sign_out(account):
        return "You are signed out of ChatGPT."
    return (
        "You are signed out of ChatGPT on this machine, but OpenAI did not confirm it. "
        f"To be sure, disconnect teamroom at {plan.USAGE_PAGE}"
    )


def _take_key(name: str, provider: Provider) -> str:
    question = f"Paste your {provider.title or name} API key (it is not shown): "
    try:
        key = getpass.getpass(question) if sys.stdin.isatty() else prompts.read_line()
    except EOFError:
        key = None
    saved_keys.save(provider, (key or "").strip())
    saved = f"The key is saved in {config.saved_keys_file()}, which only you can read. Use it with --model {name}."
    if os.environ.get(str(provider.key_variable)):
        return f"{saved} {provider.key_variable} is also exported, and that one counts until you unset it."
    return saved


def _sign_in(name: str, provider: Provider, label: str | None) -> str:
    with Attempt(provider, label) as attempt:
        if is_first := attempt.is_first:
            prompts.tell(CONSENT)
            if (prompts.ask("Continue with ChatGPT? [y/N]") or "").lower() not in ("y", "yes"):
                raise Problem("You are not signed in to ChatGPT. To go on, answer y.")
        prompts.tell(f"\nOpen this address to sign in:\n\n{attempt.url}\n\n{OVER_SSH}")
        if _has_a_browser():  # some do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(attempt.url,), daemon=True).start()
        account = attempt.finish(_wait_for_callback(attempt))
    others = [each for each in accounts.read().by_label if each != attempt.label]
    lines = [f"You are signed in to ChatGPT as {account.email or attempt.label}. Use it with --model {name}."]
    if others:
        lines.append(f"This account is {attempt.label}. --account switches to: {', '.join(others)}.")
    if is_first:
        lines.append(f"You're using your ChatGPT plan. Manage usage at {plan.USAGE_PAGE}")
    return "\n".join(lines)


def _has_a_browser() -> bool:
    """Elsewhere, a text browser would take over the terminal, or one would open on a screen that nobody is at."""
    has_desktop = sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(os.environ.get("BROWSER") or (has_desktop and not os.environ.get("SSH_CONNECTION")))


def _wait_for_callback(attempt: Attempt) -> Callback:
    """Wait until the browser comes back to this machine, or the person pastes where it ended."""
    deadline, can_paste = time.monotonic() + PATIENCE, True
    while (callback := attempt.callback()) is None:
        if time.monotonic() > deadline:
            raise Problem(f"Nobody signed in within {PATIENCE // 60} minutes. Try again.")
        if not can_paste:
            time.sleep(0.1)
        elif prompts.has_line(0.1):
            pasted = prompts.read_line()
            can_paste = pasted is not None
            if pasted and not attempt.receive(pasted):
                prompts.tell("That is not where this sign-in ended. Paste the whole address, from http://127.0.0.1.")
    return callback
