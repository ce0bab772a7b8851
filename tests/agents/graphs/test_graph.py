"""The graphs as they are drawn, and as clients are told of them."""

import importlib
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from teamroom.agents.graphs import graph
from teamroom.agents.planning.fan_outs import FAN_OUTS
from teamroom.agents.teams.roster import Agent, Team
from teamroom.workspace.journal import signals
from tests.support.scripted import in_turn, write

NAMES = {"loops": get_type_hints(Agent)["loop"], "teams": get_type_hints(Team)["kind"]}
MODULES = [f"{folder}.{name}" for folder, names in NAMES.items() for name in get_args(names)]
MODULES += [f"fanouts.{name}" for name in FAN_OUTS]


def compiled(module):
    return importlib.import_module(f"teamroom.agents.graphs.{module}").graph


@pytest.mark.parametrize("module", MODULES)
def test_a_graph_has_one_start_and_every_node_lies_on_a_way_to_its_end(module):
    drawn = compiled(module).get_graph()
    edges = {(edge.source, edge.target) for edge in drawn.edges}
    forwards, backwards = {"__start__"}, {"__end__"}
    for _ in drawn.nodes:
        forwards |= {target for source, target in edges if source in forwards}
        backwards |= {source for source, target in edges if target in backwards}
    assert forwards == backwards == set(drawn.nodes)
    assert sum(source == "__start__" for source, _ in edges) == 1


def test_the_architecture_page_shows_the_supervisor_as_it_is():
    page = (Path(__file__).parents[3] / "docs/architecture.md").read_text()
    assert "\n".join(f"    {line}" for line in graph.mermaid(compiled("teams.supervisor"))) in page


def test_clients_are_told_each_node_that_a_member_enters(rig):
    rig.start("Go", in_turn(write("a.md", "Text"), "Written."), team="assistant")
    assert [rig.next(signals.AtNode, path=("assistant",)).node for _ in range(5)] == [
        "think",
        "act",
        "think",
        "check",
        "",
    ]
