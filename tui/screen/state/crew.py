"""A run's members and workers: how each stands, for how long, and what it has used."""

from collections.abc import Iterable

from teamroom.tui.screen.state.nodes import NodeView
from teamroom.tui.screen.state.plans import Plans
from teamroom.tui.screen.state.workers import Worker, Workers, is_reply
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.text.wording import shorten

NO_SIGN_OF_WORK = (ev.Steer, ev.Citations)
LONGEST_RESULT = 6000


class Crew:
    def __init__(self, nodes: Iterable[NodeView] = (), goal: str = "") -> None:
        self.nodes = {node.path: node for node in nodes}
        self.workers = Workers({node.path[-1] for node in self.nodes.values() if node.is_team})
        self.in_hand: dict[str | None, Worker] = {}
        """The workers that are running or waiting, by step."""
        self._goal = goal

    def apply(self, event: ev.Event) -> None:
        node, worker = self.nodes.get(event.path), self.workers.get(event.step)
        if worker and event.path == worker.path and not isinstance(event, NO_SIGN_OF_WORK):
            worker.last_event = event.time
        match event:  # the commonest first, as a long run has tens of thousands
            case ev.Usage():
                self._use(event, node, worker)
            case ev.Replied() if worker:
                worker.replied, worker.is_writing = event.seq, False
            case ev.ToolCalled() if worker:
                worker.tools[event.call] = event
            case ev.ToolFinished() if worker:
                worker.tools.pop(event.call, None)
                worker.loops, worker.awaits = worker.loops + (event.outcome is ev.Outcome.REPEAT), ""
            case ev.Message() if worker and event.wait and event.sender != ev.PERSON:
                asked = self.workers.addressed_by(event)
                worker.awaits = asked.name if asked else event.to
            case ev.Node() if node and not is_reply(event.step):
                self._mark(event, node)
            case ev.Interrupted() if worker:
                worker.is_writing = False
            case ev.RetryPrompt() if worker:
                worker.retries += 1

    def take_steps(self, event: ev.Plan, plans: Plans) -> None:
        """Give each step of a plan its worker. `plans` are as they were before it."""
        self.workers.plan(event, is_talk=plans.is_talk(event))
        for step in event.steps:  # one that has passed to another owner has a new worker
            if (former := self.in_hand.get(step.id)) and former is not self.workers.get(step.id):
                self._set_state(former, "cancelled", event)
            if (earlier := plans.steps.get(step.id)) and earlier.round < step.round:
                self.workers.by_step[step.id].retries += 1

    def cancel(self, steps: set[str], event: ev.Plan) -> None:
        """Cancel whoever is still at work on these steps, or on any below them."""
        for id, worker in list(self.in_hand.items()) if steps else ():
            if id and any(f"{id}.".startswith(f"{each}.") for each in steps):
                self._set_state(worker, "cancelled", event)

    def add_teammate(self, event: ev.TeammateAdded) -> NodeView | None:
        member = {"role": event.role, "tools": list(event.tools), "model": event.model}
        new, nodes = NodeView((*event.path, event.name), member), list(self.nodes.values())
        inside = [at for at, node in enumerate(nodes) if node.path[: len(event.path)] == event.path]
        if inside and new.path not in self.nodes:
            nodes.insert(inside[-1] + 1, new)
            self.nodes = {node.path: node for node in nodes}
            return new
        return None

    def forget_spend(self) -> None:
        for node in self.nodes.values():
            node.spend = Spend()
        for worker in self.workers.by_step.values():
            worker.spend = Spend()

    def wait(self, waiting: signals.Waiting) -> None:
        if is_reply(waiting.step):
            return
        node = self.nodes.get(waiting.path)
        # A call that is no part of a job's conversation, such as a judge's, has a label in place of a step.
        if worker := self.workers.get(waiting.step) or (node.foremost if node else None):
            worker.wait(waiting)

    def move(self, moved: signals.AtNode) -> None:
        if worker := self.workers.get(moved.step):
            worker.graph_node = moved.node

    def stop_clocks(self, time: str) -> None:
        self.set_clocks(time, running=False)
        for worker in self.in_hand.values():
            worker.state = "waiting"
            worker.forget_signals()

    def set_clocks(self, time: str, *, running: bool) -> None:
        for worker in self.in_hand.values():
            worker.clock.set(time, running=running)
            worker.last_event = time  # a pause is no stall
            self.nodes[worker.path].clock.set(time, running=running)

    def _mark(self, event: ev.Node, node: NodeView) -> None:
        worker = self.workers.begin(event, self._goal)
        if worker.state != "cancelled" or event.state == "running":
            node.take_on(worker)
            worker.result, worker.last_event = shorten(event.result, LONGEST_RESULT), event.time
            self._set_state(worker, event.state, event)

    def _set_state(self, worker: Worker, state: str, event: ev.Event) -> None:
        worker.mark(state, event)
        node = self.nodes[worker.path]
        node.clock.set(event.time, running=worker.is_in_hand or bool(node.in_hand))
        if worker.is_in_hand:
            self.in_hand[worker.step] = worker
        else:
            self.in_hand.pop(worker.step, None)

    def _use(self, event: ev.Usage, node: NodeView | None, worker: Worker | None) -> None:
        for depth in range(1, len(event.path) + 1):
            if above := self.nodes.get(event.path[:depth]):
                above.spend.add(event)
        if node:
            node.calls += 1
        if worker:
            worker.spend.add(event)
            worker.calls += 1
            worker.last_calls.append(event)
