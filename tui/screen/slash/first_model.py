"""Getting a person who has no model one, from the screen."""

import sys

from msgspec.structs import replace

from teamroom.tui import describe
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.dialogs.picker import Question
from teamroom.tui.screen.state.session import Session
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config, secrets


async def choose(app: BaseApp, session: Session, setup: Setup, built_in: str) -> Setup:
    """Ask which model to use from now on, and return `setup` with it."""
    name = await app.push_screen_wait(Question(describe.NO_MODEL, describe.first_choices(built_in, setup)))
    if name is None:
        raise Problem("Nothing was started, as there is no model yet.")
    if name != "local":
        session.tell(log_in(app, session, "" if name == "key" else name), "good")
    named = {} if name == "key" else {"model": name}  # a key is enough to choose its provider
    session.setup = replace(session.setup, flags=session.setup.flags | named)
    return replace(setup, flags=setup.flags | named, keys=session.setup.keys, key_files=session.setup.key_files)


def log_in(app: BaseApp, session: Session, name: str) -> str:
    """Run `teamroom login` on the bare terminal, where a long address can be copied whole. Returns what it said."""
    command = [sys.executable, "-P", "-m", "teamroom.tui.cli", "login", *(["--", name] if name else [])]
    done = app.run_in_terminal(command, capture=True)
    if done.returncode:
        raise Problem(secrets.redact(done.stderr).strip().removeprefix("teamroom: ") or "Signing in was cancelled.")
    session.setup = replace(session.setup, keys=config.api_keys(), key_files=config.key_files())
    secrets.register(session.setup.keys.values())
    return " ".join(done.stdout.splitlines())
