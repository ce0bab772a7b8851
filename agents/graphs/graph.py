"""Builds the LangGraph graph of an agent, a team or a fan-out.

A node takes the job and returns the name of the next node. Its return type lists those names, and they become its
edges, so the drawing of a graph is all that it can do. There is no checkpointer: the state is the job's log, and a node
whose work the log already shows passes on. That is how a resumed job finds its place.
"""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Final, Literal, TypedDict, get_args, get_type_hints

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from teamroom.agents.run.job import Job
from teamroom.workspace.journal.signals import AtNode

End = Literal["__end__"]
END: Final = "__end__"
"""What a node returns once the job has a result."""
Node = Callable[[Job], Awaitable[str]]


class State(TypedDict):
    job: Job


Graph = CompiledStateGraph[State, None, State, State]


def build(name: str, *nodes: Node) -> Graph:
    """Compile a graph of these nodes, each named after its function. A job enters at the first."""
    graph = StateGraph(State)

    def add(node: Node) -> None:
        async def run(state: State) -> Command[Any]:
            job = state["job"]
            while job.state.typed and not job.assignment.answers():  # it may be a steer, and change what comes next
                await job.sleep()
            _show_node(job, node.__name__)
            return Command(goto=await node(job))

        graph.add_node(node.__name__, run, destinations=tuple(_names(get_type_hints(node)["return"])))

    for node in nodes:
        add(node)
    return graph.add_edge(START, nodes[0].__name__).compile(name=name)


async def run(graph: Graph, job: Job) -> None:
    try:
        await graph.ainvoke({"job": job}, {"recursion_limit": 10**9, "run_name": job.name})
    finally:
        _show_node(job, "")


def mermaid(graph: Graph) -> list[str]:
    """The graph as a Mermaid subgraph called NAME_graph. In LangGraph's own drawings, two graphs' names would clash."""
    drawn = graph.get_graph()
    nodes = [
        f'{graph.name}_{id}(["{id.strip("_")}"])' if id in (START, END) else f'{graph.name}_{id}["{id}"]'
        for id in drawn.nodes
    ]
    edges = [f"{graph.name}_{edge.source} --> {graph.name}_{edge.target}" for edge in drawn.edges]
    return [f'subgraph {graph.name}_graph ["{graph.name}"]', *(f"    {line}" for line in (*nodes, *edges)), "end"]


def _show_node(job: Job, node: str) -> None:
    job.run.signal(AtNode(path=job.path, step=job.step, node=node))


def _names(annotation: object) -> Iterator[str]:
    for each in get_args(annotation):
        yield from [each] if isinstance(each, str) else _names(each)
