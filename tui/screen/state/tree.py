"""The rows of the team and of the plan."""

from collections.abc import Callable, Iterator

from teamroom.tui.screen.state.nodes import NodeView, Subject
from teamroom.tui.screen.state.view import RunView

TURNS = 12
"""How many of a talk's latest turns are listed."""


def team(view: RunView, is_closed: Callable[[NodeView], bool]) -> dict[Subject, str]:
    """Each row of the team, with the lines that lead to it. An agent with several steps has a row for each."""
    rows: list[tuple[Subject, int]] = []
    closed: tuple[str, ...] | None = None
    for node in view.nodes.values():
        if closed is None or node.path[: len(closed)] != closed:
            closed = node.path if is_closed(node) else None
            rows += [(Subject(node), len(node.path) - 1)] if closed else _member(view, node)
    stems, goes_on = {}, set[int]()
    for subject, depth in reversed(rows):
        above = "".join("│ " if each in goes_on else "  " for each in range(1, depth))
        stems[subject] = above + ("├ " if depth in goes_on else "└ ") if depth else ""
        goes_on = {each for each in goes_on if each < depth} | {depth}
    return dict(reversed(stems.items()))


def plan(view: RunView, under: str | None = None, depth: int = 0) -> Iterator[tuple[Subject, int]]:
    """Each step of the plan or talk that serves the step `under`, and of the plans nested in it, with its depth.

    A step that a team has passed on whole to one member is listed once, as that member's.
    """
    for step in [*list(view.plans.turns.get(under, {}).values())[-TURNS:], *view.plans.by_step.get(under, [])]:
        worker = view.workers.by_step[step.id]
        while len(below := view.workers.below(worker)) == 1 and not below[0].is_turn and worker.state != "failed":
            worker = below[0]
        if subject := view.subject(worker):
            yield subject, depth
        yield from plan(view, worker.step, depth + 1)


def _member(view: RunView, node: NodeView) -> list[tuple[Subject, int]]:
    depth, workers = len(node.path) - 1, [each for each in node.workers.values() if not each.is_turn]
    if node.is_team:
        own = [each for each in workers if (above := view.workers.above(each)) and above.path == node.path]
        return [(Subject(node), depth), *((Subject(node, each), depth + 1) for each in own)]
    if any(each.name != node.path[-1] for each in workers):
        return [(Subject(node, each), depth) for each in sorted(workers, key=lambda each: (len(each.name), each.name))]
    return [(Subject(node), depth)]
