"""How each real agent is pointed at the scripted model, with telemetry and update checks off, and its tools."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

Call = tuple[str, dict[str, Any]]


class Agent(NamedTuple):
    command: list[str]
    configure: Callable[[Path, str], dict[str, str]]
    """Writes its settings into a new home folder, given the model's origin, and returns its variables."""
    search: str
    """Its model's name for teamroom's search_sources."""
    read: Callable[[str], Call]
    write: Callable[[str, str], Call]


def _put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _claude(home: Path, origin: str) -> dict[str, str]:
    off = dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"), "1")
    model = {"ANTHROPIC_BASE_URL": origin, "ANTHROPIC_AUTH_TOKEN": "scripted", "ANTHROPIC_MODEL": "claude-sonnet-4-5"}
    return off | model


def _codex(home: Path, origin: str) -> dict[str, str]:
    settings = f"""
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        features.apps = false
        model_providers.scripted = {{ name = "Scripted", base_url = "{origin}/v1", wire_api = "responses" }}
    """
    _put(home / ".codex/config.toml", settings)
    (home / "tmp").mkdir()  # Codex has no sandbox if its home is in the temporary folder
    return {"NO_BROWSER": "1", "INITIAL_AGENT_MODE": "workspace-write", "TMPDIR": str(home / "tmp")}


def _gemini(home: Path, origin: str) -> dict[str, str]:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "model": {"name": "gemini-2.5-flash"},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    _put(home / ".gemini/settings.json", json.dumps(settings))
    return {"GEMINI_API_KEY": "scripted", "GOOGLE_GEMINI_BASE_URL": origin}


def _opencode(home: Path, origin: str) -> dict[str, str]:
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{origin}/v1"}, "models": {"model": {}}}
    settings = {"autoupdate": False, "share": "disabled", "model": "scripted/model", "provider": {"scripted": provider}}
    _put(home / ".config/opencode/opencode.json", json.dumps(settings))
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {f"OPENCODE_DISABLE_{each}": "true" for each in off} | {"npm_config_offline": "true"}


AGENTS = {
    "claude": Agent(
        ["claude-agent-acp"],
        _claude,
        "mcp__teamroom__search_sources",
        lambda name: ("Read", {"file_path": name}),
        lambda name, text: ("Write", {"file_path": name, "content": text}),
    ),
    "codex": Agent(
        ["codex-acp"],
        _codex,
        "mcp__teamroom.search_sources",
        lambda name: ("exec_command", {"cmd": f"cat {name}"}),
        lambda name, text: ("exec_command", {"cmd": f"printf %s {shlex.quote(text)} > {name}"}),
    ),
    "gemini": Agent(
        ["gemini", "--acp", "--skip-trust"],
        _gemini,
        "mcp_teamroom_search_sources",
        lambda name: ("read_file", {"file_path": name}),
        lambda name, text: ("write_file", {"file_path": name, "content": text}),
    ),
    "opencode": Agent(
        ["opencode", "acp"],
        _opencode,
        "teamroom_search_sources",
        lambda name: ("read", {"filePath": name}),
        lambda name, text: ("write", {"filePath": name, "content": text}),
    ),
}
