"""The team and the sources that the person last chose in a workspace, which its next screen starts with.

They are kept with the person's own state, and never in the workspace, which is not trusted to name a source.
"""

import os
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from teamroom.workspace.journal.commands import Setup

REMEMBERED = ("team", "sources")


def recalled(setup: Setup, remembered: dict[str, Any]) -> Setup:
    """The setup with what is remembered over the config. A flag or a variable still wins. What has gone is left out."""
    found = {name: value for name, value in remembered.items() if not os.environ.get(f"TEAMROOM_{name.upper()}")}
    found["sources"] = [path for path in found.get("sources", []) if os.access(path, os.R_OK)]
    return replace(setup, standing=setup.standing | {name: found[name] for name in REMEMBERED if found.get(name)})


def with_known_team(setup: Setup, remembered: dict[str, Any], teams: Collection[str]) -> Setup:
    """The setup without a remembered team whose name is no longer that of one."""
    team = remembered.get("team")
    if team is None or team != setup.standing.get("team") or team in teams or os.access(team, os.R_OK):
        return setup
    del remembered["team"]
    return replace(setup, standing={name: value for name, value in setup.standing.items() if name != "team"})


def to_remember(setup: Setup, remembered: dict[str, Any]) -> dict[str, Any]:
    chosen = remembered | {name: setup.flags[name] for name in REMEMBERED if name in setup.flags}
    if setup.standing.get("sources") == [] and "sources" not in setup.flags:
        chosen.pop("sources", None)
    return chosen


def without_sources(setup: Setup) -> Setup:
    flags = {name: value for name, value in setup.flags.items() if name != "sources"}
    return replace(setup, flags=flags, standing=setup.standing | {"sources": []})
