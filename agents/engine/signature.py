"""Telling a run that this user began in this workspace from one that came with a copied folder."""

import hmac
from typing import Any

from teamroom.agents.teams import trust
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events
from teamroom.workspace.journal.runs import Summary
from teamroom.workspace.settings import seal

MODELS = ("model", "fallback_model", "worker_model", "checker_model")


def sign(folder: Folder, run: str, options: dict[str, Any], members: dict[str, Any]) -> str:
    return seal.of(events.encode([folder.key, run, options, members]))


def is_own(folder: Folder, run: Summary) -> bool:
    """Whether this user signed the run's settings in this workspace."""
    expected = sign(folder, run.id, run.settings.options, run.started.members)
    return hmac.compare_digest(expected.encode(), run.settings.seal.encode())


def describe(folder: Folder, run: Summary) -> str:
    """What a run from elsewhere would use, for the person to decide whether to trust it."""
    options = run.options_in(folder)
    members = [
        f"{name} ({', '.join(each['tools'])})" if each.get("tools") else name
        for name, each in run.started.members.items()
    ]
    named = [each.get(key) for each in (options, *run.started.members.values()) for key in MODELS]
    models = [run.settings.model, *filter(None, named)]
    lines = [
        f"Run {run.id} began in another folder or under another user. Going on with it would use:",
        f"  model:    {', '.join(dict.fromkeys(models))}",
        f"  endpoint: {options.get('base_url') or 'that of its provider'}",
        f"  embedder: {options.get('embeddings', 'local')} {options.get('embeddings_url') or ''}".rstrip(),
        f"  sources:  {', '.join(options.get('sources', [])) or 'none'}",
        f"  hosts:    {', '.join(options.get('allow_host', [])) or 'no private ones'}",
        f"  team:     {', '.join(members)}",
    ]
    if programs := {name: each["acp"] for name, each in run.started.members.items() if each.get("acp")}:
        lines += [f"  program:  {command!r}, as {name}" for name, command in programs.items()]
        lines.append(trust.OUTSIDE)
    return "\n".join(lines)
