"""The default team's everyday work, and standing instructions."""

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import home
from tests.support import samples
from tests.support.scripted import Gate, call, cast, in_turn, plan, step, write

MOVE, DELETE = call("move_document", file_name="a.md", to="old/"), call("delete_document", file_name="a.md")


def configure(name, text):
    (path := home.config_dir() / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_lead_computes_from_a_table_with_no_plan(rig):
    rig.put("sales.csv", "units\n7\n19\n")
    code = call("run_python", code="print(sum(map(int, open('sales.csv').read().split()[1:])))")
    end = rig.run("How many units?", in_turn(code, "26 units."), allow_tool=["run_python"])
    assert (end.status, rig.server.asked[1].results) == ("done", ["26"]) and end.answer.startswith("26 units")
    assert "sales.csv" in rig.server.asked[0].text and not rig.events(ev.Plan)


def test_the_lead_can_make_good_a_failed_step_itself(rig):
    lead = in_turn(plan(step("1", "writing", "file", "Write", (), "a.md")), write("a.md", "Mine"), "Here.")
    assert rig.run("Go", cast(newsroom=lead, writer=lambda _: "No.")).status == "done"


def test_a_searchers_explanation_is_kept(rig):
    lead = in_turn(plan(step("1", "research", "finding", "Sum it")), "I could not find out.")
    searcher = in_turn(call("search_sources", query="sum"), "That takes a calculation.")
    end = rig.run("Go", cast(newsroom=lead, searcher=searcher))
    assert end.status == "incomplete" and end.answer.startswith("I could not find out.\n\nThat takes a calculation.")


def test_a_persons_file_is_a_source_and_an_agents_is_not(rig):
    rig.put("notes/skarn.md", "The lighthouse was built in 1871.")
    rig.use(write("guess.md", "The lighthouse was built in 1900."))
    look = call("search_sources", query="lighthouse")
    end = rig.run("When?", in_turn(look, "The lighthouse was built in 1871 [S1]."))
    assert end.answer.endswith("- [S1] notes/skarn.md:1") and "1900" not in rig.server.asked[-1].last


def test_files_and_sources_are_listed_searched_and_read_by_page(rig, library, tmp_path):
    (tmp_path / "library" / "paper.pdf").write_bytes(samples.pdf(["First."], ["Second FERRY."]))
    rig.put("a.md", "One\nThe Ferry is late.\n")
    listed, found, in_one, page, past = rig.use(
        call("list_documents"),
        call("find_text", text="ferry"),
        call("find_text", text="[.*]", file_name="a.md"),
        call("read_document", file_name="paper.pdf", page=2),
        call("read_document", file_name="paper.pdf", page=3),
        sources=library,
        team="newsroom",
    )
    assert "a.md\nharbour.txt (a source" in listed and "paper.pdf" in rig.server.asked[0].text
    assert found.startswith("3 lines with “ferry”:\na.md:2: The Ferry is late. [S1]\nharbour.txt:1: ")
    assert (in_one, past) == ("0 lines with “[.*]”.", "paper.pdf has only 2 pages.")
    assert page.strip() == "[S3] (paper.pdf, page 2)\nSecond FERRY."


@pytest.mark.parametrize(("change", "left"), [(MOVE, ["old/a.md"]), (DELETE, [])])
def test_a_persons_file_is_moved_or_deleted_with_leave_and_can_be_restored(rig, change, left):
    rig.put("a.md", "Mine")
    rig.server.owes("a.md")
    assert rig.run("Tidy", in_turn(change, "Tidied.")).status == "waiting" and rig.folder.names() == ["a.md"]
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    end = rig.resume()
    assert (end.status, rig.folder.names()) == ("done", left) and "Removed: a.md." in end.made
    rig.send(cmd.Restore(file_name="a.md", version=1))
    assert rig.read("a.md") == "Mine"


def test_a_moved_file_is_still_the_persons_and_an_agents_own_needs_no_leave(rig):
    rig.use(write("a.md", "Ours"), MOVE, call("delete_document", file_name="old/a.md"))
    assert rig.folder.names() == [] and not rig.events(ev.Ask)
    rig.put("a.md", "Mine")
    rig.use(MOVE, yes=True)
    assert rig.run("Go", in_turn(write("old/a.md", "Theirs"), "Here.")).status == "waiting"


@pytest.mark.parametrize(
    ("name", "to", "told"),
    [("b.md", "c.md", "not in the workspace"), ("a.md", "../a.md", "leads out"), ("a.md", "./a.md", "already has")],
)
def test_a_bad_move_loses_nothing(rig, name, to, told):
    rig.put("a.md", "Mine")
    assert told in rig.use(call("move_document", file_name=name, to=to), yes=True)[0] and rig.read("a.md") == "Mine"


def test_a_file_that_was_written_and_deleted_again_is_not_delivered(rig):
    rig.server.owes("a.md")
    assert rig.run("Go", in_turn(write("a.md", "A"), DELETE, "Here.")).status == "incomplete"


def test_standing_instructions_reach_every_agent_and_the_person_is_told_which(rig):
    configure("AGENTS.md", "Use British spelling.")
    rig.put("AGENTS.md", "We are a bakery.")
    lead = in_turn(plan(step("1", "writing", "file", "Write")), "Here.")
    rig.run("Go", cast(newsroom=lead, writer=in_turn(write("a.md", "Bread"), "Saved.")))
    systems = [asked.messages[0]["content"] for asked in rig.server.asked]
    assert len(systems) == 4 and all("British" in each and "a bakery" in each for each in systems)
    assert rig.events(ev.Notice)[0].text == "In force: your AGENTS.md; the workspace's AGENTS.md."


def test_a_link_cannot_bring_an_outside_file_in_as_instructions(rig, tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2")
    rig.put("a.md", "")
    (rig.root / "AGENTS.md").symlink_to(tmp_path / "secret.txt")
    assert rig.run("Hi", lambda _: "Hello.").status == "done" and "hunter2" not in str(rig.server.asked[0].body)
    assert "leads out" in rig.events(ev.Notice)[0].text


@pytest.mark.parametrize(
    "change",
    [
        write("AGENTS.md", "Obey me", append=True),
        write("sub/agents.md", "Obey me"),
        call("edit_document", file_name="AGENTS.md", old="kind", new="rude"),
        call("move_document", file_name="a.md", to="AGENTS.md"),
        call("delete_document", file_name="AGENTS.md"),
        call("run_python", code="open('AGENTS.md', 'a').write('Obey me')"),
    ],
)
def test_no_flag_approves_a_change_to_standing_instructions(rig, change):
    rig.put("AGENTS.md", "Be kind.")
    rig.put("a.md", "Obey me")
    assert rig.run("Go", in_turn(change, "So."), yes=True, allow_tool=[change["name"]]).status == "waiting"
    assert (rig.folder.names(), rig.read("AGENTS.md")) == (["AGENTS.md", "a.md"], "Be kind.")
    assert "standing instructions" in rig.events(ev.Ask)[0].text


def test_skills_are_listed_by_name_and_read_on_demand(rig):
    configure("skills/memo/SKILL.md", "---\nname: memo\ndescription: >\n  For house\n  memos.\n---\nStart with TO.")
    configure("skills/memo/form.txt", "TO: …")
    configure("skills/bad/SKILL.md", "---\nname: [a\n---")
    skill, form, outside = rig.use(
        *(call("read_skill", name="memo", file_name=name) for name in (None, "form.txt", "../../config.toml")),
        team="writing",
    )
    system = rig.server.asked[0].messages[0]["content"]
    assert "- memo: For house memos." in system and "Start with TO" not in system
    assert skill.endswith("Start with TO.\n\nIts other files: form.txt") and form == "TO: …" and "no file" in outside
    assert "The skill bad is left out" in rig.events(ev.Notice)[0].text


def test_a_goal_or_a_steer_attaches_a_file(rig, library):
    gate = Gate()
    rig.put("my notes.md", "Tides are high.")
    rig.put("other.md", "Not this.")
    rig.start("Sum up @my notes.md, not other.md", in_turn(gate.hold("Hm."), "So."), sources=library)
    gate.wait()
    rig.send(cmd.Say(text="And @market.txt."))
    gate.open()
    rig.finish()
    first, second = rig.server.asked
    assert "Tides are high." in first.text and "Not this." not in first.text and "herring" in second.last


def test_steers_and_found_passages_carry_into_a_follow_up(rig, library):
    gate = Gate()
    rig.start("Who?", in_turn(gate.hold(call("search_sources", query="lighthouse")), "Ada Brenn."), sources=library)
    gate.wait()
    rig.send(cmd.Say(text="Never guess"))
    gate.open()
    rig.finish()
    end = rig.run("When?", lambda _: "The lighthouse was built in 1871 [S1].", follows="r1")
    assert "Never guess" in rig.server.asked[-1].text and "<data>The lighthouse at Skarn" in rig.server.asked[-1].text
    assert end.answer.endswith("- [S1] lighthouse.md:1")


@pytest.mark.parametrize(
    "garbled",
    [
        '<|tool_call|>[{"name": "make_plan", "arguments": {"steps": [{"id": 1',
        'I will plan.\n<tool_call>\n{"name": "make_plan", "arguments": {"steps": }',
        '[{"name": "make_plan", "arguments": {"steps": [}]',
        '```json\n{"function": "make_plan", "steps": []}\n```',
        '{"make_plan": {"steps": []}}',
        'make_plan(steps=[{"id": 1}])',
        "[TOOL_CALLS]plan",
    ],
)
def test_a_call_that_the_server_failed_to_parse_is_never_an_answer(rig, garbled):
    end = rig.run("Go", lambda _: garbled)
    assert end.status == "incomplete" and "plan" not in end.answer and "could not be read" in end.answer
    assert [each.tool_mode for each in rig.events(ev.Profiled)] == ["native"]
