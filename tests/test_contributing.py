"""The examples in CONTRIBUTING.md, run as they stand."""

import re
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

from teamroom.agents import deliverables
from teamroom.agents.graphs import scheduler
from teamroom.agents.planning.fan_outs import FAN_OUTS, FanOut
from teamroom.agents.web.services.base import Query
from tests.support.scripted import call, cast, in_turn, plan, step

PAGE = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text()


def example(word, monkeypatch):
    (code,) = [each for each in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL) if word in each]
    monkeypatch.setitem(sys.modules, "example", module := ModuleType("example"))
    exec(code, vars(module))
    return module


async def test_the_tools(context, monkeypatch):
    (context.files.folder.root / "a.md").write_text("one\ntwo\n")
    assert await example("def count_lines", monkeypatch).count_lines.function(context, "a.md") == "a.md has 2 lines."
    await (await example("def shout", monkeypatch).shout.function(context, "a.md")).perform()
    assert context.files.peek("a.md") == b"ONE\nTWO\n"


async def test_the_search_service(server, monkeypatch):
    acme = example("Acme", monkeypatch)
    server.pages["/search"] = {"hits": [{"title": "Tides", "link": "https://example.org/", "snippet": "High at six."}]}
    service = acme.configured(SimpleNamespace(acme_url=server.origin), {"ACME_API_KEY": "k"})
    assert [each.text for each in await acme.search(service, Query("tides", 3))] == ["High at six."]


def test_the_deliverable(rig, monkeypatch):
    monkeypatch.setattr(deliverables, "KINDS", [*deliverables.KINDS, example("Calculation", monkeypatch).Calculation()])
    rig.put("t.csv", "boats\n7\n19\n")
    team = 'start = "desk"\n[agents.ann]\n[agents.bob]\ntools = ["query_table"]\n[teams.desk]\nmembers = ["ann", "bob"]'
    query = call("query_table", file_name="t.csv", sql="SELECT sum(boats) FROM data")
    lead = in_turn(plan(step("1", "ann", "calculation", "Count the boats")), "26 [S1].")
    assert rig.run("Go", cast(desk=lead, bob=in_turn("About 30.", query, "26.")), team=rig.team(team)).status == "done"
    assert "- bob (delivers finding, reply, calculation)" in rig.server.by("desk")[0].messages[0]["content"]
    assert "Nothing has been computed." in rig.server.by("bob")[1].last


def test_the_fan_out(rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "teamroom.agents.graphs.fanouts.members", example("ask_everyone", monkeypatch))
    monkeypatch.setitem(FAN_OUTS, "members", FanOut("reply", "to hear from every member"))
    team = rig.team('start = "desk"\n[agents.ann]\n[agents.bob]\n[teams.desk]\nmembers = ["ann", "bob"]')
    lead = in_turn(plan(step("1", "ann", "reply", "Tea or coffee?") | {"spread": "members"}))
    end = rig.run("Go", cast(desk=lead, ann=in_turn("Tea."), bob=in_turn("Coffee.")), team=team)
    assert (end.status, end.answer) == ("done", "Tea.\nCoffee.")
    assert 'to "members" to hear from every member' in rig.server.by("desk")[0].messages[0]["content"]


def test_the_fan_out_is_done_afresh_for_a_new_task(rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "teamroom.agents.graphs.fanouts.members", example("ask_everyone", monkeypatch))
    monkeypatch.setitem(FAN_OUTS, "members", FanOut("reply", "to hear from every member"))
    team = rig.team('start = "desk"\n[agents.ann]\n[teams.desk]\nmembers = ["ann"]')
    first, second = (step("1", "ann", "reply", task) | {"spread": "members"} for task in ("Tea?", "Cake?"))
    lead = in_turn(plan(first, step("2", "ann", "reply", "Milk?", ["1"])), plan(second), "Both.")
    assert rig.run("Go", cast(desk=lead, ann=in_turn("Yes.")), team=team).status == "done"
    assert [asked.task for asked in rig.server.by("ann")] == ["Tea?", "Milk?", "Cake?", "Milk?"]


def test_the_way_of_working(rig, monkeypatch):
    relay = example("relay", monkeypatch).graph
    monkeypatch.setattr(
        scheduler, "graph_of", lambda each, usual=scheduler.graph_of: relay if hasattr(each, "members") else usual(each)
    )
    team = rig.team('start = "desk"\n[agents.ann]\n[agents.bob]\n[teams.desk]\nmembers = ["ann", "bob"]')
    script = cast(ann=in_turn("Draft."), bob=in_turn("Better."), desk=in_turn("Final."))
    end = rig.run("Go", script, team=team)
    assert (end.status, end.answer) == ("done", "Final.")
    assert "Draft." in rig.server.by("bob")[0].text and "Better." in rig.server.by("desk")[0].text
    rig.server.owes("a.md")
    assert rig.run("Write a.md", team=team).status == "incomplete"


def test_the_test(rig, monkeypatch):
    example("def test_", monkeypatch).test_a_stopped_run_goes_on(rig)
    assert rig.read("a.md") == "Rain."
