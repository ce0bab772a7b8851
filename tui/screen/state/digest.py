"""What happened while the person was away."""

from collections.abc import Iterable
from typing import NamedTuple

from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import listed, one_line, plural

NAMED = 4
LABEL, GOAL = 27, 40


class Digest(NamedTuple):
    lines: list[tuple[str, str, str]]
    """Each has the state whose mark it is drawn with, a heading, and its text."""

    @staticmethod
    def of(view: RunView, since: int) -> "Digest | None":
        """What came after the seq `since`, or None if there is nothing to tell."""
        lines = [
            ("waiting", "Waits for you", _asks(view)),
            (view.status, "The run", _ending(view) if view.ended > since and not view.live else ""),
            ("failed", "Failed", _steps(view, since, "failed")),
            ("done", "Finished", _steps(view, since, "done")),
            ("running", "Changed", _changes(view, since)),
            ("running", "Replies", _replies(view, since)),
        ]
        found = [line for line in lines if line[2]]
        return Digest(found) if found else None

    @staticmethod
    def of_others(views: Iterable[RunView], since: int) -> "Digest | None":
        """A line for each of the runs not on show that waits for the person, or has ended after the seq `since`."""
        found = []
        for view in sorted(views, key=lambda view: view.began):
            goal = f"“{one_line(view.goal, GOAL)}”"
            if view.ask:
                found.append(("waiting", f"Run {view.run}", f"{goal} {view.need}"))
            elif not view.live and view.last_seq > since:
                told = [f"{goal}: {view.need}", _changes(view, since)]
                found.append((view.status, f"Run {view.run}", " · ".join(filter(None, told))))
        return Digest(found) if found else None


def _asks(view: RunView) -> str:
    return "; ".join(f"{ask.path[-1]}: {one_line(ask.text, 100)}" for ask in view.asks.values()) if view.ask else ""


def _ending(view: RunView) -> str:
    flagged = sum(len({claim.id for claim in claims if claim.is_flagged}) for claims in view.claims.values())
    if view.status not in ("done", "incomplete"):
        return f"Halted: {one_line(view.answer, 120)}"
    return view.status.capitalize() + (f", with {plural(flagged, 'flagged claim')}" if flagged else "")


def _steps(view: RunView, since: int, state: str) -> str:
    """The planned steps that ended so. One that is part of another which did is left out."""
    planned = (view.workers.by_step[step.id] for steps in view.plans.by_step.values() for step in steps)
    ended = [each for each in planned if each.state == state and each.ended > since]
    labels = [view.workers.label(each, LABEL) for each in ended if view.workers.above(each) not in ended]
    if len(labels) > NAMED + 1:
        labels[NAMED:] = [f"{len(labels) - NAMED} more"]
    return " · ".join(labels)


def _changes(view: RunView, since: int) -> str:
    files = [
        f"{name} ({each.author if each.hash else 'removed'})" for name, each in view.changes.items() if each.seq > since
    ]
    return listed([*files, *(f"the chart “{each.title}”" for each in view.charts if each.seq > since)], NAMED)


def _replies(view: RunView, since: int) -> str:
    replies = (each for each in view.transcript.threads.sent.values() if each.question and each.to == ev.PERSON)
    return "; ".join(f"{each.speaker}: {one_line(each.text, 100)}" for each in replies if each.seq > since)
