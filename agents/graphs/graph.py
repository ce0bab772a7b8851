"""Builds a way of working as a LangGraph graph.

The graph holds no state: each edge is decided from the job's log, so a graph entered afresh after a crash
goes on from wherever the journal ends.
"""

from collections.abc import Awaitable, Callable
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from teamroom.agents.run.job import Job

Move = Callable[[Job], Awaitable[None]]


class Working(TypedDict):
    job: Job


def build(name: str, moves: list[Move], choose: Callable[[Job], Move]) -> Move:
    """A graph with a node for each move, which follows `choose` until the job has an outcome."""

    def route(state: Working) -> str:
        return END if state["job"].log.outcome else choose(state["job"]).__name__

    def add(move: Move) -> None:
        async def node(state: Working) -> None:
            # The person may have acted since the edge was taken.
            if route(state) == move.__name__:
                await move(state["job"])

        graph.add_node(move.__name__, node)
        graph.add_conditional_edges(move.__name__, edge, targets)

    async def edge(state: Working) -> str:  # LangGraph would run a plain function in another thread
        return route(state)

    graph, targets = StateGraph(Working), [*(move.__name__ for move in moves), END]
    graph.add_conditional_edges(START, edge, targets)
    for move in moves:
        add(move)
    compiled = graph.compile(name=name)

    async def enter(job: Job) -> None:
        await compiled.ainvoke({"job": job}, {"recursion_limit": 10**9, "run_name": job.name})

    return enter
