"""Asking once before a team file may start a program or import code."""

import hashlib
from contextlib import suppress

from teamroom.agents.teams import external
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.journal import events
from teamroom.workspace.journal.link import NeedsTrust
from teamroom.workspace.settings import home


def check(team: str, roster: Roster, *, given: bool) -> None:
    """Raise NeedsTrust if the team starts programs or imports code, unless trust is `given` now or was before.

    Trust is for this team and for what it does now, so a change to that asks again.
    """
    entries = {tool for member in roster.members.values() for tool in member.tools}
    risks = sorted(set(filter(None, map(external.risk, entries))))
    mark = home.state_dir() / "trusted" / hashlib.sha256(events.encode([team, risks])).hexdigest()
    if not risks or mark.exists():
        return
    if not given:
        raise NeedsTrust("\n".join([f"The team {team} would, with all your rights:", *(f"  {risk}" for risk in risks)]))
    with suppress(OSError):  # it will only ask again
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
