"""What a worker is doing or waiting for, in plain words."""

from typing import Literal, NamedTuple

from teamroom.tui import describe
from teamroom.tui.screen.state import deeds
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.state.workers import Worker
from teamroom.workspace.journal.signals import Holdup, Waiting
from teamroom.workspace.text.wording import listed, plural

SILENT_MODEL, SLOW_TOOL = 30, 120
"""Seconds without a word from a model, or without an end to a tool call, after which a worker has stalled."""


class Activity(NamedTuple):
    state: Literal["running", "waiting", "stalled", "paused", "stopped"]
    text: str
    seconds: float | None = None
    """How long it has been so, where that is worth telling."""


def of(view: RunView, worker: Worker, now: float) -> Activity:
    """The activity of a worker whose job is in hand."""
    quiet = worker.quiet_for(now)
    if view.ask and any(ask.step == worker.step for ask in view.asks.values()):
        return Activity("waiting", "waiting for you", quiet if view.live else None)
    if not view.live:
        return Activity("stopped", "halted")
    if worker.awaits:
        return Activity("waiting", f"waiting for {worker.awaits} to reply", quiet)
    if wait := next(iter(worker.waits.values()), None):
        return _in_a_call(view, worker, wait, now)
    if worker.is_writing:
        return _silence(quiet) or Activity("running", "typing")
    if view.held:
        return Activity("paused", "paused")
    if view.filling and (worker.step is None or any(call.name == "fill_table" for call in worker.tools.values())):
        return Activity("running", f"filling {view.filling}")
    if call := next(iter(worker.tools.values()), None):
        return Activity("stalled" if quiet > SLOW_TOOL else "running", deeds.doing(call), quiet)
    if below := [each.name for each in view.workers.below(worker) if each.is_in_hand]:
        return Activity("waiting", f"waiting for {listed(below) if len(below) < 3 else plural(len(below), 'worker')}")
    return Activity("waiting", "waiting", quiet) if worker.state == "waiting" else Activity("running", "working")


def state_of(view: RunView, worker: Worker, now: float) -> str:
    """The state to draw a worker's mark for."""
    if worker.is_in_hand:
        return of(view, worker, now).state
    step = view.plans.steps.get(worker.step or "")
    return step.state if step and step.state in ("pending", "cancelled") else worker.state


def stalled(view: RunView, now: float) -> list[Worker]:
    return [worker for worker in view.in_hand.values() if of(view, worker, now).state == "stalled"]


def _in_a_call(view: RunView, worker: Worker, wait: Waiting, now: float) -> Activity:
    text, lasted = wait.text, now - (wait.since or now)
    if wait.fraction is not None:
        return Activity("running", describe.wait(wait))
    if wait.heard and (silence := _silence(worker.quiet_for(now))):
        return silence
    if wait.tool:
        draft = view.drafts.by_step.get(worker.step)
        text = f"writing {draft.file_name}" if draft else deeds.preparing(wait.tool)
    if wait.holdup:
        return Activity("waiting" if wait.holdup is Holdup.QUEUE else "stalled", text, lasted)
    return Activity("running", text, lasted)


def _silence(quiet: float) -> Activity | None:
    return Activity("stalled", "no word from the model", quiet) if quiet > SILENT_MODEL else None
